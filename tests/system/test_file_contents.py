"""What goes into a model file, and what is refused on the way in or out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, labelled, pool_fit
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import Pipeline

from mcs_cli import InputError
from mcs_cli.core import archive
from mcs_cli.data.schema import Schema
from mcs_cli.members.member import Member
from mcs_cli.registry import catalog
from mcs_cli.system import frozen
from mcs_cli.system.file_format import BLEND, reading_file
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import SavedModel, check_savable
from mcs_cli.system.system import System

PATH = Path("m.mcs")
X, Y = blobs([6, 4], features=2, spread=4)
ROWS = labelled(X, Y)
BAYES = "sklearn.naive_bayes.GaussianNB"
BY_BATCH = {"name": "som", "reference": "agreement"}


class Mine(Member):
    def fit(self, sample):
        return {"no plain data": {1}}

    def predict_proba(self, state, features):
        return np.full((len(features), 2), 0.5)


class Foreign(GaussianNB):
    pass


def save(rows=ROWS, **stages):
    method = Method.of({"member": "naive-bayes", "pool": "single", **stages})
    system = System.fit(method, pool_fit(method, rows))
    SavedModel(system, Schema.of_numbers(2), {}).save(PATH)
    return system


def assert_loads_as(system):
    loaded = SavedModel.load(PATH).system
    assert_allclose(loaded.predict(ROWS.features).scores, system.predict(ROWS.features).scores)
    return loaded


def test_a_file_is_compressed_and_lists_only_the_kinds_that_were_kept(caplog):
    system = save(member=["knn", BAYES, "naive-bayes"], select=lambda known: [1, 2])
    assert assert_loads_as(system).kinds[0].target is GaussianNB
    content = archive.read(PATH)
    assert [kind and kind["name"] for kind in content["kinds"]] == [None, "naive-bayes"]
    assert (content["format"], caplog.messages) == (3, [])
    assert b"naive-bayes" not in PATH.read_bytes()


def test_each_estimator_is_loaded_as_its_own_kind_and_a_tuned_one_as_its_choice():
    tuned = {"name": BAYES, "tune": {"var_smoothing": [0.5]}}
    loaded = assert_loads_as(save(member=["naive-bayes", DummyClassifier(), tuned]))
    assert [kind.target for kind in loaded.kinds[1:]] == [DummyClassifier, GaussianNB]
    assert loaded.kinds[2].options["var_smoothing"] == 0.5
    state = archive.read(PATH)["members"][2]["models"][0]["state"]
    assert "probe" in state["estimator"]


def test_an_estimator_that_saw_one_class_is_saved_without_a_state():
    assert_loads_as(save(member=BAYES, pool={"name": lambda labels: labels == 1, "size": 1}))


def test_the_labels_come_back_as_python_gave_them():
    class_list = replace(ROWS.class_list, values=np.array([False, True]))
    loaded = assert_loads_as(save(replace(ROWS, class_list=class_list)))
    assert_array_equal(loaded.class_list.values, [False, True], strict=True)


def test_saving_training_rows_is_warned_of(caplog):
    save(member="knn")
    assert caplog.messages[0].startswith("m.mcs holds training rows, as knn needs them to predict")


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"member": Mine}, "a model file cannot hold .*Mine without running its code"),
        ({"member": Foreign}, "a model file cannot hold .*Foreign without running its code"),
        ({"correct": BY_BATCH}, "answers a row by the rows beside it"),
    ],
)
def test_what_cannot_be_loaded_is_refused_before_training_and_again_on_saving(stages, message):
    with pytest.raises(InputError, match=message):
        check_savable(Method.of({"member": "naive-bayes", **stages}))
    with pytest.raises(InputError, match=message):
        save(**stages)


def test_any_member_may_teach_a_net_that_is_saved():
    check_savable(Method.of({"member": Mine, "distil": "bp"}))


def test_an_unregistered_step_and_a_state_that_is_not_plain_data_are_refused():
    with pytest.raises(InputError, match=r"a file cannot name .*; register it with its decorator"):
        save(fusion=lambda supports: supports[0])
    catalog.register("member", "mine", Mine)
    with pytest.raises(InputError, match=r"cannot save m\.mcs: set is not plain data"):
        save(member="mine")


def test_a_missing_file_one_of_the_other_kind_and_one_of_the_next_format_are_refused():
    with pytest.raises(InputError, match=r"m\.mcs"):
        SavedModel.load(PATH)
    save()
    message = "was made by `mcs fit`, not by `mcs fuse --save`"
    with pytest.raises(InputError, match=message), reading_file(PATH, BLEND):
        pass
    archive.write(PATH, archive.read(PATH) | {"format": 4})
    with pytest.raises(InputError, match="has the newer format 4; upgrade mcs"):
        SavedModel.load(PATH)


def test_an_older_file_that_answers_a_row_by_its_batch_is_warned_of(caplog):
    save()
    content = archive.read(PATH)
    content["steps"]["correct"] = BY_BATCH
    content["states"]["correct"] = None
    archive.write(PATH, content)
    SavedModel.load(PATH)
    assert "this mcs model answers a row by the rows beside it; make it again" in caplog.text


def test_a_probe_has_an_estimators_most_detailed_outputs_on_eight_rows():
    bayes = GaussianNB().fit(X, Y)
    ridge = RidgeClassifier().fit(X, Y)
    for estimator, outputs in [(bayes, bayes.predict_proba), (ridge, ridge.decision_function)]:
        saved = frozen.freeze(estimator, takes_numbers=True)
        assert saved["probe"].shape == (8, 2)
        assert_array_equal(saved["outputs"], outputs(saved["probe"]))


def test_labels_that_are_words_are_probed_as_their_positions():
    class Wordy:
        classes_ = np.array(["no", "yes"])

        def predict(self, rows):
            return np.array(["yes", "no", "yes"])

    assert frozen._outputs(Wordy(), None).tolist() == [1, 0, 1]


def test_there_is_no_probe_for_an_estimator_that_takes_no_random_numbers():
    assert "probe" not in frozen.freeze(GaussianNB().fit(X, Y), takes_numbers=False)
    on_codes = CategoricalNB().fit(np.eye(9), np.arange(9) % 2)  # it refuses negative ones
    assert "probe" not in frozen.freeze(on_codes, takes_numbers=True)


def test_outputs_may_move_by_a_millionth():
    saved = frozen.freeze(GaussianNB().fit(X, Y), takes_numbers=True)
    saved["outputs"] += 0.9e-6
    assert isinstance(frozen.thaw(saved, "1.2.3"), GaussianNB)
    saved["outputs"] += 0.3e-6
    with pytest.raises(InputError, match=r"\(its outputs differ\); install scikit-learn==1\.2\.3"):
        frozen.thaw(saved, "1.2.3")


def test_a_pipeline_with_a_folder_of_pickles_is_not_loaded():
    saved = frozen.freeze(Pipeline([("a", GaussianNB())], memory="cache"), takes_numbers=False)
    with pytest.raises(InputError, match=r"^'memory' names a file or a folder"):
        frozen.thaw(saved, "1.2.3")


def test_a_mapping_that_names_no_class_is_no_reason_to_refuse_an_estimator():
    estimator = GaussianNB(priors=[{"name": "plain"}, {"name": 1.5}, {}])
    assert frozen.thaw(frozen.freeze(estimator, takes_numbers=False), "").priors == estimator.priors


def test_a_refusal_names_the_estimator_and_its_first_part_that_cannot_be_checked():
    with pytest.raises(InputError, match="cannot hold Foreign, which could not be checked"):
        frozen.require_savable(Foreign())
    with pytest.raises(InputError, match=r"cannot hold GaussianNB with builtins\.abs in it"):
        frozen.require_savable(GaussianNB(priors=[len, abs]))
