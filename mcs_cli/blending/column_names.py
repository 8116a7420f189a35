"""What a column's name tells: its role, or the class whose scores it holds."""

import os
import re
from collections.abc import Sequence

_GAP = r"[ _.:-]"  # what stands between the words of a name

# The true class, beyond doubt.
TRUTH = re.compile(
    rf"(?i)y{_GAP}?(true|test|val)|(ground{_GAP}?)?truth|actual|(true|actual){_GAP}(label|class|y)"
)
# The true class if predictions stand beside it, and else a prediction under the target's name.
TARGET = re.compile(r"(?i)y|true|target|labels?|class")
# A model's prediction: pred, y_hat, predicted_label.
ANSWER = re.compile(rf"(?i)\.?(y{_GAP}?)?(pred(s|ict|icted|ictions?)?|hat)({_GAP}?(label|class))?")
# The cross-validation fold that a row was predicted in: fold, kfold, cv.
FOLD = re.compile(rf"(?i)(k|cv)?{_GAP}?folds?({_GAP}?(id|idx|index|no|nr|num|number))?|cv|split")

# The columns of a table with a row for each answer. A prediction file may have the loose names too.
_OR_ITS_ID = rf"({_GAP}?(id|name|no|nr|number))?"
ITEM = re.compile(rf"(?i)(item|task|question|hit|unit|instance|example|object){_OR_ITS_ID}")
LOOSE_ITEM = re.compile(
    rf"(?i)id|(row|sample|case|subject|record|image|doc|document|text|prompt){_OR_ITS_ID}"
)
ANNOTATOR = re.compile(
    rf"(?i)(worker|annotator|rater|labell?er|coder|voter|grader|assessor|contributor){_OR_ITS_ID}"
)
LOOSE_ANNOTATOR = re.compile(
    rf"(?i)(source|judge|model|expert|reviewer|observer|reader|lf|function){_OR_ITS_ID}"
)
ANNOTATION = re.compile(
    r"(?i)label|answer|response|annotation|vote|rating|grade|judge?ment|verdict|choice|class"
)

_PROBABILITY_WORD = r"(probability|probabilities|probas?|probs?|p)"
_SCORE_WORD = rf"({_PROBABILITY_WORD}|predictions?|predicted|predict|preds?|scores?|logits?)"
_SCORE_WORDS = rf"(y_)?{_SCORE_WORD}({_GAP}+{_SCORE_WORD})*"
# A model's only output, under a name that says nothing of the model.
OUTPUT = re.compile(rf"(?i)(oof{_GAP})?{_SCORE_WORDS}({_GAP}oof)?|oof|y{_GAP}?hat")

# Around a class's name, these are surely no part of it: proba_cat, P(cat), cat_prob.
_SURE_AFFIXES = [
    re.compile(rf"(?i)(.*{_GAP})??{_SCORE_WORDS}{_GAP}+(class{_GAP}?)?(?P<name>.+)"),
    re.compile(rf"(?i){_SCORE_WORDS} ?[(\[](?P<name>.+)[)\]]"),
    re.compile(rf"(?i)(?P<name>.+?){_GAP}+{_SCORE_WORDS}"),
]
# These may be part of it, as where the classes are c0, c1... or Class_1, Class_2...
_LOOSE_AFFIX = re.compile(
    rf"(?i)((proba|prob|pred|class|p|c){_GAP}??(?=-?\d)|(class|is|target|label){_GAP})(?P<name>.+)"
)
_PROBABILITY_OF = re.compile(rf"(?i){_PROBABILITY_WORD}({_GAP}|\().+")


def has_a_role(name: str) -> bool:
    """Whether a column's name says that it holds something other than ids."""
    return any(role.fullmatch(name) for role in (TRUTH, TARGET, ANSWER, FOLD, OUTPUT))


def says_probability(name: str) -> bool:
    """Whether a column calls itself some class's probability, as prob_cat does."""
    return bool(_PROBABILITY_OF.fullmatch(name))


def without_sure_affix(names: Sequence[str]) -> list[str] | None:
    """The classes in names that all have a word such as proba, or None if they do not.

    >>> without_sure_affix(["prediction_ash", "prediction_elm"]), without_sure_affix(["P(a)"])
    (['ash', 'elm'], ['a'])
    """
    for affix in _SURE_AFFIXES:
        bare = _strip_affix(affix, names)
        if bare is not None:
            return bare
    return None


def without_loose_affix(names: Sequence[str]) -> list[str] | None:
    """What is left of names that begin alike, though that beginning may belong to the classes.

    >>> without_loose_affix(["p0", "p1"]), without_loose_affix(["lgbm_cat", "lgbm_cow"])
    (['0', '1'], ['cat', 'cow'])
    """
    bare = _strip_affix(_LOOSE_AFFIX, names)
    if bare is not None or len(names) == 1:
        return bare
    shared_letters = os.path.commonprefix(list(names))  # noqa: RUF071 (these are no paths)
    shared_words = re.match(rf"(?s).*{_GAP}", shared_letters)
    if shared_words is None:
        return None
    return [name[shared_words.end() :] for name in names]


def model_and_class(name: str) -> tuple[str, str]:
    """Split a name before its last word. The model is empty if there is only one word.

    >>> model_and_class("random_forest.cat")
    ('random_forest', 'cat')
    """
    parts = re.fullmatch(rf"(?s)(.*){_GAP}(.*)", name)
    if parts is None:
        return "", name
    return parts[1], parts[2]


def _strip_affix(affix: re.Pattern[str], names: Sequence[str]) -> list[str] | None:
    """The names without the affix, or None unless every one of them has it."""
    bare = []
    for name in names:
        parts = affix.fullmatch(name)
        if parts is None:
            return None
        bare.append(parts["name"])
    return bare
