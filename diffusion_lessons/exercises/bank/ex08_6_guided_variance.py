import math

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def guided_ddim_variance(v_c: float, v_null: float, w: float) -> float:
    """The variance of guided DDIM's samples, in the limit of small steps."""
    ### BEGIN SOLUTION
    return v_c * math.pow(v_c / v_null, w)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield 1.0, 2.0, draw.number(1.5, 3)
    for w in (0.0, draw.number(0.3, 0.8), draw.number(2, 4)):
        yield draw.number(1.2, 1.6), draw.number(2, 3), w


exercise = Exercise(
    title="How narrow does guided DDIM get?",
    kind="Derive",
    minutes=40,
    statement=r"""
    On the line, let the conditional data be $\mathcal{N}(m, V_c)$ and the unconditional data
    $\mathcal{N}(0, V_\varnothing)$, with $V_c < V_\varnothing$. Guide their exact denoisers with a
    weight $w \ge 0$. With small steps, DDIM solves

    $$
    \frac{\mathrm{d}y}{\mathrm{d}\rho} = \epsilon_{\mathrm{guided}} , \qquad
    y = \frac{x_t}{\sqrt{\bar\alpha_t}} , \qquad
    \rho = \sqrt{\frac{1 - \bar\alpha_t}{\bar\alpha_t}} ,
    $$

    from a standard Gaussian $x_T$ down to $\rho = 0$. Find the variance of the samples in closed
    form, in the limit $\bar\alpha_T \to 0$, and return it for the floats `v_c`, `v_null` and `w`.
    For $V_c = 1$, $V_\varnothing = 2$ and $w = 2$, the chapter's 1,000 steps gave 0.249. How does
    your formula compare with the variance of the tilted density when $w$ is large?
    """,
    hint=r"""
    Since $y = x_0 + \rho\,\epsilon$, each exact prediction is linear in $y$. Follow the distance
    $D$ between two solutions: the means drop out, and you can integrate
    $\mathrm{d}\log D / \mathrm{d}\rho$. How widely is $y$ spread at the start?
    """,
    explanation=r"""
    **The equation.** For data $\mathcal{N}(m, V)$, the variable $y = x_0 + \rho\,\epsilon$ is
    $\mathcal{N}(m, V + \rho^2)$. The best noise prediction is $-\rho$ times its score, or
    $\rho\,(y - m) / (V + \rho^2)$. So (8.7) gives

    $$
    \frac{\mathrm{d}y}{\mathrm{d}\rho}
    = (1 + w) \frac{\rho\,(y - m)}{V_c + \rho^2} - w \frac{\rho\, y}{V_\varnothing + \rho^2} .
    $$

    **Two solutions.** Subtract the equations of two solutions a distance $D$ apart, and $m$
    cancels. Divide by $D$, and use that $\rho / (V + \rho^2)$ is the derivative of
    $\tfrac12 \log(V + \rho^2)$:

    $$
    D(\rho) = C\, (V_c + \rho^2)^{(1 + w)/2}\, (V_\varnothing + \rho^2)^{-w/2} ,
    $$

    for a constant $C$. All distances are scaled alike, so the standard deviation of $y$ obeys the
    same formula.

    **The start.** For large $\rho$ the formula is close to $C \rho$. The standard deviation of $y$
    starts at $1 / \sqrt{\bar\alpha_T} = \sqrt{1 + \rho^2}$, which is close to $\rho$. So $C = 1$ in
    the limit. At $\rho = 0$, where $y = x_0$, squaring gives the variance

    $$ V_c \left( \frac{V_c}{V_\varnothing} \right)^w . $$

    For the chapter's example this is $2^{-w}$, or 0.25 at $w = 2$. The tilted density has the
    precision $(1 + w) / V_c - w / V_\varnothing$, so its variance there is $2 / (2 + w)$. One falls
    exponentially and the other only like $1 / w$: at $w = 7$ they are 0.0078 and 0.22. The tilted
    density greatly understates the diversity that strong guidance costs.
    """,
    solution=guided_ddim_variance,
    inputs=inputs,
    mistakes=[
        Mistake(
            "tilted density",
            "This is the variance of the tilted density, which guidance does not sample. The "
            "guided scores at all the other times shape the result too.",
            "return 1 / ((1 + w) / v_c - w / v_null)",
        ),
        Mistake(
            "weight for scale",
            "This treats w as the scale. At w=0 you should get the conditional data's variance.",
            {"v_null, w)": "v_null, w - 1)"},
        ),
        Mistake(
            "deviation for variance",
            "This is the factor on a distance, and so the standard deviation of the samples.",
            "return math.sqrt(v_c * (v_c / v_null) ** w)",
        ),
        Mistake(
            "half lost in the integral",
            "This is the square of the variance. Differentiate log(V + rho^2) to check the factor "
            "in your integral.",
            "return (v_c * (v_c / v_null) ** w) ** 2",
        ),
        Mistake(
            "conditional variance left out",
            "This holds only if the conditional variance is 1, as in the chapter's example. Check "
            "it at w=0.",
            "return v_null**-w",
        ),
    ],
)
