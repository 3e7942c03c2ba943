import math

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def fade_twice(x0: float, b: float) -> tuple[float, float, float]:
    """The factor a, then the mean and the variance after two steps from x0."""
    ### BEGIN SOLUTION
    a = math.sqrt(1 - b**2)
    variance = a**2 * b**2 + b**2
    return a, a**2 * x0, variance
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield draw.number(1, 3), draw.number(0.5, 0.7)
    yield draw.number(-3, -1), draw.number(0.2, 0.4)
    yield 0.0, draw.number(0.8, 0.95)


exercise = Exercise(
    title="Fade, add noise, repeat",
    kind="Derive",
    minutes=10,
    statement=r"""
    One step replaces a number $x$ by $a x + b\,\epsilon$, where $0 < b < 1$ and $\epsilon$ is
    fresh standard Gaussian noise. Which $a > 0$ turns a standard Gaussian $x$ into a standard
    Gaussian again? With that $a$, start from a fixed number $x_0$ and take two steps. Find the mean
    and variance of the result, first by hand for $b = 0.6$ and $x_0 = 2$. Then return the three
    numbers `(a, mean, variance)` for any floats `x0` and `b`.
    """,
    hint=r"""
    Call the two noises $\epsilon_1$ and $\epsilon_2$, and substitute the first step into the
    second. Then use Theorem 0.1.
    """,
    explanation=r"""
    If $x$ is standard, then $a x$ has variance $a^2$ and the noise has variance $b^2$. They are
    independent, so the variances add, and $a^2 + b^2 = 1$ gives $a = \sqrt{1 - b^2}$. Two steps
    from $x_0$ lead to

    $$ a (a x_0 + b\,\epsilon_1) + b\,\epsilon_2 = a^2 x_0 + a b\,\epsilon_1 + b\,\epsilon_2 . $$

    The first term is fixed, so it is the mean. The second step has faded the first step's noise
    along with the signal, so the variance is $a^2 b^2 + b^2$. For $b = 0.6$ and $x_0 = 2$ we get
    $a = 0.8$, a mean of 1.28 and a variance of 0.5904.

    Since $b^2 = 1 - a^2$, that variance is also $1 - a^4$. So two steps act like a single one with
    $a^2$ in place of $a$. Chapter 1 uses this to take a thousand steps in one draw.
    """,
    solution=fade_twice,
    inputs=inputs,
    mistakes=[
        Mistake(
            "weights add to 1",
            "Here a + b = 1, as if standard deviations added. Independent noises partly cancel: "
            "see what Theorem 0.1 adds.",
            {"math.sqrt(1 - b**2)": "1 - b"},
        ),
        Mistake(
            "earlier noise not faded",
            "Both noises count in full here. But the second step multiplies everything that the "
            "first one produced.",
            {"a**2 * b**2 + b**2": "2 * b**2"},
        ),
        Mistake(
            "variance scaled like a mean",
            "The first noise's variance is multiplied by a here. Use (0.2) to see what scaling a "
            "draw does to its variance.",
            {"a**2 * b**2 + b**2": "a * b**2 + b**2"},
        ),
        Mistake(
            "same noise twice",
            "This is the variance if both steps use the same noise. Each step draws its own.",
            {"a**2 * b**2 + b**2": "(a * b + b) ** 2"},
        ),
        Mistake(
            "deviation for variance",
            "The last number is the standard deviation, and the variance was asked for.",
            {"x0, variance": "x0, math.sqrt(variance)"},
        ),
    ],
)
