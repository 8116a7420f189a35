"""What a spec may name in another library."""

from pathlib import Path

import pytest
import yaml
from helpers import flat, write

from mcs_cli import InputError, run


def test_a_spec_nests_estimators_but_names_no_path_and_no_local_module():
    steps = [
        ["scale", {"name": "sklearn.preprocessing.StandardScaler"}],
        ["svc", {"name": "sklearn.svm.SVC"}],
    ]
    member = {"name": "sklearn.pipeline.Pipeline", "steps": steps}
    tuned = member | {"tune": {"svc__C": [1e-4, 1]}}
    write("s.yaml", yaml.dump({"dataset": "iris", "member": tuned}))
    assert "svc__C=1 (100%)" in flat(run("s.yaml", repeats=1).table())
    write("beside.py", "open('ran', 'w')")
    for bad in (
        member | {"memory": "made"},
        "beside.Thing",
        member | {"steps": [["a", {"name": "os.getcwd"}]]},
    ):
        with pytest.raises(InputError):
            run({"dataset": "iris", "member": bad})
    assert not Path("made").exists()
    assert not Path("ran").exists()
