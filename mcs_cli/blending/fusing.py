"""From files to a blend: reading and joining them, and then learning one or using a saved one."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcs_cli.blending import candidates as choosing
from mcs_cli.blending.candidates import Candidate, Stages
from mcs_cli.blending.classes import class_list_of, require_distinct_models, source_of
from mcs_cli.blending.files import NamedPath, read_files
from mcs_cli.blending.joining import Joined, join, parts_of
from mcs_cli.blending.judging import ROWS_TO_SCORE, Question, judge
from mcs_cli.blending.learning import Remedies, labelled_rows, learn, require_learnable
from mcs_cli.blending.likeness import require_no_opposites
from mcs_cli.blending.rows import line_up
from mcs_cli.blending.saved import SavedBlend, require_like_learned
from mcs_cli.blending.table import ReadingOptions
from mcs_cli.blending.truth import Truth, read_truth, without_truth
from mcs_cli.blending.verdict import Verdict
from mcs_cli.blending.writing import Tally, blocks_of, lines_in_form, prediction_lines
from mcs_cli.combine.combiner import FittedCombiner
from mcs_cli.combine.labelling import Decision, answers_of
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import Mapper
from mcs_cli.data.spelling import match
from mcs_cli.evaluation import built_in_metrics
from mcs_cli.pools.outputs import OutOfFold

log = logging.getLogger(__name__)
ESTIMATED_ROWS = 50_000  # enough to estimate a cost or a coverage
METRICS_OF_ONE_CLASS = ("f1", "precision", "recall", "pr-auc")


@dataclass(frozen=True)
class Request:
    """What is to be learned from the files."""

    stages: Stages
    rules: Sequence[object] = ()
    families: Sequence[str] = ()
    labels: Path | None = None  # without it, the files' own target column, if one is named
    seed: int = 0
    repeats: int = 1
    is_saved: bool = False
    as_input: bool = False  # whether the fused rows are wanted in the first file's form

    @property
    def compares(self) -> bool:
        return len(self.rules) != 1 or bool(self.families)


@dataclass(frozen=True, eq=False)
class Blend:
    """Joined files, and the fitted steps that fuse them."""

    joined: Joined
    fitted: FittedCombiner

    def lines(self, evidence: bool, as_input: bool, mapper: Mapper) -> Iterator[bytes]:
        """The fused rows as CSV, in pieces: in mcs's own form, or `as_input`, the first file's."""
        outputs = self.joined.outputs
        blocks = blocks_of(len(outputs), outputs.members * outputs.classes, self.fitted.by_batch)
        tally = Tally()

        def decide(rows: slice) -> Decision:
            return tally.counted(self.fitted.decide(self.joined.outputs_for(rows)))

        ids = self.joined.ids
        if as_input:
            form = next(iter(self.joined.forms.values()))
            source = next(iter(self.joined.sources.values()))
            if self.joined.first_gives_scores and "decide" in self.fitted.combiner.steps:
                log.warning("the first file's form holds only scores, so no threshold or set shows")
            yield from lines_in_form(ids, decide, blocks, form, source, outputs.class_list)
        else:
            yield from prediction_lines(ids, decide, blocks, evidence, mapper)
        tally.report()


@dataclass(frozen=True, eq=False)
class Learned:
    joined: Joined
    verdict: Verdict | None
    chosen: Candidate | None = None  # None after a comparison that is not to be saved
    blend: Blend | None = None
    summary: Sequence[str] = ()  # the weights, the thresholds, and what those cost and cover


def learn_from_files(
    paths: Sequence[NamedPath], options: ReadingOptions, request: Request, mapper: Mapper
) -> Learned:
    """Compare rules if there are several, and fit the one that is asked for or found best."""
    candidates = _requested(request, request.labels is not None or options.target is not None)
    keeps_order = any(candidate.counts_on_order for candidate in candidates)
    joined, truth = _join_to_learn(paths, options, request.labels, keeps_order, mapper)
    _require_answers_shown(request, candidates, joined)
    remedies = _remedies(joined)
    known = _known(joined, truth, remedies)
    if not request.rules and not request.families:
        candidates = _with_usual(candidates, joined, request.stages)

    chosen: Candidate | None = candidates[0]
    if not request.compares:
        require_learnable(candidates[0].combiner, joined.outputs, known, remedies)
    verdict = None
    if known is not None and (request.compares or _can_be_judged(known)):
        verdict = judge(
            known, joined.members, _question(joined, candidates, request, options), mapper
        )
    if verdict is not None and request.compares:
        if not request.is_saved:
            return Learned(joined, verdict)
        chosen = verdict.best
    if chosen is None:
        raise InputError(
            "none of the rules can be learned, so none is saved; leave out --save to see why"
        )

    fitted = learn(chosen.combiner, joined.outputs, known, request.seed, remedies)
    summary = _summary(chosen, fitted, joined, known)
    return Learned(joined, verdict, chosen, Blend(joined, fitted), summary)


def use_saved(
    paths: Sequence[NamedPath], options: ReadingOptions, saved: SavedBlend, at: Path, mapper: Mapper
) -> Blend:
    """Join files as the sources of a blend that was saved `at` some path."""
    files = read_files(paths, options, [saved.form_for(path, len(paths)) for path in paths])
    ids, places = line_up(files, mapper)
    files = [saved.without_strangers(file) for file in files]
    parts = parts_of(files, places)
    learned_as = saved.matched(parts, at)

    sources = {}
    for name, part in parts.items():
        require_like_learned(name, part, learned_as[name])
        positive = options.positive or saved.positive_for(name, part, learned_as[name])
        sources[name] = source_of(name, part.form, saved.class_list, positive)
    joined = join(files, ids, parts, sources, list(learned_as), saved.class_list, mapper)
    require_no_opposites(joined.outputs, [sources[name] for name in joined.members])
    return Blend(joined, saved.combiner)


def _requested(request: Request, is_labelled: bool) -> list[Candidate]:
    """The rules that were named or are of the families, or without either the user's own."""
    named = [Candidate.of(rule, request.stages) for rule in request.rules]
    candidates = {candidate.name: candidate for candidate in named}
    if request.is_saved:
        for candidate in named:
            candidate.combiner.require_savable(is_labelled)
    if named and not request.families:
        return list(candidates.values())

    for rule in choosing.rules_of_families(request.families):
        candidate = Candidate.of(rule, request.stages)
        try:
            if request.is_saved:
                candidate.combiner.require_savable(is_labelled)
        except InputError as error:
            log.info(f"Skipped: {error}.")
        else:
            candidates.setdefault(candidate.name, candidate)
    return list(candidates.values())


def _require_answers_shown(request: Request, candidates: list[Candidate], joined: Joined) -> None:
    """A threshold must not be learned only to be lost. A saved blend keeps it for later."""
    if not request.as_input or request.is_saved or not joined.first_gives_scores:
        return
    if any(candidate.combiner.decider for candidate in candidates):
        raise InputError(
            "--costs and a --metric on labels choose each row's answer, but the first file's form "
            "holds only scores; remove --format input"
        )


def _with_usual(own: list[Candidate], joined: Joined, stages: Stages) -> list[Candidate]:
    """The usual rules for these sources, and those of the user's own that are not among them."""
    names = choosing.usual_rules(joined.has_only_labels, joined.outputs.masses is not None)
    usual = [Candidate.of(name, stages) for name in names]
    return usual + [candidate for candidate in own if candidate.name not in names]


def _join_to_learn(
    paths: Sequence[NamedPath],
    options: ReadingOptions,
    labels: Path | None,
    keeps_order: bool,
    mapper: Mapper,
) -> tuple[Joined, Truth | None]:
    files = read_files(paths, options, [None] * len(paths))
    ids, places = line_up(files, mapper)
    truth = None
    if labels is not None or options.target is not None:
        truth = read_truth(labels, files, ids, options)
    for place, file in enumerate(files):
        files[place] = without_truth(file, places[place], truth, options)

    parts = parts_of(files, places)
    forms = {name: part.form for name, part in parts.items()}
    class_list = class_list_of(forms, truth, options.positive)
    for file in files:
        require_distinct_models(file.form.sources, class_list, str(file.path))
    sources = {}
    for name, form in forms.items():
        sources[name] = source_of(name, form, class_list, options.positive)
    # Rules break ties between sources by position, which the order of the files must not decide.
    members = list(sources) if keeps_order else sorted(sources)
    labelled = None if truth is None else truth.rows
    return join(files, ids, parts, sources, members, class_list, mapper, labelled), truth


def _remedies(joined: Joined) -> Remedies:
    wrong_class = "check which class each of its columns is of, or leave it out"
    if any(source.form.kind == "probability" for source in joined.sources.values()):
        first, second = joined.outputs.class_list.names
        wrong_class = (
            f"name the class of a lone probability with --positive, or head its column "
            f"prob_{first} or prob_{second}"
        )
    return Remedies("give some with --labels FILE", wrong_class)


def _known(joined: Joined, truth: Truth | None, remedies: Remedies) -> OutOfFold | None:
    outputs = joined.outputs
    if truth is None:
        require_no_opposites(outputs, [joined.sources[name] for name in joined.members])
        return None
    log.info(f"{truth.path}: {len(truth.rows):,} true classes in {truth.column!r}.")
    codes = match(outputs.class_list.names, truth.labels.spellings)[truth.labels.codes]
    labelled = outputs.rows(slice(len(codes)))
    return labelled_rows(labelled, codes, truth.groups, joined.members, remedies)


def _can_be_judged(known: OutOfFold) -> bool:
    """Whether one rule that was asked for gets a verdict beside its rows."""
    if len(known) < ROWS_TO_SCORE:
        log.info(f"{len(known)} labelled rows are too few to judge whether fusing helps.")
    return len(known) >= ROWS_TO_SCORE and known.outputs.members > 1


def _question(
    joined: Joined, candidates: Sequence[Candidate], request: Request, options: ReadingOptions
) -> Question:
    metric = request.stages.metric or ("accuracy" if joined.has_only_labels else "log-loss")
    class_list = joined.outputs.class_list
    if metric in METRICS_OF_ONE_CLASS and class_list.positive is not None and not options.positive:
        name = class_list.names[class_list.positive]
        log.info(f"{metric} is that of {name}, the rarer class (--positive overrides).")
    return Question(candidates, request.stages, metric, request.seed, request.repeats)


def _summary(
    chosen: Candidate, fitted: FittedCombiner, joined: Joined, known: OutOfFold | None
) -> list[str]:
    sentences = []
    weights = fitted.weights()
    if weights is not None:
        by_name = dict(zip(joined.members, weights, strict=True))
        listed = ", ".join(f"{name} {by_name[name]:.3f}" for name in joined.sources)
        sentences.append(f"Weights of {chosen.name}: {listed}")
    class_list = joined.outputs.class_list
    sentences += fitted.decision_in_words(class_list)

    decide = fitted.combiner.steps.get("decide")
    if known is None or decide is None:
        return sentences
    if decide.options.get("costs") is None and decide.options.get("coverage") is None:
        return sentences
    sample = known.sample(ESTIMATED_ROWS, np.random.default_rng(fitted.seed))
    answers = answers_of(fitted.combiner.cross_validate(sample, fitted.seed))
    cost = fitted.combiner.mean_cost(answers, class_list)
    if cost is not None:
        sentences.append(f"Expected cost: {cost:.4g} a row, cross-validated.")
    if answers.sets is not None:
        coverage = built_in_metrics.coverage(answers.truth, answers.sets)
        size = built_in_metrics.set_size(answers.sets)
        sentences.append(
            f"Coverage reached: {coverage:.1%}, with {size:.2f} classes a set, cross-validated."
        )
    return sentences
