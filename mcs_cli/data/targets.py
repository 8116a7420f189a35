"""Which column holds the classes, and whether a column could hold them at all."""

import re

import numpy as np

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.errors import InputError
from mcs_cli.data.column_inference import GLANCE
from mcs_cli.data.frame import Cells, Frame, TextColumn, as_text_column
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.spelling import MISSING_NUMBER, lookalikes

# These patterns match a name as `_in_words` spells it.
# Names that mark a column as the target wherever it stands.
_TARGET_NAME = re.compile(
    r"(class|survived|species)(es)?( ?(label|name|variable))?"
    r"|(\w+ )?(label|target|diagnosis|outcome|churn|attrition)(s|ed)?"
    r"( ?(label|class|name|variable|flag))?"
)
# Names that often mark it, and sometimes a feature.
_LIKELY_NAME = re.compile(r"default|status|(is )?(fraud|spam)|exited|(.* )?(loan|survival) status")
# Names that are good enough for a column that stands last.
_LAST_NAME = re.compile(
    rf"{_TARGET_NAME.pattern}|y|kind|type|category|result|.* (class|label|target)"
)
# Words for an outcome. A last column with one of them is likelier than those that often mark it.
_OUTCOME_WORD = re.compile(
    r"\b(default|status|fraud|spam|exited|response|deposit|subscribed|approved|purchased|income"
    r"|risk|disease|died|death|decision)"
)
_NUMBERED_CLASSES = re.compile(r"digit|letter|cluster|subject|activity")  # of which there are many
_REMARK_NAME = re.compile(r"(remark|comment|note)s?")
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.0+)?")

MANY_CLASSES = 10  # more values than this are one sign that a column is not the classes
# Fewer rows for each value are another sign. Numbers are the likelier to be measurements.
ROWS_PER_NUMBERED_CLASS = 4
ROWS_PER_NAMED_CLASS = 2
EVEN_CLASSES = 1.2  # sizes that differ by no more than this factor were chosen, and are no count's
MOST_UNNAMED_CLASSES = 30  # more whole numbers are doubted even if no other column could be meant
SAMPLE_ROWS = 2000  # enough to see whether a column could be the classes
MOST_LIKELY_COLUMNS = 4  # that a message offers


def default_target(frame: Frame, candidates: list[str], nominal: frozenset[str]) -> str:
    """The last of the candidate columns, unless only another can be meant. A doubt is an error.

    `nominal` has the columns that are declared to hold categories.
    """
    *others, last = candidates
    is_declared = last in nominal
    rivals = _rivals(frame, candidates)
    if rivals:
        is_plain_choice = len(rivals) == 1 and _is_plainly_named(rivals[0])
        if is_plain_choice and not is_declared and _is_no_target(frame, last):
            return rivals[0]
        problem = f"the last column is {last!r}, but {rivals[0]!r} looks more like the classes"
        raise _doubt(frame, problem, rivals, last, nominal)

    if not is_declared and _looks_like_count(frame, last):
        likely = _likely_targets(frame, others)
        if likely or len(_sample_of(frame, last).spellings) > MOST_UNNAMED_CLASSES:
            problem = f"the last column, {last!r}, looks more like a count than like the classes"
            raise _doubt(frame, problem, likely, last, nominal)
    return last


def _rivals(frame: Frame, candidates: list[str]) -> list[str]:
    """The columns that could be the classes, and have a better claim than the last."""
    *others, last = candidates
    if frame.has_header:
        rivals = _rivals_by_name(frame, others, last)
    else:
        rivals = _rivals_by_content(frame, candidates)
    return [name for name in rivals if not _why_not_classes(_sample_of(frame, name))]


def _doubt(
    frame: Frame, problem: str, likely: list[str], last: str, nominal: frozenset[str]
) -> InputError:
    """An error that offers the likely targets, and the last column if that would be accepted."""
    choices = [Choice("target", name) for name in likely[:MOST_LIKELY_COLUMNS]]
    if last in nominal or not _why_not_classes(as_text_column(frame.columns[last])):
        choices.append(Choice("target", last))
    otherwise = "" if likely else "name another column"
    return frame.error(f"{problem}; {advise(*choices, otherwise=otherwise)}")


def _in_words(name: str) -> str:
    """A column's name as words in lower case: LoanStatus and LOAN_STATUS are "loan status"."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name)
    return " ".join(parted.lower().split())


def _is_plainly_named(name: str) -> bool:
    """Whether a name is a word for the target and no more, as `label` is and `old label` is not."""
    words = _in_words(name)
    return " " not in words and bool(_TARGET_NAME.fullmatch(words))


def _rivals_by_name(frame: Frame, others: list[str], last: str) -> list[str]:
    """The other columns whose names suggest the classes more than the last one's does."""
    if _LAST_NAME.fullmatch(_in_words(last)):
        return []
    rivals = [name for name in others if _TARGET_NAME.fullmatch(_in_words(name))]
    is_outcome = _OUTCOME_WORD.search(_in_words(last))
    if not is_outcome or len(_sample_of(frame, last).spellings) > MANY_CLASSES:
        rivals += [name for name in others if _LIKELY_NAME.fullmatch(_in_words(name))]
    return rivals


def _rivals_by_content(frame: Frame, candidates: list[str]) -> list[str]:
    """The first or second column, if it alone is the wordiest: labels often lead or follow ids."""
    wordiness = [_wordiness(frame.columns[name]) for name in candidates]
    most = max(wordiness)
    place = wordiness.index(most)
    is_last = place == len(candidates) - 1
    if wordiness.count(most) == 1 and place < 2 and not is_last:
        return [candidates[place]]
    return []


def _wordiness(cells: Cells) -> int:
    """A column's rank: 0 for numbers, 1 for single letters and 2 for words."""
    if not isinstance(cells, TextColumn):
        return 0
    lengths = [len(text) for text in cells.spellings[:GLANCE] if not parse_number(text)]
    longest = max(lengths, default=0)
    return min(longest, 2)


def _is_no_target(frame: Frame, name: str) -> bool:
    """Whether a column is an id, a remark, a constant or a measurement. A count may be classes."""
    if ID_NAME.fullmatch(name) or _REMARK_NAME.fullmatch(_in_words(name)):
        return True
    labels = as_text_column(frame.columns[name]).without(MISSING_NUMBER)
    if len(labels.spellings) < 2:
        return True
    are_whole = all(map(_WHOLE_NUMBER.fullmatch, labels.spellings))
    return not are_whole and _why_not_classes(labels) is not None


def _looks_like_count(frame: Frame, name: str) -> bool:
    """Whether a column has many whole numbers, unevenly often, and is not named like classes."""
    words = _in_words(name)
    if _LAST_NAME.fullmatch(words) or _NUMBERED_CLASSES.fullmatch(words):
        return False
    labels = as_text_column(frame.columns[name]).without(MISSING_NUMBER)
    if len(labels.spellings) <= MANY_CLASSES:
        return False
    if not all(_WHOLE_NUMBER.fullmatch(text) for text in labels.spellings[:GLANCE]):
        return False
    sizes = labels.counts()
    return bool(sizes.max() > EVEN_CLASSES * sizes.min())


def _likely_targets(frame: Frame, names: list[str]) -> list[str]:
    """The columns that have a few values. The likeliest classes come first."""
    unlikeliness = {}
    for place, name in enumerate(names):
        labels = _sample_of(frame, name)
        classes = len(labels.spellings)
        if 2 <= classes <= MANY_CLASSES and not _why_not_classes(labels):
            words = _in_words(name)
            is_named = _LAST_NAME.fullmatch(words) or _OUTCOME_WORD.search(words)
            unlikeliness[name] = (not is_named, place > 1, classes)  # they often lead or follow ids
    return sorted(unlikeliness, key=unlikeliness.__getitem__)[:MOST_LIKELY_COLUMNS]


def _sample_of(frame: Frame, name: str) -> TextColumn:
    """A column's cells as text, in rows that are spread over the table."""
    stride = len(frame) // SAMPLE_ROWS + 1
    return as_text_column(frame.columns[name][np.arange(0, len(frame), stride)])


def check_target(frame: Frame, name: str, labels: TextColumn, declared_nominal: bool) -> None:
    """Refuse a target with one class and, unless it is declared nominal, one that looks wrong."""
    if len(labels.spellings) < 2:
        remedy = advise(*_other_targets(frame, name))
        raise frame.error(
            f"the target {name!r} has the single class {labels.spellings[0]!r}; {remedy}"
        )
    if declared_nominal:
        return

    appearance = _why_not_classes(labels)
    if appearance:
        as_classes = Choice("nominal", [name], "if these are its classes")
        remedy = advise(*_other_targets(frame, name), as_classes)
        raise frame.error(
            f"the target {name!r} looks {appearance} ({len(labels.spellings):,} values in "
            f"{len(labels):,} rows); {remedy}"
        )
    pair = lookalikes(labels.spellings)
    if pair:
        earlier, later = pair
        two_classes = Choice("nominal", [name], "if they are two classes")
        remedy = advise(two_classes, otherwise="spell them alike")
        raise frame.error(
            f"the target {frame.describe_cell(name, labels, later)} beside "
            f"{labels.spellings[earlier]!r}; {remedy}"
        )


def _other_targets(frame: Frame, target: str) -> list[Choice]:
    """The choices of a target other than this one."""
    likely = _likely_targets(frame, [name for name in frame.columns if name != target])
    if not likely:
        return [Choice("target", condition="to name the class column")]
    return [Choice("target", name) for name in likely]


def _why_not_classes(labels: TextColumn) -> str | None:
    """How a column looks if it does not look like classes: "continuous" or "like an id".

    It takes two of three signs: fractions, many values, and few rows for each value.
    """
    first_spellings = labels.spellings[:GLANCE]
    numbers = [number for number in map(parse_number, first_spellings) if number]
    is_numeric = len(numbers) == len(first_spellings)
    has_fractions = False
    if is_numeric:
        values = [number.under(number.mark) or 0 for number in numbers]
        has_fractions = any(value % 1 for value in values)

    distinct = len(labels.spellings)
    rows_per_class = ROWS_PER_NUMBERED_CLASS if is_numeric else ROWS_PER_NAMED_CLASS
    signs = [has_fractions, distinct > MANY_CLASSES, distinct > len(labels) / rows_per_class]
    if signs.count(True) < 2:
        return None
    return "continuous" if is_numeric else "like an id"
