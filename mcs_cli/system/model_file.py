"""A fitted system with its columns, as a model file holds it."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeGuard

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.words import listing
from mcs_cli.data.encoding import Encoding, check_encoding
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.members.model import check_model
from mcs_cli.pools.pool import FittedMember
from mcs_cli.system.file_format import (
    MODEL,
    reading_file,
    saved_classes,
    saved_combiner,
    write_file,
)
from mcs_cli.system.method import Method
from mcs_cli.system.saved_members import require_savable, restore_members, stored_members
from mcs_cli.system.system import System
from mcs_cli.system.training_record import Estimate, TrainingRecord

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A fitted system, with the schema that turns a table's columns into its features."""

    system: System
    schema: Schema
    method: JsonDict  # as a spec would give it
    training: TrainingRecord | None = None  # which files of formats 1 and 2 lack

    @property
    def estimate(self) -> Estimate | None:
        """How it was expected to do when it was fitted, if that was estimated."""
        return None if self.training is None else self.training.estimate

    def save(self, path: Path) -> None:
        """Write the model file, and warn if it holds training rows."""
        system = self.system
        kinds, members = stored_members(system.kinds, system.members)
        content = {
            "method": self.method,
            "schema": asdict(self.schema),
            "kinds": kinds,
            "members": members,
            "training": None if self.training is None else asdict(self.training),
        }
        write_file(path, MODEL, system.class_list, system.fitted, content)

        row_keepers = system.row_keepers()
        if row_keepers:
            log.warning(
                f"{path} holds training rows, as {listing(row_keepers)} needs them to predict; "
                "share it only with those who may see the data"
            )

    @classmethod
    def load(cls, path: Path) -> "SavedModel":
        """Read a model file. It may be a stranger's, so its types and indices are checked."""
        with reading_file(path, MODEL) as content:
            members: list[FittedMember] = content["members"]
            _check_encodings([members, content["states"]])
            kinds = restore_members(content["kinds"], members, content["versions"]["scikit-learn"])
            schema = _load_schema(content["schema"])
            for member in members:
                for model in member["models"]:
                    check_model(kinds[member["kind"]], model, schema.levels)

            system = System(kinds, members, saved_combiner(content), saved_classes(content))
            training = None
            if content.get("training") is not None:
                training = TrainingRecord.from_saved(content["training"], schema.levels)
            return cls(system, schema, content["method"], training)


def check_savable(method: Method) -> None:
    """Refuse, before training, what could not be loaded without running a stranger's code."""
    method.combiner.require_savable()
    if method.distil:  # only the net will be saved
        return
    for member in method.members:
        require_savable(member)


def _load_schema(saved: JsonDict) -> Schema:
    columns = [Column(**column) for column in saved["columns"]]
    fields: JsonDict = saved | {"columns": columns}
    return Schema(**fields)


def _check_encodings(value: object) -> None:
    """Check each encoding in saved data, however deep, since a kernel trusts its shapes."""
    if _is_encoding(value):
        check_encoding(value)
    if isinstance(value, dict):
        _check_encodings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            _check_encodings(item)


def _is_encoding(value: object) -> TypeGuard[Encoding]:
    return isinstance(value, dict) and "scaling" in value and "numeric" in value
