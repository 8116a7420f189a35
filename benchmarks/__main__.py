"""python -m benchmarks [NAME ...] [FOLDER ...]

A folder holds further CSV files. Tables, with the label last, go to `fit`, `forest`, `onnx` and
`cores`, or to `text` if they have free text. A NAME.csv that has a NAME.truth.csv beside it has a
row for each answer, and goes to `crowds`.
"""

import logging
import os
import sys
import warnings
from functools import partial
from pathlib import Path

from mcs_cli.data.source import DataSource
from mcs_cli.io import loading


def files_by_kind(folders: list[Path]) -> dict[str, list[Path]]:
    files = {"tables": [], "text": [], "answers": []}
    for folder in folders:
        for file in sorted(folder.glob("*.csv")):
            if file.stem == "CREDITS" or file.stem.endswith(".truth"):
                continue
            if file.with_suffix(".truth.csv").exists():
                files["answers"].append(file)
            elif loading.load(DataSource.parse(str(file))).schema.text:
                files["text"].append(file)
            else:
                files["tables"].append(file)
    return files


def main() -> None:
    from threadpoolctl import threadpool_limits

    from benchmarks import (
        catalog,
        commands,
        crowds,
        dynamic,
        experiments,
        fitting,
        fusion,
        interfaces,
        nets,
        scaling,
        shipping,
        trees,
    )
    from mcs_cli.core.arrays import keep_freed_memory

    logging.disable()
    warnings.simplefilter("ignore")
    folders = [Path(word).resolve() for word in sys.argv[1:] if "/" in word]
    files = files_by_kind(folders)
    benchmarks = {
        "bp": nets.training,
        "dirichlet": nets.dirichlet,
        "mayfly": nets.mayfly,
        "distilled": nets.distilled,
        "c45": trees.against_sklearn,
        "weka": trees.against_weka,
        "forest": partial(trees.forests, files["tables"]),
        "pools": trees.pools,
        "map": fusion.self_organising_map,
        "dempster": fusion.dempster_rule,
        "dynamic": dynamic.against_deslib,
        "field": dynamic.the_fields_comparison,
        "members": catalog.members,
        "rules": catalog.rules,
        "tuning": catalog.tuning,
        "sets": catalog.conformal_sets,
        "fit": partial(fitting.against_boosters, files["tables"]),
        "recommended": fitting.against_a_forest,
        "text": partial(fitting.against_tfidf, files["text"]),
        "large": fitting.large_tables,
        "onnx": partial(shipping.exported_rows, files["tables"]),
        "importance": shipping.importance,
        "predict": shipping.a_million_rows,
        "cores": partial(fitting.on_two_cores, files["tables"]),
        "experiment": experiments.evidential_table,
        "bagged-nets": partial(experiments.bagging, "bp"),
        "bagged-c45": partial(experiments.bagging, "c45"),
        "reading": commands.reading,
        "fuse": commands.fusing_files,
        "crowds": partial(crowds.against_crowd_kit, files["answers"]),
        "answers": crowds.a_million_answers,
        "overheads": commands.overheads,
        "features": interfaces.every_feature,
        "papers": commands.papers,
        "scaling": scaling.growth,
    }
    chosen = [word for word in sys.argv[1:] if "/" not in word] or list(benchmarks)
    if unknown := set(chosen) - set(benchmarks):
        sys.exit(f"No benchmark is called {min(unknown)}; choose from {', '.join(benchmarks)}.")
    keep_freed_memory()  # or NumPy peers would be up to five times slower in a fresh process
    print(f"{os.cpu_count()} cores; times are medians; a ratio above 1 means that mcs is faster")
    commands.compile_kernels()
    for name in chosen:
        with threadpool_limits(1):  # a benchmark that uses more cores says so
            benchmarks[name]()


main()
