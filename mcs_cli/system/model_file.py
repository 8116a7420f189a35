"""A fitted system with its columns, and how its members are saved in a model file."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeGuard

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.encoding import Encoding, check_encoding
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.members.model import MemberComponent, Model, check_model, without_tuning
from mcs_cli.pools.pool import FittedMember
from mcs_cli.registry.components import component_of_kind
from mcs_cli.registry.estimator_names import build_estimator
from mcs_cli.system import frozen
from mcs_cli.system.file_format import (
    MODEL,
    reading_file,
    saved_classes,
    saved_combiner,
    write_file,
)
from mcs_cli.system.method import Method
from mcs_cli.system.system import System
from mcs_cli.system.training_record import TrainingRecord

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A fitted system, with the schema that turns a table's columns into its features."""

    system: System
    schema: Schema
    method: JsonDict  # as a spec would give it
    training: TrainingRecord | None = None  # which files of formats 1 and 2 lack

    def save(self, path: Path) -> None:
        """Write the model file, and warn if it holds training rows."""
        system = self.system
        # The file lists only the kinds of member that the system has kept.
        used = sorted({member["kind"] for member in system.members})
        kinds = [_describe_kind(system.kinds[kind]) for kind in used]
        members = []
        for member in system.members:
            kind = system.kinds[member["kind"]]
            models = [_storable(model, kind) for model in member["models"]]
            members.append(member | {"kind": used.index(member["kind"]), "models": models})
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
            _thaw_estimators(members, content["kinds"], content["versions"]["scikit-learn"])
            kinds = _load_kinds(content["kinds"], members)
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
        _require_savable(member)


def _require_savable(kind: MemberComponent) -> None:
    """Refuse a member that is neither in the catalog nor among the allowed estimators."""
    if not kind.is_outside:
        if "." in kind.name:  # code that is not registered goes by its dotted path
            raise _cannot_hold(kind.name)
        return
    if not kind.target.__module__.startswith("sklearn."):
        raise _cannot_hold(kind.name)
    for point in kind.grid_points():
        frozen.require_savable(build_estimator(kind.target, kind.options | point))


def _cannot_hold(name: str) -> InputError:
    return InputError(
        f"a model file cannot hold {name} without running its code; "
        "use a member of mcs or scikit-learn, or add `distil: bp` to keep only a net"
    )


def _describe_kind(kind: MemberComponent) -> JsonDict | None:
    """A member's name and options for the file, or None for an estimator, which holds its own."""
    _require_savable(kind)
    if kind.is_outside:
        return None
    return kind.describe()


def _storable(model: Model, kind: MemberComponent) -> Model:
    """A model as plain data: if its state holds an estimator of scikit-learn's, that is frozen."""
    if not kind.is_outside or model["state"] is None:
        return model
    _, model = without_tuning(kind, model)  # its estimator knows its own options
    state = model["state"]
    estimator = frozen.freeze(state["estimator"], takes_numbers=state["encoding"] is not None)
    return model | {"state": state | {"estimator": estimator}}


def _thaw_estimators(
    members: list[FittedMember], descriptions: list[JsonDict | None], saved_with: str
) -> None:
    """Undo `_storable` in place, for the members whose kind the file does not describe.

    Nothing is thawed anywhere else, since the other checks can see only into plain data.
    """
    for member in members:
        if descriptions[member["kind"]] is not None:
            continue
        for model in member["models"]:
            state = model["state"]
            if state:
                state["estimator"] = frozen.thaw(state["estimator"], saved_with)


def _load_kinds(
    descriptions: list[JsonDict | None], members: list[FittedMember]
) -> list[MemberComponent]:
    """The kinds of member, from what `_describe_kind` gave for each."""
    kinds = []
    for kind, description in enumerate(descriptions):
        if description is None:
            kinds.append(_estimators_kind(kind, members))
        elif "." in description["name"]:
            raise _cannot_hold(description["name"])
        else:
            kinds.append(component_of_kind("member", description))
    return kinds


def _estimators_kind(kind: int, members: list[FittedMember]) -> MemberComponent:
    """A kind of member that the file does not describe, as its first fitted estimator shows it."""
    for member in members:
        if member["kind"] != kind:
            continue
        for model in member["models"]:
            if model["state"]:
                return component_of_kind("member", model["state"]["estimator"])
    # Each of its models saw a single class and predicts without a member, so any kind will do.
    return component_of_kind("member", "bp")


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
