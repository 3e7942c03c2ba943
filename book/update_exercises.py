"""Rewrites each chapter's Exercises section from diffusion_lessons/exercises/bank."""

import ast
import copy
import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from diffusion_lessons.exercises import markdown
from diffusion_lessons.exercises.catalogue import exercise_ids, load_exercise
from diffusion_lessons.exercises.cells import cell, check_call

BOOK = Path(__file__).parent
INTRODUCTION = """## Exercises

Complete a function and run its cell. The `dl.check` below it then tries your answer on fresh
inputs, and explains the mistake if it knows it. Write the formulas yourself, with torch: calling
the package's own version does not count. An exercise without a cell is for pencil and paper."""


def updated(notebook: NotebookNode, chapter: int) -> NotebookNode:
    """The chapter with a new section between the headings Exercises and Sources."""
    notebook = copy.deepcopy(notebook)
    start, end = (split_at(notebook.cells, heading) for heading in ("Exercises", "Sources"))
    notebook.cells[start:end] = map(nbformat.from_dict, section(chapter, notebook.cells[:start]))
    for each in notebook.cells:
        each.source = "".join(each.source)
    return notebook


def split_at(cells: list[NotebookNode], heading: str) -> int:
    """Make a heading begin a cell of its own, and return that cell's position."""
    for position, each in enumerate(cells):
        found = re.search(rf"^## {heading}$", each.source, re.M)
        if each.cell_type != "markdown" or not found:
            continue
        if found.start() == 0:
            return position
        rest = nbformat.v4.new_markdown_cell(each.source[found.start() :], id=heading.lower())
        each.source = each.source[: found.start()].rstrip()
        cells.insert(position + 1, rest)
        return position + 1
    raise ValueError(f"the chapter has no heading '## {heading}'")


def section(chapter: int, earlier: list[NotebookNode]) -> list[dict]:
    """The question, starter and check of each exercise, with their new imports gathered first."""
    cells, imports = [], set()
    for exercise in map(load_exercise, exercise_ids(chapter)):
        name = f"ex-{exercise.id}"
        cells.append(cell("markdown", f"{name}-question", markdown.statement(exercise)))
        if not exercise.written:
            needed, code = without_imports(exercise.starter_code)
            imports |= {line for line in needed if re.search(rf"\b{line.split()[-1]}\b", code)}
            cells.append(cell("code", f"{name}-answer", code))
            cells.append(
                cell("code", f"{name}-check", check_call(exercise), tags=["remove-output"])
            )
    for each in earlier:
        if each.cell_type == "code":
            imports -= without_imports(each.source)[0]
    if imports:
        cells.insert(0, cell("code", "exercise-imports", sorted_imports(imports)))
    return [cell("markdown", "exercises", INTRODUCTION), *cells]


def without_imports(code: str) -> tuple[set[str], str]:
    """The code's imports, one name to a line, and what follows them."""
    imports, end = set(), 0
    for node in ast.parse(code).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            end = node.end_lineno
            for alias in list(node.names):
                node.names = [alias]
                imports.add(ast.unparse(node))
    return imports, "\n".join(code.split("\n")[end:]).strip()


def sorted_imports(imports: set[str]) -> str:
    """A cell of imports as ruff would leave it."""
    command = [sys.executable, "-m", "ruff", "check", "--select", "I", "--fix-only", "--quiet", "-"]
    code = "\n".join(sorted(imports))
    return subprocess.check_output(command, input=code, text=True, cwd=BOOK.parent).strip()


if __name__ == "__main__":
    for path in sorted(BOOK.glob("*.ipynb")):
        old = nbformat.read(path, as_version=4)
        if (new := updated(old, int(path.name[:2]))) != old:
            nbformat.write(new, path)
            print(f"Updated {path.name}")
