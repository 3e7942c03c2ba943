"""The text of a handed-in notebook. Its metadata and stored outputs are never looked at."""

import json
import re
import zlib
from dataclasses import dataclass

MAX_FILE_BYTES = 50_000_000
MAX_CELLS = 2_000
MAX_CHARACTERS = 1_000_000
# A picture pasted into a text cell can be stored there, and one photograph would pass the limit.
PICTURE = re.compile(r"data:image/[\w.+-]{1,20};base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str


def read_cells(data: bytes) -> tuple[Cell, ...]:
    """Raises ValueError with a phrase that can follow the file's name."""
    try:
        cells = tuple(
            _cell(cell["cell_type"] == "code", "".join(cell["source"]).replace("\r\n", "\n"))
            for cell in json.loads(data)["cells"]
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError("is corrupt or is not a notebook") from None
    if len(cells) > MAX_CELLS:
        raise ValueError(f"has more than {MAX_CELLS:,} cells")
    if sum(len(cell.source) for cell in cells) > MAX_CHARACTERS:
        raise ValueError(f"has more than {MAX_CHARACTERS:,} characters of code and text")
    return cells


def _cell(is_code: bool, source: str) -> Cell:
    return Cell(is_code, source if is_code else PICTURE.sub(_pointer, source))


def _pointer(picture: re.Match[str]) -> str:
    """The checksum makes an answer with another picture a changed answer."""
    return f"picture {zlib.crc32(picture[0].encode()):08x}: open the notebook to see it"
