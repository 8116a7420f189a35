"""A blend that was learned and saved, and which of its sources each new file is."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from mcs_cli.blending.classes import named_class, usual_positive
from mcs_cli.blending.files import NamedPath, PredictionFile, numbered_apart
from mcs_cli.blending.forms import Form, SourceForm
from mcs_cli.blending.joining import Joined, SourceInFile
from mcs_cli.blending.table import ENOUGH_ROWS
from mcs_cli.combine.combiner import FittedCombiner
from mcs_cli.core.errors import InputError
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import counted, listing
from mcs_cli.data.features import ClassList
from mcs_cli.system.file_format import (
    BLEND,
    reading_file,
    saved_classes,
    saved_combiner,
    write_file,
)

log = logging.getLogger(__name__)
# Words in a file's name that tell which rows it has, and not which model.
_ROWS = r"(oofs?|train|valid(ation)?|val|cv|holdout|test|sub(missions?)?|pred(ictions?|s)?)"
_ROWS_WORD = re.compile(rf"(?i)(?<![a-z]){_ROWS}(?![a-z])")
_NUMBERED_ROWS_WORD = re.compile(rf"(?i)(?<![a-z]){_ROWS}\d*(?![a-z])")
# A file's suffix, which in a source's name may be followed by :column or #number.
_SUFFIX = re.compile(r"(?i)\.[a-z]{2,7}(\.gz|\.zip)?(?=$|[:#])")


@dataclass(frozen=True)
class LearnedSource:
    """What a source was when the blend was learned."""

    name: str
    kind: str | None = None  # as in its form; format 2 kept no forms
    lone_class: int | None = None  # the class that its one probability was of


@dataclass(frozen=True, eq=False)
class SavedBlend:
    """Fitted steps, with what is needed to read new files as the learned ones were read."""

    fitted: FittedCombiner
    class_list: ClassList
    sources: list[LearnedSource]  # in the order that the combiner takes them
    forms: dict[str, Form]  # by the files' names
    declared_positive: int | None  # the code of the class that --positive named

    @classmethod
    def of(cls, fitted: FittedCombiner, joined: Joined, positive: str | None) -> "SavedBlend":
        """The blend to save for steps that were fitted to these joined files."""
        class_list = joined.outputs.class_list
        sources = []
        for source in joined.member_sources:
            lone_class = source.lone_class if source.form.kind == "probability" else None
            sources.append(LearnedSource(source.name, source.form.kind, lone_class))
        declared = None if positive is None else class_list.code(positive)
        return cls(fitted, class_list, sources, joined.forms, declared)

    @property
    def declared_class(self) -> str | None:
        """The name of the class that --positive named, if it named one."""
        if self.declared_positive is None:
            return None
        return self.class_list.names[self.declared_positive]

    def save(self, path: Path) -> None:
        content = {
            "sources": [asdict(source) for source in self.sources],
            "forms": {name: asdict(form) for name, form in self.forms.items()},
            "declared": self.declared_positive,
        }
        write_file(path, BLEND, self.class_list, self.fitted, content)

    @classmethod
    def load(cls, path: Path) -> "SavedBlend":
        with reading_file(path, BLEND) as content:
            fitted = saved_combiner(content)
            class_list = saved_classes(content)
            if "forms" not in content:
                return cls._from_format_2(fitted, class_list, content["sources"])
            sources = TypeAdapter(list[LearnedSource]).validate_python(content["sources"])
            forms = TypeAdapter(dict[str, Form]).validate_python(content["forms"])
            return cls(fitted, class_list, sources, forms, content["declared"])

    @classmethod
    def _from_format_2(
        cls, fitted: FittedCombiner, class_list: ClassList, names: list[str]
    ) -> "SavedBlend":
        """A blend from a file of format 2, which has only the names of its sources.

        Such a file has a positive class, but not whether it was declared or was just the rarer.
        """
        declared = None
        if len(class_list) == 2:
            rarer = 1 if fitted.prior[1] <= fitted.prior[0] else 0
            # Files headed 0,1 put 0 first. Only labels beside lone probabilities could put 1 first.
            had_lone_probabilities = (
                class_list.names == ["0", "1"] and class_list.by_appearance[0] == 1
            )
            if class_list.positive != rarer or had_lone_probabilities:
                declared = class_list.positive
        sources = []
        for name in numbered_apart(names):
            sources.append(LearnedSource(name, lone_class=declared))
        return cls(fitted, class_list, sources, {}, declared)

    def learned_form(self, origin: NamedPath, file_count: int) -> Form | None:
        """The form that the file of the same model had, for one of `file_count` new files."""
        for form in self.forms.values():
            if form.source_column is not None:  # the names of such files say nothing
                return form
        if file_count == 1 and len(self.forms) == 1:
            (form,) = self.forms.values()
            return form
        name = _namesake(origin.name, self.forms)
        if name is None:
            return None
        return self.forms[name]

    def without_unknown_models(self, file: PredictionFile) -> PredictionFile:
        """A file of several models, without its columns of labels that the blend does not know.

        If the blend knows none of the columns, all stay, so that the mismatch names them.
        """
        # A source in a file of several may be called FILE:MODEL.
        models = []
        for source in self.sources:
            _file, _, model = source.name.rpartition(":")
            models.append(model)
        unknown = []
        for form in file.form.sources:
            if form.kind == "labels" and form.model and _namesake(form.model, models) is None:
                unknown.append(form)
        if len(unknown) < len(file.form.sources):
            for form in unknown:
                file = file.without(form, "not in the blend")
        return file

    def match_sources(
        self, located: Mapping[str, SourceInFile], blend_path: Path
    ) -> dict[str, LearnedSource]:
        """Map each new source's name to the learned source of its model, in the blend's order."""
        learned = {source.name: source for source in self.sources}
        if len(located) == len(learned) == 1:
            (name,) = located
            return {name: self.sources[0]}

        namesakes = defaultdict(list)  # the new sources that each learned one may be
        for name in located:
            namesakes[_namesake(name, learned)].append(name)
        new_name_of = {}
        for learned_name in learned:
            if len(namesakes[learned_name]) == 1:
                new_name_of[learned_name] = namesakes[learned_name][0]
        if len(new_name_of) != len(learned) or len(located) != len(learned):
            raise self._mismatch_error(located, new_name_of, blend_path)
        return {new_name_of[name]: source for name, source in learned.items()}

    def members_for(self, names: Sequence[str], takes_new_sources: bool) -> list[str]:
        """The blend's sources, followed by the new ones among these sources of answers."""
        if any(source.kind not in ("labels", None) for source in self.sources):
            raise InputError(
                "the files hold answers, but the blend was learned on probabilities; give those"
            )
        members = [source.name for source in self.sources]
        learned = set(members)
        new = [name for name in names if name not in learned]
        if new and not takes_new_sources:
            raise InputError(
                f"the blend was not learned on {listing(new, 5)}; remove those answers, or learn "
                "it with dawid-skene or vote, which take new sources"
            )
        if new:
            log.info(
                f"Taken for average, as new to the blend: {counted(len(new), 'source')} "
                f"({listing(new, 5)})."
            )
        return members + new

    def positive_for(self, name: str, form: SourceForm, learned: LearnedSource) -> str | None:
        """What stands in for --positive, for a lone probability whose column names no class.

        Returns None for any other source, and where the usual positive class applies.
        """
        classes = self.class_list.names
        if form.kind != "probability" or len(classes) != 2:
            return None
        if named_class(form, self.class_list) is not None:
            return None
        declared = self.declared_positive
        if declared is not None and declared == learned.lone_class:
            return classes[declared]

        # Otherwise every hint must point to the same class.
        usual = usual_positive(self.class_list)
        hints = {learned.lone_class, declared, usual} - {None}
        if len(hints) > 1:
            raise InputError(
                f"{name} has one probability, and what the blend was learned on leaves open "
                f"whether of {classes[0]!r} or of {classes[1]!r}; name it with --positive"
            )
        is_format_2 = learned.kind is None
        if is_format_2 and usual is not None and self.class_list.positive != usual:
            log.warning(
                "this blend does not record what a lone probability was of; if it was learned "
                f"with {quoted('--positive', classes[0])}, give that again"
            )
        if declared is not None:
            return classes[declared]
        if learned.lone_class is not None and usual is None:
            return classes[learned.lone_class]
        return None

    def _mismatch_error(
        self, located: Mapping[str, SourceInFile], new_name_of: Mapping[str, str], blend_path: Path
    ) -> InputError:
        """The error for sources that are not the blend's, with a command that would name them."""
        names = [source.name for source in self.sources]
        problem = (
            f"the blend was learned on {listing(names)}, but is given {listing(list(located))}"
        )
        for source in located.values():
            if len(source.file.form.sources) > 1:
                return InputError(f"{problem}; give the same models, in columns of those names")
        arguments = []
        for name in names:
            file = "FILE"
            if name in new_name_of:
                file = str(located[new_name_of[name]].file.path)
            arguments.append(f"{_short_name(name, names)}={file}")
        command = quoted("mcs", "fuse", *arguments, "--using", blend_path)
        return InputError(f"{problem}; say which file is which model:\n  {command}")


def require_like_learned(name: str, source: SourceInFile, learned: LearnedSource) -> None:
    """Refuse labels from a model whose probabilities the blend was learned on."""
    had_probabilities = learned.kind in ("scores", "probability")
    if source.form.kind == "labels" and had_probabilities and source.file.rows >= ENOUGH_ROWS:
        raise InputError(
            f"{name} holds labels, but the blend was learned on the probabilities of "
            f"{learned.name}; give that model's probabilities"
        )


def _model_words(name: str, rows_word: re.Pattern[str] = _ROWS_WORD) -> str:
    """The words of a file's name that are about its model, and not about its rows or format.

    >>> _model_words("oof_LGBM-v2.csv"), _model_words("net/test.npy")
    ('lgbm_v2', 'net')
    """
    bare = rows_word.sub("", _SUFFIX.sub("", name))
    return re.sub(r"[\W_]+", "_", bare).strip("_").lower()


def _namesake(name: str, learned: Collection[str]) -> str | None:
    """The one learned name that means the same model as this one, if there is one."""
    if name in learned:
        return name
    # The 2 of oof2 may be the model's, and otherwise, as in lgbm_oof2, it is a version.
    alike = _with_same_model_words(name, learned, _ROWS_WORD)
    if len(alike) == 1:
        return alike[0]
    alike = _with_same_model_words(name, learned, _NUMBERED_ROWS_WORD)
    if len(alike) == 1 and _model_words(name, _NUMBERED_ROWS_WORD):
        return alike[0]
    return None


def _with_same_model_words(
    name: str, others: Collection[str], rows_word: re.Pattern[str]
) -> list[str]:
    """The other names that say the same of their model as this one, however the words are split."""

    def letters(text: str) -> str:
        return _model_words(text, rows_word).replace("_", "")

    wanted = letters(name)
    return [other for other in others if letters(other) == wanted]


def _short_name(name: str, names: Sequence[str]) -> str:
    """The least that a user must type as NAME in NAME=FILE, for one of the learned `names`."""
    words = _model_words(name)
    if words and _namesake(words, names) == name:
        return words
    return name
