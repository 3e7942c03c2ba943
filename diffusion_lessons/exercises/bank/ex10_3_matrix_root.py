import torch
from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def frechet_from_moments(mean_x: Tensor, a: Tensor, mean_y: Tensor, b: Tensor) -> Tensor:
    """The Frechet distance between N(mean_x, a) and N(mean_y, b)."""
    ### BEGIN SOLUTION
    values, vectors = torch.linalg.eigh(a)
    root = vectors @ values.sqrt().diag() @ vectors.T
    overlap: Tensor = torch.linalg.eigvalsh(root @ b @ root).sqrt().sum()
    return (mean_x - mean_y).square().sum() + a.trace() + b.trace() - 2 * overlap
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    def covariance(d: int, spread: float) -> Tensor:
        axes, _ = torch.linalg.qr(draw.normal(d, d))
        variances = draw.uniform(0.8, 1.2, d) * torch.logspace(-spread, spread, d)
        matrix: Tensor = axes * variances @ axes.T
        return (matrix + matrix.T) / 2

    # With the small spread, the wrong roots are finite, and so can be told apart.
    for d, spread in ((2, 0.7), (1, 0.7), (3, 0.7), (4, 0.7), (5, 0.25)):
        a, b = covariance(d, spread), covariance(d, spread)
        yield draw.uniform(0.5, 1, d), a, draw.uniform(-0.5, 0, d), b


def with_overlap(formula: str) -> str:
    """The function's body with another formula for the trace of the root."""
    return (
        f"overlap = {formula}\n"
        "return (mean_x - mean_y).square().sum() + a.trace() + b.trace() - 2 * overlap"
    )


exercise = Exercise(
    title="The root of a matrix",
    kind="Find the bug",
    minutes=20,
    statement=r"""
    This function should return the Fréchet distance (10.9) between two Gaussians:

    $$
    F = \lVert \boldsymbol{\mu}_X - \boldsymbol{\mu}_Y \rVert^2
    + \operatorname{tr}\Big( A + B - 2 \big( A^{1/2} B A^{1/2} \big)^{1/2} \Big) .
    $$

    The means have shape `(d,)`. The covariances `a` and `b` have shape `(d, d)`, and all their
    eigenvalues are positive. The function is right for diagonal covariances, and gives 0 for any
    Gaussian and itself. Find two *different* Gaussians in the plane for which it also gives 0. Then
    mend it, with the help of `torch.linalg`.
    """,
    hint="""
    Which entries of `a` and `b` can affect the result? `torch.linalg.eigh` gives the eigenvalues
    and eigenvectors of a matrix, but only of a symmetric one.
    """,
    explanation=r"""
    In torch, `*` and `sqrt` act entry by entry, and the trace then discards all but the diagonal.
    So the function compared each feature's variance and ignored every correlation. Take equal
    means, variances of 1, and the correlations $0.6$ and $-0.6$: two ellipses that lean opposite
    ways. It returned 0. These covariances commute, with the eigenvalues $(1.6, 0.4)$ and
    $(0.4, 1.6)$ along the two diagonals, so (10.8) gives $4 - 4\sqrt{0.64} = 0.8$.

    The root of a symmetric matrix keeps its eigenvectors and takes the roots of its eigenvalues.
    That gives $A^{1/2}$. The matrix $A^{1/2} B A^{1/2}$ is symmetric too, and we need only the
    trace of its root, which is the sum of the roots of its eigenvalues. The product $AB$ has the
    same eigenvalues, so `eigvals(a @ b)` also works. `eigvalsh(a @ b)` does not: $AB$ is seldom
    symmetric, and `eigvalsh` silently reads only one triangle.

    Diagonal matrices and a set against itself are the first tests that anyone tries, and this bug
    passes both. A better one is that turning both Gaussians through one angle must leave the
    distance unchanged.
    """,
    solution=frechet_from_moments,
    inputs=inputs,
    bug=Mistake("entry by entry", "", with_overlap("(a * b).sqrt().trace()")),
    mistakes=[
        Mistake(
            "root entry by entry",
            "The product is now a matrix product, but the root is still taken entry by entry. The "
            "root of a matrix M is a matrix R with R @ R = M.",
            with_overlap("(a @ b).sqrt().trace()"),
        ),
        Mistake(
            "covariances taken to commute",
            "This multiplies the roots of A and B. That equals the root in (10.9) only if the two "
            "matrices commute.",
            {
                "overlap: Tensor = torch.linalg.eigvalsh(root @ b @ root).sqrt().sum()": (
                    "values, vectors = torch.linalg.eigh(b)\n"
                    "overlap = (root @ vectors @ values.sqrt().diag() @ vectors.T).trace()"
                )
            },
        ),
        Mistake(
            "eigenvectors ignored",
            "This pairs the eigenvalues of A and B in sorted order, as if the two shared their "
            "axes. It cannot tell an ellipse from the same ellipse turned.",
            with_overlap("(torch.linalg.eigvalsh(a) * torch.linalg.eigvalsh(b)).sqrt().sum()"),
        ),
        Mistake(
            "product taken as symmetric",
            "This hands A @ B to a routine for symmetric matrices, which reads only one triangle. "
            "A product of symmetric matrices need not be symmetric.",
            with_overlap("torch.linalg.eigvalsh(a @ b).sqrt().sum()"),
        ),
        Mistake(
            "root of the trace",
            "This takes the root of the trace, and (10.9) has the trace of the root. Compare them "
            "for the identity matrix.",
            with_overlap("(a @ b).trace().sqrt()"),
        ),
    ],
)
