"""Every one-line change that may be drawn: the usual operators of mutation testing.

Kernels are left alone, as each change to one would have to be compiled. So is the wording of
messages, and whatever only guards the programmer.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OTHER_OPERATOR = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
OPPOSITES = [("min", "max"), ("any", "all"), ("argmin", "argmax"), ("minimum", "maximum")]
OTHER_NAME = dict(OPPOSITES) | {second: first for first, second in OPPOSITES}
KERNEL_DECORATORS = {
    "fast_inlined",
    "fast_kernel",
    "fast_lean_kernel",
    "fast_pasted",
    "fast_step",
    "inlined",
    "kernel",
    "lean_kernel",
    "optional_kernel",
    "optional_pasted",
    "optional_step",
    "step",
}
KERNEL_FILES = {"lanes.py", "lane_math.py"}  # these make the kernels' machine code
ANNOTATION_FIELDS = {"annotation", "returns"}


@dataclass(frozen=True)
class Mutant:
    """One line of a file, before and after a change."""

    file: Path  # relative to the project
    line_number: int
    before: str
    after: str
    statement_lines: range  # of the statement that holds the line

    def applied_to(self, source: str) -> str:
        lines = source.split("\n")
        lines[self.line_number - 1] = self.after
        return "\n".join(lines)


def mutants_of(project: Path, file: Path) -> Iterator[Mutant]:
    if file.name in KERNEL_FILES:
        return
    source = (project / file).read_text("utf-8")
    lines = source.split("\n")
    for node, statement in _running_code(ast.parse(source), None):
        if node.lineno != node.end_lineno:
            continue
        replacement = _changed(node, statement)
        if replacement is None:
            continue
        text = ast.unparse(replacement)
        if isinstance(replacement, ast.BinOp | ast.BoolOp | ast.UnaryOp):
            text = f"({text})"
        before = lines[node.lineno - 1]
        encoded = before.encode()  # ast counts columns in bytes
        after = encoded[: node.col_offset].decode() + text + encoded[node.end_col_offset :].decode()
        statement_lines = range(statement.lineno, node.lineno + 1)
        yield Mutant(file, node.lineno, before, after, statement_lines)


def _running_code(node: ast.AST, statement: ast.stmt | None) -> Iterator[tuple[ast.AST, ast.stmt]]:
    """Each statement and expression that Python runs, with the statement that holds it."""
    if _is_kernel(node) or _is_for_programmers(node):
        return
    if isinstance(node, ast.stmt):
        statement = node
    if isinstance(node, ast.stmt | ast.expr):
        yield node, statement
    if isinstance(node, ast.JoinedStr):  # a message
        return
    for field, value in ast.iter_fields(node):
        if field in ANNOTATION_FIELDS:
            continue
        children = value if isinstance(value, list) else [value]
        for child in children:
            if isinstance(child, ast.AST):
                yield from _running_code(child, statement)


def _is_kernel(node: ast.AST) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    return any(ast.unparse(decorator) in KERNEL_DECORATORS for decorator in node.decorator_list)


def _is_for_programmers(node: ast.AST) -> bool:
    """Whether it only guards against misuse: imports for a type checker, or a dataclass's flags."""
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) == "dataclass"
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def _changed(node: ast.AST, statement: ast.stmt) -> ast.AST | None:
    """The node with one small fault, or None if no operator applies to it."""
    changed = copy.copy(node)
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in OTHER_OPERATOR:
            changed.op = OTHER_OPERATOR[type(node.op)]()
            return changed
        case ast.Compare(ops=[first, *others]):
            changed.ops = [OTHER_OPERATOR[type(first)](), *others]
            return changed
        case ast.UnaryOp(operand=operand):  # not x, -x and ~x
            return operand
        case ast.Constant(value=bool(value)):
            return ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            return ast.Constant(value + 1)
        case ast.Name(id=name, ctx=ast.Load()) if name in OTHER_NAME:
            return ast.Name(OTHER_NAME[name])
        case ast.Attribute(attr=name) if name in OTHER_NAME:
            changed.attr = OTHER_NAME[name]
            return changed
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.Break() | ast.Continue():
            return ast.Pass()
    if isinstance(statement, ast.If) and node is statement.test:
        return ast.UnaryOp(ast.Not(), node)
    return None
