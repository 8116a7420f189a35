"""Worked examples of belief rules, on masses from a file or from a saved model's members."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import match_spellings
from mcs_cli.registry.components import Component, component
from mcs_cli.report.worked_example import (
    Example,
    Sources,
    belief_rules,
    read_sources,
    work_out_example,
)

if TYPE_CHECKING:
    from mcs_cli.combine.combiner import FittedCombiner

Rules = Sequence[Component[Rule[Any]]]


def examples_from_file(
    name: str, layout: Format, rules: Rules, reliabilities: Sequence[float], steps: bool
) -> list[Example]:
    """Combine the masses in a file or a bundled example, by `rules` or else all belief rules.

    `reliabilities` discount the sources. With `steps`, the sources are added one at a time.
    """
    sources = read_sources(name, layout)
    return [work_out_example(sources, rules or belief_rules(), reliabilities, steps)]


def examples_from_model(
    model_path: Path,
    data_path: Path,
    layout: Format,
    row_ids: Sequence[str],
    rules: Rules,
    reliabilities: Sequence[float],
    steps: bool,
) -> list[Example]:
    """Combine the masses of a model's members, in one example for each of these rows of the data.

    Without `rules`, the model's own rule is used if it needs no labels, and else all belief rules.
    """
    from mcs_cli.api.predict import read_rows
    from mcs_cli.system.model_file import SavedModel

    model = SavedModel.load(model_path)
    new = read_rows(model, data_path, layout, None)
    rows = match_spellings(new.ids.to_pylist(), row_ids)
    if rows.min() < 0:
        absent = row_ids[int(rows.argmin())]
        raise InputError(
            f"{data_path} has no row {absent!r}; give an id as `mcs predict` prints it"
        )

    system = model.system
    outputs = system.outputs(new.features.rows(rows))
    rule_inputs = system.fitted.before("fusion").transform(outputs)
    names = []
    for number, member in enumerate(system.members, start=1):
        names.append(f"{number}: {system.kinds[member['kind']].name}")

    rules = rules or _default_rules(system.fitted)
    examples = []
    for position, row_id in enumerate(row_ids):
        masses = rule_inputs.rows(slice(position, position + 1)).sources()
        sources = Sources(f"row {row_id}", names, system.class_list.names, masses)
        examples.append(work_out_example(sources, rules, reliabilities, steps))
    return examples


def any_rule_failed(examples: Sequence[Example]) -> bool:
    """Whether a rule raised an error in any of the examples."""
    for example in examples:
        for combination in example.combinations:
            if combination.failed:
                return True
    return False


def _default_rules(fitted: "FittedCombiner") -> Rules:
    """A model's own rule with the discounts that it learned, if that can be applied to masses."""
    rule = fitted.combiner.steps["fusion"]
    if rule.options.get("discount") is True:
        rule = rule.with_options(discount=fitted.states["fusion"]["reliability"])
    if rule.built.needs_labels:
        return belief_rules()
    return [component(Rule, rule)]
