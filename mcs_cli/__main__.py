"""`python -m mcs_cli` runs the `mcs` command, on systems where another program has that name."""

import sys
from pathlib import Path

from mcs_cli.cli.main import main

if __name__ == "__main__":
    # -m puts the current folder first on the path, where a spec could name a stranger's file.
    if not sys.flags.safe_path and Path(sys.path[0]) == Path.cwd():
        del sys.path[0]
    main()
