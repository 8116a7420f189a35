"""What a model file and a blend file share: the format's number, the classes and the steps.

Either file holds catalog names, options and arrays, and no class of ours.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np

from mcs_cli.combine.combiner import Combiner, FittedCombiner
from mcs_cli.core import archive
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import replacing, unreadable, writing_to
from mcs_cli.core.spared_inputs import note_input
from mcs_cli.core.version import __version__
from mcs_cli.data.features import ClassList

log = logging.getLogger(__name__)

FORMAT = 3
# The two kinds of file, and the command that makes each.
MODEL = "mcs model"
BLEND = "mcs blend"
MADE_BY = {MODEL: "mcs fit", BLEND: "mcs fuse --save"}


def write_file(
    path: Path, kind: str, classes: ClassList, fitted: FittedCombiner, more: JsonDict
) -> None:
    """Write a file of the kind MODEL or BLEND. `more` is what it holds besides the shared parts."""
    combiner = fitted.combiner
    if fitted.by_batch:
        combiner.require_savable(labelled=False)  # which raises, naming the step
    for step in combiner.steps.values():
        if "." in step.name:  # code that is not registered goes by its dotted path
            raise InputError(f"a file cannot name {step.name}; register it with its decorator")
    content = {
        "kind": kind,
        "format": FORMAT,
        "versions": {"mcs-cli": __version__, "scikit-learn": version("scikit-learn")},
        "classes": classes.names,
        "first": classes.by_appearance,
        "positive": classes.positive,
        "labels": None if classes.values is None else classes.values.tolist(),
        "steps": combiner.describe(),
        "states": fitted.states,
        "prior": fitted.prior,
        "seed": fitted.seed,
    }
    try:
        with writing_to(path), replacing(path, keep_work=True) as draft:
            archive.write(draft, content | more, compress=True)
    except TypeError as error:
        raise InputError(
            f"cannot save {path}: {error}; a state holds dicts, lists and arrays"
        ) from None


@contextmanager
def reading_file(path: Path, kind: str) -> Iterator[JsonDict]:
    """Yield the contents of a file of the kind MODEL or BLEND, in the current format.

    If the block fails on a missing key or a wrong value, the file is reported as damaged.
    """
    try:
        yield _read_content(path, kind)
    except OSError as error:
        raise unreadable(path, error) from None
    except InputError:
        raise
    except (archive.DamagedError, LookupError, TypeError, ValueError, AttributeError):
        noun = kind.removeprefix("mcs ")
        raise InputError(
            f"{path} is damaged, or is not a {noun}; make it again with `{MADE_BY[kind]}`"
        ) from None


def _read_content(path: Path, kind: str) -> JsonDict:
    """A file's contents in the current format. One of another kind or a later format is refused."""
    content = archive.read(note_input(path))
    if content["kind"] != kind:
        maker = MADE_BY[content["kind"]]
        raise InputError(f"{path} was made by `{maker}`, not by `{MADE_BY[kind]}`")
    if content["format"] > FORMAT:
        raise InputError(f"{path} has the newer format {content['format']}; upgrade mcs to use it")
    if content["format"] < FORMAT:
        from mcs_cli.system.migration import upgrade

        return upgrade(content)
    return content


def saved_classes(content: JsonDict) -> ClassList:
    """The classes in the contents of a model file or a blend file."""
    values = None if content["labels"] is None else np.array(content["labels"])
    return ClassList(content["classes"], content["first"], content["positive"], values)


def saved_combiner(content: JsonDict) -> FittedCombiner:
    """The fitted steps in the contents of a model file or a blend file."""
    combiner = Combiner.of(content["steps"])
    fitted = FittedCombiner(combiner, content["states"], content["prior"], content["seed"])
    if fitted.by_batch:  # only a file of an older format can hold such steps
        log.warning(
            f"this {content['kind']} answers a row by the rows beside it; "
            f"make it again with `{MADE_BY[content['kind']]}`"
        )
    return fitted
