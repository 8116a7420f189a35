"""From files to a blend: reading and joining them, and then learning one or using a saved one."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcs_cli.blending.answer_files import AnswerFile
from mcs_cli.blending.answer_joining import AnswerList, join_answers, works_sparsely
from mcs_cli.blending.candidates import (
    RULE_FOR_ANSWERS,
    Candidate,
    Stages,
    is_comparison,
    rules_of_families,
    usual_rules,
)
from mcs_cli.blending.classes import class_list_of, require_distinct_models, source_of
from mcs_cli.blending.files import NamedPath, PredictionFile, read_files
from mcs_cli.blending.joining import Joined, join, locate_sources
from mcs_cli.blending.judging import ROWS_TO_SCORE, JudgingSetup, judge, judge_against_vote
from mcs_cli.blending.learning import (
    Remedies,
    labelled_rows,
    learn,
    learns_from_all_rows,
    require_learnable,
    with_unlabelled_rows,
)
from mcs_cli.blending.likeness import require_no_opposites
from mcs_cli.blending.reliability import reliability_lines, trust_in, trust_in_words, worth_in_words
from mcs_cli.blending.rows import line_up
from mcs_cli.blending.saved import SavedBlend, require_like_learned
from mcs_cli.blending.submission import Submission
from mcs_cli.blending.table import ReadingOptions
from mcs_cli.blending.truth import Truth, read_item_truth, read_truth, without_truth
from mcs_cli.blending.verdict import Verdict
from mcs_cli.blending.writing import (
    Layout,
    Tally,
    decision_blocks,
    layout_like_input,
    lines_in_layout,
    prediction_lines,
    warn_of_hidden_decision,
)
from mcs_cli.combine.combiner import FittedCombiner
from mcs_cli.combine.labelling import Decision, answers_of
from mcs_cli.combine.votes import Votes
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import Mapper
from mcs_cli.evaluation import built_in_metrics
from mcs_cli.pools.outputs import OutOfFold

log = logging.getLogger(__name__)
ESTIMATED_ROWS = 50_000  # enough to estimate a cost or a coverage
COVERED_BY_BASELINE = 0.9  # of the labelled rows; a source with more gaps is no rival to fusing
METRICS_OF_ONE_CLASS = ("f1", "precision", "recall", "pr-auc")
NO_RULE = "give one rule with --rule, or true labels with --labels to compare rules"


@dataclass(frozen=True)
class Request:
    """What is to be learned from the files."""

    stages: Stages
    rules: Sequence[object] = ()
    families: Sequence[str] = ()
    labels: Path | None = None  # without it, the files' own target column, if one is named
    seed: int = 0
    repeats: int = 1
    will_be_saved: bool = False
    as_input: bool = False  # whether the fused rows are wanted in the first file's form
    rule_is_assumed: bool = False  # as it may be for files with a row for each answer

    @property
    def compares(self) -> bool:
        return is_comparison(self.rules, self.families)


@dataclass(frozen=True, eq=False)
class Blend:
    """Joined files, and the fitted steps that fuse them."""

    joined: Joined
    fitted: FittedCombiner
    layout: Layout | None = None  # of the fused rows, unless they have mcs's own form

    def like_input(self) -> "Blend":
        """The blend that writes its rows in the first file's form."""
        joined = self.joined
        class_list = joined.outputs.class_list
        layout = layout_like_input(joined.first_form, joined.first_source, class_list)
        return replace(self, layout=layout)

    def like_sample(self, sample: Submission, positive: str | None) -> "Blend":
        """The blend that writes the sample's rows and columns. `positive` is the declared class."""
        joined = self.joined
        layout = sample.layout(joined.outputs.class_list, positive)
        are_row_numbers = all(form.id_column is None for form in joined.forms.values())
        order = sample.order_of(joined.ids, are_row_numbers, Path(next(iter(joined.forms))))
        if joined.output_rows is not None:
            order = joined.output_rows[order]
        ids = joined.ids if sample.ids is None else sample.ids
        return Blend(replace(joined, ids=ids, output_rows=order), self.fitted, layout)

    def lines(self, evidence: bool, mapper: Mapper) -> Iterator[bytes]:
        """Yield the fused rows as CSV."""
        joined = self.joined
        outputs = joined.outputs
        cells_per_row = outputs.members * outputs.classes
        blocks = decision_blocks(len(outputs), cells_per_row, all_at_once=self.fitted.by_batch)
        tally = Tally()

        def decide(rows: slice) -> Decision:
            decision = self.fitted.decide(joined.outputs_for(rows))
            tally.add(decision)
            return decision

        if self.layout is None:
            yield from prediction_lines(joined.ids, decide, blocks, mapper, evidence)
        else:
            warn_of_hidden_decision(self.layout, self.fitted.combiner)
            yield from lines_in_layout(joined.ids, decide, blocks, mapper, self.layout)
        tally.report()

    def reliability_lines(self) -> Iterator[str]:
        """Yield CSV with each source's reliability, which the rule must be one to estimate."""
        trust = trust_in(self.fitted)
        assert trust is not None
        return reliability_lines(trust, self.joined.members, Votes.of(self.joined.outputs))

    def save(self, path: Path, positive: str | None) -> None:
        """Save the blend for new files. `positive` is the class that the user declared, if any."""
        SavedBlend.of(self.fitted, self.joined, positive).save(path)


@dataclass(frozen=True, eq=False)
class Learned:
    """What was learned from the files.

    There is no verdict without enough labels. After a comparison that will not be saved, there is
    nothing but the verdict.
    """

    joined: Joined
    verdict: Verdict | None
    chosen: Candidate | None = None
    blend: Blend | None = None
    summary: Sequence[str] = ()  # sentences on what was learned


def learn_from_files(
    paths: Sequence[NamedPath], options: ReadingOptions, request: Request, mapper: Mapper
) -> Learned:
    """Fit the one requested rule, or compare several and fit the best if it will be saved."""
    has_labels = request.labels is not None or options.target is not None
    candidates = _requested_candidates(request, has_labels)
    files = read_files(paths, options, learned=[None] * len(paths))
    if files.answers:
        joined, truth = _join_answers(
            files.answers, options, request.labels, candidates, request.stages
        )
    elif request.rule_is_assumed:
        raise InputError(NO_RULE)
    else:
        joined, truth = _join_predictions(
            files.predictions, options, request.labels, candidates, mapper
        )
    if not request.rules and not request.families:
        candidates = _add_usual_rules(candidates, joined, request.stages)
    _refuse_hidden_threshold(request, candidates, joined)
    remedies = _remedies(joined)
    known = None
    if truth is None:
        require_no_opposites(joined.outputs, joined.member_sources)
    else:
        known = _rows_to_learn_from(joined, truth, candidates, remedies)

    verdict = None
    if request.compares:
        assert known is not None, "rules are compared on labelled rows"
        verdict = _judge_candidates(candidates, joined, known, request, options, mapper)
        if not request.will_be_saved:
            return Learned(joined, verdict)
        chosen = verdict.best
        if chosen is None:
            raise InputError(
                "none of the rules can be learned, so none is saved; leave out --save to see why"
            )
    else:
        (chosen,) = candidates
        require_learnable(chosen.combiner, joined.outputs, known, remedies)
        if known is not None and len(known) < ROWS_TO_SCORE:
            log.info(f"{len(known)} labelled rows are too few to judge whether fusing helps.")
        elif known is not None and len(joined.members) > 1:
            verdict = _judge_candidates(candidates, joined, known, request, options, mapper)

    fitted = learn(chosen.combiner, joined.outputs, known, request.seed, remedies)
    blend = Blend(joined, fitted)
    return Learned(joined, verdict, chosen, blend, _summarise(chosen.name, blend, known))


def apply_saved_blend(
    paths: Sequence[NamedPath],
    options: ReadingOptions,
    saved: SavedBlend,
    blend_path: Path,
    mapper: Mapper,
) -> Blend:
    """Read and join files as the sources of a blend that was loaded from `blend_path`."""
    learned_forms = [saved.learned_form(path, len(paths)) for path in paths]
    files, answer_files = read_files(paths, options, learned_forms)
    combiner = saved.fitted.combiner
    if answer_files:
        answers = AnswerList.of(answer_files)
        members = saved.members_for(answers.source_names, works_sparsely(combiner))
        return Blend(join_answers(answers, saved.class_list, members, [combiner]), saved.fitted)

    ids, positions_by_file = line_up(files, mapper)
    files = [saved.without_unknown_models(file) for file in files]
    located = locate_sources(files, positions_by_file)
    learned_as = saved.match_sources(located, blend_path)

    sources = {}
    for name, source in located.items():
        require_like_learned(name, source, learned_as[name])
        positive = options.positive or saved.positive_for(name, source.form, learned_as[name])
        sources[name] = source_of(name, source.form, saved.class_list, positive)
    joined = join(
        files,
        ids,
        located,
        sources,
        list(learned_as),
        saved.class_list,
        mapper,
        allows_empty_rows=learns_from_all_rows(combiner),
    )
    require_no_opposites(joined.outputs, joined.member_sources)
    return Blend(joined, saved.fitted)


def _requested_candidates(request: Request, has_labels: bool) -> list[Candidate]:
    """The named rules and those of the families. Plug-in rules join unless there are only names.

    If the blend will be saved, a rule that cannot be saved is refused if named, and else skipped.
    """
    candidates = {}
    for choice in request.rules:
        candidate = Candidate.of(choice, request.stages)
        candidates[candidate.name] = candidate
    if request.will_be_saved:
        for candidate in candidates.values():
            is_fitted = has_labels or learns_from_all_rows(candidate.combiner)
            candidate.combiner.require_savable(is_fitted)
    if request.rules and not request.families:
        return list(candidates.values())

    for rule in rules_of_families(request.families):
        candidate = Candidate.of(rule, request.stages)
        if request.will_be_saved:
            try:
                candidate.combiner.require_savable(has_labels)
            except InputError as error:
                log.info(f"Skipped: {error}.")
                continue
        candidates.setdefault(candidate.name, candidate)
    return list(candidates.values())


def _add_usual_rules(plugins: list[Candidate], joined: Joined, stages: Stages) -> list[Candidate]:
    """The usual rules for these sources, followed by the plug-in rules of other names."""
    names = usual_rules(joined.has_only_labels, has_masses=joined.outputs.masses is not None)
    if joined.has_row_for_each_answer:
        names = [RULE_FOR_ANSWERS]  # against the vote; the others need an array for each source
    candidates = [Candidate.of(name, stages) for name in names]
    for plugin in plugins:
        if plugin.name not in names:
            candidates.append(plugin)
    return candidates


def _refuse_hidden_threshold(request: Request, candidates: list[Candidate], joined: Joined) -> None:
    """Refuse to learn a threshold that the output would not show, and no saved blend would keep."""
    writes_only_scores = request.as_input and joined.first_source.form.kind != "labels"
    if not writes_only_scores or request.will_be_saved:
        return
    if any(candidate.combiner.decider for candidate in candidates):
        raise InputError(
            "--costs and a --metric on labels choose each row's answer, but the first file's form "
            "holds only scores; remove --format input"
        )


def _join_answers(
    files: Sequence[AnswerFile],
    options: ReadingOptions,
    labels_path: Path | None,
    candidates: Sequence[Candidate],
    stages: Stages,
) -> tuple[Joined, Truth | None]:
    """Read any labels, settle the classes, and join files that have a row for each answer."""
    answers = AnswerList.of(files)
    truth = None
    if labels_path is not None or options.target is not None:
        truth = read_item_truth(labels_path, answers.by_item(options), options)
    class_list = answers.class_list(truth, options.positive)
    combiners = [candidate.combiner for candidate in candidates]
    combiners.append(stages.combiner_for(RULE_FOR_ANSWERS))  # which a comparison may add
    return join_answers(answers, class_list, answers.source_names, combiners), truth


def _join_predictions(
    files: list[PredictionFile],
    options: ReadingOptions,
    labels_path: Path | None,
    candidates: Sequence[Candidate],
    mapper: Mapper,
) -> tuple[Joined, Truth | None]:
    """Read any labels, settle the classes, and join the files' sources."""
    ids, positions_by_file = line_up(files, mapper)
    truth = None
    if labels_path is not None or options.target is not None:
        truth = read_truth(labels_path, files, ids, options)
    for index, positions in enumerate(positions_by_file):
        files[index] = without_truth(files[index], positions, truth, options)

    located = locate_sources(files, positions_by_file)
    forms = {name: source.form for name, source in located.items()}
    class_list = class_list_of(forms, truth, options.positive)
    for file in files:
        require_distinct_models(file.form.sources, class_list, str(file.path))
    sources = {}
    for name, form in forms.items():
        sources[name] = source_of(name, form, class_list, options.positive)

    # Rules break ties between sources by position, which the order of the files must not decide.
    keeps_order = any(candidate.depends_on_order for candidate in candidates)
    members = list(sources) if keeps_order else sorted(sources)
    labelled = None if truth is None else truth.rows
    allows_empty_rows = _is_only_dawid_skene(candidates)
    joined = join(
        files, ids, located, sources, members, class_list, mapper, labelled, allows_empty_rows
    )
    return joined, truth


def _is_only_dawid_skene(candidates: Sequence[Candidate]) -> bool:
    return len(candidates) == 1 and learns_from_all_rows(candidates[0].combiner)


def _remedies(joined: Joined) -> Remedies:
    """What refusals advise a user of the command, given the forms of these sources."""
    wrong_class = "check which class each of its columns is of, or leave it out"
    if any(source.form.kind == "probability" for source in joined.sources.values()):
        first, second = joined.outputs.class_list.names
        wrong_class = (
            f"name the class of a lone probability with --positive, or head its column "
            f"prob_{first} or prob_{second}"
        )
    return Remedies(no_labels="give some with --labels FILE", wrong_class=wrong_class)


def _rows_to_learn_from(
    joined: Joined, truth: Truth, candidates: Sequence[Candidate], remedies: Remedies
) -> OutOfFold:
    """The outputs on the labelled rows, with their true classes and groups."""
    log.info(f"{truth.path}: {len(truth.rows):,} true classes in {truth.column!r}.")
    true_codes = truth.codes_in(joined.outputs.class_list)
    if joined.has_row_for_each_answer:  # where equal answers and bad sources are to be expected
        known = OutOfFold(joined.outputs.rows(truth.rows), true_codes, truth.groups)
    else:
        outputs = with_unlabelled_rows(
            joined.outputs.rows(slice(len(true_codes))),  # `join` put the labelled rows first
            joined.outputs.rows(slice(len(true_codes), None)),
            [candidate.combiner for candidate in candidates],
        )
        suspects = joined.members
        if _is_only_dawid_skene(candidates):  # it learns what a contrary source means
            suspects = []
        known = labelled_rows(outputs, true_codes, truth.groups, suspects, remedies)
    worth = worth_in_words(known)
    if worth is not None:
        log.info(worth)
    return known


def _judge_candidates(
    candidates: Sequence[Candidate],
    joined: Joined,
    known: OutOfFold,
    request: Request,
    options: ReadingOptions,
    mapper: Mapper,
) -> Verdict:
    """Judge by the requested metric, or else by log-loss, or for labels alone by accuracy."""
    usual_metric = "accuracy" if joined.has_only_labels else "log-loss"
    metric = request.stages.metric or usual_metric
    class_list = joined.outputs.class_list
    if metric in METRICS_OF_ONE_CLASS and class_list.positive is not None and not options.positive:
        name = class_list.names[class_list.positive]
        log.info(f"{metric} is that of {name}, the rarer class (--positive overrides).")
    setup = JudgingSetup(candidates, request.stages, metric, request.seed, request.repeats)
    if _is_crowd(joined, known):
        return judge_against_vote(known, setup, mapper)
    return judge(known, joined.members, setup, mapper)


def _is_crowd(joined: Joined, known: OutOfFold) -> bool:
    """Whether the sources share out the items, so that no single one could stand in for all."""
    if joined.has_row_for_each_answer:
        return True
    present = known.outputs.present
    if present is None or not joined.has_only_labels:
        return False
    return bool(present.mean(axis=1).max() < COVERED_BY_BASELINE)


def _summarise(rule_name: str, blend: Blend, known: OutOfFold | None) -> list[str]:
    """Sentences on what a blend has learned, and on the cost and coverage that it reaches."""
    sentences = []
    if blend.fitted.tuned:
        sentences.append(f"Tuning chose {'; '.join(blend.fitted.tuned)}.")
    weights = blend.fitted.weights()
    if weights is not None:
        weight_of = dict(zip(blend.joined.members, weights, strict=True))
        entries = []
        for name in blend.joined.sources:  # in the order that the user gave
            entries.append(f"{name} {weight_of[name]:.3f}")
        sentences.append(f"Weights of {rule_name}: {', '.join(entries)}")
    trust = trust_in(blend.fitted)
    if trust is not None:
        sentences += trust_in_words(trust, blend.joined.members)
    sentences += blend.fitted.decision_in_words(blend.joined.outputs.class_list)
    if known is not None:
        sentences += _cost_and_coverage(blend.fitted, known)
    return sentences


def _cost_and_coverage(fitted: FittedCombiner, known: OutOfFold) -> list[str]:
    """Sentences on the cross-validated cost and coverage, for steps that aim at either."""
    decide = fitted.combiner.steps.get("decide")
    if decide is None:
        return []
    if decide.options.get("costs") is None and decide.options.get("coverage") is None:
        return []
    sample = known.sample(ESTIMATED_ROWS, np.random.default_rng(fitted.seed))
    answers = answers_of(fitted.combiner.cross_validate(sample, fitted.seed))

    sentences = []
    cost = fitted.combiner.mean_cost(answers, known.outputs.class_list)
    if cost is not None:
        sentences.append(f"Expected cost: {cost:.4g} a row, cross-validated.")
    if answers.sets is not None:
        coverage = built_in_metrics.coverage(answers.truth, answers.sets)
        size = built_in_metrics.set_size(answers.sets)
        sentences.append(
            f"Coverage reached: {coverage:.1%}, with {size:.2f} classes a set, cross-validated."
        )
    return sentences
