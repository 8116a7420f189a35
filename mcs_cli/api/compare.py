"""The spec of a comparison, from a base spec and the choices that override it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mcs_cli.experiment.comparisons import rule_names, vary_one_stage
from mcs_cli.experiment.spec_file import SpecFile


def comparison_spec(
    what: str,
    spec: str | None,
    stages: Mapping[str, Sequence[object]],
    families: tuple[str, ...],
    overrides: Mapping[str, object],
) -> SpecFile:
    """The spec that compares "rules", "members", "pools" or "selectors".

    `spec` gives the data and the other stages, and without one a bundled spec does. `stages` has
    the components chosen for each stage, to which the rules of the `families` are added.
    `overrides` replace top-level keys, such as `dataset` and `protocol`.
    """
    choices = {stage: list(components) for stage, components in stages.items()}
    if families:
        for rule in rule_names(families):
            if rule not in choices["fusion"]:
                choices["fusion"].append(rule)

    base = None if spec is None else SpecFile.read(spec)
    file = vary_one_stage(what, base, choices)
    file.data.update(overrides)
    if spec is None or "dataset" in overrides:
        # Paths then start in the current folder, and errors cite no line of the file.
        file = replace(file, path=Path(file.path.name), root=None)
    return file
