"""An exercise's statement and worked solution as plain Markdown."""

import re

from .exercise import Exercise

_CODE_OR_FORMULA = re.compile(r"(?P<code>(`+).*?\2|\\\$)|(\$\$?)(?:(?!\n\n)[^$])+\3", re.S)


def statement(exercise: Exercise) -> str:
    """The question and its folded hint, as a quote that the site turns into a box."""
    label = f"Exercise {exercise.id} ({exercise.kind}, {exercise.minutes} min). {exercise.title}"
    hint = f"<details>\n<summary>Hint</summary>\n\n{exercise.hint}\n\n</details>"
    text = f"**{label}**\n\n{exercise.statement}\n\n{hint}"
    # A renderer that lifts formulas out first would take a quote's ">" for part of one.
    text = _CODE_OR_FORMULA.sub(lambda found: found["code"] or " ".join(found[0].split()), text)
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def written_solution(exercise: Exercise) -> str:
    """The worked solution, followed by the rubric if there is one."""
    if not exercise.written:
        return exercise.explanation
    lines = "\n".join(f"- {' '.join(line.split())}" for line in exercise.rubric)
    return f"{exercise.explanation}\n\n**Rubric.** Each line earns an equal share.\n\n{lines}"


def worked_solution(exercise: Exercise) -> str:
    """A section that repeats the question, solves it, and lists the mistakes that are known."""
    parts = [f"## {exercise.id} {exercise.title}", exercise.statement]
    if exercise.bug:
        parts.append(code_block(exercise.starter_code))
    parts += ["**Solution.**", written_solution(exercise)]
    if not exercise.written:
        parts.append(code_block(exercise.solution_code))
    if exercise.mistakes:
        lines = "\n".join(f"- {plain(mistake.message)}" for mistake in exercise.mistakes)
        summary = "<summary>What the checker says to some wrong answers</summary>"
        parts.append(f"<details>\n{summary}\n\n{lines}\n\n</details>")
    return "\n\n".join(parts)


def code_block(code: str) -> str:
    """Python in a fence."""
    return f"```python\n{code}\n```"


def plain(text: str) -> str:
    """Text on one line that Markdown shows as it is, but for spans of `code`."""
    return re.sub(
        r"(`[^`]+`)|[\\`*_\[\]<>&$#~|]",
        lambda found: found[1] or f"&#{ord(found[0])};",
        " ".join(text.split()),
    )
