"""The reference of the public Python names is current, and leaves none out."""

import runpy

from helpers import ROOT

import mcs_cli
from mcs_cli import rules

PAGE = ROOT / "docs/python-reference.md"


def test_the_page_is_current():
    script = runpy.run_path(str(ROOT / "tools/python_reference.py"))
    assert PAGE.read_text("utf-8") == script["reference"](), "run `make docs`"


def test_every_public_name_has_a_heading_or_a_row():
    page = PAGE.read_text("utf-8")
    for name in set(mcs_cli.__all__) - {"__version__"}:
        assert f"\n### {name}\n" in page or f"\n| `@{name}(" in page
    for name in set(dir(rules)) - {"oracle"}:  # which cannot be called without the true classes
        assert f"\n| `{name}` |" in page
