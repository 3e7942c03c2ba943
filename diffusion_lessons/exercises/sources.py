"""Cutting an exercise's file into the pieces of code that students get."""

import ast
import re
import textwrap
from collections.abc import Iterable

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"
_REGION = re.compile(rf"^(?P<indent> +){BEGIN}\n(?P<code>.*?)^ +{END}$", re.M | re.S)


def excerpt(source: str, names: Iterable[str]) -> str:
    """The top-level statements that define `names`, with all the imports and helpers they use."""
    statements = ast.parse(source).body
    wanted, seen = set(names), set[str]()
    while wanted != seen:
        seen = set(wanted)
        for statement in statements:
            if _defined_by(statement) & seen:
                wanted |= _free_names(statement)
    imports, definitions = [], []
    for statement in statements:
        if not _defined_by(statement) & wanted:
            continue
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [alias for alias in statement.names if _bound(alias) in wanted]
            imports.append(ast.unparse(statement))
        else:
            definitions.append(_text_of(statement, source))
    ours = [line for line in imports if "diffusion_lessons" in line]
    theirs = [line for line in imports if line not in ours]
    header = "\n\n".join("\n".join(group) for group in (theirs, ours) if group)
    return "\n\n\n".join(filter(None, [header, *definitions]))


def definitions(code: str) -> dict[str, str]:
    """Each top-level name that the code defines, with its definition. Imports are left out."""
    return {
        name: ast.unparse(statement)
        for statement in ast.parse(code).body
        if not isinstance(statement, ast.Import | ast.ImportFrom)
        for name in _defined_by(statement)
    }


def solution_region(code: str) -> str:
    """What stands between the solution markers, without its indentation."""
    regions = list(_REGION.finditer(code))
    if len(regions) != 1:
        raise ValueError(
            f"the solution function needs one pair of '{BEGIN}' and '{END}' lines "
            f"inside it, and {len(regions)} were found"
        )
    return textwrap.dedent(regions[0]["code"]).rstrip()


def with_region(code: str, replacement: str) -> str:
    """The code with `replacement` in place of the solution and its markers."""
    replacement = textwrap.dedent(replacement).strip("\n").rstrip()
    return _REGION.sub(lambda region: textwrap.indent(replacement, region["indent"]), code)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {_bound(alias) for alias in statement.names}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return _names(statement, ast.Store)


def _free_names(statement: ast.stmt) -> set[str]:
    arguments = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    return _names(statement, ast.Load) - _names(statement, ast.Store) - arguments


def _names(statement: ast.stmt, context: type[ast.expr_context]) -> set[str]:
    nodes = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, context)}


def _text_of(statement: ast.stmt, source: str) -> str:
    lines = source.split("\n")
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    last = statement.end_lineno or first
    # A function's closing comments, such as the end marker, lie outside its syntax tree.
    for number, line in enumerate(lines[last:], start=last + 1):
        if line.startswith(" ") and line.lstrip().startswith("#"):
            last = number
        elif line.strip():
            break
    return "\n".join(lines[first - 1 : last])
