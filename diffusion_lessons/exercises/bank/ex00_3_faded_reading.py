from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def after_reading(
    prior_mean: float, prior_variance: float, y: float, a: float, noise_variance: float
) -> tuple[float, float]:
    """The mean and the variance of x, given the reading y = a * x + noise."""
    ### BEGIN SOLUTION
    reading_mean = y / a
    reading_variance = noise_variance / a**2
    variance = 1 / (1 / prior_variance + 1 / reading_variance)
    mean = variance * (prior_mean / prior_variance + reading_mean / reading_variance)
    return mean, variance
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield 0.0, 1.0, draw.number(1, 2), draw.number(0.3, 0.7), 0.25
    for a in (draw.number(1.5, 3), draw.number(0.2, 0.4), 1.0):
        yield draw.number(-2, -1), draw.number(2, 3), draw.number(1, 2), a, draw.number(0.3, 0.8)


exercise = Exercise(
    title="A faded reading",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    A number $x$ has a Gaussian prior. We read $y = a x + \sigma\epsilon$, where $a > 0$, the noise
    $\epsilon$ is standard, and $\sigma^2$ is `noise_variance`. This function takes five floats,
    and should return the mean and variance of the posterior of $x$, by Theorem 0.2. It is right
    for $a = 1$. But with $a = 0.001$, when the reading is almost pure noise, it is confident of an
    absurd value. Mend it.
    """,
    hint=r"""
    Write out the exponent of $\mathcal{N}(y; a x, \sigma^2)$, and rearrange it until it is the
    exponent of a Gaussian in $x$.
    """,
    explanation=r"""
    Theorem 0.2 needs both factors as Gaussians in $x$. Taking $a$ out of the square gives

    $$ \frac{(y - a x)^2}{2\sigma^2} = \frac{(x - y/a)^2}{2\,\sigma^2 / a^2} , $$

    so the reading says that $x$ is near $y / a$, with variance $\sigma^2 / a^2$. The function
    divided the reading by $a$, and forgot that this magnifies the noise in it too.

    After the repair, the reading's precision is $a^2 / \sigma^2$. As $a$ shrinks to 0 so does
    that precision, and the posterior returns to the prior, as it should when we learn nothing. With
    the prior $\mathcal{N}(0, 1)$, $a = 0.8$, $\sigma^2 = 0.36$ and $y = 1.5$, we get the chapter's
    $\mathcal{N}(1.2, 0.36)$. Each step of the forward process is a faded reading of the state
    before it, so chapter 2 needs exactly this calculation.
    """,
    solution=after_reading,
    inputs=inputs,
    bug=Mistake("noise not rescaled", "", {"noise_variance / a**2": "noise_variance"}),
    mistakes=[
        Mistake(
            "variance scaled like a mean",
            "The noise's variance is divided by a here, as the reading is. A variance does not "
            "scale like the value itself: see (0.2).",
            {"/ a**2": "/ a"},
        ),
        Mistake(
            "scaled the wrong way",
            "Here a fainter signal makes the reading more precise. What happens to the noise in y "
            "when you divide y by a small number?",
            {"/ a**2": "* a**2"},
        ),
        Mistake(
            "fading ignored",
            "This is the posterior for a = 1, whatever a is. The reading is evidence about a * x, "
            "and must be turned into evidence about x.",
            {"y / a": "y", " / a**2": ""},
        ),
        Mistake(
            "reading not rescaled",
            "The variance is right. The mean treats y itself as a guess of x, although y is near "
            "a * x.",
            {"y / a": "y"},
        ),
    ],
)
