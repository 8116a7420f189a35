"""One list of classes for all sources, and which of them each column of values supports.

A lone probability is a source with a single column, which must be of one of two classes.
"""

import itertools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcs_cli.blending import column_names
from mcs_cli.blending.forms import SourceForm, Spelling
from mcs_cli.blending.truth import Truth
from mcs_cli.core import limits
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import listing
from mcs_cli.data.features import ClassList
from mcs_cli.data.spelling import NULL_WORDS, match_spellings, natural_order, near_misses
from mcs_cli.evidence.masses import Sets, bitmask

log = logging.getLogger(__name__)
# Two classes of which everybody takes the second to be the one that a probability is of.
USUAL_PAIRS = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("n", "y")]
# A column under one of these names is about the first class of such a pair.
NEGATIVE_WORDS = ["0", "false", "no", "neg", "negative"]


@dataclass(frozen=True)
class Source:
    """One model's predictions, once the classes are known."""

    name: str
    form: SourceForm
    sets: Sets  # for each column of its values, the classes that it supports, as a bitmask
    is_assumed: bool = False  # whether only custom says which class a lone probability is of

    @property
    def lone_class(self) -> int:
        """The code of the class that a lone probability is of."""
        return self.sets[1].bit_length() - 1

    @property
    def has_masses(self) -> bool:
        """Whether some column supports a set of several classes."""
        return any(focal_set.bit_count() > 1 for focal_set in self.sets)


# Gathering the classes.


def class_list_of(
    forms: Mapping[str, SourceForm], truth: Truth | None, positive: str | None
) -> ClassList:
    """The classes of the sources and of the labels, whatever the order of the sources."""
    true_classes = [] if truth is None else truth.labels.spellings
    names = _classes_of_sources(forms, true_classes)
    if truth is not None:
        names += _classes_only_in_labels(truth, names)
    if len(names) < 2:
        names = _complete_pair(names, forms, positive)
    limits.require(len(names), limits.CLASSES, "classes", "check the files' columns")

    # Ties go to the class that comes first in the labels, and else to the first by name.
    true_codes = match_spellings(names, true_classes).tolist()
    order = dict.fromkeys([*true_codes, *natural_order(names)])
    in_tie_order = [names[code] for code in order]

    row_codes = np.zeros(0, int)
    if truth is not None:
        row_codes = match_spellings(in_tie_order, true_classes)[truth.labels.codes]
    class_list, _ = ClassList.from_names(in_tie_order, row_codes, positive)
    return class_list


def _classes_of_sources(forms: Mapping[str, SourceForm], true_classes: Sequence[str]) -> list[str]:
    """Every class that the sources name, other than in the header of a lone probability."""
    certain = _certain_classes(list(forms.values()), true_classes)
    spellings = {}
    for name, form in forms.items():
        if form.kind != "probability":
            spellings[name] = _best_spelling(form, certain)

    def precedence(name: str) -> tuple[bool, int, int, list[str]]:
        """Sort headers before labels, and then the most classes and the shortest names first."""
        classes = _classes_in(spellings[name])
        return forms[name].kind == "labels", -len(classes), _total_length(classes), sorted(classes)

    # The first source to name a class decides its spelling, which the files' order must not do.
    known: list[str] = []
    for name in sorted(spellings, key=precedence):
        new = _not_among(known, _classes_in(spellings[name]))
        _require_same_spelling(name, spellings[name], new, known)
        known += new
    return known


def _certain_classes(forms: Sequence[SourceForm], true_classes: Sequence[str]) -> list[str]:
    """The class names that are beyond doubt, and so decide between the spellings of a header."""
    certain = list(true_classes)
    for form in forms:
        if form.kind != "probability" and len(form.spellings) == 1:
            certain += _possible_classes(form)
    if certain:
        return list(dict.fromkeys(certain))

    # Every header is ambiguous. If their likeliest spellings share a class, those stand.
    score_forms = [form for form in forms if form.kind == "scores"]
    if len(score_forms) == len(forms) and _share_a_likely_class(score_forms):
        return []
    # p0,p1 beside c0,c1 or beside a lone probability can only be about 0 and 1.
    for form in score_forms:
        alternatives = [_classes_in(spelling) for spelling in form.spellings]
        certain += min(alternatives, key=_total_length)
    return list(dict.fromkeys(certain))


def _share_a_likely_class(forms: Sequence[SourceForm]) -> bool:
    """Whether some class is in the likeliest spelling of every header."""
    shared = set(_classes_in(forms[0].spellings[0]))
    for form in forms:
        shared.intersection_update(_classes_in(form.spellings[0]))
    return bool(shared)


def _require_same_spelling(name: str, spelling: Spelling, new: list[str], known: list[str]) -> None:
    """Refuse a source's `new` classes if they are more likely the known ones, spelt otherwise."""
    if not known or not new:
        return

    def misspelt(label: str, other: str) -> InputError:
        return InputError(
            f"{name} has the class {label!r} where another file has {other!r}; spell them alike"
        )

    for label in new:
        similar = near_misses(known, label)
        if similar:
            raise misspelt(label, similar[0])
    # Sharing no class is fine for masses on sets, and for two sources of one class each.
    has_sets = any(len(classes) > 1 for classes in spelling)
    shares_no_class = len(new) == len(_classes_in(spelling))
    if shares_no_class and not has_sets and len(new) + len(known) > 2:
        raise misspelt(new[0], known[0])


def _classes_only_in_labels(truth: Truth, known: list[str]) -> list[str]:
    """The true classes that no source names. They are refused if they look like a mistake."""
    true_classes = truth.labels.spellings
    new = _not_among(known, true_classes)
    for label in new:
        if label in NULL_WORDS:
            raise InputError(
                f"{truth.path} has the label {label!r}, which no file predicts; "
                f"if those rows have no label, add {quoted('--missing', label)}"
            )
        if near_misses(known, label):
            raise unknown_name(f"class in {truth.path}:", label, known)
    if known and len(new) == len(true_classes):
        raise unknown_name(f"class in the labels, {truth.column!r} of {truth.path}:", new[0], known)
    if known and new:
        log.warning(f"no file gives support to {listing(new)}, which the labels have")
    return new


def _complete_pair(
    names: list[str], forms: Mapping[str, SourceForm], positive: str | None
) -> list[str]:
    """Complete fewer than two classes to the usual pair that is mentioned, or else to 0 and 1."""
    mentioned = list(names)
    if not names:
        for form in forms.values():
            mentioned += _possible_classes(form)
        if positive is not None:
            mentioned.append(positive)
    for pair in USUAL_PAIRS:
        if pair == ("n", "y"):  # a column called y is the target, and not the class "yes"
            continue
        if (match_spellings(pair, mentioned) >= 0).any():
            return names + _not_among(names, pair)
    return names or ["0", "1"]


# Placing a source's columns among the classes.


def source_of(name: str, form: SourceForm, class_list: ClassList, positive: str | None) -> Source:
    """The source of this form, with the classes that each of its columns supports."""
    if form.kind == "probability":
        return _lone_probability_source(name, form, class_list, positive)
    spelling = _best_spelling(form, class_list.names)
    labels = _classes_in(spelling)
    code_of = {}
    for label, code in zip(labels, match_spellings(class_list.names, labels).tolist(), strict=True):
        if code < 0:
            what = f"class in {name}, which the blend was not learned on:"
            raise unknown_name(what, label, class_list.names)
        code_of[label] = code

    sets = []
    for classes in spelling:
        codes = [code_of[label] for label in classes]
        sets.append(bitmask(codes))
    return Source(name, form, tuple(sets))


def named_class(form: SourceForm, class_list: ClassList) -> int | None:
    """The code of the class that a lone probability's column names, if it names one."""
    possible = _possible_classes(form)
    for code in match_spellings(class_list.names, possible):
        if code >= 0:
            return int(code)
    positive = usual_positive(class_list)
    if positive is not None and (match_spellings(NEGATIVE_WORDS, possible) >= 0).any():
        return 1 - positive
    return None


def usual_positive(class_list: ClassList) -> int | None:
    """The code of the class 1, yes or true, if the only other class is its opposite."""
    for pair in USUAL_PAIRS:
        if match_spellings(pair, class_list.names).tolist() == [0, 1]:
            return 1
    return None


def require_distinct_models(forms: Sequence[SourceForm], class_list: ClassList, path: str) -> None:
    """Refuse a file whose columns were taken for models, but turn out to be the classes."""
    named_classes = set()
    for form in forms:
        if form.kind == "probability":
            named_classes.add(named_class(form, class_list))
    named_classes.discard(None)
    if len(named_classes) > 1:
        raise InputError(
            f"{path}: the columns are named like the classes, but do not sum to 1; make them, "
            "add --logits, or rename them if they are models"
        )


def _lone_probability_source(
    name: str, form: SourceForm, class_list: ClassList, positive: str | None
) -> Source:
    """A lone probability, of the class that its column names, or else of `positive` or of 1."""
    if len(class_list) != 2:
        raise InputError(
            f"{name} has one probability, but there are {len(class_list)} classes "
            f"({listing(class_list.names, 5)}); give a column for each"
        )
    first, second = class_list.names
    code = named_class(form, class_list)
    if code is None and positive is not None:
        code = class_list.code(positive, "`positive` class")
    is_assumed = code is None
    if is_assumed and not _may_name_class(form, first):
        code = usual_positive(class_list)
    if code is None:
        raise InputError(
            f"{name} has one probability, of {first!r} or of {second!r}; name it with --positive"
        )
    return Source(name, form, (bitmask([1 - code]), bitmask([code])), is_assumed)


def _may_name_class(form: SourceForm, label: str) -> bool:
    """Whether a file's only column ends in this class's name, as Survived_0 and fold_0 do."""
    if form.model or not form.spellings:
        return False
    column_name = _possible_classes(form)[0]
    _, last_word = column_names.model_and_class(column_name)
    return not _not_among([label], [last_word])


# Spellings.


def _possible_classes(form: SourceForm) -> list[str]:
    """Every class that a source may name, under any spelling of its header."""
    classes = []
    for spelling in form.spellings:
        classes += _classes_in(spelling)
    return classes


def _classes_in(spelling: Spelling) -> list[str]:
    """The distinct classes of a spelling's columns, in order."""
    return list(dict.fromkeys(itertools.chain.from_iterable(spelling)))


def _best_spelling(form: SourceForm, known: Sequence[str]) -> Spelling:
    """The spelling of a header that has the most known classes, and of equals the likeliest."""

    def known_count(spelling: Spelling) -> int:
        is_known = match_spellings(known, _classes_in(spelling)) >= 0
        return int(is_known.sum())

    return max(form.spellings, key=known_count)


def _not_among(known: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The labels that match none of the known classes."""
    is_unknown = match_spellings(known, labels) < 0
    return list(itertools.compress(labels, is_unknown))


def _total_length(names: Sequence[str]) -> int:
    return sum(len(name) for name in names)
