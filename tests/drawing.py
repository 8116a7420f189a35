"""Methods and options drawn from the catalog, so that whatever joins it is tested at once.

MCS_TEST_SEED draws others.
"""

import itertools
import os
import random
from typing import Literal, get_args, get_origin

from mcs_cli import InputError
from mcs_cli.registry import catalog
from mcs_cli.registry.components import component_of_kind
from mcs_cli.registry.options import REQUIRED, options_of
from mcs_cli.system.method import STAGES

SEED = int(os.environ.get("MCS_TEST_SEED", 0))

# Tried in turn for each option. One that takes none of them fails the test of the store's keys.
VALUES = [
    True,
    False,
    2,
    3,
    0.5,
    0.8,
    "macro-f1",
    "balanced-accuracy",
    {"name": "pso", "steps": 3},
    {"name": "ga", "steps": 3},
    {"a": 3},
    [1.0, 2.0, 3.0],
    [[0, 1], [2]],
    {"a": 5},
]
QUICK = {"size": 3, "trees": 5, "rounds": 4, "partitions": 2, "steps": 200, "iterations": 3}
# Their values must fit the pool or the table, which a draw does not know.
FITTED_BY_HAND = {"weights", "blocks", "index"}
TUNED_SHARE = 0.15  # of the drawn methods
DERIVED_SHARE = 0.15


def names(kind):
    """The built-in components of a kind."""
    return list(catalog.BUILT_IN[kind])


def declared(kind, name):
    """A component's options, by name."""
    return options_of(kind, catalog.load(catalog.BUILT_IN[kind][name]))


def plain(kind, name):
    """A component with the options that it cannot do without, and those that make it quick."""
    choice = {"name": name}
    for key, option in declared(kind, name).items():
        if option.default is REQUIRED:
            choice[key] = _required_value(kind, name, key)
        elif key in QUICK:
            choice[key] = QUICK[key]
    return choice


def other_values(kind, choice, key):
    """The valid values of an option, besides the one that it has."""
    present = _long_form(kind, choice, key, component_of_kind(kind, choice).options[key])
    annotation = declared(kind, choice["name"])[key].annotation
    values = []
    for value in _literals(annotation) + VALUES:
        if not _is_valid(kind, choice | {key: value}):
            continue
        if _long_form(kind, choice, key, value) != present:
            values.append(value)
    return values


def varied(kind, name, rng):
    """A component with one option, drawn at random, away from its default."""
    choice = plain(kind, name)
    keys = sorted(declared(kind, name).keys() - FITTED_BY_HAND - QUICK.keys())
    if keys:
        key = rng.choice(keys)
        values = [one for one in other_values(kind, choice, key) if not isinstance(one, list)]
        if values:
            choice[key] = rng.choice(values)
    if choice.get("per_class"):
        choice["coverage"] = 0.8
    return choice


def methods(purpose):
    """Methods in which every component appears at least once. Each purpose gets its own."""
    rng = random.Random(f"{SEED} {purpose}")

    def in_turn(kind, without=0):
        """Every component, and None this many times, over and over in a random order."""
        choices = names(kind) + [None] * without
        rng.shuffle(choices)
        return (name and varied(kind, name, rng) for name in itertools.cycle(choices))

    stages = {
        "member": in_turn("member"),
        "pool": in_turn("pool"),
        "select": in_turn("select", without=20),
        "correct": in_turn("correct", without=8),
        "calibrate": in_turn("calibrate", without=6),
        "decide": in_turn("decide", without=4),
        "distil": in_turn("distil", without=10),
    }
    drawn = []
    for rule in rules():
        method = {stage: next(choices) for stage, choices in stages.items()}
        method["fusion"] = varied("rule", rule, rng)
        if rng.random() < TUNED_SHARE:
            method["member"] = tuned("member", method["member"])
        if rng.random() < TUNED_SHARE:
            stage = rng.choice([stage for stage in list(method)[1:] if method[stage]])
            method[stage] = tuned(STAGES[stage], method[stage])
        if rng.random() < DERIVED_SHARE and method["member"]["name"] != "text":
            method["member"]["derived"] = True
        if "size" not in method["pool"]:
            method["member"] = [method["member"], "logistic", "naive-bayes"]
        drawn.append({stage: choice for stage, choice in method.items() if choice})
    return drawn


def rules():
    """All rules but those that are shown the test labels."""
    return [name for name in names("rule") if not built("rule", name).upper_bound]


def built(kind, name):
    return component_of_kind(kind, plain(kind, name)).built


def tuned(kind, choice):
    """The component with a grid over the first of its options that has two other values."""
    keys = declared(kind, choice["name"]).keys() - {"init", "abstain"} - FITTED_BY_HAND
    for key in sorted(keys):
        values = [value for value in other_values(kind, choice, key) if not isinstance(value, list)]
        if len(values) > 1:
            return choice | {"tune": {key: values[:2]}}
    return choice


def title(method):
    """A test's id, such as `bp+bagging+vote`."""
    words = []
    for choice in method.values():
        first = choice[0] if isinstance(choice, list) else choice
        words.append(first["name"])
    return "+".join(words)


def _required_value(kind, name, key):
    candidates = [0, *VALUES] if key == "index" else VALUES[::-1]
    return next(value for value in candidates if _is_valid(kind, {"name": name, key: value}))


def _long_form(kind, choice, key, value):
    """An option's value as the component holds it."""
    return component_of_kind(kind, {**choice, key: value}).options[key]


def _is_valid(kind, choice):
    try:
        component_of_kind(kind, choice)
    except InputError:
        return False
    return True


def _literals(annotation):
    """The words that an annotation allows, at any depth."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    values = []
    for part in get_args(annotation):
        values += _literals(part)
    return values
