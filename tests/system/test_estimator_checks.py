"""The checks of an estimator's arrays, at the very edge of what they allow."""

import copy
import functools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from mcs_cli.system.estimator_checks import is_sound, parts_of, unlisted_part

X = np.arange(20.0).reshape(10, 2)
Y = np.arange(10) % 3


def named(type_name, **attributes):
    """A stand-in for an object of this type, for arrays that the real one would not accept."""
    return type(type_name, (SimpleNamespace,), {})(**attributes)


def edited(estimator, **attributes):
    estimator = copy.copy(estimator)
    vars(estimator).update(attributes)
    return estimator


def test_parts_are_found_in_containers_and_attributes_inner_ones_first_and_cycles_end():
    inner = [object() for _ in range(4)]
    holder = SimpleNamespace(by_name={"a": inner[0]}, pair=(inner[1], {inner[2]}, "text", 1))
    holder.arrays = [np.array([inner[3]]), np.zeros(2)]
    holder.itself = holder
    found = [part for part in parts_of(holder) if type(part) in (object, SimpleNamespace)]
    assert found[:4] == inner
    assert found[-1] is holder
    assert not any(isinstance(part, str | int | float) for part in parts_of(holder))


def test_a_part_that_is_not_listed_is_named():
    class Perceptron:
        """It has a listed name, but is not scikit-learn's."""

        def fit(self):
            pass

    for part, name in [
        (SVC(), None),
        (GaussianProcessClassifier(), "GaussianProcessClassifier"),
        (Perceptron(), "Perceptron"),
        (SVC().fit, "a function"),
        (functools.partial(len), "a function"),
    ]:
        assert unlisted_part(edited(LogisticRegression(), hidden=[part])) == name


def test_an_unfitted_estimator_is_sound_unless_an_attribute_takes_a_methods_place():
    assert is_sound(SVC())
    assert not is_sound(edited(SVC(), predict=1))
    assert not is_sound(edited(SVC(), classes_=[0, 1]))  # fitted, but without its arrays


def test_a_sparse_matrix_is_checked_in_full():
    matrix = sparse.csr_matrix(np.eye(2))
    assert is_sound([matrix])
    matrix.indices[1] = 2
    assert not is_sound([matrix])


def tree(left=(1, -1, -1), right=(2, -1, -1), feature=(1, -2, -2), **changes):
    arrays = {"children_left": left, "children_right": right, "feature": feature}
    attributes = {key: np.array(values, int) for key, values in arrays.items()}
    sizes = {"node_count": len(left), "capacity": len(left), "value": np.zeros(len(left))}
    return named("Tree", **attributes | sizes | changes)


def test_a_tree_must_lead_down_to_leaves_and_read_its_own_columns():
    def sound(tree):
        return is_sound(named("DecisionTreeClassifier", tree_=tree, n_features_in_=2))

    assert sound(tree())
    assert sound(tree(feature=(0, 9, 9)))
    assert sound(tree([-1], [-1], [-2]))
    for faulty in (
        tree(right=(3, -1, -1)),
        tree(left=(0, -1, -1)),
        tree(left=(1, 2, -1), right=(2, 1, -1), feature=(0, 0, 0)),
        tree(feature=(2, 0, 0)),
        tree(feature=(-1, 0, 0)),
        tree(node_count=0),
        tree(capacity=2),
        tree(value=np.zeros(2)),
        named("Shrub", **vars(tree())),
    ):
        assert not sound(faulty)


def test_a_bare_tree_is_sound_only_in_an_owner_that_checks_it():
    fitted = DecisionTreeClassifier().fit(X, Y)
    assert is_sound(fitted)
    assert not is_sound(edited(LogisticRegression(), a=fitted, b=fitted.tree_))


def test_gradient_boosting_needs_a_starting_score_for_each_column_of_trees_and_their_width():
    def sound(scores, width):
        stage = [named("DecisionTreeRegressor", tree_=tree(), n_features_in_=2)] * 3
        booster = named("GradientBoostingClassifier", n_features_in_=width)
        booster.estimators_ = np.array([stage] * 2)
        booster._raw_predict_init = lambda rows: np.zeros((len(rows), scores))
        return is_sound(booster)

    assert [sound(3, width=2), sound(2, width=2), sound(3, width=1)] == [True, False, False]


def test_histogram_boosting_is_sound_on_numbers_alone():
    fields = ["is_leaf", "left", "right", "feature_idx", "is_categorical"]
    leaf = (1, 0, 0, 0, 0)

    def sound(*nodes, **changes):
        predictor = named("TreePredictor", nodes=np.array(list(nodes), [(f, int) for f in fields]))
        attributes = {"_predictors": [[predictor]], "_preprocessor": None, "n_features_in_": 2}
        return is_sound(named("HistGradientBoostingClassifier", **attributes | changes))

    assert sound((0, 1, 2, 1, 0), leaf, leaf)
    assert sound(leaf)
    assert not sound()
    assert not sound((0, 1, 2, 2, 0), leaf, leaf)
    assert not sound((0, 1, 2, 1, 1), leaf, leaf)
    assert not sound(leaf, _preprocessor="categories")
    assert not sound(leaf, _in_fit=True)


def test_neighbours_need_a_row_and_a_known_label_for_each_sample():
    fitted = KNeighborsClassifier(algorithm="brute").fit(X, Y)
    assert is_sound(fitted)
    assert is_sound(NearestNeighbors().fit(X))
    for changes in ({"_fit_X": X[:9]}, {"_y": Y[:9]}, {"_y": Y + 1}):
        assert not is_sound(edited(fitted, **changes))


def test_a_search_tree_must_hold_each_row_once_and_end_in_leaves():
    fitted = NearestNeighbors().fit(X)
    in_order = np.arange(10)

    def sound(kind="KDTree", points=X, order=in_order, leaves=(0, 1, 1), ends=(0, 10), corners=2):
        fields = [("idx_start", int), ("idx_end", int), ("is_leaf", int)]
        nodes = np.array([(*ends, is_leaf) for is_leaf in leaves], fields)
        arrays = (points, order, nodes, np.zeros((corners, len(leaves), 2)))
        return is_sound(edited(fitted, _tree=named(kind, get_arrays=lambda: arrays)))

    assert sound(order=in_order[::-1], ends=(10, 10))
    assert sound("BallTree", corners=1, leaves=(0, 0, 0, 1, 1, 1, 1))
    assert sound(leaves=(0, 0, 1, 1, 1))
    for fault in (
        {"points": X[:9]},
        {"order": in_order.clip(1)},
        {"ends": (11, 10)},
        {"ends": (0, 11)},
        {"leaves": (0, 1)},
        {"leaves": (0, 0, 1)},
        {"corners": 1},
    ):
        assert not sound(**fault)


def test_every_array_of_an_svm_must_fit_its_vectors_and_classes():
    fitted = SVC().fit(X, np.arange(10) % 4)
    vectors = len(fitted.support_)
    assert is_sound(fitted)
    assert is_sound(SVC().fit(X, Y % 2))
    assert is_sound(SVR().fit(X, Y))
    assert is_sound(edited(fitted, _n_support=np.array([vectors, 0, 0, 0])))
    assert is_sound(edited(fitted, _probA=np.zeros(6), _probB=np.zeros(6)))
    one_class = {
        "classes_": [0],
        "_n_support": np.array([vectors]),
        "_dual_coef_": np.zeros((0, vectors)),
        "_intercept_": np.zeros(0),
    }
    for changes in (
        one_class,
        {"_impl": "one_class"},
        {"kernel": "precomputed"},
        {"_n_support": np.array([vectors, 1, -1, 0])},
        {"_n_support": np.array([vectors, 1, 0, 0])},
        {"_n_support": np.array([vectors, 0, 0])},
        {"support_vectors_": np.zeros((vectors, 1))},
        {"_dual_coef_": np.zeros((vectors, 3))},
        {"_dual_coef_": sparse.csr_matrix((3, vectors))},
        {"_intercept_": np.zeros(5)},
        {"_probA": np.zeros(6)},
        {"_probA": np.zeros(1), "_probB": np.zeros(1)},
        {"probability": True},  # without the sigmoids
    ):
        assert not is_sound(edited(fitted, **changes)), changes


def test_k_means_needs_a_centre_as_wide_as_its_rows():
    def sound(*shape):
        return is_sound(edited(KMeans(), cluster_centers_=np.zeros(shape), n_features_in_=2))

    assert [sound(1, 2), sound(0, 2), sound(2, 1)] == [True, False, False]


@pytest.mark.parametrize(
    ("options", "widths"),
    [
        ({}, [4, 2]),
        ({"drop": "first"}, [3, 1]),
        ({"drop": [3, 1]}, [3, 1]),
        ({"drop": "if_binary"}, [4, 1]),
        ({"min_frequency": 2}, [3, 2]),
    ],
)
def test_each_column_of_a_one_hot_encoder_needs_room_for_its_codes(options, widths):
    fitted = OneHotEncoder(**options).fit([[0, 0], [0, 0], [1, 0], [1, 1], [2, 1], [3, 1]])
    assert fitted._n_features_outs == widths
    assert is_sound(fitted)
    first, second = widths
    for narrower in ([first - 1, second], [first, second - 1], [first]):
        assert not is_sound(edited(fitted, _n_features_outs=narrower))


def test_a_vocabulary_may_name_only_the_columns_that_there_are():
    assert is_sound(edited(CountVectorizer(), vocabulary_={"a": 1, "b": 0}))
    assert not is_sound(edited(CountVectorizer(), vocabulary_={"a": 2, "b": 0}))
