from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def two_reports(
    beta_1: Tensor, beta_2: Tensor, x0: Tensor, x2: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Three numbers: the end's share of the precision, and the mean and the variance of x_1."""
    ### BEGIN SOLUTION
    start_report, start_precision = (1 - beta_1).sqrt() * x0, 1 / beta_1
    end_report, end_precision = x2 / (1 - beta_2).sqrt(), (1 - beta_2) / beta_2
    precision = start_precision + end_precision
    share = end_precision / precision
    mean = (1 - share) * start_report + share * end_report
    return share, mean, 1 / precision
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for x0, x2 in [(1, 1), (2, -1), (-1, 3)]:
        beta_1, beta_2 = draw.uniform(0.1, 0.4), draw.uniform(0.4, 0.8)
        yield beta_1, beta_2, x0 * draw.uniform(0.5, 1), x2 * draw.uniform(0.5, 1)


exercise = Exercise(
    title="Two witnesses",
    kind="Derive",
    minutes=10,
    statement=r"""
    A chain has $\beta_1 = 0.36$ and $\beta_2 = 0.75$, and you are told that $x_0 = 1$ and
    $x_2 = 1$. As in (2.8), the start and the end each report where $x_1$ is. Find by hand the two
    reports and their precisions (one over their variances), and from them the mean and variance of
    $x_1$. Is the mean 1?

    Then write your method as `two_reports(beta_1, beta_2, x0, x2)`. Each argument is a tensor that
    holds one number, such as `torch.tensor(0.36)`. Return three numbers: the end's share of the
    total precision, the mean of $x_1$, and its variance.
    """,
    hint=r"""
    Write down the two forward steps. The first already has $x_1$ on its own. Rearrange the second
    until it does too, and watch what happens to its noise.
    """,
    explanation=r"""
    The first step is $x_1 = 0.8\,x_0 + 0.6\,\xi_1$. So the start reports 0.8, with the precision
    $1 / 0.36 = 25/9$.

    The second is $x_2 = 0.5\,x_1 + \sqrt{0.75}\,\xi_2$. Dividing by 0.5 doubles $x_2$ and the noise
    alike. So the end reports 2, with the variance $4 \times 0.75 = 3$ and the precision $1/3$.

    Precisions add, to $28/9$, so the variance is $9/28 \approx 0.321$. The end's share is
    $3/28 \approx 0.107$, and the mean is

    $$ \tfrac{25}{28} \times 0.8 + \tfrac{3}{28} \times 2 = \tfrac{13}{14} \approx 0.929. $$

    It is below 1, although the chain both starts and ends at 1. The mean is an average of the two
    *reports*, and not of $x_0$ and $x_2$.
    """,
    solution=two_reports,
    inputs=inputs,
    mistakes=[
        Mistake(
            "end's noise not rescaled",
            "This gives the end's report the variance beta_2. That is the variance of x_2 given "
            "x_1. When you solve the step for x_1, its noise is rescaled too.",
            {"(1 - beta_2) / beta_2": "1 / beta_2"},
        ),
        Mistake(
            "average of x0 and x_t",
            "The precisions are right, but this mean averages x0 and x2 themselves. Every step "
            "shrinks the state, so neither of them is on the scale of x_1.",
            {"(1 - beta_1).sqrt() * x0": "x0", "x2 / (1 - beta_2).sqrt()": "x2"},
        ),
        Mistake(
            "end shrunk again",
            "The end's report is shrunk here, as in a step forwards. But x_2 comes after x_1, and "
            "has already been shrunk once more than it.",
            {"x2 / (1 - beta_2).sqrt()": "x2 * (1 - beta_2).sqrt()"},
        ),
        Mistake(
            "variances added",
            "The last number is the sum of the two reports' variances. Should a second witness "
            "leave you less sure than the first alone?",
            {"mean, 1 / precision": "mean, 1 / start_precision + 1 / end_precision"},
        ),
        Mistake(
            "precision for variance",
            "The last number is the total precision. The exercise asks for the variance.",
            {"mean, 1 / precision": "mean, precision"},
        ),
        Mistake(
            "weighted by variance",
            "The shares are the wrong way round, so the vaguer report counts for more. Which of "
            "the two should the mean lie nearer to?",
            {"end_precision / precision": "start_precision / precision"},
        ),
        Mistake(
            "weight for share",
            "The mean and variance are right. The first number is the weight of x_t in (2.6), "
            "which also includes a rescaling. Compare it with (2.8).",
            {"return share,": "return share / (1 - beta_2).sqrt(),"},
        ),
    ],
)
