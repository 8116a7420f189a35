"""Commands that train nothing import no heavy library."""

import subprocess
import sys
import textwrap

from helpers import IRIS_BP, write


def test_help_and_a_misspelt_name_load_no_heavy_library():
    write("spec.yaml", IRIS_BP + "fusion: dempstr")
    code = """
        import sys
        from mcs_cli.cli.main import invoke

        invoke(["--help"])
        invoke(["run", "spec.yaml"])
        print({"sklearn", "pandas", "numba", "scipy", "matplotlib"} & set(sys.modules))
    """
    command = [sys.executable, "-c", textwrap.dedent(code)]
    assert subprocess.check_output(command, text=True).endswith("set()\n")
