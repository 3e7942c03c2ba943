from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def mean_and_variance(betas: Tensor, x0: float) -> tuple[Tensor, Tensor]:
    """The mean and the variance of the chain's last state, given x0."""
    ### BEGIN SOLUTION
    alpha_bar = (1 - betas).prod()
    return alpha_bar.sqrt() * x0, 1 - alpha_bar
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for steps in (3, 1, 6):
        yield draw.uniform(0.1, 0.5, steps), draw.number(1, 3)


exercise = Exercise(
    title="A short chain",
    kind="Derive",
    minutes=5,
    statement=r"""
    A chain has three steps, with $\beta_1 = 0.1$, $\beta_2 = 0.2$ and $\beta_3 = 0.5$. For
    $x_0 = 2$, find the mean and variance of $x_3$ by hand. Then write your method as a function
    of any tensor of betas and any $x_0$.
    """,
    hint=r"Theorem 1.1 needs only one number from the schedule, $\bar\alpha_3$.",
    explanation=r"""
    The three steps keep $\bar\alpha_3 = 0.9 \times 0.8 \times 0.5 = 0.36$. By (1.5) the mean is
    $\sqrt{0.36} \times 2 = 1.2$ and the variance is $1 - 0.36 = 0.64$. A product does not depend
    on the order of its factors, so the same steps in any order give the same answer.
    """,
    solution=mean_and_variance,
    inputs=inputs,
    mistakes=[
        Mistake(
            "alpha for alpha_bar",
            "This uses the last step's alpha_t in place of alpha_bar_t, the product of them all.",
            {"(1 - betas).prod()": "1 - betas[-1]"},
        ),
        Mistake(
            "no root in the mean",
            "The mean is scaled by alpha_bar here. That is the factor on a variance.",
            {"alpha_bar.sqrt()": "alpha_bar"},
        ),
        Mistake(
            "summed betas",
            "The betas do not simply add up: each later step also shrinks the earlier noise.",
            {"1 - alpha_bar": "betas.sum()"},
        ),
    ],
)
