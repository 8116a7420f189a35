"""The report's page for a browser, and the page on published claims."""

import re
from pathlib import Path

from reported import around, results_of

from mcs_cli.report import figures, pages
from mcs_cli.report.canvas import Drawing
from mcs_cli.report.document import Document


def test_the_page_has_the_prose_the_scores_the_figures_and_then_the_details(monkeypatch):
    drawing = Drawing("A & B", svg=b"<svg/>", pdf=b"%PDF")
    monkeypatch.setattr(figures, "draw_figures", lambda results: {"bars": drawing})
    costs = {"model-size": 10, "prediction-time": 0.5}
    trial = {"scores": {"accuracy": 0.5, **costs}, "rows": 2, "tied": 1, "warnings": ["odd"]}
    results = results_of({"d": {"A": [trial]}}, notes=["1 < 2"])

    files = pages.figure_files(Document(results))
    page = files.pop("report.html").decode()
    assert files == {"figures/bars.svg": b"<svg/>", "figures/bars.pdf": b"%PDF"}
    title, methods, *others = re.findall("<(?:h1|h2|p|figcaption)>(.*?)</", page)
    assert title == "Results"
    assert methods.startswith("We compared 1 method on 1 dataset")
    assert others == [
        "1 &lt; 2",
        "Warning: odd.",
        "Accuracy (%)",
        "A &amp; B.",
        "Ties, conflict and coverage",
        "Costs",
    ]
    assert 'src="data:image/svg+xml;base64,PHN2Zy8+"' in page
    assert page.endswith("</body></html>\n")


def test_the_page_of_claims_counts_the_verdicts_and_has_a_section_for_each_run():
    claims = [
        {"method": "A", "reaches": 80},
        {"method": "A", "reaches": 85},
        {"method": "A", "reaches": 99},
        {"method": "A", "beats": "A", "metric": "fit-time"},
    ]
    paper = results_of(
        {"d": {"A": around(0.9)}, "far": {}},
        about={"far": {"unavailable": "get far"}},
        title="Bagging",
        source="Breiman 1996",
        notes=["Ours is pruned."],
        published={"d": {"A": "91"}},
        claims=claims,
    )
    Path("runs/paper/figures").mkdir(parents=True)
    Path("runs/paper/figures/bars.svg").touch()
    runs = {Path("runs/paper"): paper, Path("runs/bare"): results_of({"d": {"A": [0.5]}})}

    lines = [line for line in pages.claims_page(runs, Path("docs")).splitlines() if line]
    assert lines[0] == "# Published claims, checked"
    assert lines[2].startswith("A claim holds if")
    assert lines[3:] == [
        "### Verdicts",
        "| Paper | Holds | Lead shown, size unconfirmed | Does not hold | Inconclusive "
        "| Not measured |",
        "| :-- | --: | --: | --: | --: | --: |",
        "| Bagging | 2 | 0 | 1 | 0 | 1 |",
        "## Bagging",
        "Breiman 1996",
        "[All tables](<../runs/paper/table.md>) · [costs](<../runs/paper/costs.csv>) · "
        "[bars](<../runs/paper/figures/bars.svg>)",
        "### Claims",
        r"| Claim | Published | Ours \[95% interval\] | Verdict |",
        "| :-- | :-- | :-- | :-- |",
        r"| A reaches 80 | 80 | 90.00 \[85.70, 94.30\] (without far) | holds |",
        r"| A reaches 85 | 85 | 90.00 \[85.70, 94.30\] (without far) | holds |",
        r"| A reaches 99 | 99 | 90.00 \[85.70, 94.30\] (without far) | does not hold |",
        "| A beats A in fit-time | no figure |  | not measured |",
        "Not fetched: get far.",
        "### Published beside measured: accuracy",
        "| Dataset | Whose | A |",
        "| :-- | :-- | --: |",
        "| d | published | 91 |",
        "|  | ours | 90.00 |",
        "### Notes, and the choices that were ours",
        "- Ours is pruned.",
        "## bare",
        "[All tables](<../runs/bare/table.md>) · [costs](<../runs/bare/costs.csv>)",
    ]
