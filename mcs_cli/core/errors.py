"""The one error that users are meant to see, and ways to word it."""

import difflib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcs_cli.core.locations import is_users_file

# These keep a message to a few lines, whatever the input.
LONGEST_NAME = 100
LONGEST_ERROR_TEXT = 300
MOST_CHOICES = 40

PICKLED_CODE = "<dynamic-code>"  # the file name that cloudpickle gives to code sent to a worker


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where  # the keys that lead to the bad value in a spec


@contextmanager
def under_keys(*keys: str | int) -> Iterator[None]:
    """Locate any InputError raised in the block under these keys of a spec."""
    try:
        yield
    except InputError as error:
        error.where = (*keys, *error.where)
        raise


def unknown_name(what: str, name: object, valid: Iterable[str], *where: str | int) -> InputError:
    """An error for a name that does not exist, with the nearest one that does."""
    shown_name = str(name)[:LONGEST_NAME]
    remedy = _suggestion(shown_name, list(valid))
    return InputError(f"unknown {what} {shown_name!r}; {remedy}", *where)


def _suggestion(name: str, choices: list[str]) -> str:
    """What to advise in place of an unknown name: the nearest choice, or else all of them."""
    if not choices:
        return "there are none, so remove it"
    by_folded_case = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.casefold(), by_folded_case, n=1)
    if nearest:
        return f"did you mean {by_folded_case[nearest[0]]!r}?"
    shown = choices[:MOST_CHOICES]
    if len(choices) > MOST_CHOICES:
        shown.append("...")
    return "choose from " + ", ".join(shown)


def describe_error(error: BaseException) -> str:
    """One short line for an error in a member or a rule, with the user's file and line, if any."""
    text = " ".join(str(error).split())[:LONGEST_ERROR_TEXT]
    if isinstance(error, InputError):
        return text
    description = f"{type(error).__name__}: {text}"
    location = _location_in_users_code(error)
    if location is None:
        return description
    return f"{description} ({location})"


def _location_in_users_code(error: BaseException) -> str | None:
    """The file and line of the innermost function in the traceback that the user wrote."""
    location = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "<module>":
            continue
        file = frame.f_code.co_filename
        if file == PICKLED_CODE:
            file = frame.f_globals.get("__file__", "your code")
        elif not is_users_file(file):
            continue
        location = f"{Path(file).name}, line {line}"
    return location


@contextmanager
def blaming(subject: str, remedy: str = "check it and its input") -> Iterator[None]:
    """Turn any error in the block into an InputError which says that `subject` failed.

    This is for a user's plug-in or another library's member, which may raise anything.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{subject} failed: {describe_error(error)}; {remedy}") from error
