"""The one error that users are meant to see."""

import difflib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcs_cli.core.locations import is_users_file


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where  # the keys that lead to the bad value in a spec


@contextmanager
def inside(*keys: str | int) -> Iterator[None]:
    """Locate any InputError raised in the block under these keys of a spec."""
    try:
        yield
    except InputError as error:
        error.where = (*keys, *error.where)
        raise


def unknown(what: str, name: object, valid: Iterable[str], *where: str | int) -> InputError:
    """An error for a name that does not exist, with the nearest one that does."""
    names = list(valid)
    folded = {other.casefold(): other for other in names}
    if nearest := difflib.get_close_matches(str(name)[:100].casefold(), folded, n=1):
        remedy = f"did you mean {folded[nearest[0]]!r}?"
    elif names:
        remedy = "choose from " + ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    else:
        remedy = "there are none, so remove it"
    return InputError(f"unknown {what} {str(name)[:100]!r}; {remedy}", *where)


def describe(error: BaseException) -> str:
    """One short line for an error in a member or a rule, with the user's file and line, if any."""
    text = " ".join(str(error).split())[:300]
    places = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        sent = code.co_filename == "<dynamic-code>"  # cloudpickle's name, in a worker
        file = frame.f_globals.get("__file__", "your code") if sent else code.co_filename
        if (sent or is_users_file(file)) and code.co_name != "<module>":
            places.append(f" ({Path(file).name}, line {line})")
    if isinstance(error, InputError):
        return text
    return f"{type(error).__name__}: {text}{''.join(places[-1:])}"


@contextmanager
def blaming(subject: str, remedy: str = "check it and its input") -> Iterator[None]:
    """A user's plug-in, or another library's member, may raise anything."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{subject} failed: {describe(error)}; {remedy}") from error
