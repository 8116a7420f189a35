"""Digests that change with users' code, with the files that it reads, and with nothing else."""

import hashlib
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import sklearn
from helpers import write
from sklearn.ensemble import BaggingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from mcs_cli.registry import identity, plugins
from mcs_cli.registry.identity import file_digest, watching_reads, with_digests


@pytest.fixture(autouse=True)
def no_earlier_plug_ins(monkeypatch):
    monkeypatch.setattr(identity, "_plugin_digests", {})


def digest_of(value):
    return with_digests({"value": value})


def plug_in_digest(text):
    """Run a plug-in file with this text, and return the digest of a function in it."""
    importlib.invalidate_caches()
    plugins.load_file(Path(write("mine.py", f"{text}\nfunction = lambda: 0")))
    return digest_of(sys.modules["mine"].function)


def test_a_file_has_its_sha_256_or_is_absent():
    assert file_digest(write("a.txt", "abc")) == hashlib.sha256(b"abc").hexdigest()
    assert file_digest("b.txt") == "absent"


def test_plain_data_stands_for_itself():
    assert digest_of((None, "a", 1.5, np.arange(2))) == {"value": [None, "a", 1.5, [0, 1]]}
    assert digest_of({"b": 2, 1: "a"}) == {"value": [[["'b'", 2], ["1", "a"]], None]}


def test_installed_code_stands_for_its_version_and_its_file():
    module = f"{sklearn.__version__} {file_digest(sklearn.naive_bayes.__file__)}"
    assert digest_of(GaussianNB) == {"value": ["GaussianNB", module]}
    assert digest_of({"name": "sklearn.naive_bayes.GaussianNB"})["value"][1] == module
    assert digest_of(sklearn.clone)["value"][0] == "clone"


def test_an_unfitted_estimator_stands_for_its_class_and_its_own_parameters():
    estimator = BaggingClassifier(GaussianNB())
    parts = [BaggingClassifier, estimator.get_params(deep=False)]
    assert digest_of(estimator) == digest_of(parts) is not None


def test_what_may_change_unseen_has_no_digest(monkeypatch):
    monkeypatch.setitem(sys.modules, "typed_in", ModuleType("typed_in"))
    values = [
        object(),
        StandardScaler().fit([[1]]),
        digest_of,  # a user's function that no plug-in file holds
        type("Thing", (), {"__module__": "typed_in"}),
        type("Thing", (), {"__module__": "not_imported"}),
        type("make.<locals>.Thing", (), {"__module__": "sklearn.base"}),
    ]
    for value in values:
        assert digest_of([1, value]) is None, value


def test_a_plug_ins_digest_follows_its_text_and_the_files_that_it_reads():
    text = "import pathlib\npathlib.Path('power.txt').read_text()"
    write("power.txt", "1")
    first = plug_in_digest(text)
    assert plug_in_digest(text) == first is not None
    assert plug_in_digest(text + "  # edited") != first
    write("power.txt", "2")
    assert plug_in_digest(text) != first


def test_a_plug_ins_digest_follows_imports_of_every_form():
    Path("kit").mkdir()
    write("kit/__init__.py", "")
    write("kit/top.py", "from . import middle")
    write("kit/middle.py", "from .bottom import VALUE\nimport kit.top")
    write("kit/bottom.py", "VALUE = 1")
    text = "import kit.top\ndef unused():\n    from . import nowhere"
    plug_in_digest(text)

    first = plug_in_digest(text)  # its imports have all been made, so they open no file
    write("kit/bottom.py", "VALUE = 2")
    assert plug_in_digest(text) != first
    names = [module.__name__ for module in identity.record_plugin(sys.modules["mine"], set())]
    assert names == ["mine", "kit.top", "kit", "kit.middle", "kit.bottom"]


def test_a_compiled_module_of_the_users_is_hashed_but_not_parsed():
    module = ModuleType("compiled")
    module.__file__ = str(Path(write("compiled.so", "not Python at all")).resolve())
    assert identity.record_plugin(module, set()) == [module]


def test_a_plug_in_that_reads_the_environment_has_no_digest():
    assert plug_in_digest("import os\nos.environ.get('A')") is None
    assert plug_in_digest("from os import getenv") is None
    assert plug_in_digest("import os, tempfile\nos.sep") is not None  # though tempfile reads it


def test_only_the_users_files_that_are_opened_for_reading_are_noted():
    for name in ("before", "read", "inner", "updated", "cached.pyc", "after"):
        write(name, "")
    Path("before").read_text()
    with watching_reads() as files:
        descriptor = os.open("read", os.O_RDONLY)
        os.fdopen(descriptor).close()
        Path("written").write_text("")
        Path("updated").open("r+").close()
        Path("cached.pyc").read_bytes()
        Path(np.__file__).read_bytes()
        with watching_reads() as inner_files:
            Path("inner").read_text()
    Path("after").read_text()
    assert files == {str(Path("read").absolute())}
    assert inner_files == {str(Path("inner").absolute())}


def test_other_audit_events_and_descriptors_are_ignored():
    """The hook is called by hand, since coverage cannot see Python call it."""
    identity._note_opened_file("open", ("outside a block", "r", os.O_RDONLY))
    events = [
        ("open", write("read", ""), os.O_RDONLY),
        ("open", write("written", ""), os.O_WRONLY),
        ("open", 0, os.O_RDONLY),
        ("os.chmod", write("changed", ""), 0),
    ]
    with watching_reads() as files:
        for event, path, flags in events:
            identity._note_opened_file(event, (path, None, flags))
    assert files == {str(Path("read").absolute())}


def test_a_block_goes_on_noting_after_one_within_it_has_ended():
    with watching_reads() as files:
        with watching_reads():
            pass
        Path(write("late", "")).read_text()
    assert files == {str(Path("late").absolute())}


def test_a_module_is_noted_though_its_source_was_never_opened(monkeypatch):
    module = ModuleType("from_bytecode")
    module.__file__ = str(Path(write("from_bytecode.py", "")).absolute())
    with watching_reads() as files:
        monkeypatch.setitem(sys.modules, "from_bytecode", module)
        monkeypatch.setitem(sys.modules, "without_file", ModuleType("without_file"))
    assert files == {module.__file__}
