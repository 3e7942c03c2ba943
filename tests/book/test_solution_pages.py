"""The setting that leaves solutions out, tried on a book of one chapter that is not executed."""

import re
import shutil
import subprocess
import sys

import yaml

from diffusion_lessons.exercises.catalogue import exercise_ids
from tests.helpers import BOOK, CHAPTERS, ROOT

CHAPTER = CHAPTERS[1]


def build(root, solutions):
    config = yaml.safe_load((ROOT / "_config.yml").read_text())
    config["execute"]["execute_notebooks"] = "off"
    config["sphinx"]["config"] |= {
        "solutions": solutions,
        "suppress_warnings": ["myst.xref_missing"],
    }
    (root / "_config.yml").write_text(yaml.safe_dump(config))
    program = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", program, "build", "book", "--warningiserror"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return root / "_build" / "html"


def mentions(site, text):
    return [path for path in site.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_one_setting_removes_the_solutions_even_from_a_site_that_had_them(tmp_path):
    book = tmp_path / "book"
    shutil.copytree(BOOK / "_ext", book / "_ext")
    shutil.copy(CHAPTER, book)
    (book / "welcome.md").write_text("# Welcome")
    parts = [{"caption": "The course", "chapters": [{"file": CHAPTER.stem}]}]
    contents = {"format": "jb-book", "root": "welcome", "parts": parts}
    (book / "_toc.yml").write_text(yaml.safe_dump(contents))

    site = build(tmp_path, solutions=True)
    chapter = (site / f"{CHAPTER.stem}.html").read_text()
    links = re.findall(r'href="(generated_solutions/[^"#]+)#([^"]+)"', chapter)
    assert len(links) == len(exercise_ids(1))
    assert all(f'id="{anchor}"' in (site / page).read_text() for page, anchor in links)
    assert mentions(site, b"What the checker says")

    site = build(tmp_path, solutions=False)
    assert "Exercise 1.1" in (site / f"{CHAPTER.stem}.html").read_text()
    for trace in (b"What the checker says", b"generated_solutions", b"Worked solution"):
        assert mentions(site, trace) == []
