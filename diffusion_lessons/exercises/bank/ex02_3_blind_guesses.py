from diffusion_lessons.exercises import Exercise

exercise = Exercise(
    title="Guessing without looking",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    Theorem 2.3 steps back by drawing a possible $x_0$ and then using the reverse posterior. This
    loop takes a short cut: it draws each guess afresh from the data, without looking at $x_t$. The
    data has bumps at $-1.2$ and $0.8$, and the true $q_{50}$ still has two clear bumps.

    ```python
    import matplotlib.pyplot as plt
    import diffusion_lessons as dl

    schedule, bumps = dl.linear_schedule(), dl.two_bumps()
    x = dl.initial_noise(5000, 1).double()
    for t in range(schedule.T, 0, -1):
        guess = bumps.sample(len(x))
        x = dl.reverse_posterior(schedule, guess, x, t).sample()
        if t - 1 in (50, 0):
            plt.hist(x[:, 0], bins=60, alpha=0.5, label=f"t = {t - 1}")
    plt.legend()
    ```

    Write down how many bumps you expect at $t = 50$ and at $t = 0$. Then run it, and explain both
    histograms in a few sentences. Is this a sound way to reverse the chain?
    """,
    hint=r"""
    Look at the weight of $x_0$ in (2.6). How much say does one guess have in the middle of the
    chain, and how much at $t = 1$?
    """,
    explanation=r"""
    At $t = 50$ there is **one** narrow bump, with mean 0.20 and standard deviation 0.21, in the
    valley between the data's two. The true $q_{50}$ has the standard deviation 0.96. Each step
    moves only a little towards its guess: the weight of $x_0$ is 0.003 at $t = 500$ and 0.036 at
    $t = 51$. So $x_{50}$ holds a weighted average of very many independent guesses. Their
    disagreements cancel, and leave the mean of the data.

    At $t = 0$ there are **two** bumps, and they are exactly the data's. But that is no achievement.
    At $t = 1$ the posterior is the single point $x_0$, so the loop returns its last guess and
    forgets the other 999 steps.

    So it does not reverse the chain, and it works at the end only because we could already sample
    the data. Theorem 2.3 draws the guess from the belief $q(x_0 \mid x_t)$, not from $q_0$. A state
    that has drifted towards one bump then gets more guesses from that bump, which draw it further
    in. This feedback is how a run makes up its mind, and it is what a network has to supply.
    """,
    rubric=[
        "Records a prediction, right or wrong, and reports one narrow bump near the data's mean at "
        "t = 50 and the data's two bumps at t = 0.",
        "Explains t = 50: each guess has a small weight, so many independent guesses average out.",
        "Explains t = 0: the posterior at t = 1 is the single point x0, so the output is just the "
        "last guess.",
        "Concludes that the chain is not reversed, because the guess must depend on x_t, through "
        "the belief q(x0 | x_t).",
    ],
)
