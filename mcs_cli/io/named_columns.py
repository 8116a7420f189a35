"""The columns to which the user or the file's format gives a role."""

from dataclasses import dataclass

from mcs_cli.data.column_inference import kind_at_a_glance
from mcs_cli.data.dataset import ColumnUse
from mcs_cli.data.frame import Frame
from mcs_cli.data.source import DataSource
from mcs_cli.io.sheet import Sheet


@dataclass(frozen=True)
class NamedColumns:
    """The columns of each role, as the sheet spells them."""

    target: str | None
    group: str | None
    time: str | None
    weight: str | None
    folds: str | None
    kept: frozenset[str]
    nominal: frozenset[str]
    text: frozenset[str]
    dropped: frozenset[str]  # those that are no features, the group and the weight among them

    def uses(self, frame: Frame, names: list[str], settled: list[ColumnUse]) -> list[ColumnUse]:
        """What became of each of these columns. `settled` has all but the dropped ones."""
        use_of = {use.name: use for use in settled}
        uses = []
        for name in names:
            use = use_of.get(name) or self._use_of_dropped(name, frame)
            if name == self.time:
                role = "time, feature" if use.role == "feature" else "time"
                use = use._replace(role=role, reason=f"you named it; {use.reason}")
            uses.append(use)
        return uses

    def _use_of_dropped(self, name: str, frame: Frame) -> ColumnUse:
        kind = kind_at_a_glance(frame.columns[name])
        if name == self.group:
            return ColumnUse(name, kind, "group", "you named it")
        if name == self.folds:
            return ColumnUse(name, kind, "folds", reason_for_role(name, frame.declared.folds))
        if name == self.weight:
            return ColumnUse(name, kind, "weight", reason_for_role(name, frame.declared.weight))
        if name in frame.declared.unused:
            return ColumnUse(name, kind, "not used", "the file declares it")
        return ColumnUse(name, kind, "not used", "you dropped it")


def find_named_columns(sheet: Sheet, source: DataSource) -> NamedColumns:
    """Look up every column that is named. The user's word comes before the format's."""
    lookup = sheet.lookup()

    def find(name: str | None) -> str | None:
        return lookup.require(name) if name else None

    def find_all(names: list[str]) -> frozenset[str]:
        return frozenset(map(lookup.require, names))

    target = find(source.target or sheet.declared.target)
    group = find(source.group)
    time = find(source.time)
    weight = find(source.weight or sheet.declared.weight)
    folds = find(source.folds or sheet.declared.folds)
    text = find_all(source.text)
    named_twice = text & find_all(source.nominal)
    if named_twice:
        raise sheet.error(f"{min(named_twice)!r} is named both as text and as nominal; choose one")
    kept = sheet.declared.features | find_all(source.keep + source.nominal) | text
    nominal = (sheet.declared.nominal - text) | find_all(source.nominal)

    dropped = set(find_all(source.drop))
    dropped |= sheet.declared.unused - kept
    for name in (group, weight, folds):
        if name:
            dropped.add(name)
    return NamedColumns(target, group, time, weight, folds, kept, nominal, text, frozenset(dropped))


def reason_for_role(name: str, declared: str | None) -> str:
    """Who gave a column its role. `declared` is the column that the file's format names for it."""
    return "the file declares it" if name == declared else "you named it"
