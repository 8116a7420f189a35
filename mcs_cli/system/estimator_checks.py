"""Which of scikit-learn's estimators a model file may hold, and the checks of their arrays.

Some estimators follow stored indices in compiled code without checking them, so an edited file
could crash the process. Each type listed here either never does so, or has a check below.

The checks take `Any`: they read private attributes of objects that may be anything at all. A check
that fails on a missing or mistyped attribute counts as a refusal.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array

# These predict through NumPy's checked operations, or through parts that are checked themselves.
_HARMLESS = """
    AdaBoostClassifier AdaBoostRegressor BaggingClassifier BaggingRegressor CalibratedClassifierCV
    ExtraTreesClassifier ExtraTreesRegressor FixedThresholdClassifier FrozenEstimator
    OneVsOneClassifier OneVsRestClassifier OutputCodeClassifier RandomForestClassifier
    RandomForestRegressor RandomTreesEmbedding SelfTrainingClassifier StackingClassifier
    VotingClassifier _BinMapper _ConstantPredictor _SigmoidCalibration _TemperatureScaling

    BernoulliNB CategoricalNB ComplementNB DummyClassifier DummyRegressor GaussianNB
    LabelPropagation LabelSpreading LinearDiscriminantAnalysis LinearSVC LogisticRegression
    LogisticRegressionCV MLPClassifier MultinomialNB NearestCentroid PassiveAggressiveClassifier
    Perceptron QuadraticDiscriminantAnalysis RidgeClassifier RidgeClassifierCV SGDClassifier

    ARDRegression BayesianRidge ElasticNet ElasticNetCV HuberRegressor IsotonicRegression Lars
    LarsCV Lasso LassoCV LassoLars LassoLarsCV LassoLarsIC LinearRegression LinearSVR
    PLSRegression Ridge RidgeCV SGDRegressor

    Binarizer ColumnTransformer FeatureUnion FunctionTransformer HashingVectorizer KBinsDiscretizer
    KNNImputer KernelCenterer LabelBinarizer LabelEncoder MaxAbsScaler MinMaxScaler
    MissingIndicator Normalizer OrdinalEncoder Pipeline PolynomialFeatures PowerTransformer
    QuantileTransformer RobustScaler SimpleImputer StandardScaler TargetEncoder TfidfTransformer

    AdditiveChi2Sampler BernoulliRBM DictionaryLearning FactorAnalysis FastICA
    GaussianRandomProjection IncrementalPCA Isomap KernelPCA LatentDirichletAllocation
    LocallyLinearEmbedding MiniBatchDictionaryLearning MiniBatchNMF MiniBatchSparsePCA NMF
    NeighborhoodComponentsAnalysis Nystroem PCA PolynomialCountSketch RBFSampler SkewedChi2Sampler
    SparsePCA SparseRandomProjection TruncatedSVD

    GenericUnivariateSelect RFE RFECV SelectFdr SelectFpr SelectFromModel SelectFwe SelectKBest
    SelectPercentile SequentialFeatureSelector VarianceThreshold
"""
HARMLESS = frozenset(_HARMLESS.split())
NO_CHILD = -1  # at a leaf of a decision tree


def unlisted_part(estimator: object) -> str | None:
    """The name of a part that a model file may not hold, if any. The estimator may be unfitted."""
    for part in parts_of(estimator):
        if inspect.ismethod(part) or isinstance(part, functools.partial):
            return "a function"  # which could hide an estimator from these checks
        part_type = type(part)
        if hasattr(part_type, "fit") and not _is_listed(part_type):
            return part_type.__name__
    return None


def _is_listed(estimator_type: type) -> bool:
    if not estimator_type.__module__.startswith("sklearn."):
        return False
    return estimator_type.__name__ in HARMLESS or estimator_type.__name__ in CHECKS


def is_sound(estimator: object) -> bool:
    """Whether all stored indices and shapes are such that compiled code stays in bounds."""
    try:
        for part, owner in _walk(estimator, owner=None, seen=set()):
            if not _part_is_sound(part, owner):
                return False
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return True


def parts_of(estimator: object) -> Iterator[Any]:
    """The estimator and every object within it."""
    for part, _ in _walk(estimator, owner=None, seen=set()):
        yield part


def _walk(
    part: object, owner: object, seen: set[tuple[int, int]]
) -> Iterator[tuple[object, object]]:
    """Each object within `part`, with its owner: the object in whose attribute it is found.

    Inner objects come first, so that they have been checked before a check of their owner calls
    them. An object with several owners comes once for each.
    """
    if isinstance(part, str | int | float | type | None):
        return
    visit = (id(part), id(owner))
    if visit in seen:
        return
    seen.add(visit)
    for item in _items_of(part):
        yield from _walk(item, owner, seen)
    for attribute in getattr(part, "__dict__", {}).values():
        yield from _walk(attribute, part, seen)
    yield part, owner


def _items_of(part: object) -> Iterable[object]:
    """The objects in a container. Anything else has none."""
    if isinstance(part, dict):
        return part.values()
    if isinstance(part, list | tuple | set):
        return part
    if isinstance(part, np.ndarray) and part.dtype == object:
        return part.flat
    return ()


def _part_is_sound(part: Any, owner: object) -> bool:
    """Whether one object passes the check for its type, if there is one."""
    if _overrides_a_method(part):
        return False
    if type(part).__module__.startswith("scipy.sparse"):
        part.check_format(full_check=True)  # raises ValueError
        return True
    name = type(part).__name__
    if name in CHECKED_WITH_OWNER:
        owners_check = CHECKS.get(type(owner).__name__)
        return owners_check is CHECKED_WITH_OWNER[name]
    if name in CHECKS and _is_fitted(part):
        return bool(CHECKS[name](part))
    return True


def _overrides_a_method(part: object) -> bool:
    """Whether an attribute takes a method's place, which could switch off a check of the inputs."""
    for name in getattr(part, "__dict__", {}):
        if inspect.isfunction(getattr(type(part), name, None)):
            return True
    return False


def _is_fitted(estimator: object) -> bool:
    """Whether an estimator is fitted, by the test that scikit-learn makes before it predicts.

    So an unfitted one, such as the template that an ensemble copies, needs no check.
    """
    return any(name.endswith("_") for name in vars(estimator))


def _within(indices: Array, end: int) -> bool:
    """Whether every index is at least 0 and less than `end`."""
    return bool(((indices >= 0) & (indices < end)).all())


def _branches_are_sound(
    is_leaf: Array, left: Array, right: Array, columns: Array, width: int
) -> bool:
    """Whether every walk down a tree ends at a leaf, and reads only `width` columns on the way.

    The arrays have a value for each node. Walks end if children come after their parents.
    """
    node_count = len(is_leaf)
    if node_count == 0:
        return False
    parents = np.flatnonzero(~is_leaf)
    for children in (left[parents], right[parents]):
        if not _within(children, node_count) or (children <= parents).any():
            return False
    return _within(columns[parents], width)


def _tree_is_sound(tree: Any, width: int) -> bool:
    """Check the `tree_` of a decision tree that is given rows of `width` columns."""
    if type(tree).__name__ != "Tree":
        return False
    if not 0 < tree.node_count <= tree.capacity or tree.value.size < tree.node_count:
        return False
    is_leaf = tree.children_left == NO_CHILD
    return _branches_are_sound(
        is_leaf, tree.children_left, tree.children_right, tree.feature, width
    )


def _decision_tree_is_sound(estimator: Any) -> bool:
    return _tree_is_sound(estimator.tree_, estimator.n_features_in_)


def _gradient_boosting_is_sound(estimator: Any) -> bool:
    """Check the trees against the booster's width, since it hands them its input unchecked.

    A stage has a tree for each column of the starting scores, and adds to that column.
    """
    width = estimator.n_features_in_
    trees = estimator.estimators_  # (stage, column of the scores)
    for tree in trees.flat:
        if not _tree_is_sound(tree.tree_, width):
            return False
    starting_scores = estimator._raw_predict_init(np.zeros((1, width)))
    return starting_scores.shape == (1, trees.shape[1])


def _histogram_boosting_is_sound(estimator: Any) -> bool:
    """Check histogram boosting, which is allowed on numbers alone.

    For categories it holds a function, which a model file does not allow.
    """
    if estimator._preprocessor is not None:
        return False
    if hasattr(estimator, "_in_fit"):  # which makes it skip the check of its input
        return False
    width = estimator.n_features_in_
    for part in parts_of(estimator):
        if type(part).__name__ == "TreePredictor" and not _predictor_is_sound(part.nodes, width):
            return False
    return True


def _predictor_is_sound(nodes: Array, width: int) -> bool:
    """Check one tree of histogram boosting, whose nodes are an array of records."""
    if nodes["is_categorical"].any():
        return False
    is_leaf = nodes["is_leaf"] > 0
    return _branches_are_sound(is_leaf, nodes["left"], nodes["right"], nodes["feature_idx"], width)


def _neighbours_are_sound(estimator: Any) -> bool:
    """Check the stored rows of a nearest-neighbours estimator, their labels and their tree."""
    rows = estimator.n_samples_fit_
    shape = (rows, estimator.n_features_in_)
    if estimator._fit_X.shape != shape:
        return False
    if hasattr(estimator, "classes_"):
        labels = estimator._y
        if labels.shape != (rows,) or not _within(labels, len(estimator.classes_)):
            return False
    return estimator._tree is None or _search_tree_is_sound(estimator._tree, shape)


def _search_tree_is_sound(tree: Any, shape: tuple[int, int]) -> bool:
    """Check a k-d tree or a ball tree over points of this shape.

    Node i has the children 2i + 1 and 2i + 2, and holds the points in a stretch of `order`.
    """
    points, order, nodes, bounds = tree.get_arrays()
    rows, width = shape
    if points.shape != shape or not np.array_equal(np.sort(order), np.arange(rows)):
        return False
    if not _within(nodes["idx_start"], rows + 1) or not _within(nodes["idx_end"], rows + 1):
        return False
    # The children of the later half of the nodes would lie past the end.
    if len(nodes) % 2 == 0 or not nodes["is_leaf"][len(nodes) // 2 :].all():
        return False
    # A node is bounded by two corners of a box, or by the centre of a ball.
    points_per_bound = {"KDTree": 2, "BallTree": 1}[type(tree).__name__]
    return bounds.shape == (points_per_bound, len(nodes), width)


def _svm_is_sound(estimator: Any) -> bool:
    """Check an SVM. libsvm takes the sizes of all its arrays from `support_` and `_n_support`."""
    if estimator._impl != type(estimator)._impl:
        return False
    if estimator.kernel not in ("linear", "poly", "rbf", "sigmoid"):
        return False

    vectors = len(estimator.support_)
    vectors_per_class = estimator._n_support
    is_classifier = hasattr(type(estimator), "decision_function")
    if is_classifier:
        classes = len(estimator.classes_)
        if classes < 2 or not _within(vectors_per_class, vectors + 1):
            return False
        if vectors_per_class.sum() != vectors:
            return False
    else:
        classes = 2  # as libsvm lays out a regression

    # Each pair of classes has an intercept, and a sigmoid if the SVM gives probabilities.
    pairs = classes * (classes - 1) // 2
    sigmoid_shapes = [(pairs,)]
    if not hasattr(estimator, "predict_proba"):
        sigmoid_shapes.append((0,))
    return (
        vectors_per_class.shape == (classes,)
        and estimator.support_vectors_.shape == (vectors, estimator.n_features_in_)
        and estimator._dual_coef_.shape == (classes - 1, vectors)
        and estimator._dual_coef_.size == (classes - 1) * vectors  # even if it is sparse
        and estimator._intercept_.shape == (pairs,)
        and estimator._probA.shape == estimator._probB.shape
        and estimator._probA.shape in sigmoid_shapes
    )


def _k_means_is_sound(estimator: Any) -> bool:
    clusters, width = estimator.cluster_centers_.shape
    return clusters > 0 and width == estimator.n_features_in_


def _one_hot_encoder_is_sound(encoder: Any) -> bool:
    """Check that each column's codes fit its width in the sparse output, as SciPy trusts them."""
    widths = encoder._n_features_outs
    if len(widths) != len(encoder.categories_):
        return False
    for column, width in enumerate(widths):
        if not _within(_output_codes(encoder, column), width):
            return False
    return True


def _output_codes(encoder: Any, column: int) -> Array:
    """The codes that a one-hot encoder can give a column, after merging and dropping categories."""
    codes = np.arange(len(encoder.categories_[column]))
    if encoder._infrequent_enabled:
        merged_codes = encoder._default_to_infrequent_mappings[column]
        if merged_codes is not None:
            codes = merged_codes
    dropped_codes = encoder._drop_idx_after_grouping
    if dropped_codes is None or dropped_codes[column] is None:
        return codes
    dropped = dropped_codes[column]
    codes = codes[codes != dropped]
    return np.where(codes > dropped, codes - 1, codes)


def _vectorizer_is_sound(vectorizer: Any) -> bool:
    """Check a text vectorizer, whose vocabulary gives the columns of a sparse matrix."""
    columns = np.array(list(vectorizer.vocabulary_.values()))
    return _within(columns, len(columns))


CHECKS: dict[str, Callable[[Any], bool]] = {
    "DecisionTreeClassifier": _decision_tree_is_sound,
    "DecisionTreeRegressor": _decision_tree_is_sound,
    "ExtraTreeClassifier": _decision_tree_is_sound,
    "ExtraTreeRegressor": _decision_tree_is_sound,
    "GradientBoostingClassifier": _gradient_boosting_is_sound,
    "GradientBoostingRegressor": _gradient_boosting_is_sound,
    "HistGradientBoostingClassifier": _histogram_boosting_is_sound,
    "HistGradientBoostingRegressor": _histogram_boosting_is_sound,
    "KNeighborsClassifier": _neighbours_are_sound,
    "KNeighborsTransformer": _neighbours_are_sound,
    "NearestNeighbors": _neighbours_are_sound,
    "RadiusNeighborsClassifier": _neighbours_are_sound,
    "RadiusNeighborsTransformer": _neighbours_are_sound,
    "SVC": _svm_is_sound,
    "NuSVC": _svm_is_sound,
    "SVR": _svm_is_sound,
    "NuSVR": _svm_is_sound,
    "KMeans": _k_means_is_sound,
    "MiniBatchKMeans": _k_means_is_sound,
    "OneHotEncoder": _one_hot_encoder_is_sound,
    "CountVectorizer": _vectorizer_is_sound,
    "TfidfVectorizer": _vectorizer_is_sound,
}
# A bare tree is checked as a part of its owner, so its owner must be one that has this check.
CHECKED_WITH_OWNER = {
    "Tree": _decision_tree_is_sound,
    "TreePredictor": _histogram_boosting_is_sound,
    "KDTree": _neighbours_are_sound,
    "BallTree": _neighbours_are_sound,
}
