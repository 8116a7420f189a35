"""The description of a run that is saved with its results. Its paths are relative if possible."""

from pathlib import Path

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.locations import relative_path
from mcs_cli.core.words import listing
from mcs_cli.experiment import convergence, environment
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.spec import DatasetEntry, Variant
from mcs_cli.registry import plugins
from mcs_cli.registry.estimator_names import as_plain
from mcs_cli.results.header import Header, MethodInfo, Scale, new_header
from mcs_cli.results.presentation import Presentation
from mcs_cli.system.method import Method


def describe_run(plan: Plan, out: Path | None) -> Header:
    """All that a report or a repeat needs to know of a run. `out` is the folder of its results.

    If the spec has `convergence`, its searches are raced here.
    """
    experiment = plan.experiment
    spec = experiment.spec
    scales = [Scale.of(name, metric.built) for name, metric in experiment.metrics.items()]
    methods = [_about_method(name, variant) for name, variant in experiment.variants.items()]
    versions = environment.versions() | environment.outside_versions(experiment.parts)
    header = new_header(
        _resolved_spec(plan, out),
        scales,
        plan.about,
        methods,
        versions,
        dict(plugins.files),
    )
    if spec.convergence:
        header["convergence"] = convergence.race(spec.convergence, experiment.searches, spec.seed)
    return header


def mismatches(earlier: Header, now: Header) -> list[str]:
    """A phrase for each way in which a run differs from the one that it repeats."""
    phrases = []
    for name, earlier_version in earlier["versions"].items():
        version = now["versions"].get(name)
        if version != earlier_version:
            phrases.append(f"{name} is now {version}, and was {earlier_version}")

    for name, digest in earlier["plugins"].items():
        if name not in now["plugins"]:
            phrases.append(f"the plug-in {name} is not loaded")
        elif now["plugins"][name] != digest:
            phrases.append(f"the plug-in {name} has changed")

    earlier_digests = {dataset["name"]: dataset.get("digest") for dataset in earlier["datasets"]}
    for dataset in now["datasets"]:
        if dataset.get("digest") != earlier_digests.get(dataset["name"]):
            phrases.append(f"the data of {dataset['name']} has changed")
    return phrases


def _about_method(name: str, variant: Variant) -> MethodInfo:
    rule = variant.method.combiner.rule
    about = MethodInfo(name=name, pool=_pool_in_words(variant.method), family=rule.family)
    if variant.sweep is not None:
        about["sweep"] = variant.sweep
        about["values"] = variant.values
    if rule.upper_bound:
        about["upper_bound"] = True
    return about


def _pool_in_words(method: Method) -> str:
    """The pool in a phrase such as `bagging of 10 x c45`."""
    pool = method.pool
    members = listing([member.label() for member in method.members])
    if pool.name == "single":
        return f"single {members}"
    if "size" in pool.options and "size" not in pool.grid:
        members = f"{pool.options['size']} x {members}"
    label_without_size = pool.label("size")
    return f"{label_without_size} of {members}"


def _resolved_spec(plan: Plan, out: Path | None) -> JsonDict:
    """The spec in its longest form: every method written out, with every default."""
    experiment = plan.experiment
    spec = experiment.spec
    resolved = spec.model_dump(
        include={*Presentation.model_fields, "convergence"}, exclude_defaults=True
    )
    resolved["seed"] = spec.seed

    resolved["metrics"] = []
    for metric in experiment.metrics.values():
        resolved["metrics"].append(metric.describe() if metric.options else metric.name)

    resolved["dataset"] = _resolved_datasets(plan, out)

    resolved["methods"] = {}
    for name, variant in experiment.variants.items():
        resolved["methods"][name] = as_plain(variant.method.describe())
    return resolved


def _resolved_datasets(plan: Plan, out: Path | None) -> list[JsonDict]:
    """The spec's datasets, each with its protocol written out."""
    experiment = plan.experiment
    datasets = []
    for entry, protocol in zip(experiment.spec.dataset, experiment.protocols, strict=True):
        protocol = plan.protocols.get(entry.title, protocol)
        fields = _with_relative_paths(entry, experiment.folder, out)
        fields["protocol"] = protocol.describe()
        datasets.append(fields)
    return datasets


def _with_relative_paths(entry: DatasetEntry, spec_folder: Path, out: Path | None) -> JsonDict:
    """A dataset's settings, with paths that start at the result folder, where they are saved."""
    fields = entry.model_dump(exclude_defaults=True)
    result_folder = (out or Path()).resolve()

    def from_results(file: Path) -> str:
        return relative_path(result_folder, file.resolve()).as_posix()

    for key in ("path", "test"):
        if key in fields:
            fields[key] = from_results(spec_folder / fields[key])
    for view, file in entry.view_files(spec_folder).items():
        fields["views"][view] = from_results(file)
    return fields
