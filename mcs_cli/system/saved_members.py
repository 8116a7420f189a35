"""How members are kept in a model file, which must load without running any code from it.

The file lists the kinds of member, each in one of four ways:

    a member of mcs, or a plug-in's `Member`    its name and options; its state is plain data
    a plug-in's estimator                       the same; its estimator is its attributes
    LightGBM's or XGBoost's classifier          the same under "kept"; its state is our own trees
    scikit-learn's estimator                    None; its estimator is frozen, with its options
"""

from collections.abc import Sequence
from typing import Any

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.members import kept_booster
from mcs_cli.members.kept_booster import KeptBooster
from mcs_cli.members.model import MemberComponent, Model, without_tuning
from mcs_cli.pools.pool import FittedMember
from mcs_cli.registry import plugins
from mcs_cli.registry.components import Component, component_of_kind
from mcs_cli.registry.estimator_names import as_plain, build_estimator
from mcs_cli.system import frozen, plain_attributes


def require_savable(kind: MemberComponent) -> None:
    """Refuse a member that could not be loaded without running a stranger's code."""
    if kind.target is KeptBooster:
        return
    if kept_booster.is_keepable(kind.target):
        for candidate in kind.candidates:
            kept_booster.require_plain_trees(kind.name, candidate.options)
    elif _is_of_scikit_learn(kind):
        for point in kind.grid_points():
            frozen.require_savable(build_estimator(kind.target, kind.options | point))
    elif not _can_be_named(kind):
        raise _cannot_hold(kind.name)


def stored_members(
    kinds: Sequence[MemberComponent], members: Sequence[FittedMember]
) -> tuple[list[JsonDict | None], list[FittedMember]]:
    """The kinds that these members are of, and the members, as plain data."""
    used = sorted({member["kind"] for member in members})
    descriptions = [_describe(kinds[kind]) for kind in used]
    stored = []
    for member in members:
        copy = member.copy()
        copy["kind"] = used.index(member["kind"])
        copy["models"] = [_stored_model(kinds[member["kind"]], one) for one in member["models"]]
        stored.append(copy)
    return descriptions, stored


def restore_members(
    descriptions: Sequence[JsonDict | None], members: Sequence[FittedMember], saved_with: str
) -> list[MemberComponent]:
    """Undo `stored_members`: restore the members' estimators in place, and return the kinds.

    `saved_with` is the version of scikit-learn that the file names.
    """
    kinds = []
    for position, description in enumerate(descriptions):
        states = _states_of_kind(position, members)
        if description is None:
            kinds.append(_thawed_kind(states, saved_with))
        elif "kept" in description:
            kinds.append(_kept_kind(description["kept"]))
        else:
            kinds.append(_named_kind(description, states))
    return kinds


def _is_of_scikit_learn(kind: MemberComponent) -> bool:
    return kind.is_outside and kind.target.__module__.startswith("sklearn.")


def _can_be_named(kind: MemberComponent) -> bool:
    """Whether the member is in the catalog or, if it goes by its dotted path, in a plug-in file."""
    if "." not in kind.name:
        return True
    return _is_in_plugin_file(kind.name) and kind.target.__module__ in plugins.modules


def _is_in_plugin_file(dotted_name: str) -> bool:
    return dotted_name.rpartition(".")[0] in plugins.modules


def _cannot_hold(name: str) -> InputError:
    return InputError(
        f"a model file cannot hold {name} without running its code; "
        "use a member of mcs, scikit-learn, LightGBM, XGBoost or a plug-in, "
        "or add `distil: bp` to keep only a net"
    )


def _describe(kind: MemberComponent) -> JsonDict | None:
    require_savable(kind)
    if kind.target is KeptBooster or kept_booster.is_keepable(kind.target):
        options = as_plain(kind.non_default_options())
        return {"kept": {"name": kind.name, "options": options, "view": kind.view}}
    if _is_of_scikit_learn(kind):
        return None
    if kind.is_outside:  # each fitted estimator knows the options that tuning chose for it
        return as_plain(kind.candidates[0].describe())
    return kind.describe()


def _stored_model(kind: MemberComponent, model: Model) -> Model:
    if not kind.is_outside:
        return model
    _, model = without_tuning(kind, model)
    state = model["state"]
    if state is None:
        return model
    if kept_booster.is_keepable(kind.target):
        return model | {"state": kept_booster.keep(state)}
    estimator: object
    if _is_of_scikit_learn(kind):
        estimator = frozen.freeze(state["estimator"], takes_numbers=state["encoding"] is not None)
    else:
        estimator = plain_attributes.attributes_of(state["estimator"])
    return model | {"state": state | {"estimator": estimator}}


def _states_of_kind(kind: int, members: Sequence[FittedMember]) -> list[Any]:
    """The states of the models of this kind. A model that saw a single class has none."""
    states = []
    for member in members:
        if member["kind"] == kind:
            states += [model["state"] for model in member["models"] if model["state"] is not None]
    return states


def _thawed_kind(states: list[Any], saved_with: str) -> MemberComponent:
    """Thaw the estimators, and return the kind that the first of them shows.

    Nothing is thawed anywhere else, since the other checks can see only into plain data.
    """
    for state in states:
        state["estimator"] = frozen.thaw(state["estimator"], saved_with)
    if not states:  # each model predicts without a member, so any kind will do
        return component_of_kind("member", "bp")
    return component_of_kind("member", states[0]["estimator"])


def _kept_kind(kept: JsonDict) -> MemberComponent:
    return Component("member", kept["name"], kept["options"], KeptBooster, view=kept["view"])


def _named_kind(description: JsonDict, states: list[Any]) -> MemberComponent:
    """The kind of this description, with its estimators restored if it is a plug-in's."""
    name = description["name"]
    if "." in name and not _is_in_plugin_file(name):
        raise InputError(f"this model has the member {name}; give its file with --plugin")
    if frozen.names_a_class(list((description | {"name": None}).values())):
        raise ValueError("an option would import a class")
    kind = component_of_kind("member", description)
    if not _can_be_named(kind) or _is_of_scikit_learn(kind):  # which only `thaw` can check
        raise _cannot_hold(name)
    if kind.is_outside:
        assert isinstance(kind.target, type)
        for state in states:
            state["estimator"] = plain_attributes.with_attributes(kind.target, state["estimator"])
    return kind
