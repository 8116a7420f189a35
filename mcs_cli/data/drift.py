"""Which columns of new rows are distributed otherwise than in training."""

import math
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data import dates
from mcs_cli.data.features import Features
from mcs_cli.data.kinds import Column
from mcs_cli.data.profile import Profile, measures_of, sampled
from mcs_cli.data.schema import Schema

# A column has moved if its shift is this large, and chance would hardly give it in any column.
LEAST_SHIFT = 0.1
FALSE_ALARM_RATE = 0.01
CATEGORY_POOLS = 10  # rare categories are pooled, or chance alone would move many rows among them
SHOWN_QUANTILES = (0.1, 0.5, 0.9)


class MovedColumn(NamedTuple):
    """A column that has moved, with its distribution then and now in a few words."""

    name: str
    shift: (
        float  # the largest change in the share of rows that lie below some value, or in some set
    )
    in_training: str
    now: str


class _Chance(NamedTuple):
    """What is needed to tell how large a shift chance may give."""

    training_rows: float
    new_rows: int
    tests: int  # that are made on the table, and share the rate of false alarms

    def largest_shift(self, further_sets: int = 0) -> float:
        """By Hoeffding's bound, which holds for the greatest gap between two distributions too."""
        log_tests = math.log(2 * self.tests / FALSE_ALARM_RATE) + further_sets * math.log(2)
        return math.sqrt(log_tests / 2 * (1 / self.training_rows + 1 / self.new_rows))


def moved_columns(profile: Profile, schema: Schema, features: Features) -> list[MovedColumn]:
    """The user's columns that have moved since the profile was taken, the farthest first."""
    values = measures_of(sampled(features))
    category_shares = profile.shares_by_feature(schema.levels)
    chance = _Chance(profile.rows, len(values), tests=2 * len(schema.names))
    moved = []
    for column in schema.columns:
        if column.flag_of is not None:
            continue
        position = schema.features_of_column[column.name][0]  # a date's parts move along with it
        now = values[:, position]
        gap_share = float(profile.gap_shares[position])
        if column.categories is None:
            change = _change_of_numbers(
                column, profile.quantiles[:, position], gap_share, now, chance
            )
        else:
            change = _change_of_categories(column, category_shares[position], now, chance)
        changes = [one for one in (change, _change_of_gaps(column, gap_share, now, chance)) if one]
        if changes:
            moved.append(max(changes, key=lambda one: one.shift))
    return sorted(moved, key=lambda one: -one.shift)


def _change_of_gaps(
    column: Column, gap_share: float, now: Array, chance: _Chance
) -> MovedColumn | None:
    share_now = float(np.isnan(now).mean())
    shift = abs(share_now - gap_share)
    if shift < max(LEAST_SHIFT, chance.largest_shift()):
        return None
    lacking = "missing" if column.categories is None else "missing or unknown"
    return MovedColumn(
        column.name, shift, f"{gap_share:.0%} {lacking}", f"{share_now:.0%} {lacking}"
    )


def _change_of_numbers(
    column: Column, quantiles: Array, gap_share: float, now: Array, chance: _Chance
) -> MovedColumn | None:
    """By the Kolmogorov-Smirnov distance between the known values and training's quantiles."""
    known = np.sort(now[~np.isnan(now)])
    if not len(known) or gap_share == 1:
        return None
    points = np.concatenate([quantiles, known])
    share_before = quantiles.searchsorted(points, side="right") / len(quantiles)
    share_now = known.searchsorted(points, side="right") / len(known)
    shift = float(np.abs(share_now - share_before).max())

    chance = _Chance(chance.training_rows * (1 - gap_share), len(known), chance.tests)
    coarseness = 0.5 / len(quantiles)
    if shift - coarseness < max(LEAST_SHIFT, chance.largest_shift()):
        return None
    return MovedColumn(column.name, shift, _outline(column, quantiles), _outline(column, known))


def _change_of_categories(
    column: Column, shares_of_all: Array, now: Array, chance: _Chance
) -> MovedColumn | None:
    """By the total variation distance among the known categories, once the rare ones are pooled."""
    codes = now[~np.isnan(now)].astype(int)
    if not len(codes) or not shares_of_all.any():
        return None
    before = shares_of_all / shares_of_all.sum()
    after = np.bincount(codes, minlength=len(before)) / len(codes)

    # In the order of the codes, as a pool of those that happened to be commonest would shrink.
    pool_of_category = np.arange(len(before))
    if len(before) > CATEGORY_POOLS:
        pool_of_category = ((before.cumsum() - before / 2) * CATEGORY_POOLS).astype(int)
    changes = np.bincount(pool_of_category, after - before)
    shift = float(np.abs(changes).sum() / 2)

    chance = _Chance(chance.training_rows * shares_of_all.sum(), len(codes), chance.tests)
    if shift < max(LEAST_SHIFT, chance.largest_shift(further_sets=len(changes) - 2)):
        return None
    code = np.abs(after - before).argmax()
    assert column.categories is not None
    name = f"{column.categories[code]!r:.30}"
    return MovedColumn(
        column.name, shift, f"{before[code]:.0%} {name}", f"{after[code]:.0%} {name}"
    )


def _outline(column: Column, values: Array) -> str:
    """The median, and the range of the middle 80%."""
    shown = np.quantile(values, SHOWN_QUANTILES, method="nearest")
    if column.kind == "date":
        low, median, high = dates.times_of(shown).astype("datetime64[D]").astype(str)
    else:
        low, median, high = (f"{value:.6g}" for value in shown)
    unit = " characters" if column.kind == "text" else ""
    return f"{median}{unit} ({low} to {high})"
