"""Writes a page of worked solutions for each chapter, unless the setting `solutions` is false."""

import re
import shutil
from pathlib import Path

import yaml
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config

from diffusion_lessons.exercises import markdown
from diffusion_lessons.exercises.catalogue import exercise_ids, load_exercise

FOLDER = "generated_solutions"
NOTICE = "<!-- Made at each build from diffusion_lessons/exercises/bank. Edit the files there. -->"


def label(exercise_id: str) -> str:
    return f"solution-{exercise_id.replace('.', '-')}"


def page(chapter: Path) -> str:
    number = int(chapter.name[:2])
    sections = [
        f"({label(each)})=\n{markdown.worked_solution(load_exercise(each))}"
        for each in exercise_ids(number)
    ]
    back = f"These solve the exercises of [chapter {number}](../{chapter.name})."
    return "\n\n".join([f"# Solutions to chapter {number}", NOTICE, back, *sections]) + "\n"


def write_pages(app: Sphinx, config: Config) -> None:
    """Write the pages, and list them in a copy of the table of contents."""
    source, built = Path(app.srcdir), Path(app.outdir)
    # Sphinx leaves the pages of an earlier build in place, where they would still be published.
    for stale in (source / FOLDER, built / FOLDER, built / "_sources" / FOLDER):
        shutil.rmtree(stale, ignore_errors=True)
    if not config.solutions:
        return
    (source / FOLDER).mkdir()
    chapters = sorted(source.glob("[0-9][0-9]_*.ipynb"))
    for chapter in chapters:
        (source / FOLDER / f"{chapter.stem}.md").write_text(page(chapter), encoding="utf-8")
    contents = yaml.safe_load((source / config.external_toc_path).read_text(encoding="utf-8"))
    files = [{"file": f"{FOLDER}/{chapter.stem}"} for chapter in chapters]
    contents["parts"].append({"caption": "Solutions", "chapters": files})
    config.external_toc_path = str(source / FOLDER / "_toc.yml")
    Path(config.external_toc_path).write_text(yaml.safe_dump(contents), encoding="utf-8")


def link_to_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """End each exercise's box with a link. The notebooks have none, so none can be left dead."""
    if not app.config.solutions:
        return
    for box in doctree.findall(nodes.admonition):
        found = re.match(r"Exercise (\d+\.\d+) ", box.astext())
        if found and found[1] in exercise_ids():
            link = addnodes.pending_xref(
                "",
                nodes.inline("", "Worked solution"),
                refdomain="std",
                reftype="ref",
                reftarget=label(found[1]),
                refexplicit=True,
                refwarn=True,
            )
            box.append(nodes.paragraph("", "", link))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("solutions", True, "env", bool)
    app.connect("config-inited", write_pages)
    app.connect("doctree-read", link_to_solutions, priority=600)  # After the boxes are made.
    return {"parallel_read_safe": True}
