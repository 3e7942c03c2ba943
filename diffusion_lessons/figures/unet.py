"""Figures for chapter 9: the U-Net's plan, what a pixel can see, and the time embedding."""

from collections.abc import Mapping
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text
from torch import Tensor

from ..networks import UNetConfig
from .canvas import BLACK, BLUE, GREEN, GREY, ORANGE, drawing, panels, plain


@drawing
def architecture(config: UNetConfig, side: int, *, alt: str) -> tuple[Figure, str]:
    """The plan of a U-Net of two levels, with the shape that leaves each part."""
    image, fine, coarse = (
        rf"${width} \times {side // 2**i} \times {side // 2**i}$"
        for i, width in enumerate((config.channels, *config.widths))
    )
    figure, (axes,) = panels(height=3.5)
    axes.set(xlim=(0, 10), ylim=(-0.4, 2.4))
    axes.set_axis_off()
    path = [  # Each box, and the name of the arrow that leads to it.
        (_box(axes, 0.9, 2, f"noisy image\n{image}", GREY), ""),
        (_box(axes, 1.7, 1, f"down[0]\n{fine}", ORANGE), "stem"),
        (_box(axes, 2.7, 0, f"down[1]\n{coarse}", ORANGE), "shrink"),
        (_box(axes, 4.75, 0, f"attention\n{coarse}", GREEN), ""),
        (_box(axes, 6.8, 0, f"up[1]\n{coarse}", ORANGE), ""),
        (_box(axes, 6.8, 1, "$+$", BLUE), "grow"),
        (_box(axes, 8.4, 1, f"up[0]\n{fine}", ORANGE), ""),
        (_box(axes, 9.1, 2, f"predicted $\\mathbf{{v}}$\n{image}", GREY), "head"),
    ]
    for (start, _), (end, name) in pairwise(path):
        _arrow(axes, start, end, name, BLACK)
    _arrow(axes, path[1][0], path[5][0], "", BLUE)
    axes.text(4.6, 1.06, "skip connection", color=BLUE, ha="center")
    _arrow(axes, path[0][0], path[-1][0], "", BLUE)
    axes.text(5, 2.06, "bypass", color=BLUE, ha="center")
    _arrow(axes, _box(axes, 0.75, 0, "class\ntemplate", GREY), path[2][0], "", BLACK)
    note = f"time and class, as {config.embedding} numbers,\nsteer the four orange blocks"
    axes.text(
        5, 1.58, note, ha="center", va="center", bbox={**_frame(ORANGE), "ls": "--", "fc": "w"}
    )
    return figure, alt


@drawing
def influence(maps: Mapping[str, Tensor], *, alt: str) -> tuple[Figure, str]:
    """A titled map of gradient sizes for each network, on one scale. Exact zeros are white."""
    figure, row = panels(len(maps), height=3.1, sharey=True)
    for axes, (title, sizes) in zip(row, maps.items(), strict=True):
        shown = axes.imshow(plain(sizes / sizes.max()), norm=LogNorm(1e-8, 1))
        axes.set(title=title, xlabel="input column")
    row[0].set_ylabel("input row")
    figure.colorbar(shown, ax=row, label="size of gradient / largest")
    return figure, alt


@drawing
def similarity(
    gaps: Tensor, formula: Tensor, measured: Mapping[str, Tensor], *, alt: str
) -> tuple[Figure, str]:
    """Dot products of embeddings against the gap. The sets of points take turns, so all show."""
    figure, (axes,) = panels(width=6, height=3.2)
    axes.plot(plain(gaps), plain(formula), color=BLACK, lw=1.2, label="formula (9.4)")
    for i, (name, products) in enumerate(measured.items()):
        turn = slice(i, None, len(measured))
        axes.plot(plain(gaps[turn]), plain(products[turn]), "os^D"[i % 4], ms=4.5, label=name)
    axes.set(xlabel=r"gap $\ell - \ell'$", ylabel="dot product of the embeddings")
    axes.legend()
    return figure, alt


def _frame(colour: str) -> dict[str, object]:
    return {"boxstyle": "round,pad=0.45", "fc": to_rgba(colour, 0.2), "ec": colour}


def _box(axes: Axes, x: float, y: float, text: str, colour: str) -> Text:
    return axes.text(x, y, text, ha="center", va="center", bbox=_frame(colour))


def _arrow(axes: Axes, start: Text, end: Text, name: str, colour: str) -> None:
    (x0, y0), (x1, y1) = start.get_position(), end.get_position()
    ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    axes.annotate("", (x1, y1), (x0, y0), arrowprops={"arrowstyle": "-|>", "color": colour, **ends})
    axes.text((x0 + x1) / 2 + 0.18, (y0 + y1) / 2, name, va="center")
