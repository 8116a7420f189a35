"""Which learned source each new file is, and which class its lone probability is of."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from small_files import learned_from, lines_of, paths_of, read, refusal, with_ids

from mcs_cli.blending.files import NamedPath
from mcs_cli.blending.forms import Form, SourceForm
from mcs_cli.blending.fusing import apply_saved_blend
from mcs_cli.blending.joining import SourceInFile
from mcs_cli.blending.saved import LearnedSource, SavedBlend, require_like_learned
from mcs_cli.blending.table import ReadingOptions
from mcs_cli.core.threads import serial_map
from mcs_cli.data.features import ClassList

LONE = SourceForm("probability", ("p",), ())
LABELS = SourceForm("labels", ("svm",), ())


def blend_of(names="a", classes="0 1", positive=1, declared=None):
    """A blend with no steps."""
    class_list = ClassList(classes.split(), np.arange(len(classes.split())), positive)
    sources = [LearnedSource(name) for name in names.split()]
    forms = {name: Form(name, ()) for name in names.split()}
    return SavedBlend(None, class_list, sources, forms, declared)


def in_file(name, form=LONE, rows=1, models=1):
    file = SimpleNamespace(path=Path(name), form=Form(None, (form,) * models), rows=rows)
    return SourceInFile(file, form, None)


def matched(learned, new, **about_files):
    located = {name: in_file(name, **about_files) for name in new.split()}
    pairs = blend_of(learned).match_sources(located, Path("b.mcs"))
    assert [source.name for source in pairs.values()] == learned.split()
    return " ".join(pairs)


def test_new_sources_are_matched_by_the_words_that_name_their_model():
    for learned, new, in_learned_order in [
        ("a.csv", "other.npy", "other.npy"),
        ("oof.csv test.csv", "test.csv oof.csv", "oof.csv test.csv"),
        ("oof_Cat-Boost.csv net/val.npy", "net sub_catboost.csv.gz", "sub_catboost.csv.gz net"),
        ("oof1.csv oof2.csv", "test2.csv test1.csv", "test1.csv test2.csv"),
        ("a_oof2.csv b_oof2.csv", "b_test.csv a_test.csv", "a_test.csv b_test.csv"),
    ]:
        assert matched(learned, new) == in_learned_order


def test_sources_that_do_not_match_one_to_one_are_refused_with_the_command_to_use():
    for learned, new, arguments in [
        ("a_oof b_oof", "a_test", "a=a_test b=FILE"),
        ("a_oof", "a_test c_test", "a=a_test"),
        ("a_oof b_oof", "a_test b_test c_test", "a=a_test b=b_test"),
        ("a_oof b_oof", "a_test a_sub", "a=FILE b=FILE"),
        ("a_oof a_val", "a_test a_val", "a_oof=FILE a_val=a_val"),
        ("oof1 b", "test2 b", "1=FILE b=b"),
        ("oof.csv b", "c b", "oof.csv=FILE b=b"),
    ]:
        message = refusal(matched, learned, new)
        assert message.endswith(f"which model:\n  mcs fuse {arguments} --using b.mcs")
    assert refusal(matched, "a b", "a c", models=2) == (
        "the blend was learned on a and b, but is given a and c; give the same models, in columns "
        "of those names"
    )


def test_a_file_has_the_form_of_its_namesake_or_of_the_only_file():
    def form_for(name, learned, file_count):
        return blend_of(learned).learned_form(NamedPath(Path(name), name), file_count)

    assert form_for("c", "a", 1) == Form("a", ())
    assert form_for("c", "a", 2) is None
    assert form_for("test_b", "a b", 1) == Form("b", ())


def test_unknown_columns_of_labels_are_left_out_unless_nothing_else_is_there():
    def kept(text, learned):
        (file,) = read(text)
        return blend_of(learned).without_unknown_models(file).form.columns

    assert kept("id,svm,knn,won / x,1,1,1", "oof.csv:svm knn") == {"svm", "knn"}
    assert kept("id,svm,knn / x,1,1", "net") == {"svm", "knn"}
    assert kept("id,net,lgbm,won / x,.1,.1,1", "net") == {"net", "lgbm"}


def test_30_rows_of_labels_do_not_stand_in_for_probabilities():
    for form, rows, kind in [(LABELS, 29, "scores"), (LABELS, 30, "labels"), (LONE, 30, "scores")]:
        require_like_learned("new", in_file("new", form, rows), LearnedSource("old", kind))
    for kind in ("scores", "probability"):
        source = in_file("new", LABELS, 30)
        message = refusal(require_like_learned, "new", source, LearnedSource("old", kind))
        assert message.startswith(
            "new holds labels, but the blend was learned on the probabilities"
        )


def positive_for(classes, declared, lone_class, form=LONE):
    learned = LearnedSource("a", "probability", lone_class)
    return blend_of(classes=classes, positive=0, declared=declared).positive_for("a", form, learned)


def test_a_lone_probability_is_of_the_class_that_all_hints_point_to(caplog):
    for classes, declared, lone_class, positive in [
        ("0 1", 0, 0, "0"),
        ("0 1", 1, None, "1"),
        ("0 1", None, 1, None),
        ("0 1", None, None, None),
        ("cat dog", 0, None, "cat"),
        ("cat dog", None, 1, "dog"),
        ("cat dog", None, None, None),
        ("a b c", 0, 0, None),
    ]:
        assert positive_for(classes, declared, lone_class) == positive
    assert positive_for("0 1", 0, 0, LABELS) is None
    assert positive_for("0 1", 0, 0, replace(LONE, spellings=((("1",),),))) is None
    assert not caplog.messages


def test_hints_that_disagree_are_refused():
    for hints in [("0 1", 0, None), ("0 1", None, 0), ("cat dog", 0, 1)]:
        assert "leaves open whether of" in refusal(positive_for, *hints)


def test_a_blend_of_format_2_warns_if_its_positive_class_is_not_the_usual_one(caplog):
    for classes, positive in [("0 1", 1), ("cat dog", 0), ("no yes", 0)]:
        blend_of(classes=classes, positive=positive).positive_for("a", LONE, LearnedSource("a"))
    (warning,) = caplog.messages
    assert warning.endswith("if it was learned with --positive no, give that again")


def test_in_format_2_a_positive_class_was_declared_if_nothing_else_explains_it():
    for names, order, prior, positive, declared in [
        ("a b", [0, 1], [9, 1], 1, None),
        ("a b", [0, 1], [5, 5], 1, None),
        ("a b", [1, 0], [1, 9], 0, None),
        ("a b", [0, 1], [9, 1], 0, 0),
        ("0 1", [0, 1], [9, 1], 1, None),
        ("0 1", [1, 0], [9, 1], 1, 1),
        ("a b c", [0, 1, 2], [9, 1, 1], 0, None),
    ]:
        class_list = ClassList(names.split(), np.array(order), positive)
        blend = SavedBlend._from_format_2(SimpleNamespace(prior=prior), class_list, ["f", "f"])
        assert blend.declared_positive == declared
        assert blend.sources == [LearnedSource(name, None, declared) for name in ("f", "f#2")]


def saved_and_loaded(*texts, positive=None):
    learned = learned_from(*texts, options={"positive": positive})
    learned.blend.save(Path("b.mcs"), positive)
    return learned, SavedBlend.load(Path("b.mcs"))


def applied(saved, *texts, **options):
    reading = ReadingOptions(**options)
    return apply_saved_blend(paths_of(*texts), reading, saved, Path("b.mcs"), serial_map)


def test_a_saved_blend_keeps_its_sources_their_forms_and_the_declared_class():
    texts = ["id,p / x,.25", "id,1,0 / x,.5,.5"]
    learned, saved = saved_and_loaded(*texts, positive="0")
    assert saved.sources == [
        LearnedSource("a.csv", "probability", 0),
        LearnedSource("b.csv", "scores", None),
    ]
    assert (saved.forms, saved.declared_positive) == (learned.joined.forms, 0)
    assert lines_of(applied(saved, *texts)) == lines_of(learned.blend)
    assert applied(saved, *texts, positive="1").joined.first_source.lone_class == 1


@pytest.mark.parametrize(
    ("second", "message"),
    [(("p", 0.1, 0.9), "a.csv falls where b.csv rises"), (("p", 1, 0), "b.csv holds labels")],
)
def test_new_files_are_checked_before_they_are_fused(second, message):
    _, saved = saved_and_loaded("id,p / x,.25", "id,p / x,.5")
    texts = [with_ids("p", 0.9, 0.1, rows=30), with_ids(*second, rows=30)]
    assert refusal(applied, saved, *texts).startswith(message)
