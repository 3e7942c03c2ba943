"""Grade a made-up class twice with the default limits, check every grade, and print the times.

Usage: python benchmarks/grading.py [STUDENTS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from made_up_class import differences, make_class, written_files
from measure import measure

import diffusion_lessons as dl

COMMAND = [sys.executable, "-m", "diffusion_lessons", "grade", "hw", "class.zip", "--out"]
GRADINGS = [
    ("First", "first"),
    ("Second, from nothing", "second"),
    ("Again, to add marks", "first"),
]


def main(size: int = 100) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        assignment = dl.assign(folder / "hw", chapters=[1, 2])
        students = make_class(folder / "hw", folder / "class.zip", size)
        print(f"{size} students, {len(assignment.exercises)} exercises\n")
        print("| Grading | Seconds |\n|---|--:|")
        for title, out in GRADINGS:
            seconds, _ = measure([*COMMAND, out], folder)
            print(f"| {title} | {seconds:.0f} |", flush=True)
            if faults := differences(students, folder / out / "grades.csv"):
                sys.exit("\n".join(faults))
        if written_files(folder / "first") != written_files(folder / "second"):
            sys.exit("The two gradings wrote different files.")
    print("\nEvery grade is as expected, and both gradings wrote the same files.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
