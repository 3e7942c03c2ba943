from diffusion_lessons.exercises import Exercise

exercise = Exercise(
    title="Score matching without noise",
    kind="Derive",
    minutes=25,
    statement=r"""
    Theorem 5.2 removes the unknown score from the loss by adding noise to the data. There is
    another way. Let $p$ be a smooth, positive density in one dimension, and $s_\theta$ a smooth
    model of its score, with $p\,s_\theta \to 0$ far away on both sides.

    1. Show that, for a constant $C$ that does not depend on $\theta$,
       $\mathbb{E}_p[(s_\theta - p' / p)^2] = \mathbb{E}_p[s_\theta^2 + 2 s_\theta'] + C$. Why can
       the right side be trained on, when the left cannot?
    2. Minimise it over the models $s_\theta(x) = -\theta_1 (x - \theta_2)$ with $\theta_1 > 0$, for
       any $p$ of finite variance. Which density has the score that you find?
    3. What takes the place of $s_\theta'$ in $d$ dimensions? Compare its cost, for a network and
       an image, with the cost of denoising score matching.
    """,
    hint=r"""
    Expand the square and write each expectation as an integral. Only one term holds both
    $s_\theta$ and $p'$. Can you move the derivative from one to the other?
    """,
    explanation=r"""
    **1.** Expanding the square gives
    $\mathbb{E}_p[s_\theta^2] - 2\,\mathbb{E}_p[s_\theta\,p' / p] + C$, where
    $C = \mathbb{E}_p[(p' / p)^2]$ has no $\theta$ in it. In the middle term the density cancels,
    and we integrate by parts:

    $$
    \mathbb{E}_p\Big[s_\theta \frac{p'}{p}\Big] = \int s_\theta\,p'\,\mathrm{d}x
    = \big[s_\theta\,p\big]_{-\infty}^{\infty} - \int s_\theta'\,p\,\mathrm{d}x
    = -\mathbb{E}_p[s_\theta'].
    $$

    The bracket vanishes by assumption, and the claim follows. Now $p$ appears only as the
    distribution that we average over, so a mean over samples estimates the loss. It asks the score
    to be near zero at the data and to be falling there, which describes a peak.

    **2.** Let $p$ have mean $m$ and variance $V$. Since $s_\theta' = -\theta_1$, the loss is

    $$
    \theta_1^2\,\big(V + (m - \theta_2)^2\big) - 2 \theta_1.
    $$

    It is least at $\theta_2 = m$, and then at $\theta_1 = 1 / V$. So $s_\theta(x) = -(x - m) / V$,
    the score of the Gaussian with the data's mean and variance. We have fitted a Gaussian without
    ever writing down its normalising constant.

    **3.** Integrating by parts in each coordinate gives
    $\mathbb{E}_p[\lVert \mathbf{s}_\theta \rVert^2 + 2 \sum_i \partial s_{\theta, i} /
    \partial x_i]$. The sum is the divergence, the trace of the network's Jacobian. A backward pass
    gives one row of that matrix, so the exact trace takes $d$ of them, 784 for a $28 \times 28$
    image, and training must then differentiate through them all. Denoising score matching takes one
    forward pass and one backward pass, whatever $d$ is. Its price is that it learns the score of
    the noisy data.
    """,
    rubric=[
        "Expands the square, and identifies the mean square of the true score as the constant.",
        "Integrates the cross term by parts, with the right sign, and says why the boundary term "
        "vanishes.",
        "Says that the new loss needs only samples of p, and neither its density nor its score.",
        "Finds that theta_2 is the mean and theta_1 is one over the variance, and recognises the "
        "score of the Gaussian with those moments.",
        "Gives the divergence (the trace of the Jacobian), and sets its d backward passes against "
        "the single pass of denoising score matching.",
    ],
)
