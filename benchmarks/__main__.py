"""python -m benchmarks [NAME ...] [FOLDER ...]

A folder holds further CSV files with the label last, for `fit`, `forest`, `onnx`, `recommended` and
`text`. For `crowds` it holds pairs of NAME.csv, with a row for each answer, and
NAME.truth.csv.
"""

import logging
import os
import sys
import warnings
from functools import partial
from pathlib import Path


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
        nets,
        scaling,
        shipping,
        trees,
    )
    from mcs_cli.core.arrays import keep_freed_memory

    folders = [Path(word) for word in sys.argv[1:] if "/" in word]
    files = [
        f.resolve() for one in folders for f in sorted(one.glob("*.csv")) if f.stem != "CREDITS"
    ]
    benchmarks = {
        "bp": nets.training,
        "dirichlet": nets.dirichlet,
        "mayfly": nets.mayfly,
        "distilled": nets.distilled,
        "c45": trees.against_sklearn,
        "weka": trees.against_weka,
        "forest": partial(trees.forests, files),
        "pools": trees.pools,
        "map": fusion.self_organising_map,
        "dempster": fusion.dempster_rule,
        "dynamic": dynamic.against_deslib,
        "field": dynamic.the_fields_comparison,
        "members": catalog.members,
        "rules": catalog.rules,
        "tuning": catalog.tuning,
        "sets": catalog.conformal_sets,
        "fit": partial(fitting.against_boosters, files),
        "recommended": partial(fitting.against_a_forest, files),
        "text": partial(fitting.against_tfidf, files),
        "large": fitting.large_tables,
        "onnx": partial(shipping.exported_rows, files),
        "importance": shipping.importance,
        "predict": shipping.a_million_rows,
        "cores": partial(fitting.on_two_cores, files),
        "experiment": experiments.evidential_table,
        "bagged-nets": partial(experiments.bagging, "bp"),
        "bagged-c45": partial(experiments.bagging, "c45"),
        "reading": commands.reading,
        "fuse": commands.fusing_files,
        "crowds": partial(crowds.against_crowd_kit, files),
        "answers": crowds.a_million_answers,
        "overheads": commands.overheads,
        "commands": commands.every_command,
        "scaling": scaling.growth,
    }
    chosen = [word for word in sys.argv[1:] if "/" not in word] or list(benchmarks)
    if unknown := set(chosen) - set(benchmarks):
        sys.exit(f"No benchmark is called {min(unknown)}; choose from {', '.join(benchmarks)}.")
    logging.disable()
    warnings.simplefilter("ignore")
    keep_freed_memory()  # or NumPy peers would be up to five times slower in a fresh process
    print(f"{os.cpu_count()} cores; times are medians; a ratio above 1 means that mcs is faster")
    for name in chosen:
        with threadpool_limits(1):  # a benchmark that uses more cores says so
            benchmarks[name]()


main()
