"""Which columns of a file are taken for which kind of source, and why the others are left out."""

import numpy as np
import pytest
from small_files import csv, refusal, with_ids

from mcs_cli.blending.forms import Form, SourceForm
from mcs_cli.blending.recognition import recognise_form, stray_rows
from mcs_cli.blending.table import ReadingOptions, open_table
from mcs_cli.data.source import Format

LOGITS = {"logits": True}
TRUTH = "the true class"
UNUSED = "not the model's output"
SAY_MORE = "the scores say more"


def form_of(text, learned=None, header=True, **options):
    options = ReadingOptions(Format(header=header), **options)
    return recognise_form(open_table(csv(text), options), options, learned)


def in_words(form):
    """The sources, as in "net: logit scores net_a net_b; svm: doubtful labels svm"."""
    phrases = []
    for source in form.sources:
        words = []
        if source.model:
            words.append(f"{source.model}:")
        if source.doubtful:
            words.append("doubtful")
        if source.logits:
            words.append("logit")
        phrases.append(" ".join([*words, source.kind, *source.columns]))
    return "; ".join(phrases)


def recognised(header, *lines, rows=None, **options):
    return in_words(form_of(with_ids(header, *lines, rows=rows), **options))


# Each case is a header and its lines, the options, the sources, and the columns that are left out.
CASES = [
    # Columns that never hold predictions.
    ("y_true,fold,p / 1,3,.5", {}, "probability p", {"y_true": TRUTH, "fold": "the fold"}),
    ("actual,cv / .3,.4", {}, "actual: probability actual; cv: probability cv", {}),
    ("shop,p / 1,.5", {"group": "Shop"}, "probability p", {"shop": "the groups"}),
    ("won,svm / 1,0", {"target": "won"}, "labels svm", {"won": TRUTH}),
    ("won,fold / 1,0", {"target": "won"}, "labels won", {"fold": "the fold"}),
    ("won,net / .2,.3", {"target": "won"}, "won: probability won; net: probability net", {}),
    ("truth,fold / 1,0", {"keep": ("Truth", "other")}, "labels truth", {"fold": "the fold"}),
    ("prediction,set / a,a|b", {}, "labels prediction", {"set": "not needed"}),
    ("set,conflict / .4,.6", {}, "scores set conflict", {}),
    # A score for each class.
    ("pred,a,b,note / 0,.4,.6,x", {}, "scores a b", {"pred": SAY_MORE, "note": UNUSED}),
    ("label,a,b / 0,.4,.6", {}, "scores a b", {"label": TRUTH}),
    ("a,b,c,won / .4,.6,0,1 / 1,0,0,0", {}, "scores a b c", {"won": UNUSED}),
    ("a,b,c,won / .4,.6,0,0 / .4,.6,0,1 / 0,0,0,1", {}, "scores a b c won", {}),
    ("target,other / 1,0 / 0,1", {}, "scores target other", {}),
    ("true,false / .4,.6", {}, "scores true false", {}),
    ("a,b / .4,.6 / ,", {}, "scores a b", {}),
    ("a,b / .4, / ,.6", {}, "a: probability a; b: probability b", {}),
    # Each model's score for each class.
    (
        "m_a,m_b,n_b,n_a,my_note,age / .4,.6,.3,.7,x,3.5",
        {},
        "m: scores m_a m_b; n: scores n_b n_a",
        {"my_note": UNUSED, "age": UNUSED},
    ),
    ("m_a,m_b,n_a,n_b / .4,.6,-3,2.5", LOGITS, "m: scores m_a m_b; n: logit scores n_a n_b", {}),
    ("m_a,m_b,n_a,n_c / .4,.6,-3,2.5", LOGITS, "logit scores m_a m_b n_a n_c", {}),
    ("m_a,n_a / -3,2.5", LOGITS, "logit scores m_a n_a", {}),
    ("m_a,m_b / -3,2.5", LOGITS, "logit scores m_a m_b", {}),
    # Logits.
    ("a,b,y,note / 3,2.5,1,x", LOGITS, "logit scores a b", {"y": TRUTH, "note": UNUSED}),
    ("score,logit / -3.5,2.5", LOGITS, "logit scores score logit", {}),
    ("z,y / 2.5,1", LOGITS, "logit probability z", {"y": TRUTH}),
    # One model.
    ("target / 1", {}, "labels target", {}),
    ("svm,target / a,b", {}, "labels svm", {"target": TRUTH}),
    ("prob_a / 1 / 0", {}, "probability prob_a", {}),
    ("prob_a / 1 / 2", {}, "labels prob_a", {}),
    ("won,y_pred / 1,1", {}, "labels y_pred", {"won": UNUSED}),
    ("won,oof / 1,.3", {}, "probability oof", {"won": UNUSED}),
    ("won,prob_a / 1,.3", {}, "probability prob_a", {"won": UNUSED}),
    ("won,pred / 1,.3", {}, "probability pred", {"won": UNUSED}),
    ("net,note / .3,x", {}, "probability net", {"note": UNUSED}),
    # A score beside an answer is the confidence in that answer, unless it cannot be.
    ("pred,z / a,.5 / b,.9", {}, "labels pred", {"z": UNUSED}),
    ("pred,z / a,.49 / b,.9", {}, "probability z", {"pred": SAY_MORE}),
    ("pred,z / a,.6 / a,.9", {}, "probability z", {"pred": SAY_MORE}),
    ("pred,z / a,0 / b,.9 / c,.4", {}, "labels pred", {"z": UNUSED}),
    ("pred,z / a,-.1 / b,.9 / c,.4", {}, "probability z", {"pred": SAY_MORE}),
    # A model in each column.
    ("svm,knn,label / a,b,a", {}, "svm: labels svm; knn: labels knn", {"label": TRUTH}),
    ("svm,knn,note / 1,1,x", {}, "svm: labels svm; knn: labels knn", {"note": UNUSED}),
    ("pred,y_hat / a,b", {}, "pred: labels pred; y_hat: labels y_hat", {}),
    ("label,pred / a,b", {"keep": ("label",)}, "label: labels label; pred: labels pred", {}),
    ("net,svm / .3,1 / .3,0", {}, "net: probability net; svm: doubtful labels svm", {}),
    ("net,age / .3,1 / .3,2 / .3,3", {}, "probability net", {"age": UNUSED}),
    ("m,n,pred / .3,.4,1", {}, "m: probability m; n: probability n", {"pred": SAY_MORE}),
]


@pytest.mark.parametrize(("text", "options", "sources", "left_out"), CASES)
def test_the_form_of_a_file(text, options, sources, left_out):
    form = form_of(with_ids(*text.split(" / ")), **options)
    assert in_words(form) == sources
    assert dict(form.left_out) == left_out
    assert (form.id_column, form.has_header) == ("id", True)


def test_fractions_without_a_header_are_scores_whatever_their_sum():
    form = form_of(".2,.3 / 1,.1", header=False)
    assert not form.has_header
    assert [source.spellings for source in form.sources] == [((("0",), ("1",)),)]
    for text, kinds in [
        (".2,1 / .2,1", ["scores"]),
        ("1,1 / 0,0", ["labels", "labels"]),
        (".2,a / .3,a", ["probability"]),
    ]:
        assert [source.kind for source in form_of(text, header=False).sources] == kinds


def test_fractions_are_scores_if_over_a_fifth_of_the_rows_sum_to_one():
    assert recognised("a,b", *[".4,.6"] * 4, *[".4,.4"] * 15) == "scores a b"
    assert recognised("a,b", *[".4,.6"] * 4, *[".4,.4"] * 17).count("probability") == 2


def test_several_models_have_scores_if_over_a_fifth_of_the_rows_of_each_sum_to_one():
    header = "m_a,m_b,n_a,n_b"
    assert recognised(header, *[".4,.6,.4,.6"] * 4, *[".4,.4,.4,.6"] * 15).count("scores") == 2
    assert recognised(header, *[".4,.6,.4,.6"] * 4, *[".4,.4,.4,.6"] * 17).count("probability") == 4


def test_whole_numbers_are_scores_if_nine_rows_in_ten_sum_to_one():
    assert recognised("a,b", "1,1", *["0,1"] * 9) == "scores a b"
    assert recognised("a,b", "1,1", *["0,1"] * 8) == "a: labels a; b: labels b"


def test_a_sum_may_be_off_by_what_rounding_its_columns_explains():
    for columns, tolerance in [(2, 0.03), (10, 0.05), (20, 0.1), (500, 0.1)]:
        totals = 1 + tolerance * np.array([0.99, -0.99, 1.01, -1.01, np.nan])
        assert stray_rows(totals, columns).tolist() == [False, False, True, True, False]


def test_a_file_is_in_percent_if_most_of_its_rows_are():
    assert stray_rows(np.array([102.9, 97.1, 1]), 2).tolist() == [False, False, True]
    assert stray_rows(np.array([100, 1]), 2).tolist() == [True, False]
    assert stray_rows(np.array([103.1, 103.1, 1]), 2).tolist() == [True, True, False]
    assert stray_rows(np.array([102.9, 103.1, 100]), 2).tolist() == [False, True, False]


def test_a_second_id_has_more_than_two_values_and_more_than_one_for_two_rows():
    def is_another_id(values, name="shop_id"):
        lines = [f"a,{value}" for value in values]
        return (name, "another id") in form_of(with_ids(f"svm,{name}", *lines)).left_out

    assert is_another_id("abc")
    assert not is_another_id("aba")
    assert is_another_id("abcdeaaaa")
    assert not is_another_id("abcdeaaaaa")
    assert not is_another_id("abc", name="knn")
    assert len(form_of("svm,knn,class_id / a,a,a / a,a,b / a,a,c").sources) == 3


def test_an_empty_column_is_left_out_of_30_rows_and_refused_in_fewer():
    assert form_of(with_ids("svm,knn", "a,", rows=30)).left_out == (("knn", "empty"),)
    assert form_of(with_ids("svm,knn", "a,", "a,b", rows=30)).left_out == ()
    message = refusal(form_of, with_ids("svm,knn", "a,", rows=29))
    assert message == "a.csv: the column 'knn' is empty; fill it in"


def test_among_30_rows_of_logits_whole_numbers_that_vary_from_0_up_are_labels():
    for values, rows, columns in [
        ((0, 1), 30, "a b"),
        ((0, 1), 29, "a b c"),
        ((0, 0), 30, "a b c"),
        ((-1, 1), 30, "a b c"),
    ]:
        lines = [f"2.5,3.5,{value}" for value in values]
        assert recognised("a,b,c", *lines, rows=rows, logits=True) == f"logit scores {columns}"


def test_30_values_from_0_to_1_are_probabilities_even_if_called_logits():
    for values, rows, are_logits in [
        ((0, 0.5, 1), 30, False),
        ((0, 0.5, 1), 29, True),
        ((-0.1, 0.5), 30, True),
        ((1.1, 0.5), 30, True),
    ]:
        (source,) = form_of(with_ids("z", *values, rows=rows), logits=True).sources
        assert source.logits == are_logits


def test_the_readings_of_a_header_come_with_the_likeliest_first():
    def readings(text, **options):
        (source,) = form_of(text, **options).sources
        return [" ".join(map("|".join, spelling)) for spelling in source.spellings]

    assert readings("a,a|b / .4,.6") == ["a a|b"]
    assert readings("prob_c0,prob_c1 / .4,.6") == ["c0 c1", "prob_c0 prob_c1", "0 1"]
    assert readings("prob_c1 / .4") == ["prob_c1", "c1", "1"]
    assert readings("id,0 / 1,.4") == ["0"]
    assert readings(",0 / 0,.4 / 1,.4 / 2,.4") == []
    assert readings("0 / .4") == []
    assert readings(".4", header=False) == []
    assert readings("svm / b / a / b") == ["b a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a|b,b|a / .4,.6", "each column must name a class, or a set such as cat|dog, just once"),
        ("a,b| / .4,.6", "each column must name a class"),
        ("id,y_true,fold / 1,0,1", "it has no column of labels or probabilities"),
    ],
)
def test_a_header_that_makes_no_source_is_refused(text, message):
    assert refusal(form_of, text).startswith(f"a.csv: {message}")


def test_a_column_of_over_1000_labels_is_probably_the_ids():
    message = refusal(form_of, "svm / " + " / ".join(map(str, range(1001))))
    assert message.startswith("1,001 classes in 'svm' of a.csv is over the limit of 1,000")


LEARNED = Form(
    "id",
    sources=(
        SourceForm("probability", ("net",), (), model="net"),
        SourceForm("labels", ("svm",), ((("7",),),), model="svm"),
    ),
    left_out=(("won", "it equals the labels"),),
)


def test_fewer_than_30_rows_keep_the_learned_form_but_bring_their_own_labels():
    form = form_of(with_ids("net,svm,won", "0,1,1", rows=29), LEARNED)
    assert in_words(form) == "net: probability net; svm: labels svm"
    assert form.sources[1].spellings == ((("1",),),)
    assert form.left_out == LEARNED.left_out
    assert recognised("net,svm,won", "0,1,1", rows=30, learned=LEARNED) == "scores net svm"


def test_a_learned_form_gives_way_to_other_columns_and_to_keep():
    assert recognised("net,won", "1,1", learned=LEARNED) == "net: labels net; won: labels won"
    assert recognised("net,svm,won", "1,1,1", learned=LEARNED, keep=("won",)).count("labels") == 3
