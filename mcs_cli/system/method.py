"""A method: one choice at each stage of the pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mcs_cli.combine.combiner import Combiner
from mcs_cli.core import limits
from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, under_keys, unknown_name
from mcs_cli.data.features import TEXT, ClassList
from mcs_cli.data.schema import Schema
from mcs_cli.members.member import Member
from mcs_cli.members.model import MemberComponent
from mcs_cli.pools.independent import EachView
from mcs_cli.pools.pool import CHOOSES_COLUMNS, Pool
from mcs_cli.registry.catalog import STEPS
from mcs_cli.registry.components import DERIVED, Component, component
from mcs_cli.system.distillation import Distillation

# Every stage of the pipeline, in order: its key in a spec, with its kind in the catalog.
STAGES = {"member": "member", "pool": "pool", **STEPS, "distil": "distil"}


@dataclass(frozen=True)
class Method:
    """The checked choices for all stages. Nothing in it has been fitted."""

    members: tuple[MemberComponent, ...]  # the kinds of member, which take turns in a larger pool
    pool: Component[Pool]
    combiner: Combiner
    distil: Component[Distillation] | None = None

    @classmethod
    def of(cls, choices: Mapping[str, object]) -> "Method":
        """Check each stage's choice, and fill in the pool and the rule where none is given."""
        members = _checked_members(choices.get("member"))
        pool_choice = choices.get("pool")
        if pool_choice is None:
            pool_choice = _default_pool(choices, members[0])
        with under_keys("pool"):
            pool = component(Pool, pool_choice)
        combiner = Combiner.of(choices)
        method = cls(members, pool, combiner)
        if method.uses_views and pool.built.chooses_columns:
            raise InputError(CHOOSES_COLUMNS, "pool")
        if choices.get("distil") is None:
            return method

        with under_keys("distil"):
            if method.uses_views:
                raise InputError(
                    "`distil` gives one net, in which no view can be absent; remove one"
                )
            if combiner.rule.upper_bound:
                raise InputError("the oracle cannot be distilled, as it needs labels")
            if combiner.gives_sets:
                raise InputError("a net has no masses for `dominance`; use `coverage` for sets")
            return replace(method, distil=component(Distillation, choices["distil"]))

    @property
    def parts(self) -> list[Component[Any]]:
        """Every component of the method, in the order of the stages."""
        return [*self.members, *self._after_members().values()]

    def _after_members(self) -> dict[str, Component[Any]]:
        """The components from the pool on, by stage."""
        by_stage: dict[str, Component[Any]] = {"pool": self.pool, **self.combiner.steps}
        if self.distil is not None:
            by_stage["distil"] = self.distil
        return by_stage

    @property
    def wants_raw(self) -> bool:
        """Whether any member reads the table as the user gave it, and not as numbers."""
        return any(member.built.wants_raw for member in self.members)

    def size(self, width: int) -> int:
        """How many members the pool has on a table with this many columns; if tuned, at most."""
        return max(self._sizes(width))

    def _sizes(self, width: int) -> list[int]:
        kinds = len(self.members)
        return [pool.built.member_count(kinds, width) for pool in self.pool.candidates]

    @property
    def uses_views(self) -> bool:
        """Whether some member sees only one view, and so may be absent on a row."""
        on_each_view = isinstance(self.pool.built, EachView)
        return on_each_view or any(member.view is not None for member in self.members)

    def for_dataset(self, schema: Schema, class_list: ClassList, rows: int) -> "Method":
        """The method for one dataset, checked against that dataset's size.

        Members whose `when` excludes the dataset are dropped, but the first stays if none is left.
        Views, and a pool's `blocks` of column names, become positions.
        """
        sizes = {
            "rows": rows,
            "classes": len(class_list),
            "columns": len(schema.inputs) - len(schema.text),
            "text": len(schema.text),
        }
        members = [member for member in self.members if member.applies_to(sizes)]
        members = members or [self.members[0]]
        if self.uses_views:
            members = _on_views(members, isinstance(self.pool.built, EachView), schema)
        method = replace(self, members=tuple(members))
        method._check(len(schema.inputs), class_list)
        for member in members:
            _require_text(member, schema)
        return replace(method, pool=_with_positions_of_blocks(self.pool, schema.inputs))

    def _check(self, width: int, class_list: ClassList) -> None:
        kinds = len(self.members)
        for size in dict.fromkeys(self._sizes(width)):
            limits.require(size, limits.POOL_SIZE, "members", "use a smaller pool")
            if size < kinds:
                raise InputError(f"a pool of {size} cannot hold {kinds} kinds; raise `size`")
            self.combiner.check(size, class_list)
        for member in self.members:
            member.built.check(len(member.columns or range(width)), len(class_list))
        if self.distil is not None:
            for candidate in self.distil.candidates:
                candidate.built.check(width, len(class_list))

    def describe(self, for_python: bool = False) -> JsonDict:
        """The method as a spec would give it, with every default written out.

        With `for_python`, code that is not in the catalog stands in place of its name, so that
        `Method.of` can always read the result.
        """

        def long_form(part: Component[Any]) -> JsonDict:
            description = part.describe()
            if for_python and "." in part.name:
                description["name"] = part.target
            return description

        stages: JsonDict = {"member": [long_form(member) for member in self.members]}
        for stage, part in self._after_members().items():
            stages[stage] = long_form(part)
        return stages


def _on_views(
    members: list[MemberComponent], on_each_view: bool, schema: Schema
) -> list[MemberComponent]:
    """The members with their views' columns. With `on_each_view`, an untied one gets them all."""
    view_columns = schema.view_columns
    if not view_columns:
        raise InputError('the dataset has no `views`; name some, as in `views: {radar: "radar_*"}`')
    placed = []
    for member in members:
        if member.view is None and on_each_view:
            for view, columns in view_columns.items():
                placed.append(replace(member, view=view, columns=columns))
        elif member.view is None:
            placed.append(member)
        elif member.view in view_columns:
            placed.append(replace(member, columns=view_columns[member.view]))
        else:
            raise unknown_name("view", member.view, view_columns)
    return placed


def _require_text(member: MemberComponent, schema: Schema) -> None:
    """Refuse a member that reads only text, if it would get none."""
    if not member.built.needs_text:
        return
    levels = schema.levels if member.columns is None else schema.levels.take(member.columns)
    if TEXT not in levels:
        place = "the dataset" if member.view is None else f"the view {member.view!r}"
        remedy = advise(Choice("text", ["COLUMN"]), otherwise="use another member")
        raise InputError(f"{member.name} reads columns of text, and {place} has none; {remedy}")


def _require_prepared_columns(member: MemberComponent) -> None:
    """Refuse `derived` on a member that would not look at the derived columns."""
    for candidate in member.candidates:
        if candidate.derived and candidate.built.reads_text:
            raise InputError(
                f"{member.name} reads its columns as they are; remove `derived`", DERIVED
            )


def _with_positions_of_blocks(pool: Component[Pool], columns: list[str]) -> Component[Pool]:
    """The pool, with positions for the names of columns in its `blocks` and in those it tries."""
    positions = getattr(pool.built, "positions", None)
    if positions is None:
        return pool
    if pool.options.get("blocks"):
        pool = pool.with_options(blocks=positions(pool.options["blocks"], columns))
    if "blocks" in pool.grid:
        tried = [positions(blocks, columns) for blocks in pool.grid["blocks"]]
        pool = replace(pool, grid=pool.grid | {"blocks": tried})
    return pool


def _checked_members(value: object) -> tuple[MemberComponent, ...]:
    """The components for one member, or for a list of them."""
    choices = value if isinstance(value, list | tuple) else [value]
    if value is None or not choices:
        raise InputError("no `member` is given; add one, such as `member: bp`")
    members = []
    for index, choice in enumerate(choices):
        if isinstance(choice, tuple) and len(choice) == 2:
            _name, choice = choice  # a pair, as scikit-learn's VotingClassifier takes them
        with under_keys("member", index):
            members.append(component(Member, choice))
            _require_prepared_columns(members[-1])
    return tuple(members)


def _default_pool(choices: Mapping[str, object], first_member: MemberComponent) -> str:
    """The pool where none is named. Members are fitted once, unless a lone one is to be fused."""
    is_lone_member = not isinstance(choices["member"], list | tuple)
    if is_lone_member and (choices.get("fusion") or choices.get("select")):
        return first_member.built.suited_pool
    return "single"
