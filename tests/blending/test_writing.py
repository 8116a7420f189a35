"""What a fused file holds, and that it can be read back."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from helpers import table, write
from small_files import learned_from, lines_of

from mcs_cli.blending.candidates import Stages
from mcs_cli.blending.writing import Tally, decision_blocks, prediction_lines
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.threads import serial_map
from mcs_cli.data.features import ClassList
from mcs_cli.data.source import Format


def test_awkward_ids_and_classes_survive_predict_and_fuse(mcs):
    classes = ["a|b", "id", "=x"]
    rows = "".join(f"-k{i},{i % 3 + i / 99},{classes[i % 3]}\n" for i in range(30))
    write("t.csv", "id,x,y\n" + rows)
    mcs("fit", "t.csv", "--spec", write("s.yaml", "member: knn"), "--out", "m.mcs")
    mcs("predict", "m.mcs", "t.csv", "--out", "p.csv")
    assert mcs("fuse", "p.csv", "p.csv", "--rule", "mean").out == Path("p.csv").read_text()


def test_masses_over_sets_with_conflict_belief_and_plausibility(mcs):
    files = (
        write("m.csv", "id,cat,cat|dog\nx,0.6,0.4\n"),
        write("n.csv", "id,dog,dog|cat\nx,0.5,0.5\n"),
    )
    row = table(mcs("fuse", *files, "--rule", "dempster", "--evidence").out).iloc[0]
    expected = {
        "cat": 4 / 7,
        "dog": 3 / 7,
        "conflict": 0.3,
        "belief(cat)": 3 / 7,
        "plausibility(cat)": 5 / 7,
    }
    assert row[list(expected)].tolist() == pytest.approx(list(expected.values()))


def test_bare_labels_stay_as_typed_and_a_fused_file_can_be_fused_again(mcs):
    files = [
        write(f"{i}.csv", f"id,prediction\n1,{a}\n2,{b}\n")
        for i, (a, b) in enumerate([("01", "cat"), ("cat", "=x"), ("01", "=x")])
    ]
    mcs("fuse", *files, "--rule", "vote", "--out", "fused.csv")
    assert table(Path("fused.csv").read_text())["prediction"].tolist() == ["01", "'=x"]
    assert mcs("fuse", "fused.csv", "--rule", "mean").out == Path("fused.csv").read_text()
    done = mcs("fuse", *files[:2], "--rule", "majority")
    assert table(done.out)["prediction"].tolist() == ["", ""]
    assert "coverage is 0.00%" in done.err


def decision_on(chances, abstains=(), **fields):
    """The decision for these chances of the class 1, with no answer in the rows `abstains`."""
    scores = np.column_stack([1 - chances, chances])
    is_unanswered = np.isin(np.arange(len(chances)), abstains)
    class_list = ClassList.numbered(2)
    return Decision(
        scores[None], class_list, best=scores.argmax(axis=1), abstains=is_unanswered, **fields
    )


def test_many_blocks_make_one_file_with_one_header():
    chances = np.arange(20) / 32
    ids = pa.array([f"r{row}" for row in range(20)])
    blocks = [slice(row, row + 1) for row in range(20)]
    pieces = prediction_lines(ids, lambda rows: decision_on(chances[rows]), blocks, serial_map)
    fused = table(b"".join(pieces).decode())
    assert fused["id"].tolist() == ids.to_pylist()
    assert fused["1"].tolist() == chances.tolist()


def test_a_set_follows_the_prediction_which_is_empty_without_an_answer():
    sets = np.array([[False, True], [True, True]])
    decision = decision_on(np.array([0.75, 0.5]), abstains=[1], sets=sets)
    (text,) = prediction_lines(pa.array(["x", "y"]), lambda rows: decision, [slice(2)], serial_map)
    assert table(text.decode()).to_numpy().tolist() == [
        ["x", "1", "1", 0.25, 0.75],
        ["y", "", "0|1", 0.5, 0.5],
    ]


def test_evidence_is_written_only_on_request():
    blend = learned_from("id,a,a|b / x,.5,.5", "id,b,a|b / x,.5,.5", rules=["dempster"]).blend
    decision = blend.fitted.decide(blend.joined.outputs)
    (text,) = prediction_lines(blend.joined.ids, lambda rows: decision, [slice(1)], serial_map)
    assert text.startswith(b"id,prediction,a,b\n")
    header = "id,prediction,a,b,conflict,belief(a),belief(b),plausibility(a),plausibility(b) / "
    assert lines_of(blend, evidence=True).startswith(header)


def test_rows_are_decided_in_blocks_unless_a_step_needs_them_all():
    assert decision_blocks(10**6, 4, all_at_once=True) == [slice(None)]
    narrow = decision_blocks(10**6, 4, all_at_once=False)
    wide = decision_blocks(10**6, 4000, all_at_once=False)
    assert 1 < len(narrow) < len(wide)
    assert decision_blocks(10**6, 40, all_at_once=False) == narrow  # their text takes most room


def test_conflicts_and_abstentions_are_counted_over_all_blocks(caplog):
    tally = Tally()
    with caplog.at_level("INFO", "mcs_cli"):
        tally.add(decision_on(np.zeros(1)))
        tally.report()
        tally.add(decision_on(np.zeros(3), abstains=[0, 2], conflicts=1))
        tally.add(decision_on(np.zeros(4), abstains=[1], conflicts=4))
        tally.report()
    assert caplog.messages == [
        "5 row(s) were in total conflict, and are scored by mean support.",
        "No answer for 3 row(s): coverage is 62.50%.",
    ]


HEADERLESS = {"layout": Format(header=False)}


@pytest.mark.parametrize(
    ("texts", "options", "header", "row"),
    [
        (["case_id,svm / x,b"], {}, "case_id,svm", ["x", "b"]),
        (["id,svm,knn / x,b,b"], {}, "id,prediction", ["x", "b"]),
        (["prob_0 / .25"], {}, "prob_0", [0.25]),
        (["id,net,svm / x,.25,.5"], {}, "id,prediction", ["x", "0.375000000"]),
        (["id,net,svm / x,.25,.5"], {"positive": "0"}, "id,prob_0", ["x", 0.375]),
        (["x,.25 / y,.5"], HEADERLESS, "id,prediction", ["x", "0.250000000"]),
        (["p_c,p_a,p_b / .5,.125,.375"], {}, "p_c,p_a,p_b", [0.5, 0.125, 0.375]),
        (["b,a / .75,.25", "a,c / .25,.75"], {}, "a,b,c", [0.25, 0.375, 0.375]),
        (["b,a|b / .5,.5"], {}, "a,b", [0.25, 0.75]),
        (["m_b,m_a,n_b,n_a / .75,.25,.75,.25"], {}, "a,b", [0.25, 0.75]),
    ],
)
def test_the_input_form_keeps_the_first_files_header_where_it_fits(texts, options, header, row):
    lines = lines_of(learned_from(*texts, options=options).blend, as_input=True).split(" / ")
    assert lines[0] == header
    assert table("\n".join(lines)).iloc[0].tolist() == row


def test_a_threshold_that_the_input_form_hides_is_warned_of(caplog):
    costly = {"stages": Stages(decide={"costs": {1: 4}})}
    lines_of(learned_from("id,svm / x,1", **costly).blend, as_input=True)
    lines_of(learned_from("id,p / x,.5").blend, as_input=True)
    assert not caplog.messages
    lines_of(learned_from("id,p / x,.5", **costly).blend, as_input=True)
    assert caplog.messages == [
        "the form that is asked for holds only scores, so no threshold or set shows"
    ]
