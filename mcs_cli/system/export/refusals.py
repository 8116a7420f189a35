"""What an ONNX graph cannot hold, and what to do about it."""

import numpy as np

from mcs_cli.combine.decide import Costs, Coverage, Maximise
from mcs_cli.core import limits
from mcs_cli.core.errors import InputError
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import listing
from mcs_cli.system.export.answers import AVERAGING_RULES, CALIBRATIONS, VOTING_RULES
from mcs_cli.system.export.members import NETS, TREES
from mcs_cli.system.export.models import exported_models
from mcs_cli.system.model_file import SavedModel

DISTIL = "fit it again with `--distil bp`, and export that net"
STEPS = (*AVERAGING_RULES, *VOTING_RULES, *CALIBRATIONS, Costs, Coverage, Maximise)
STAGE_NOUNS = {
    "select": "selector",
    "correct": "correction",
    "fusion": "rule",
    "calibrate": "calibration",
}


def require_exportable(saved: SavedModel) -> None:
    """Refuse a model with any part that cannot be exported, and name a remedy for all of them."""
    system = saved.system
    # Distilling is no remedy for these, so they come first.
    if any("view" in member for member in system.members):
        raise InputError("members that are tied to views cannot be exported; use `mcs predict`")
    decide = system.fitted.combiner.steps.get("decide")
    if decide is not None and type(decide.built) not in STEPS:
        raise InputError(f"the decision {decide.name} cannot be exported; fit without it")

    parts = _parts_to_distil(saved)
    text = saved.schema.text
    if text == saved.schema.names:
        raise InputError(
            "ONNX cannot read text, and this model has nothing else; use `mcs predict`"
        )
    if text:
        options = [quoted("--drop", column) for column in text]
        if parts:
            options.append("--distil bp")
        raise InputError(
            f"ONNX cannot read the text in {listing([repr(column) for column in text])}; "
            f"fit again with `{' '.join(options)}`, or use `mcs predict`"
        )
    if parts:
        raise InputError(f"{listing(parts)} cannot be exported; {DISTIL}")


def _parts_to_distil(saved: SavedModel) -> list[str]:
    """The members and steps that the graph cannot hold, in words. Text's own member is not one."""
    system = saved.system
    levels = saved.schema.levels
    parts = []
    tree_nodes = 0
    for model in exported_models(system, np.arange(len(levels)), levels):
        if model.state is None or model.built.needs_text:
            continue
        if type(model.built) not in (*NETS, *TREES):
            parts.append(f"the member {model.kind.name}")
        elif type(model.built) in TREES:
            tree_nodes += len(model.trees["tests"])
        if model.model["projection"] and "derived" in model.model:
            # Their hashes would differ with the last bit of a matrix product.
            parts.append("derived columns of a rotation")
    if tree_nodes > limits.ONNX_NODES:
        parts.append(f"trees of more than {limits.ONNX_NODES:,} nodes")

    for stage, step in system.fitted.combiner.steps.items():
        if type(step.built) not in STEPS:
            parts.append(f"the {STAGE_NOUNS[stage]} {step.name}")
    return list(dict.fromkeys(parts))
