from diffusion_lessons.exercises import Exercise

exercise = Exercise(
    title="How far above the entropy?",
    kind="Derive",
    minutes=35,
    statement=r"""
    Let the data have the density $q_0$ and the entropy $H = -\mathbb{E}[\log q_0(\mathbf{x}_0)]$.
    Start from (3.8), and average over the data as well as the path:

    $$ \mathbb{E}[L] = \mathbb{E}\left[ -\log p(\mathbf{x}_T) + \sum_{t=1}^{T}
    \log \frac{q(\mathbf{x}_t \mid \mathbf{x}_{t-1})}{p_\theta(\mathbf{x}_{t-1} \mid \mathbf{x}_t)}
    \right]. $$

    (a) Turn the forward steps round *without* conditioning on $\mathbf{x}_0$. Write
    $\mathbb{E}[L]$ as $H$ plus $T + 1$ divergences, averaged over $\mathbf{x}_t$ where need be.

    (b) Why do we train on images with Theorem 3.1, and not with this form?

    (c) `dl.two_bumps()` has $H = 0.704$ nats. With its exact denoiser, $\sigma_t^2 = \beta_t$ and
    `dl.linear_schedule(100)`, the bound averages 0.754. Use (a) to explain the excess, although no
    denoiser could do better. What should happen to it under `dl.linear_schedule(T)` as $T$ grows?
    """,
    hint=r"""
    Make the same three moves as for Theorem 3.1, but with the Bayes' rule of (2.2). Does $t = 1$
    still need separate treatment? For (c), list what a denoiser can change about a step, and what
    it cannot.
    """,
    explanation=r"""
    (a) By (2.2), for every $t \ge 1$,

    $$ q(\mathbf{x}_t \mid \mathbf{x}_{t-1}) = q(\mathbf{x}_{t-1} \mid \mathbf{x}_t)\,
    \frac{q_t(\mathbf{x}_t)}{q_{t-1}(\mathbf{x}_{t-1})}. $$

    The logarithms of the fractions telescope to $\log q_T(\mathbf{x}_T) - \log q_0(\mathbf{x}_0)$.
    The first part joins $-\log p(\mathbf{x}_T)$, and the second averages $H$. Each remaining term
    mentions two states, whose density is
    $q_t(\mathbf{x}_t)\, q(\mathbf{x}_{t-1} \mid \mathbf{x}_t)$. Averaging over $\mathbf{x}_{t-1}$
    first makes it a divergence:

    $$ \begin{aligned} \mathbb{E}[L] &= H + D_{\mathrm{KL}}(q_T \,\Vert\, p) \\
    &\quad + \sum_{t=1}^{T} \mathbb{E}_{q_t}\, D_{\mathrm{KL}}\big(q(\mathbf{x}_{t-1} \mid
    \mathbf{x}_t) \,\Vert\, p_\theta(\mathbf{x}_{t-1} \mid \mathbf{x}_t)\big). \end{aligned} $$

    (b) $H$, $q_T$ and the true reversals all depend on the data's density, and for images we have
    only samples. Theorem 3.1 needs only samples, since every $q$ in it is a known Gaussian. Yet the
    two forms have the same average. So by imitating a posterior that is told $\mathbf{x}_0$, the
    model is in effect fitted to the true reversal, which we could never write down.

    (c) The bound reaches $H$ only if $q_T$ is the prior and every step is the true reversal. The
    first very nearly holds. The exact denoiser gives each step the right mean, but that is all a
    denoiser can do. The true reversal is not Gaussian, and its variance changes with $x_t$, while
    the model's is fixed at $\beta_t$.

    Both mismatches fade as the steps shrink. The variance is off by a share of order $\beta_t$,
    which costs a divergence of order $\beta_t^2$, and chapter 2 found that the shape costs less
    still. The betas are proportional to $1 / T$, so the $T$ terms together fall like $1 / T$.
    Quadrature agrees: the excess is 0.050 nats at $T = 100$, 0.025 at $T = 200$ and 0.005 at
    $T = 1000$.
    """,
    rubric=[
        "Applies Bayes' rule with q_t and q_{t-1} to every step, t = 1 included, and telescopes "
        "the marginals.",
        "Reaches H + KL(q_T || p) + the sum of the T averaged divergences from the true reversal "
        "to the model's step, and shows why each average is a divergence.",
        "Says that these terms need the unknown density of the data, whereas those of Theorem 3.1 "
        "need only samples.",
        "Explains the excess: the means are right, but a Gaussian of fixed variance cannot match "
        "the true reversal's variance or shape.",
        "Argues that the excess tends to 0 as T grows, because each term shrinks faster than their "
        "number grows. The rate 1 / T is not required.",
    ],
)
