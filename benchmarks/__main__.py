"""python -m benchmarks [NAME ...]"""

import os
import sys
import warnings


def main() -> None:
    from threadpoolctl import threadpool_limits

    from benchmarks import catalog, commands, fusion, nets, scaling, trees
    from mcs_cli.core.arrays import keep_freed_memory
    from mcs_cli.experiment.warm_up import warm_up
    from mcs_cli.registry.catalog import CATALOG
    from mcs_cli.system.method import Method

    benchmarks = {
        "bp": nets.training,
        "mayfly": nets.mayfly,
        "distilled": nets.distilled,
        "c45": trees.against_sklearn,
        "weka": trees.against_weka,
        "map": fusion.self_organising_map,
        "dempster": fusion.dempster_rule,
        "dynamic": fusion.dynamic_rules,
        "members": catalog.members,
        "rules": catalog.rules,
        "recommended": catalog.recommended,
        "experiment": commands.whole_experiment,
        "fuse": commands.fusing_files,
        "overheads": commands.overheads,
        "commands": commands.every_command,
        "scaling": scaling.growth,
    }
    chosen = sys.argv[1:] or list(benchmarks)
    if unknown := set(chosen) - set(benchmarks):
        sys.exit(f"No benchmark is called {min(unknown)}; choose from {', '.join(benchmarks)}.")
    warnings.simplefilter("ignore")
    keep_freed_memory()  # or NumPy peers would be up to five times slower in a fresh process
    print(f"{os.cpu_count()} cores; times are medians; a ratio above 1 means that mcs is faster")
    everything = [{"member": name} for name in CATALOG["member"]] + [
        {"member": "bp", "fusion": name} for name in CATALOG["rule"] if name != "member"
    ]
    warm_up(
        map(Method.of, [*everything, {"member": {"name": "bp", "init": "ima"}, "correct": "som"}])
    )
    for name in chosen:
        with threadpool_limits(1):  # a benchmark that uses more cores says so
            benchmarks[name]()


main()
