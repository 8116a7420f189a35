"""python -m tools.python_reference

Writes docs/python-reference.md from the signatures and docstrings of the public names.

Signatures are shown without annotations, since Python's versions print those differently. The
docstrings give the types.
"""

import inspect
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import mcs_cli
from mcs_cli import rules
from mcs_cli.api.estimator_base import Classifier
from mcs_cli.api.estimators import MemberClassifier
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.components import ComponentBase

PAGE = Path(__file__).parent.parent / "docs" / "python-reference.md"

LINE_WIDTH = 100  # of a signature, as in the source
SHARED_BY = 3  # a parameter that so many estimators describe alike is described once
FOR_MCS_ALONE = {"MassFunction.of"}  # methods whose arguments users cannot make

# Headings in a numpydoc docstring whose content is a list of entries.
ENTRY_SECTIONS = {"Parameters": "Parameter", "Attributes": "Attribute", "Returns": "Returns"}
SECTION_HEADING = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
DEFAULT_IN_TYPE = re.compile(r", (default=.*|optional)$")
CODE_SPAN = re.compile(r"(`[^`]*`)")

# The first line keeps `ruff format` from rewriting the page's blocks of code.
INTRODUCTION = """<!-- fmt:off -->

# Python reference

Every public name of `mcs_cli`, with its signature and docstring. [The Python API](python.md) is the
guide, and the [glossary](glossary.md) explains the terms. `make docs` writes this page from the
source, so edit the docstrings and not the page.

A shape such as (member, row, class) names an array's axes. `mcs_cli.__version__` is the version."""

MEMBERS_INTRODUCTION = """Each of these is one member as a scikit-learn classifier, with the
[methods of every estimator](#methods-of-every-estimator). All parameters are keyword-only. The
following mean the same in every estimator that has them, unless its own table says otherwise."""

DECORATORS_INTRODUCTION = """Each registers a [plug-in](plug-ins.md) under the name that a spec uses
for it. A function asks for an input by having a parameter of that name;
[Plug-ins](plug-ins.md#functions) says what each input holds."""

BASES_INTRODUCTION = """Subclass one of these to write a [plug-in as a class](plug-ins.md#classes).
Its annotated attributes are its options. Each table lists the methods that a subclass defines."""


class Entry(NamedTuple):
    """A parameter, an attribute or a result, as a numpydoc docstring describes it."""

    name: str
    type: str
    meaning: str


@dataclass
class Docstring:
    """A docstring in its parts."""

    prose: list[str] = field(default_factory=list)  # paragraphs
    entries: dict[str, list[Entry]] = field(default_factory=dict)  # by their section's heading
    examples: list[str] = field(default_factory=list)  # paragraphs, of prose or of a doctest


def parse_docstring(code: Any) -> Docstring:
    """Split the docstring of a module, a class or a function. It must have one."""
    if not code.__doc__:
        raise ValueError(f"{code.__qualname__} is public and has no docstring; write one")
    opening, *rest = SECTION_HEADING.split(inspect.cleandoc(code.__doc__))

    docstring = Docstring()
    for paragraph in paragraphs(opening):
        if paragraph.startswith(">>>"):
            docstring.examples.append(paragraph)
        else:
            docstring.prose.append(paragraph)
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        if heading in ENTRY_SECTIONS:
            docstring.entries[heading] = parse_entries(body)
        elif heading == "Examples":
            docstring.examples.extend(paragraphs(body))
        else:
            docstring.prose.extend(paragraphs(body))
    return docstring


def paragraphs(text: str) -> list[str]:
    return text.strip().split("\n\n")


def parse_entries(section: str) -> list[Entry]:
    """Read lines of `name : type`, each with an indented description below it."""
    entries = []
    for text in re.split(r"\n(?=\S)", section.strip()):
        first_line, _, description = text.partition("\n")
        name, _, type_in_words = first_line.partition(" : ")
        type_in_words = DEFAULT_IN_TYPE.sub("", type_in_words)  # the signature shows the default
        entries.append(Entry(name, type_in_words, " ".join(description.split())))
    return entries


def parameters_of(code: Callable[..., Any]) -> list[str]:
    """Each parameter as it is written in a signature, with its default and without its type."""
    written = []
    are_keyword_only = False
    for parameter in inspect.signature(code).parameters.values():
        if parameter.name == "self":
            continue
        if parameter.kind is parameter.KEYWORD_ONLY and not are_keyword_only:
            written.append("*")
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_POSITIONAL):
            are_keyword_only = True
        if isinstance(parameter.default, str):  # in double quotes, as the docstrings have them
            written.append(f"{parameter.name}={json.dumps(parameter.default)}")
        else:
            written.append(str(parameter.replace(annotation=parameter.empty)))
    return written


def signature(name: str, code: Callable[..., Any]) -> str:
    return f"{name}({', '.join(parameters_of(code))})"


def signature_block(name: str, code: Callable[..., Any]) -> str:
    """A signature as a block of code, with long ones wrapped."""
    indent = " " * len(f"{name}(")
    first_word, *words = signature(name, code).split(" ")
    lines = [first_word]
    for word in words:
        if len(f"{lines[-1]} {word}") <= LINE_WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(indent + word)
    return code_block("py", "\n".join(lines))


def code_block(language: str, code: str) -> str:
    return f"```{language}\n{code}\n```"


def escaped(prose: str) -> str:
    """Prose whose asterisks, outside code spans, will not be read as emphasis."""
    pieces = []
    for piece in CODE_SPAN.split(prose):
        if not piece.startswith("`"):
            piece = piece.replace("*", r"\*")
        pieces.append(piece)
    return "".join(pieces)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [table_row(headings), "|:--" * len(headings) + "|"]
    for row in rows:
        lines.append(table_row(row))
    return "\n".join(lines)


def table_row(cells: Sequence[str]) -> str:
    written = []
    for cell in cells:
        on_one_line = " ".join(cell.split())
        written.append(escaped(on_one_line).replace("|", r"\|"))
    return f"| {' | '.join(written)} |"


def entries_block(section: str, entries: Sequence[Entry]) -> str:
    """A table of parameters or attributes, or a paragraph on what is returned."""
    if section == "Returns":
        (result,) = entries
        return escaped(f"Returns a `{result.name}`. {result.meaning}")
    rows = [(f"`{entry.name}`", entry.type, entry.meaning) for entry in entries]
    return table([ENTRY_SECTIONS[section], "Type", "Meaning"], rows)


def docstring_blocks(code: Any, described_elsewhere: Sequence[Entry] = ()) -> list[str]:
    """A whole docstring as blocks of Markdown."""
    docstring = parse_docstring(code)
    blocks = [escaped(paragraph) for paragraph in docstring.prose]
    for section, entries in docstring.entries.items():
        remaining = [entry for entry in entries if entry not in described_elsewhere]
        if remaining:
            blocks.append(entries_block(section, remaining))
    for paragraph in docstring.examples:
        if paragraph.startswith(">>>"):
            blocks.append(code_block("pycon", paragraph))
        else:
            blocks.append(escaped(paragraph))
    return blocks


def public_methods(cls: type) -> list[str]:
    """The names of the public methods that a class itself defines."""
    names = []
    for name, value in vars(cls).items():
        is_method = inspect.isfunction(value) or isinstance(value, classmethod)
        is_public = not name.startswith("_") and f"{cls.__name__}.{name}" not in FOR_MCS_ALONE
        if is_method and is_public:
            names.append(name)
    return names


def methods_to_define(base: type) -> list[str]:
    """The methods of a base class that are abstract, or that its docstring names."""
    names = []
    for in_backticks, in_example in re.findall(r"`(\w+)`|def (\w+)\(", base.__doc__ or ""):
        names.append(in_backticks or in_example)
    names.extend(sorted(getattr(base, "__abstractmethods__", ())))
    methods = [name for name in names if inspect.isfunction(getattr(base, name, None))]
    return list(dict.fromkeys(methods))


def methods_blocks(cls: type, names: Sequence[str]) -> list[str]:
    """A table of these methods, and one more for each that describes its parameters."""
    if not names:
        return []
    rows = []
    details = []
    for name in names:
        method = getattr(cls, name)
        docstring = parse_docstring(method)
        label = signature(name, method)
        if inspect.ismethod(method):  # a class method
            label = f"{cls.__name__}.{label}"
        rows.append((f"`{label}`", " ".join(docstring.prose)))
        for section, entries in docstring.entries.items():
            details.append(f"{section} of `{name}`:")
            details.append(entries_block(section, entries))
    return [table(["Method", "Does"], rows), *details]


def name_blocks(name: str, described_elsewhere: Sequence[Entry] = ()) -> list[str]:
    """The heading, signature, docstring and methods of a public function or class."""
    code = getattr(mcs_cli, name)
    blocks = [f"### {name}", signature_block(name, code)]
    blocks.extend(docstring_blocks(code, described_elsewhere))
    if inspect.isclass(code):
        blocks.extend(methods_blocks(code, public_methods(code)))
    return blocks


def plain_section(names: Sequence[str]) -> list[str]:
    blocks = []
    for name in names:
        blocks.extend(name_blocks(name))
    return blocks


def ensemble_section(names: Sequence[str]) -> list[str]:
    blocks = plain_section(names)
    blocks.append("### Methods of every estimator")
    blocks.extend(methods_blocks(Classifier, public_methods(Classifier)))
    return blocks


def shared_parameters(names: Sequence[str]) -> list[Entry]:
    """The parameters that many of these estimators describe in the same words."""
    counts: Counter[Entry] = Counter()
    for name in names:
        counts.update(parse_docstring(getattr(mcs_cli, name)).entries["Parameters"])
    return sorted(entry for entry, count in counts.items() if count >= SHARED_BY)


def members_section(names: Sequence[str]) -> list[str]:
    shared = shared_parameters(names)
    blocks = [MEMBERS_INTRODUCTION, entries_block("Parameters", shared)]
    for name in names:
        blocks.extend(name_blocks(name, described_elsewhere=shared))
    return blocks


def decorators_section(names: Sequence[str]) -> list[str]:
    rows = []
    for name in names:
        decorator = getattr(mcs_cli, name)
        prose = " ".join(parse_docstring(decorator).prose)
        rows.append((f"`@{signature(name, decorator)}`", prose))
    return [DECORATORS_INTRODUCTION, table(["Decorator", "Does"], rows)]


def bases_section(names: Sequence[str]) -> list[str]:
    blocks = [BASES_INTRODUCTION]
    for name in names:
        base = getattr(mcs_cli, name)
        blocks.append(f"### {name}")
        blocks.extend(docstring_blocks(base))
        blocks.extend(methods_blocks(base, methods_to_define(base)))
    return blocks


def other_classes_section(names: Sequence[str]) -> list[str]:
    """Classes that users are given instances of, so that their signatures do not matter."""
    blocks = []
    for name in names:
        blocks.append(f"### {name}")
        blocks.extend(docstring_blocks(getattr(mcs_cli, name)))
    return blocks


def rules_section() -> list[str]:
    rows = []
    for name, entry in catalog.BUILT_IN["rule"].items():
        rule = catalog.load(entry)
        if getattr(rule, "upper_bound", False):  # it needs the true classes, which no caller gives
            continue
        summary = parse_docstring(rule).prose[0]
        rows.append((f"`{name.replace('-', '_')}`", rule.family, summary))
    return [
        signature_block("rules.NAME", rules.mean),  # all have the same signature
        *docstring_blocks(rules),
        "[Components](components.md#rules-fusion) lists each rule's options.",
        table(["Function", "Family", "Rule"], rows),
    ]


def section_of(name: str) -> str:
    """The heading under which a public name goes."""
    code = getattr(mcs_cli, name)
    if inspect.isfunction(code):
        return "Decorators" if code.__module__ == plugins.__name__ else "Functions"
    if issubclass(code, MemberClassifier):
        return "Member estimators"
    if issubclass(code, Classifier):
        return "Ensembles"
    if issubclass(code, ComponentBase):
        return "Base classes"
    if code is mcs_cli.MassFunction:
        return "Mass functions"
    return "Other classes"


SECTIONS: dict[str, Callable[[Sequence[str]], list[str]]] = {
    "Ensembles": ensemble_section,
    "Member estimators": members_section,
    "Functions": plain_section,
    "Mass functions": plain_section,
    "Decorators": decorators_section,
    "Base classes": bases_section,
    "Other classes": other_classes_section,
}
RULES_HEADING = "Rules as functions"


def contents_row(heading: str, names: Sequence[str]) -> tuple[str, str]:
    anchor = heading.lower().replace(" ", "-")
    return f"[{heading}](#{anchor})", ", ".join(f"`{name}`" for name in names)


def reference() -> str:
    """The whole page."""
    public_names = [name for name in mcs_cli.__all__ if name != "__version__"]
    contents = []
    blocks = []
    for heading, write_section in SECTIONS.items():
        names = [name for name in public_names if section_of(name) == heading]
        names.sort(key=str.lower)
        contents.append(contents_row(heading, names))
        blocks.append(f"## {heading}")
        blocks.extend(write_section(names))
    contents.append(contents_row(RULES_HEADING, [rules.__name__]))
    blocks.append(f"## {RULES_HEADING}")
    blocks.extend(rules_section())
    return "\n\n".join([INTRODUCTION, table(["Section", "Names"], contents), *blocks]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
