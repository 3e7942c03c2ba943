"""What each ingredient buys: from the plain DDPM recipe to the default, one change at a time.

Usage: python benchmarks/ingredients.py [DATA [SEEDS]]. Every run trains for the same time.
"""

import sys
from dataclasses import replace
from statistics import median

from scoring import score_ours

import diffusion_lessons as dl

SECONDS = 20
INGREDIENTS = {
    "The preset `plain`": (),
    "Batches of 32, and 15 times the learning rate": ("batch_size", "adam_rate"),
    "The target v, and the cosine schedule": ("predicts", "schedule"),
    "A learning rate that falls to zero": ("cool_down",),
    "Muon for the hidden matrices": ("muon_rate",),
    "bfloat16": ("precision",),
    "No attention": ("attention",),
    "Class templates": ("templates",),
}


def main(source: str = "fashion-mnist", seeds: str = "3") -> None:
    data, test = dl.load_images(source), dl.load_images(source, split="test")
    recipe, default = dl.PRESETS["plain"], dl.Recipe()
    print("| Change | Steps | Frechet distance | Its range | Class agreement |")
    print("|---|--:|--:|--:|--:|")
    for name, fields in INGREDIENTS.items():
        recipe = replace(recipe, **{field: getattr(default, field) for field in fields})
        runs = [
            dl.train(data, seconds=SECONDS, recipe=recipe, seed=seed, progress_bar=False)
            for seed in range(int(seeds))
        ]
        scores = [score_ours(run.model, test) for run in runs]
        steps, values = median(len(run.losses) for run in runs), [each.value for each in scores]
        distance = f"{median(values):.1f} | {min(values):.1f} to {max(values):.1f}"
        agreement = median(each.agreement for each in scores)
        print(f"| {name} | {steps:,.0f} | {distance} | {agreement:.0%} |", flush=True)
    assert recipe == default, "the ingredients no longer lead to the default recipe"


if __name__ == "__main__":
    main(*sys.argv[1:])
