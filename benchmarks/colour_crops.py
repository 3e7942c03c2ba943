"""Cut photographs into a 32-pixel colour data set for race.py, with one class for each photograph.

Usage: python benchmarks/colour_crops.py PHOTOGRAPHS OUT
"""

import random
import sys
from pathlib import Path

from PIL import Image

SIDE, WORKING_SIZE = 32, (800, 500)
SPLITS = {"train": (1500, 0, 640), "test": (150, 640, 800)}
"""The crops from each photograph, and the columns that they come from. The two do not overlap."""


def main(photographs: str, out: str) -> None:
    chance = random.Random(0)
    for file in sorted(Path(photographs).glob("*.jpg")):
        whole = Image.open(file).convert("RGB").resize(WORKING_SIZE)
        for split, (count, left, right) in SPLITS.items():
            folder = Path(out, split, file.stem)
            folder.mkdir(parents=True)
            for number in range(count):
                side = chance.randint(48, 128)
                x, y = chance.randint(left, right - side), chance.randint(0, whole.height - side)
                crop = whole.resize((SIDE, SIDE), box=(x, y, x + side, y + side))
                crop.save(folder / f"{number}.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
