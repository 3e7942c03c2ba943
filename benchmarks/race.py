"""Time to quality: `diffusion-lessons train` against a peer that is given several times as long.

Each side runs in a new process, and its clock counts start-up and loading. See --help.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Annotated

from matplotlib.figure import Figure
from scoring import Score, score_ours
from typer import Argument, Option, run

import diffusion_lessons as dl

Results = dict[tuple[str, float], list[tuple[float, Score]]]
"""The wall time and score of each seed, by side and budget."""


def main(
    data: Annotated[str, Argument(help="Images with a test split.")] = "fashion-mnist",
    peer: Annotated[list[str], Option(help="tuned, course or smalldiffusion.")] = ["tuned"],  # noqa: B006
    seconds: Annotated[list[float], Option(help="Our budgets.")] = [20, 60],  # noqa: B006
    lead: Annotated[float, Option(help="The peer gets this many times our wall time.")] = 5,
    seeds: int = 3,
    precision: Annotated[str, Option(help="For us and the tuned peer.")] = "auto",
    device: str = "cpu",
    score: Annotated[str, Option(help="frechet or loss.")] = "frechet",
    python: Annotated[str, Option(help="The interpreter that has the peers.")] = sys.executable,
    picture: Path = Path("race.png"),
) -> None:
    test, results = dl.load_images(data, split="test"), Results()
    dl.load_images(data)  # Neither side should pay for filling the cache.

    def record(side: str, budget: float, wall: float, found: Score) -> None:
        print(f"{side}, {wall:.0f} s: {found}", file=sys.stderr)
        results.setdefault((side, budget), []).append((wall, found))

    for seed in map(str, range(seeds)):
        for budget in seconds:
            with tempfile.TemporaryDirectory() as out:
                command = [sys.executable, "-m", "diffusion_lessons", "train", data, "--out", out]
                command += ["--seconds", str(budget), "--seed", seed]
                command += ["--precision", precision, "--device", device]
                start = time.perf_counter()
                subprocess.run(command, check=True, capture_output=True)
                wall = time.perf_counter() - start
                model = dl.load_model(out, device)
            record("ours", budget, wall, score_ours(model, test, by_loss=score == "loss"))
            for name in peer:
                command = [python, str(Path(__file__).with_name("peers.py")), name, data]
                command += [str(time.time() + lead * wall), seed, precision, device, score]
                found = json.loads(subprocess.check_output(command).splitlines()[-1])
                record(name, budget, lead * wall, Score(**found))
    report(results, "Held-out loss" if score == "loss" else "Frechet distance", picture)


def report(results: Results, measure: str, picture: Path) -> None:
    """Print the medians, and draw them as lines among the single seeds."""
    print(f"| Side | Wall time, s | {measure} | Its range | Class agreement |")
    print("|---|--:|--:|--:|--:|")
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="wall time (s)", ylabel=measure, xscale="log")
    for side in dict.fromkeys(name for name, _ in results):
        runs, middles = [each for (name, _), each in results.items() if name == side], []
        for seeds in runs:
            values = [found.value for _, found in seeds]
            wall = median(seconds for seconds, _ in seeds)
            shares = [found.agreement for _, found in seeds if found.agreement is not None]
            spread = f"{min(values):.3g} to {max(values):.3g}"
            agreement = f"{median(shares):.1%}" if shares else ""
            print(f"| {side} | {wall:.0f} | {median(values):.3g} | {spread} | {agreement} |")
            middles.append((wall, median(values)))
        (line,) = axes.plot(*zip(*middles, strict=True), "o-", label=side)
        points = [(wall, found.value) for seeds in runs for wall, found in seeds]
        axes.scatter(*zip(*points, strict=True), s=10, color=line.get_color(), alpha=0.5)
    walls = [round(median(wall for wall, _ in seeds)) for seeds in results.values()]
    axes.set_xticks(walls, map(str, walls))
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.legend()
    figure.savefig(picture, dpi=130)


if __name__ == "__main__":
    run(main)
