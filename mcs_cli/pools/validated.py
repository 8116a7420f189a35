"""A pool whose steps learn from validation rows, as in papers on dynamic selection."""

import math
from collections.abc import Sequence

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.threads import Mapper, serial_map
from mcs_cli.data.features import LabelledRows
from mcs_cli.data.folds import Fold, hold_out_for_validation
from mcs_cli.members.model import MemberComponent
from mcs_cli.pools.pool import FittedMember, Pool
from mcs_cli.pools.training import HeldOut, PoolFit
from mcs_cli.registry.components import Component


class ValidatedPoolFit(PoolFit):
    """The members train on `validation.train` alone, and are fitted only once.

    Their outputs on `validation.test` take the place of out-of-fold outputs. So the steps judge the
    very members that will predict, and not refitted copies, which an unstable member is unlike.
    """

    holds_out_cheaply = True

    def __init__(
        self,
        kinds: Sequence[MemberComponent],
        pool: Component[Pool],
        rows: LabelledRows,
        validation: Fold,
        seed: int,
        mapper: Mapper = serial_map,
        deadline: float = math.inf,
    ) -> None:
        if not len(validation.train) or not len(validation.test):
            raise InputError(
                "the training rows cannot be divided between members and steps, as they are of too "
                "few groups; set `validation` lower, or remove it"
            )
        super().__init__(kinds, pool, rows, seed, mapper, deadline)
        self.validation = validation
        members_rows = rows.rows(validation.train)
        self._trained = PoolFit(kinds, pool, members_rows, seed, mapper, deadline)
        self._validation_features = rows.features.rows(validation.test)

    def for_rows(self, rows: LabelledRows) -> PoolFit:
        share = len(self.validation.test) / len(self.rows.labels)
        validation = validation_fold(rows, share, self.seed)
        return ValidatedPoolFit(
            self.kinds, self._component, rows, validation, self.seed, self.mapper, self.deadline
        )

    def _with_pool(self, pool: Component[Pool]) -> PoolFit:
        seed = self._given_seed
        return ValidatedPoolFit(
            self.kinds, pool, self.rows, self.validation, seed, self.mapper, self.deadline
        )

    @property
    def folds_cover_rows(self) -> bool:
        return False

    def fit_seconds(self, index: int, on_folds: bool) -> float:
        if on_folds:
            return 0.0
        return self._trained.fit_seconds(index, on_folds=self._trained.averages_folds)

    @property
    def _total_seconds(self) -> float:
        return self._trained._total_seconds

    def members(self, indices: Sequence[int]) -> list[FittedMember]:
        return self._trained.members(indices)

    def _held_out_rows(self) -> Array:
        return self.validation.test

    def _hold_out(self, indices: list[int], may_stop: bool = False) -> None:
        for index, member in zip(indices, self.members(indices), strict=True):
            output = self.predict(member, self._validation_features)
            self.held_out[index] = HeldOut(output, member["weight"])


def validation_fold(rows: LabelledRows, share: float, seed: int) -> Fold:
    """The rows for the members, and this share of the rows for the steps."""
    count = max(1, round(share * len(rows.labels)))
    return hold_out_for_validation(rows, count, derive_seed(seed, "validation"))
