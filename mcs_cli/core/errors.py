"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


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
    """One short line for an error in a member or a rule."""
    text = " ".join(str(error).split())[:300]
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
