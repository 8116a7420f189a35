"""Names in any script give LaTeX that pdflatex can read."""

import re

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from mcs_cli.report.latex import _cell_width, as_latex
from mcs_cli.report.latex_text import as_printed, latex_text
from mcs_cli.report.table import Table, TableCell, text_row


def read_by_pdflatex(source):
    """Without the characters that only XeLaTeX and LuaLaTeX are given."""
    return re.sub(r"\\mcsunicode\{.*?\}\{\{\[U", "{{[U", source)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("λ=0.1", r"$\lambda$=0.1"),
        ("Δ≠Α", r"$\Delta$$\neq$A"),
        ("x∉∅", r"x$\not{\in}$$\emptyset$"),
        ("β̂", r"$\hat{\beta}$"),
        ("L₂ µm²", r"L\textsubscript{2} $\mu$m\textsuperscript{2}"),
        ("Größe", r"Gr\"{o}{\ss}e"),
        ("e\N{COMBINING ACUTE ACCENT}é", r"\'{e}\'{e}"),
        ("Việt", r"Vi\d{\^{e}}t"),
        ("５％", r"5\%"),
        ("a猫🚀", r"a\mcsunicode{猫🚀}{{[U+732B U+1F680]}}"),
    ],
)
def test_signs_become_commands(name, expected):
    assert latex_text(name) == expected


@given(st.text(max_size=30))
def test_pdflatex_meets_only_ascii_with_balanced_braces(name):
    source = as_latex(Table(name, [name], [text_row(name)], notes=[name]))
    assert read_by_pdflatex(source).isascii()
    unescaped = re.sub(r"\\[{}$]", "", source)
    assert unescaped.count("{") == unescaped.count("}")
    assert unescaped.count("$") % 2 == 0


def test_methods_datasets_and_classes_in_any_script(mcs):
    scores = write("σ.csv", "dataset,λ=0.1,森林\nZürich,1,2\nданные,3,1\n")
    masses = write("m.csv", "source,猫,β\nS1,0.4,0.6\nS2,0.5,0.5\n")
    for command in (("compare", "scores", scores), ("combine", masses, "--rule", "dempster")):
        source = mcs(*command, "--format", "latex").out
        assert read_by_pdflatex(source).isascii()
        assert source.index(r"\providecommand{\mcsunicode}") < source.index(r"\mcsunicode{")


def test_a_method_named_by_a_long_list_of_columns_fits_its_cell():
    name = f"subspaces (blocks={[list(range(649))]})"
    assert len(as_latex(Table("Pools", ["Method", name], [text_row(name, 1)]))) < 500


def test_rarer_signs_become_commands_or_code_points():
    source_of = {
        "a--b": "a-{}-b",
        "−5°": r"$-$5${}^\circ$",
        "þ": r"\UseTextSymbol{T1}{\th}",
        "1½": r"1\,1$/$2",
        "ﬁ": "fi",
        "й": r"\mcsunicode{й}{{[U+0439]}}",  # an accent on a letter that LaTeX lacks
        "ả": r"\mcsunicode{ả}{{[U+1EA3]}}",  # an accent that it lacks
        "ὰ": r"\mcsunicode{ὰ}{{[U+1F70]}}",  # one that it lacks in maths
        "1\u0301": "\\mcsunicode{1\u0301}{{[U+0031 U+0301]}}",  # an accent on no letter
        "\u0301a": "\\mcsunicode{\u0301}{{[U+0301]}}a",
        "㈱": r"\mcsunicode{㈱}{{[U+3231]}}",  # a variant of signs that it lacks
    }
    assert {text: latex_text(text) for text in source_of} == source_of
    assert as_printed("é猫b") == "é[U+732B]b"


def test_a_small_table_is_one_float_with_its_full_texts():
    best = TableCell("9.5", best=True, sign=1, full_text="9.50 ± 0.10")
    table = Table(
        "Brief",
        ["Data", "A"],
        [[TableCell("iris"), best], text_row("wine", 7)],
        footer=[text_row("Mean", 8)],
        notes=["5% more."],
        full_title="Full title",
    )
    assert re.sub("-[0-9a-f]{4}}", "-DIGEST}", as_latex(table)).splitlines() == [
        r"\begin{table}[htbp]",
        r"\caption{Full title.}\label{tab:full-title-DIGEST}",
        r"\medskip\centering\footnotesize",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"Data & A \\",
        r"\midrule",
        r"iris & \textbf{9.50 $\pm$ 0.10}\rlap{$^+$} \\",
        r"wine & 7 \\",
        r"\midrule",
        r"Mean & 8 \\",
        r"\bottomrule",
        r"\end{tabular}\par\medskip",
        r"\begin{minipage}{\linewidth}\scriptsize The best is in bold. 5\% more.\end{minipage}",
        r"\end{table}",
    ]


def test_a_label_has_eight_words_and_tells_tables_of_other_rows_apart():
    def label(*row):
        source = as_latex(Table("A b c d e f g h i", ["x", "y"], [text_row(*row)]))
        return re.search(r"\\label\{tab:(.*)\}", source)[1]

    assert re.fullmatch("a-b-c-d-e-f-g-h-[0-9a-f]{4}", label("iris", 1))
    assert label("iris", 1) == label("iris", 2) != label("wine", 1)


def test_the_command_for_other_scripts_is_defined_at_the_top_of_the_float():
    lines = as_latex(Table("T", ["猫"], [text_row("a")])).splitlines()
    assert lines[1].startswith(r"\providecommand{\mcsunicode}")


def test_widths_are_estimated_in_digits():
    assert _cell_width(TableCell("0" * 20)) == 20
    assert _cell_width(TableCell("Am" * 10)) == 30
    assert _cell_width(TableCell("i." * 10)) == 12
    assert _cell_width(TableCell("0" * 20, best=True)) == 23
    assert _cell_width(TableCell("00 ± " + "0" * 19)) == 19


def latex_of(widths, rows=1, cell="", **options):
    """A table whose headings are this many digits wide, and whose last column holds `cell`."""
    header = ["0" * width for width in widths]
    row = text_row(*[""] * (len(widths) - 1), cell)
    return as_latex(Table("T", header, [row] * rows, **options))


def column_types(source):
    return re.findall(r"\\begin\{tabular\}\{(.*)\}", source)


def rows_by_float(source):
    """For each float, the number of rows in each of its tabulars."""
    floats = []
    for body in source.split(r"\begin{table}")[1:]:
        tabulars = body.split(r"\begin{tabular}")[1:]
        floats.append([tabular.count("\\\\\n") - 1 for tabular in tabulars])
    return floats


def test_a_table_of_three_quarters_of_the_page_gets_the_small_font_and_tiny_deviations():
    assert r"\footnotesize" in latex_of([50, 10])
    source = latex_of([51, 10], cell="1 ± 2")
    assert r"\centering\scriptsize" in source
    assert "\n" + r" & 1{\tiny$\pm$2} \\" in source


def test_a_column_that_is_too_wide_wraps():
    assert column_types(latex_of([56, 28])) == ["lr"]
    assert column_types(latex_of([57, 29])) == ["p{224pt}p{112pt}"]


def test_columns_that_pass_the_page_start_another_block():
    assert column_types(latex_of([1, 27, 27, 26])) == ["lrrr"]
    assert column_types(latex_of([1, 27, 27, 27, 5])) == ["lrr", "lrr"]
    # Labels that fill the page alone still have a value beside them.
    crowded = latex_of([8] * 9 + [5, 5], label_columns=9)
    assert column_types(crowded) == ["lllllllllr"] * 2


def test_a_tall_table_is_continued_in_further_floats():
    assert rows_by_float(latex_of([51, 10], rows=58)) == [[58]]
    source = latex_of([51, 10], rows=59)
    assert rows_by_float(source) == [[58], [1]]
    first, second = re.findall(r"\\caption.*", source)
    assert second == first.replace("T.", "T (continued).").removesuffix("}") + "-2}"
    assert source.count(r"\midrule") == 2


def test_a_float_holds_fewer_rows_in_the_large_font():
    assert rows_by_float(latex_of([5, 5], rows=46)) == [[46]]
    assert rows_by_float(latex_of([5, 5], rows=56)) == [[46], [10]]


def test_a_wrapped_cell_counts_with_all_of_its_lines():
    assert rows_by_float(latex_of([51, 10], rows=20, cell="0" * 57)) == [[19], [1]]
    assert rows_by_float(latex_of([51, 10], cell="0" * 28 * 60)) == [[1]]
    assert rows_by_float(latex_of([0, 1])) == [[1]]


def test_blocks_and_notes_share_a_float_while_they_fit():
    two_blocks = [1, 27, 27, 27]
    assert rows_by_float(latex_of(two_blocks, rows=28)) == [[28, 28]]
    assert rows_by_float(latex_of(two_blocks, rows=29)) == [[29], [29]]
    assert rows_by_float(latex_of([51, 10], rows=58, notes=["x" * 86])) == [[58]]
    assert rows_by_float(latex_of([51, 10], rows=58, notes=["x" * 87])) == [[58], []]


def test_more_than_three_floats_each_clear_the_page():
    assert r"\clearpage" not in latex_of([51, 10], rows=3 * 58)
    assert latex_of([51, 10], rows=3 * 58 + 1).count(r"\clearpage") == 4
