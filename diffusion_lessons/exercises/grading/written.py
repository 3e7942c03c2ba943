"""Finding written answers by the text around them, whatever has happened to the cells."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..cells import PLACEHOLDER
from .notebooks import Cell

ID = r"\d+\.\d+|[A-Za-z][A-Za-z0-9_-]*"
# Looser than what `assign` writes, because students retype these.
ANSWER = re.compile(
    rf"^[#* ]*Answer to Exercise ({ID})[.:]?(?:\*\*[.:]?)?", re.IGNORECASE | re.MULTILINE
)
STATEMENT = re.compile(rf"[>#*\s]{{1,9}}Exercise ({ID})")


def written_answers(cells: Sequence[Cell], handout: Sequence[Cell]) -> dict[str, str]:
    """For each exercise that the notebook mentions, the text that the student added under it."""
    given = {cell.source.strip() for cell in handout}
    given_lines = {line.strip() for source in given for line in source.splitlines()}
    known = {match[1] for source in given if (match := STATEMENT.match(source))}
    found: dict[str, list[str]] = defaultdict(list)
    current = ""
    for cell in cells:
        if cell.is_code and not _is_prose(cell.source):
            continue
        before, *headed = ANSWER.split(cell.source.strip())
        if (match := STATEMENT.match(before)) and match[1] in known:
            current = match[1]
            added = [line for line in before.splitlines() if line.strip() not in given_lines]
            found[current].append("\n".join(added))
        elif before not in given:
            found[current].append(before)
        for current, text in zip(headed[::2], headed[1::2], strict=True):
            found[current].append(text)
    return {exercise: _joined(pieces) for exercise, pieces in found.items() if exercise in known}


def _joined(pieces: list[str]) -> str:
    """Without the placeholder, and with a copied cell only once."""
    texts = (piece.replace(PLACEHOLDER, "").strip() for piece in pieces)
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _is_prose(code: str) -> bool:
    """An answer is sometimes typed into a code cell, with or without comment signs."""
    lines = filter(None, map(str.strip, code.splitlines()))
    return bool(ANSWER.match(code)) or all(line.startswith("#") for line in lines)
