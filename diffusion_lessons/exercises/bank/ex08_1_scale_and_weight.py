from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def from_guidance_scale(
    eps_c: Tensor, eps_null: Tensor, guidance_scale: float
) -> tuple[float, Tensor]:
    """The weight w, and the guided prediction of the noise."""
    ### BEGIN SOLUTION
    w = guidance_scale - 1
    return w, (1 + w) * eps_c - w * eps_null
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield draw.uniform(0.1, 0.4, 1), draw.uniform(0.5, 0.9, 1), draw.number(3, 8)
    for scale in (0.0, 1.0, draw.number(1.5, 3)):
        yield draw.normal(2, 3), draw.normal(2, 3), scale


exercise = Exercise(
    title="Scale or weight?",
    kind="Derive",
    minutes=5,
    statement=r"""
    A `diffusers` pipeline is called with `guidance_scale=7.5`. At one pixel the conditional
    prediction is $\epsilon_c = 0.3$ and the unconditional one is $\epsilon_\varnothing = 0.5$. Find
    this book's weight $w$ and the guided prediction by hand. Then return `(w, eps)` for any float
    `guidance_scale`, and tensors `eps_c` and `eps_null` of one shape.
    """,
    hint="Which `guidance_scale` gives the plain conditional model, and which $w$ does?",
    explanation=r"""
    `guidance_scale` is $\gamma = 1 + w$, so $w = 6.5$. By (8.7) the prediction is
    $7.5 \times 0.3 - 6.5 \times 0.5 = -1$. Equation (8.6) gives the same: start at 0.5, and take
    7.5 times the step of $-0.2$ that leads to the conditional prediction. The result lies far
    outside the two predictions, since guidance extrapolates.

    Taking $w = 7.5$ would give $-1.2$, which is near enough to go unnoticed. The mix-up does more
    harm at small values: a scale of 1 is no guidance at all, while $w = 1$ doubles the classifier's
    term. To test any guidance code, find the setting that should return $\epsilon_c$ and check that
    it does.
    """,
    solution=from_guidance_scale,
    inputs=inputs,
    mistakes=[
        Mistake(
            "scale for weight",
            "This takes the scale to be w. They differ: guidance_scale=1 is the plain conditional "
            "model, and w=1 is not.",
            {"guidance_scale - 1": "guidance_scale"},
        ),
        Mistake(
            "converted the wrong way",
            "The conversion goes the wrong way. Which of the scale and the weight is 0 when "
            "guidance is off?",
            {"guidance_scale - 1": "guidance_scale + 1"},
        ),
        Mistake(
            "weight for scale",
            "Your w is right, but it stands where (8.6) has the scale. With w=0 you return the "
            "unconditional prediction.",
            {"(1 + w) * eps_c - w * eps_null": "eps_null + w * (eps_c - eps_null)"},
        ),
        Mistake(
            "predictions swapped",
            "The two predictions have changed places, so this steers away from the condition.",
            {"eps_c - w * eps_null": "eps_null - w * eps_c"},
        ),
        Mistake(
            "unconditional added",
            "The unconditional prediction is added here. If the two predictions are equal, "
            "guidance should change nothing.",
            {"- w * eps_null": "+ w * eps_null"},
        ),
    ],
)
