"""Names in any script give LaTeX that pdflatex can read."""

import re

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from mcs_cli.report.latex import as_latex
from mcs_cli.report.latex_text import latex_text
from mcs_cli.report.table import Table, text_row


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
