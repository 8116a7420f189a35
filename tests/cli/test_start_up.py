"""Commands that train nothing import no heavy library."""

import subprocess
import sys

from helpers import IRIS_BP, write


def test_help_and_a_misspelt_name_load_no_heavy_library():
    write("spec.yaml", IRIS_BP + "fusion: dempstr")
    code = """if True:
        import sys
        from mcs_cli.cli.main import invoke
        invoke(["--help"]), invoke(["run", "spec.yaml"])
        print({"sklearn", "pandas", "numba", "scipy", "matplotlib"} & set(sys.modules))"""
    assert subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.endswith("set()\n")
