import torch

from diffusion_lessons.exercises import Exercise, Mistake


def measure_three_ways() -> tuple[float, float, float]:
    """The experiment. Call it once you have made your prediction."""
    generator = torch.Generator().manual_seed(0)
    eps_a, eps_b, coin = torch.randn(3, 200_000, generator=generator)
    x_a, x_b = -2 + eps_a, 2 + eps_b
    chosen = torch.where(coin > 0, x_a, x_b)

    grid = torch.linspace(-8, 8, 1601)
    product = (-((grid + 2) ** 2) / 2 - (grid - 2) ** 2 / 2).softmax(dim=0)
    spread = product @ (grid - product @ grid) ** 2
    return (x_a + x_b).var().item(), chosen.var().item(), spread.item()


def three_variances() -> tuple[float, float, float]:
    """Your prediction: the variances of the sum, of the choice and of the product."""
    ### BEGIN SOLUTION
    return 2, 5, 0.5
    ### END SOLUTION


exercise = Exercise(
    title="Three ways to combine two Gaussians",
    kind="Predict then run",
    minutes=10,
    statement=r"""
    Let $x_A \sim \mathcal{N}(-2, 1)$ and $x_B \sim \mathcal{N}(2, 1)$ be independent. Sketch the
    density, and predict the variance, of

    1. the sum $x_A + x_B$;
    2. one of the two, chosen by a fair coin;
    3. the product of their two densities, scaled to have area 1.

    Return the three variances in that order. Then call `measure_three_ways()`.
    """,
    hint=r"""
    Two of the three are Gaussian, and each of those has a theorem. For the other, work out
    $\mathbb{E}[x]$ and $\mathbb{E}[x^2]$ for each fall of the coin.
    """,
    explanation=r"""
    1. By Theorem 0.1 the sum is $\mathcal{N}(0, 2)$: one bump, wider than either.
    2. The choice is a mixture, with one bump at $-2$ and one at 2. Its mean is 0. However the coin
       falls, $\mathbb{E}[x^2] = 2^2 + 1$, so the variance is 5. Of that, 1 is the spread within a
       bump and 4 the spread between them.
    3. By Theorem 0.2 the precisions add to 2, so the product is $\mathcal{N}(0, 0.5)$: one bump,
       narrower than either. It lies where neither factor is large, but neither is tiny.

    All three have mean 0, and only the mixture's variance depends on how far apart the two means
    are. In a diffusion model, noise is *added*, the data's modes are *chosen* between, and
    evidence is *multiplied*.
    """,
    solution=three_variances,
    given=[measure_three_ways],
    tolerance=0.03,
    mistakes=[
        Mistake(
            "deviations add",
            "For the sum you added the standard deviations. That holds only if both draws use the "
            "same noise.",
            "return 4, 5, 0.5",
        ),
        Mistake(
            "spread between bumps left out",
            "Your second number is the spread within one bump. The coin also throws the draw from "
            "one bump to the other.",
            "return 2, 1, 0.5",
        ),
        Mistake(
            "average for choice",
            "Your second number is the variance of the average of the two draws. The coin keeps "
            "one draw whole, and discards the other.",
            "return 2, 0.5, 0.5",
        ),
        Mistake(
            "variances multiplied",
            "Your third number is the product, or the average, of the two variances. Multiplying "
            "densities adds their exponents: see Theorem 0.2.",
            "return 2, 5, 1",
        ),
        Mistake(
            "precision for variance",
            "Your third number is what a sum gives, or else a precision. A product of densities "
            "is narrower than either factor.",
            "return 2, 5, 2",
        ),
    ],
)
