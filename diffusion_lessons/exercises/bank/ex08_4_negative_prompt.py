import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake


def measure_negative_prompt() -> tuple[float, float]:
    """The experiment. Call it once you have made your prediction."""
    schedule = dl.linear_schedule()
    wanted = dl.GaussianMixture([[1.0]], stds=0.5).denoiser(schedule)
    avoided = dl.GaussianMixture([[-0.5]], stds=0.5).denoiser(schedule)
    x = dl.sample(dl.guided(wanted, avoided, w=2), dl.initial_noise(4000, 1), dl.DDIM(), steps=250)
    return x.mean().item(), x.std().item()


def negative_prompt_outcome() -> tuple[float, float]:
    """Your prediction: the mean and the standard deviation of the samples."""
    ### BEGIN SOLUTION
    return 4.0, 0.5
    ### END SOLUTION


exercise = Exercise(
    title="A negative prompt",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    A *negative prompt* puts a second condition, one to be avoided, in the place of $\varnothing$
    in (8.7). On the line, let the wanted class be $\mathcal{N}(1, 0.5^2)$ and the avoided one
    $\mathcal{N}(-0.5, 0.5^2)$. We guide their exact denoisers with $w = 2$, and sample with many
    small DDIM steps. Predict the mean and the standard deviation of the samples, and return them in
    that order. Then call `measure_negative_prompt()`.

    Ordinary guidance lowers diversity. Does this kind, and why?
    """,
    hint=r"""
    Write down the score of each class at time $t$, and combine them. Is the result the exact score
    of some other data, at every $t$?
    """,
    explanation=r"""
    At time $t$ both classes have the variance $V = 0.25\,\bar\alpha_t + 1 - \bar\alpha_t$, and a
    class with the clean mean $m$ has the score $(\sqrt{\bar\alpha_t}\, m - x_t) / V$. Three times
    the wanted score minus twice the avoided one is

    $$
    \frac{3 (\sqrt{\bar\alpha_t} - x_t) - 2 (-0.5 \sqrt{\bar\alpha_t} - x_t)}{V}
    = \frac{4 \sqrt{\bar\alpha_t} - x_t}{V} .
    $$

    At every $t$ this is the exact score of the data $\mathcal{N}(4, 0.5^2)$. So, for once, the
    guided scores do belong to a forward process, and the samples have mean 4 and standard deviation
    0.5. They lie six standard deviations from the class that we asked for.

    No diversity is lost, because the gap between the two predictions is the same for every $x_t$:
    all the samples are moved equally far. In ordinary guidance the gap is wide for doubtful
    samples and closes for sure ones. The stragglers are pushed hardest, and that is what squeezes
    the samples together. Here nothing ever tells the push to stop.
    """,
    solution=negative_prompt_outcome,
    given=[measure_negative_prompt],
    tolerance=0.05,
    mistakes=[
        Mistake(
            "weight for scale",
            "This is the outcome for a scale of 2. The weight is 2, and w=0 already gives the "
            "wanted class.",
            "return 2.5, 0.5",
        ),
        Mistake(
            "narrowed by the scale",
            "The mean is right. The spread is that of the wanted density raised to the power "
            "1 + w, but the avoided class's score also has a term in x_t.",
            "return 4.0, 0.289",
        ),
        Mistake(
            "avoided class ignored",
            "This mean comes from the wanted class alone. The avoided class is not centred on 0, "
            "so it moves the samples too.",
            "return 3.0, 0.5",
        ),
        Mistake(
            "avoided class attracts",
            "In this mean, the avoided class pulls the samples towards itself. Check the signs: "
            "both its weight and its mean are negative.",
            "return 2.0, 0.5",
        ),
        Mistake(
            "samples combined",
            "This is the spread if you combine independent samples of the two classes. Guidance "
            "combines two predictions made at the same x_t.",
            "return 4.0, 1.803",
        ),
        Mistake(
            "stays in the class",
            "This is the wanted class, unchanged. The two predictions differ everywhere, even "
            "where the class is not in doubt.",
            "return 1.0, 0.5",
        ),
    ],
)
