"""`mcs list`, `mcs init` and `mcs data`."""

import json
from pathlib import Path

import pytest
from helpers import ROOT, flat, write

from mcs_cli import InputError, rule
from mcs_cli.cli import catalog_tables
from mcs_cli.cli.catalog_tables import listing_of
from mcs_cli.registry import plugins
from mcs_cli.registry.catalog import CATALOG
from mcs_cli.report.table import Table


def texts(rows):
    return [[cell.text for cell in row] for row in rows]


def mine(supports, needed, neighbours=3, word="a"):
    """The first line.

    Not the rest.
    """


def test_a_kind_is_listed_by_name_with_what_packages_offer(monkeypatch):
    CATALOG["rule"].clear()
    monkeypatch.setattr(plugins, "load_entry_points", lambda: rule("mine")(mine))
    listing = listing_of("rule", with_options=False)
    assert (listing.title, listing.label_columns) == ("Rules (fusion:)", 2)
    assert texts(listing.rows) == [["mine", "The first line."]]


def test_shared_options_are_listed_once_but_a_plug_ins_own_stay_with_it(monkeypatch):
    monkeypatch.setitem(CATALOG, "rule", {"mine": mine, "ola": CATALOG["rule"]["ola"]})
    listing = listing_of("rule", with_options=True)
    assert listing.label_columns == 3
    assert [row[:2] for row in texts(listing.rows)][:5] == [
        ["mine", ""],
        ["", "needed: (required)"],
        ["", "neighbours: 3"],
        ["", "word: a"],
        ["ola", ""],
    ]
    footer = [row[:2] for row in texts(listing.footer)]
    assert footer[0] == ["Every rule", "abstain: null"]
    assert ["Dynamic rules", "neighbours: 7"] in footer


def test_datasets_and_specs_are_listed_with_their_shapes_and_titles(monkeypatch):
    datasets = listing_of("dataset", with_options=False)
    shapes = {name: shape for name, shape, _ in texts(datasets.rows)}
    assert (shapes["iris"], shapes["discs"], datasets.label_columns) == ("150, 4, 3", "", 3)

    spec = Path(write("s.yaml", "title: My title"))
    monkeypatch.setattr(catalog_tables, "bundled_specs", lambda: {"mine": spec})
    specs = listing_of("spec", with_options=False)
    assert (texts(specs.rows), specs.label_columns) == ([["mine", "My title"]], 2)


def test_a_list_is_called_by_its_kind_its_plural_or_its_stage(mcs, monkeypatch):
    def listing(name, with_options):
        return Table(f"{name} {with_options}", ["Name"], [])

    monkeypatch.setattr(catalog_tables, "listing_of", listing)
    kinds = {"fusion": "rule", "searches": "search", "specs": "spec", "pool": "pool"}
    for word, kind in kinds.items():
        assert mcs("list", word).out.startswith(f"{kind} True\n")
    assert mcs("list").out.count(" False\n") == 13
    assert mcs("list", "--format", "markdown").out.count(" True\n") == 13
    assert "unknown kind 'poles'" in mcs("list", "poles", status=2).err
    assert "one of: members, pools, select, correct, rules," in flat(mcs("list", "--help").out)


def test_the_starter_spec_is_written_once(mcs):
    done = mcs("init", "mine.yaml")
    assert (done.out, done.err) == ("", "Wrote mine.yaml. Edit it, then: mcs run mine.yaml\n")
    assert Path("mine.yaml").read_text("utf-8") == (ROOT / "configs/starter.yaml").read_text(
        "utf-8"
    )
    assert "mine.yaml already exists" in mcs("init", "mine.yaml", status=2).err


def test_a_dataset_is_shown_as_tables_or_as_json(mcs):
    write("t.csv", "größe,label\n1,a\n2,b\n3,a\n4,b\n")
    assert mcs("data", "show", "t.csv").out.startswith("t: 4 rows")
    printed = mcs("data", "show", "t.csv", "--target", "größe", "--format", "json").out
    assert json.loads(printed)["rows"] == 4
    assert '\n  "target": "größe",\n' in printed


@pytest.fixture
def offline(monkeypatch):
    """Stands in for downloads, of which only that of `vertebral` succeeds."""

    def fetch(name):
        if name != "vertebral":
            raise InputError(f"cannot download {name}")
        return "saved here"

    monkeypatch.setattr("mcs_cli.io.fetch.fetch", fetch)


@pytest.mark.usefixtures("offline")
def test_every_remote_dataset_is_tried_unless_some_are_named(mcs):
    done = mcs("data", "fetch", status=2)
    assert done.out.strip() == "vertebral: saved here"
    assert done.err.strip() == "Error: cannot download diabetic-retinopathy"
    mcs("data", "fetch", "vertebral")
    assert "unknown dataset to fetch: 'iris'" in mcs("data", "fetch", "iris", status=2).err
