"""The sentences around a table: what was run, which tests were used, and what to beware of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from mcs_cli.core.words import counted, listing
from mcs_cli.evaluation import paired
from mcs_cli.report.abridging import abridged, cut_short
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.rank_sentences import describe_rank_tests
from mcs_cli.results.cell import Absence, Cell
from mcs_cli.results.results import Results

BOUNDED_BY_ORACLE = ("accuracy", "balanced-accuracy", "g-mean", "recall")
# A caption must leave room for its table. The result folder has everything in full.
MOST_POOLS = 4
MOST_PROTOCOLS = 8
MOST_REASONS = 6
MOST_NAMES = 6  # of the datasets or methods that share a setting or a reason
MOST_DATASETS_NAMED = 30  # in a sentence whose purpose is to list the datasets
LONGEST_PHRASE = 240  # characters, of one pool's description or one reason for a missing score
NO_TEST = "none"


def caption(comparison: Comparison) -> list[str]:
    """The notes that a table's reader needs. `result_warnings` has those for its author."""
    notes = describe_setup(comparison)
    notes += explain_marks(comparison, comparison.baseline)
    notes += describe_rank_tests(comparison)
    notes += _explain_missing_scores(comparison)
    if comparison.baseline and comparison.testable_ranking is not None:
        notes.append(
            f"W/T/L counts a method's wins, ties and losses against {comparison.baseline}."
        )
    notes += _explain_oracles(comparison)
    notes += _explain_pooled_folds(comparison)
    notes += _count_conflicts(comparison)
    return [abridged(note) for note in notes]


def describe_setup(comparison: Comparison) -> list[str]:
    """Notes on the protocols and the pools."""
    results = comparison.results
    protocols = _group_by(comparison.datasets, lambda name: results.datasets[name].get("design"))
    pools = _group_by(comparison.methods, lambda name: results.methods[name].get("pool"))
    notes = []
    if len(protocols) > MOST_PROTOCOLS:
        notes.append("The protocol varies by dataset.")
    elif protocols:
        notes.append(f"Protocol: {_list_settings(protocols, len(comparison.scored_datasets))}.")
    if 0 < len(pools) <= MOST_POOLS:
        notes.append(f"Pool: {_list_settings(pools, len(comparison.methods))}.")
    return notes


def methods_paragraph(comparison: Comparison, levels: Sequence[str] = ()) -> str:
    """The experiment's design and tests, as a paper's section on methods would state them.

    `levels` are those of a swept protocol in words, and the comparison is then of the first.
    """
    results = comparison.results
    datasets = comparison.scored_datasets
    sentences = [
        f"We compared {counted(len(results.methods), 'method')} "
        f"on {counted(len(datasets), 'dataset')} ({listing(datasets, MOST_DATASETS_NAMED)}), "
        f"by {listing(results.presentation.metrics)}."
    ]
    if results.was_trained:
        seed = results.header["spec"]["seed"]
        sentences += describe_setup(comparison)
        sentences.append(
            f"Splits were drawn from seed {seed} and the same for all methods. "
            "All preprocessing was fitted on training rows only. Rules that learn were trained on "
            f"{_outputs_for_learning(results)}."
        )
    if levels:
        sentences.append(f"Methods were compared within each of these levels: {'; '.join(levels)}.")
    tests = sorted(_group_by(datasets, comparison.paired_test_on))
    if comparison.baseline and tests and results.presentation.test != "bayesian":
        test_names = [paired.TEST_NAMES[test] for test in tests]
        sentences.append(
            f"On each dataset, methods were tested against {comparison.baseline} by "
            f"{listing(test_names)}, with Holm's adjustment, at α = {comparison.alpha:g}."
        )
    if not levels:
        sentences += describe_rank_tests(comparison)
    sentences.append(f"The results were computed with mcs {results.header['versions']['mcs-cli']}.")
    return " ".join(sentences)


def _outputs_for_learning(results: Results) -> str:
    out_of_fold = "five-fold out-of-fold outputs within the training rows"
    held_out = "the members' outputs on validation rows"
    shares = []
    for about in results.datasets.values():
        if "protocol" in about:
            shares.append(about["protocol"].get("validation"))
    for run in results.sources:
        for method in run.methods:
            if "validation" in run.condition(method):
                shares.append(run.condition(method)["validation"])
    if not any(shares):
        return out_of_fold
    if all(shares):
        return held_out
    return f"{held_out} where the protocol has any, and otherwise on {out_of_fold}"


def result_warnings(results: Results) -> list[str]:
    """Doubts about the data and the test, members' warnings, and methods that learned nothing."""
    messages = []
    for dataset, about in results.datasets.items():
        for caution in about.get("cautions", []):
            messages.append(f"in {dataset}, {caution}")
    if results.presentation.test == "paired-t":
        messages.append(
            f"{paired.TEST_NAMES['paired-t']} rejects too often, as training sets overlap"
        )

    raised = []
    for cell in results.cells.values():
        for record in cell.records:
            raised += record.get("warnings", [])
    messages += _distinct(raised)

    # Under another metric, a good method may well be right less often than the majority class.
    if results.presentation.metrics[0] == "accuracy":
        messages += _majority_class_warnings(results)
    return messages


def _majority_class_warnings(results: Results) -> list[str]:
    """A warning for each dataset on which some methods learned nothing."""
    messages = []
    for dataset in results.datasets:
        methods = []
        for method in results.methods:
            if _learned_nothing(results.cells[dataset, method]):
                methods.append(method)
        if methods:
            messages.append(f"no better than the majority class on {dataset}: {listing(methods)}")
    return messages


def _learned_nothing(cell: Cell) -> bool:
    """Whether always answering the majority class would be right at least as often."""
    if not cell.complete:
        return False
    right_by_majority = cell.total("majority")  # 0 where it was not recorded
    return right_by_majority > 0 and right_by_majority >= cell.total("right")


def explain_marks(comparison: Comparison, baseline: str | None) -> list[str]:
    """A note on the + and - signs against a baseline, for each test that some dataset gets."""
    wanted = comparison.results.presentation.baseline
    if wanted is not None and wanted not in comparison.results.methods and baseline is None:
        return [f"Nothing is tested against {wanted}, which was not run at this level."]
    if baseline is None or not comparison.results.was_trained:
        return []
    datasets_of_test = _group_by(
        comparison.scored_datasets, lambda dataset: comparison.paired_test_on(dataset) or NO_TEST
    )
    notes = []
    for test, datasets in datasets_of_test.items():
        where = ""
        if len(datasets_of_test) > 1:
            where = f" on {listing(datasets)}"
        if test == NO_TEST:
            reasons = _distinct(_why_untested(comparison, dataset) for dataset in datasets)
            notes.append(f"No test against {baseline} is possible{where}: {', or '.join(reasons)}.")
        else:
            notes.append(
                f"+ and - mark a method as better or worse than {baseline}{where} "
                f"by {_criterion_of_marks(comparison, test)}."
            )
    return notes


def _why_untested(comparison: Comparison, dataset: str) -> str:
    if comparison.has_too_many_pooled_folds(dataset):
        return "too many folds are pooled"
    return "there are too few splits"


def _criterion_of_marks(comparison: Comparison, test: str) -> str:
    if comparison.results.presentation.test == "bayesian":
        return (
            f"more than {comparison.rope * comparison.scale.unit:g}, with a probability over "
            f"{1 - comparison.alpha:g} under the Bayesian correlated t test"
        )
    return f"{paired.TEST_NAMES.get(test)}, Holm-adjusted per dataset, at α = {comparison.alpha:g}"


def _explain_missing_scores(comparison: Comparison) -> list[str]:
    """A note for each reason why cells are incomplete, with the methods and datasets affected."""
    datasets_of = defaultdict(list)
    methods_of = defaultdict(list)
    for dataset in comparison.datasets:
        for method in comparison.methods:
            absence = _why_incomplete(comparison.cell(dataset, method))
            if absence is not None:
                datasets_of[absence].append(dataset)
                methods_of[absence].append(method)

    notes = []
    for absence in datasets_of:
        opening = absence.status.capitalize()
        if absence.status != "not fetched":  # that reason names its dataset
            methods = listing(_distinct(methods_of[absence]), MOST_NAMES)
            datasets = listing(_distinct(datasets_of[absence]), MOST_NAMES)
            opening += f" ({methods} on {datasets})"
        notes.append(f"{opening}: {_shortened(absence.reason)}.")
    if len(notes) > MOST_REASONS:
        others = counted(len(notes) - MOST_REASONS, "other reason")
        notes[MOST_REASONS:] = [f"Further scores are missing for {others}."]
    return notes


def _why_incomplete(cell: Cell) -> Absence | None:
    if cell.absence is not None:
        return cell.absence
    if cell.errors:
        return Absence("failed", cell.errors[0])
    if not cell.complete:
        return Absence("unfinished", "such cells take no part in tests")
    return None


def _explain_oracles(comparison: Comparison) -> list[str]:
    oracles = [method for method in comparison.methods if method not in comparison.competitors]
    if not oracles:
        return []
    opening = f"{listing(oracles)} sees the test labels"
    if comparison.metric in BOUNDED_BY_ORACLE:
        return [f"{opening}: an upper bound that takes no rank."]
    if not comparison.results.was_trained:  # a table of scores may be of any metric
        return [f"{opening}, and takes no rank."]
    return [f"{opening}: it does not bound {comparison.metric}, and takes no rank."]


def _explain_pooled_folds(comparison: Comparison) -> list[str]:
    pooled = []
    for dataset in comparison.datasets:
        cells = [comparison.cell(dataset, method) for method in comparison.methods]
        if any(cell.is_pooled(comparison.metric) for cell in cells):
            pooled.append(dataset)
    if not pooled:
        return []
    return [
        f"Some test folds of {listing(pooled)} lack a class, so {comparison.metric} is "
        "computed on each repeat's pooled rows."
    ]


def _count_conflicts(comparison: Comparison) -> list[str]:
    phrases = []
    for method in _distinct(comparison.methods):
        conflicts = 0
        for dataset in comparison.datasets:
            conflicts += comparison.cell(dataset, method).total("conflicts")
        if conflicts:
            phrases.append(f"{conflicts:,} under {method}")
    if not phrases:
        return []
    return [f"Rows in total conflict, decided by mean support: {listing(phrases)}."]


def _list_settings(users_of_setting: dict[str, list[str]], user_count: int) -> str:
    """Each setting with the datasets or methods that use it, unless all `user_count` of them do."""
    phrases = []
    for setting, users in users_of_setting.items():
        phrase = _shortened(setting)
        if len(users) < user_count:
            phrase += f" for {listing(users, MOST_NAMES)}"
        phrases.append(phrase)
    return "; ".join(phrases)


def _shortened(text: str) -> str:
    return cut_short(abridged(text), LONGEST_PHRASE)


def _group_by(names: Iterable[str], key_of: Callable[[str], str | None]) -> dict[str, list[str]]:
    """The names that share each key. Those without a key are left out."""
    groups = defaultdict(list)
    for name in names:
        key = key_of(name)
        if key:
            groups[key].append(name)
    return groups


def _distinct(texts: Iterable[str]) -> list[str]:
    """Each text once, in order of first appearance."""
    return list(dict.fromkeys(texts))
