"""Whose file is whose, and which of a student's notebooks to grade."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from pathlib import Path

from .exports import File, opened, unzipped
from .notebooks import Cell, read_cells

CANVAS = re.compile(
    r"(?:(?P<name>(?!LATE_anon_).+?)_)??(?P<late>LATE_|late_)?(?P<id>\d+|anon_[^\W_]+)_"
    r"(?:(?P<upload>\d{3,})_.+|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_.*")
NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)  # Browsers add these endings.
HANDED_IN = re.compile(r"\.(ipynb(\.txt|\.json)?|zip|pdf|py|html|docx?)$", re.IGNORECASE)
COPY = re.compile(r"( ?\(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)
MAX_NOTEBOOKS = 20


@dataclass(frozen=True, order=True)
class Student:
    name: str
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


@dataclass(frozen=True)
class Submission:
    student: Student
    late: bool = False
    file: str = ""
    cells: tuple[Cell, ...] = ()
    digest: str = ""
    notes: tuple[str, ...] = ()


def read_submissions(
    export: Path,
    is_relevant: Callable[[Sequence[Cell]], bool] = bool,
    ignored: Collection[Path] = (),
) -> list[Submission]:
    """One submission for each student, by name. A student's faulty files become notes."""
    with opened(export, ignored) as files:
        owners = _by_owner(files, depth=0)
        if not owners:
            raise ValueError(f"{export} holds no notebooks")
        return [_choose(student, owners[student], is_relevant) for student in sorted(owners)]


def _by_owner(files: list[File], depth: int) -> dict[Student, list[File]]:
    owners = defaultdict(list)
    personal = _personal_folders([file.parts[depth:] for file in files])
    for file in files:
        top = file.parts[depth]
        if student := Student(top.strip()) if top in personal else _owner(file.parts[depth:]):
            owners[student].append(file)
    if len(owners) == 1:
        # What looks like one student's folder may be a wrapper round the whole class.
        [inside] = owners.values()
        nested = all(len(file.parts) > depth + 1 for file in inside)
        if nested and not MOODLE.fullmatch(inside[0].parts[depth]):
            deeper = _by_owner(inside, depth + 1)
            with_notebooks = [any(map(_may_hold_notebook, each)) for each in deeper.values()]
            if sum(with_notebooks) > 1:
                return deeper
    return owners


def _personal_folders(paths: list[tuple[str, ...]]) -> set[str]:
    """Students' folders whose files only look like Canvas's, as cs_101_2024_hw.ipynb does.

    Each holds one "upload", with the same numbers as the one in another folder.
    """
    uploads = defaultdict(set)
    for parts in paths:
        if len(parts) > 1 and (match := _export_name(parts)) and match.re is CANVAS:
            uploads[parts[0]].add(match.group("id", "upload"))
    alone = {folder: found.pop() for folder, found in uploads.items() if len(found) == 1}
    uses = Counter(alone.values())
    return {folder for folder, upload in alone.items() if uses[upload] > 1}


def _owner(parts: Sequence[str]) -> Student | None:
    if match := _export_name(parts):
        return Student((match["name"] or "anonymous").strip(), match["id"] or "")
    if len(parts) > 1:
        return Student(parts[0].strip())
    if HANDED_IN.search(parts[0]):
        return Student(COPY.sub("", HANDED_IN.sub("", parts[0])).strip() or parts[0])
    return None


def _export_name(parts: Sequence[str]) -> re.Match[str] | None:
    matches = [*map(MOODLE.fullmatch, parts), CANVAS.fullmatch(parts[-1])]
    return next(filter(None, matches), None)


def _canvas_field(file: File, field: str) -> str | None:
    match = _export_name(file.parts)
    return match.groupdict().get(field) if match else None


def _may_hold_notebook(file: File) -> bool:
    return bool(NOTEBOOK.search(file.name)) or file.name.lower().endswith(".zip")


def _age(file: File) -> tuple[int, list[str]]:
    """Canvas numbers its uploads. Elsewhere "hw (10)" follows "hw (2)", which follows "hw"."""
    names = [HANDED_IN.sub("", part) for part in file.parts]
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(12), name) for name in names]
    return int(_canvas_field(file, "upload") or 0), padded


def _newest_first(files: list[File], notes: list[str]) -> list[File]:
    candidates = sorted(filter(_may_hold_notebook, files), key=_age, reverse=True)
    if len(candidates) > MAX_NOTEBOOKS:
        notes.append(f"Only the last {MAX_NOTEBOOKS} of {len(candidates)} files were opened.")
    return candidates[:MAX_NOTEBOOKS]


def _notebooks(files: list[File], notes: list[str]) -> Iterator[File]:
    for file in _newest_first(files, notes):
        if NOTEBOOK.search(file.name):
            yield file
            continue
        try:
            with unzipped(BytesIO(file.read()), "it") as inside:
                yield from _newest_first([f for f in inside if NOTEBOOK.search(f.name)], notes)
        except ValueError:
            notes.append(f"{file.name} is corrupt or too large to open.")


def _choose(
    student: Student, files: list[File], is_relevant: Callable[[Sequence[Cell]], bool]
) -> Submission:
    notes: list[str] = []
    usable: list[tuple[str, tuple[Cell, ...], str]] = []
    for file in islice(_notebooks(files, notes), MAX_NOTEBOOKS):
        try:
            data = file.read()
            cells = read_cells(data)
        except ValueError as error:
            notes.append(f"{file.name} {error}.")
            continue
        if is_relevant(cells):
            usable.append((file.name, cells, hashlib.sha256(data).hexdigest()))
        else:
            notes.append(f"{file.name} holds none of this assignment's exercises.")
    late = any(_canvas_field(file, "late") for file in files)
    if not usable:
        handed_in = ", ".join(file.name for file in files[:5])
        return Submission(student, late, notes=tuple(notes or [f"No notebook in: {handed_in}."]))
    if len(usable) > 1:
        others = ", ".join(name for name, _, _ in usable[1:])
        notes.append(f"Duplicate hand-in: graded {usable[0][0]}, not {others}.")
    return Submission(student, late, *usable[0], tuple(notes))
