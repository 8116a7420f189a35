"""Advice on a table's settings, in the words of whatever the user is running.

One reader serves specs, commands and estimators. They spell a setting differently, and none but a
spec has them all. So a reader lists the choices, and only those that the user can make are shown.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from mcs_cli.core.shell import quoted

Value = str | bool | list[str]


class Choice(NamedTuple):
    """A setting that would settle a doubt."""

    setting: str
    value: Value | None = None  # as a spec has it; None if only the user can know it
    condition: str = ""  # when it is the right one, such as "if that is a gap"


class Interface(NamedTuple):
    """The ways in which the user can give settings."""

    options: Collection[str] = ()  # of a command
    parameters: Collection[str] = ()  # of an estimator
    has_spec: bool = False


NO_SETTINGS = Interface()
SPEC = Interface(has_spec=True)
_interface = ContextVar("interface", default=SPEC)


@contextmanager
def advising_for(interface: Interface) -> Iterator[None]:
    """Word all advice that is given in the block for this interface."""
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def advise(*choices: Choice, otherwise: str = "") -> str:
    """A message's remedy: the choices that the user has, and then what to do to the table itself.

    >>> with advising_for(Interface(options=["missing"])):
    ...     advise(Choice("missing", ["x"]), Choice("drop", ["age"]), otherwise="mend it")
    'use `--missing x`, or mend it'
    """
    interface = _interface.get()
    phrases = []
    needs_spec = False
    for choice in choices:
        spelling = _spelling(choice, interface)
        if spelling is not None:
            phrases.append(f"`{spelling}` {choice.condition}".rstrip())
            needs_spec |= interface.has_spec and choice.setting not in interface.options
    if not phrases:
        return otherwise or "mend the table"

    opening = "in a spec's dataset, use" if needs_spec else "use"
    if otherwise:
        phrases.append(otherwise)
    return f"{opening} " + ", or ".join(phrases)


def overridden_by(setting: str) -> str:
    """The end of a note on a guess: the setting that overrides it, if the user has that setting."""
    spelling = _spelling(Choice(setting), _interface.get())
    if spelling is None:
        return ""
    return f" (`{spelling}` overrides)"


def _spelling(choice: Choice, interface: Interface) -> str | None:
    """A choice as the user would type it, or None if there is no way to."""
    setting, value, _ = choice
    if setting in interface.options:
        return _as_option(setting, value)
    if setting not in interface.parameters and not interface.has_spec:
        return None
    if value is None:
        return setting
    if setting in interface.parameters:
        return f"{setting}={value!r}"
    return _as_spec_key(setting, value)


def _as_option(setting: str, value: Value | None) -> str:
    """A setting as an option. One that takes a list is given once for each item."""
    option = f"--{setting}"
    if value is None or value is True:
        return option
    if value is False:
        return f"--no-{setting}"
    if isinstance(value, str):
        return quoted(option, value)
    if not value:
        return f"{option}="
    return " ".join(quoted(option, item) for item in value)


def _as_spec_key(setting: str, value: Value) -> str:
    import yaml

    mapping = yaml.safe_dump(
        {setting: value}, default_flow_style=True, allow_unicode=True, width=sys.maxsize
    )
    return mapping.strip()[1:-1]  # without its braces
