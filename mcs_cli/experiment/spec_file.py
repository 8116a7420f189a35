"""Reading a spec's YAML, within limits of size, and keeping its lines for messages.

PyYAML only parses the text into a tree of nodes. The values are built here, by the rules of YAML
1.2. PyYAML follows YAML 1.1, where 1e-3 is text, `no` is false, 010 is 8 and 7:3 is 423.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from mcs_cli.core import limits
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.locations import bundled_specs
from mcs_cli.core.shell import quoted
from mcs_cli.io import text
from mcs_cli.registry import plugins
from mcs_cli.results.header import PLUGINS, Header
from mcs_cli.results.results import read_header

_NULLS = ("", "~", "null", "Null", "NULL")
_TRUES = ("true", "True", "TRUE")
_FALSES = ("false", "False", "FALSE")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")  # a longer one might not fit 64 bits, and is a float
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")

_START_OF_RUN_HEADER = re.compile(rb"format: \d+\r?\nversions:")
_SYNTAX_ADVICE = "check the indentation (spaces, not tabs), the brackets and the quotes"


@dataclass(frozen=True)
class SpecFile:
    """A spec's keys and values, not yet checked, and where they came from."""

    path: Path
    data: JsonDict
    root: yaml.Node | None = None  # the parsed YAML, which knows the lines
    earlier: Header | None = None  # the description of the run that this spec repeats

    @classmethod
    def read(cls, name: str | Path) -> "SpecFile":
        """Read a spec's file, a bundled spec by its name, or the header of a run to repeat."""
        path = _locate(Path(name))
        if path.is_file() and _START_OF_RUN_HEADER.match(text.read_bytes(path)):
            earlier = read_header(path)
            return cls(path, dict(earlier["spec"]), earlier=earlier)

        limits.require(path.stat().st_size, limits.SPEC_BYTES, f"bytes in {path}", "split the spec")
        decoded = text.decode(text.read_bytes(path), path)
        data, root = parse(decoded.utf8.decode(), str(path))
        if not isinstance(data, dict):
            raise InputError(
                f"{path} is not a spec of keys and values; `mcs init` writes an example"
            )
        return cls(path, data, root)

    @property
    def skips_unfit(self) -> bool:
        """Whether the run that this spec repeats skipped methods that did not suit a dataset."""
        if self.earlier is None:
            return False
        return any(dataset.get("skipped") for dataset in self.earlier["datasets"])

    @contextmanager
    def errors_with_lines(self) -> Iterator[None]:
        """Put the file and the line before the message of an InputError from the block.

        If the run that is repeated had plug-ins which are not loaded, those are named instead.
        """
        try:
            yield
        except InputError as error:
            options = self._missing_plugin_options()
            if options:
                stop = "" if str(error).endswith("?") else "."
                raise InputError(f"{error}{stop} That run used {quoted(*options)}") from None
            if self.root is None:
                raise
            line = _line_of(self.root, error.where)
            raise InputError(f"{self.path}, line {line}: {error}") from None

    def _missing_plugin_options(self) -> list[str]:
        """The words of a command line that would load the repeated run's missing plug-ins."""
        if self.earlier is None:
            return []
        options = []
        for name in self.earlier["plugins"]:
            if name not in plugins.files:
                copy = self.path.parent / PLUGINS / name
                options += ["--plugin", str(copy) if copy.is_file() else name]
        return options


def _locate(path: Path) -> Path:
    """A spec's file. If there is none, `seeds` and `configs/seeds.yaml` name the bundled spec."""
    if path.exists() and not path.is_dir():
        return path
    bundled = bundled_specs()
    name = path.name.removesuffix(".yaml")
    has_folder = len(path.parts) > 1
    if not has_folder and not path.suffix:
        if name not in bundled:
            raise unknown_name("spec", name, bundled)
        return bundled[name]
    if has_folder and name in bundled:
        folders = path.parent.parts
        if bundled[name].parent.parts[-len(folders) :] == folders:
            return bundled[name]
    raise InputError(f"there is no file {path}; check the path, or see `mcs list specs`")


def _line_of(root: yaml.Node, where: tuple[str | int, ...]) -> int:
    """The line that these keys and positions lead to. One that the file lacks is passed over."""
    node = root
    mark = root.start_mark
    for step in where:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node = value
                    mark = key.start_mark
                    break
        elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
            node = node.value[step]
            mark = node.start_mark
    return mark.line + 1


def parse(content: str, name: str) -> tuple[Any, yaml.Node | None]:
    """The plain data in some YAML, and the tree that it was built from. `name` starts any error."""
    try:
        root = yaml.compose(content, _Loader)
        if root is None:
            return None, None
        return _Builder().build(root, depth=1), root
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = name
        if mark:
            place += f", line {mark.line + 1}"
        raise InputError(f"{place}: {error.problem}; {error.note or _SYNTAX_ADVICE}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        one_line = " ".join(str(error).split())
        raise InputError(f"{name}: {one_line}") from None


class _Loader(yaml.SafeLoader):
    """A parser that takes every scalar for text, and refuses deep nesting before Python does."""

    yaml_implicit_resolvers = {}  # noqa: RUF012 (PyYAML's own attribute, overridden)
    depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        self.depth += 1
        _require_shallow(self.depth)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _Builder:
    """Turns a tree of nodes into dicts, lists and scalars.

    It counts the values, since aliases can make a few lines stand for millions of them.
    """

    def __init__(self) -> None:
        self.values = 0

    def build(self, node: yaml.Node, depth: int) -> object:
        self.values += 1
        limits.require(self.values, limits.SPEC_VALUES, "values", "use fewer aliases")
        _require_shallow(depth)
        tag = node.tag.rpartition(":")[2]
        if tag not in ("str", "seq", "map"):
            raise _error_at(node, f"the tag {node.tag} is not allowed", "a spec is plain data")
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        assert isinstance(node, yaml.ScalarNode)
        return _scalar(node)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> JsonDict:
        mapping: JsonDict = {}
        line_of_key: dict[str, int] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _error_at(key_node, "a key must be a word", "put it in quotes")
            key = _text_of(key_node)
            if key in mapping:
                problem = f"{key!r} is already given on line {line_of_key[key]}"
                raise _error_at(key_node, problem, "remove one")
            mapping[key] = self.build(value_node, depth + 1)
            line_of_key[key] = key_node.start_mark.line + 1

        # YAML's merge key gives defaults: one mapping, or several of which the earlier ones win.
        merged = mapping.pop("<<", [])
        if not isinstance(merged, list):
            merged = [merged]
        for defaults in merged:
            if not isinstance(defaults, dict):
                raise _error_at(node, "<< must be followed by a mapping", "use an alias of one")
            mapping = defaults | mapping
        return mapping


def _scalar(node: yaml.ScalarNode) -> str | bool | int | float | None:
    """The value of a scalar, as YAML 1.2 reads it."""
    word = _text_of(node)
    if node.style is not None:  # in quotes, or a block of text
        return word
    if word in _NULLS:
        return None
    if word in _TRUES:
        return True
    if word in _FALSES:
        return False
    if _INTEGER.fullmatch(word):
        return int(word)
    if _FLOAT.fullmatch(word):
        return float(word)
    return word


def _text_of(node: yaml.ScalarNode) -> str:
    """A scalar's text, with ? for any half of a character, which an escape can spell."""
    return node.value.encode(errors="replace").decode()


def _error_at(node: yaml.Node, problem: str, remedy: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark, note=remedy)


def _require_shallow(depth: int) -> None:
    limits.require(depth, limits.SPEC_DEPTH, "levels of nesting", "flatten the spec")
