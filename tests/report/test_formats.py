"""Each output format escapes the user's text, and tables fit the terminal."""

import html
import re
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
import yaml
from helpers import TESTS, blobs, write, write_rows

from mcs_cli.report import formats
from mcs_cli.report.table import Table, TableCell, text_row

AWKWARD = ["a_b & 50%", "<b>", "x|y", "=1+1", r"$\frac$"]


def test_users_text_stays_text_in_every_format(mcs):
    x, y = blobs([15, 15])
    for name in ("=data.csv", "other.csv"):
        write_rows(name, x, np.array(["@SUM(1)", "-1"])[y])
    spec = {
        "title": "<script>",
        "dataset": ["=data.csv", "other.csv"],
        "member": "knn",
        "methods": dict.fromkeys(AWKWARD),
    }
    printed = mcs("run", write("spec.yaml", yaml.dump(spec, sort_keys=False)), "--figures").out
    files = {
        file.name: file.read_text("utf-8")
        for file in Path("results/spec").rglob("*.*")
        if file.suffix not in (".pdf", ".parquet")
    }
    assert all(name in printed and html.escape(name) in files["report.html"] for name in AWKWARD)
    assert not re.search("<b>|<script|(src|href)=.http", files["report.html"] + files["table.md"])
    assert (
        r"a\_b \& 50\% & \textless{}b\textgreater{} & x\textbar{}y & =1+1 "
        r"& \$\textbackslash{}frac\$" in files["table.tex"]
    )
    assert r"| a\_b &amp; 50% | &lt;b&gt; | x\|y | =1+1 |" in files["table.md"]
    assert r"$\frac$" in files["critical-difference.svg"]
    for name in ("summary.csv", "trials.csv", "predictions.csv", "costs.csv"):
        assert not re.search(r"(^|,)\"?[=@]", files[name], re.MULTILINE)
    assert ",-1," in files["predictions.csv"]


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_tables_fit_the_terminal(mcs, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    printed = mcs("report", TESTS / "saved/run-format-1", "--details").out + mcs("list").out
    assert max(map(len, printed.splitlines())) <= columns


SCORES = Table(
    "Scores",
    ["Data", "A", "B<"],
    [
        [TableCell("iris"), TableCell("9.5", best=True, sign=1), TableCell("8.0")],
        [TableCell("wine"), TableCell("10.0"), TableCell("7.0", sign=-1)],
    ],
    footer=[text_row("Mean", 9.75, None)],
    notes=["One.", "Two."],
)
PLAIN = Table("Plain", ["a"], [text_row("b")])


def test_marks_leave_the_digits_of_a_text_table_lined_up():
    assert formats.as_text(SCORES).splitlines() == [
        "Scores",
        "",
        "Data       A    B<",
        "----  ------  ----",
        "iris   9.5*+  8.0",
        "wine  10.0    7.0-",
        "----  ------  ----",
        "Mean  9.75",
        "",
        "* marks the best.",
        "One.",
        "Two.",
    ]
    assert formats.as_text(PLAIN) == "Plain\n\na\n-\nb"
    assert formats.as_text(Table("", ["a"], [text_row("0.50")])).endswith("\n0.50")


def test_long_cells_and_notes_wrap_but_not_at_a_hyphen():
    table = Table(
        "T",
        ["Name", "x"],
        [text_row("one two naive-bayes", 1)],
        footer=[text_row("the mean of all the rows", 2)],
        notes=["Look also at naive-bayes"],
    )
    assert formats.as_text(table, 20).splitlines()[2:] == [
        "Name             x",
        "---------------  -",
        "one two          1",
        "naive-bayes",
        "---------------  -",
        "the mean of all  2",
        "the rows",
        "",
        "Look also at",
        "  naive-bayes",
    ]


def test_a_wide_table_is_cut_into_even_blocks_that_repeat_the_labels():
    def headers(width):
        table = Table("", ["L", "aaaa", "bbbb", "cccc", "dddd"], [text_row("x", 1, 2, 3, 4)])
        blocks = formats.as_text(table, width).split("\n\n")
        return [block.splitlines()[0] for block in blocks]

    assert headers(25) == ["L  aaaa  bbbb  cccc  dddd"]
    assert headers(24) == headers(13) == ["L  aaaa  bbbb", "L  cccc  dddd"]
    assert headers(12) == ["L  aaaa", "L  bbbb", "L  cccc", "L  dddd"]


def test_every_block_must_fit_and_not_only_the_first():
    table = Table("", ["Label", "a", "b", "ccccc", "ddddd"], [text_row("x", 1, 2, 3, 4)])
    assert formats.as_text(table, 18).count("Label") == 4


def test_a_value_is_shown_even_where_the_labels_leave_it_no_room():
    table = Table("", ["eight ch", "x"], [text_row("label", 1)])
    assert formats.as_text(table, 9) == "eight ch  x\n--------  -\nlabel     1"


def test_a_text_table_is_100_characters_wide_unless_told_otherwise():
    table = Table("", ["a"], [text_row("b")], notes=["x" * 101])
    assert formats.as_text(table).endswith("x" * 100 + "\n  x")


def test_the_widest_labels_give_way_to_the_values():
    assert formats.narrow_columns([30, 10, 5], 2, 60) == [30, 10, 5]
    assert formats.narrow_columns([70, 10, 5, 6], 2, 60) == [33, 10, 5, 6]
    assert formats.narrow_columns([70, 25, 25], 1, 60) == [28, 20, 20]  # a third each, half in all
    assert formats.narrow_columns([70, 70, 3], 2, 12) == [8, 8, 3]


def test_a_table_as_markdown():
    assert formats.as_markdown(SCORES) == dedent("""\
        ### Scores

        | Data | A | B&lt; |
        | :-- | --: | --: |
        | iris | **9.5** + | 8.0 |
        | wine | 10.0 | 7.0 - |
        | Mean | 9.75 |  |

        The best is in bold. One. Two.""")
    assert formats.as_markdown(PLAIN) == "### Plain\n\n| a |\n| :-- |\n| b |"
    assert formats.markdown_text("- it's *a* [b]") == r"\- it's \*a\* \[b\]"


def test_a_table_as_html():
    assert formats.as_html(SCORES) == dedent("""\
        <h2>Scores</h2>
        <div class="scroll"><table>
        <thead><tr><th class="words">Data</th><th>A</th><th>B&lt;</th></tr></thead>
        <tbody>
        <tr><td class="words">iris</td><td><strong>9.5</strong><sup>+</sup></td><td>8.0</td></tr>
        <tr><td class="words">wine</td><td>10.0</td><td>7.0<sup>−</sup></td></tr>
        </tbody>
        <tfoot>
        <tr><td class="words">Mean</td><td>9.75</td><td></td></tr>
        </tfoot></table></div>
        <p class="notes">The best is in bold. One. Two.</p>""")


def test_csv_has_the_named_columns_with_fractions_to_twelve_decimals():
    row = {"a,b": 1 / 3, "count": 2, "gap": None, "name": "=x", "other": 0}
    text = formats.as_csv([row], ["name", "a,b", "gap", "count"])
    assert text == """name,"a,b",gap,count\n'=x,0.333333333333,,2\n"""
