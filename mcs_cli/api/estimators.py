"""Each member as a scikit-learn classifier, with the member's options as its parameters.

The member `text` has none, as it can take no array of numbers; it is `Ensemble("text")`.

The parameters are written out so that editors and type checkers can show them. Values are checked
by the member, and a test holds each class's names, types and defaults equal to the member's.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from sklearn.utils.validation import check_is_fitted

from mcs_cli.api.estimator_base import Classifier, Seed, StageChoice


class MemberClassifier(Classifier):
    """One member, fitted to all rows.

    Attributes
    ----------
    classes_ : array
    n_features_in_ : int
    feature_names_in_ : array of str
    """

    catalog_name: ClassVar[str]  # the member's name in a spec

    def _choices(self) -> Mapping[str, object]:
        return {"member": self}

    @property
    def n_iter_(self) -> int:
        """The steps that training took, for a member that takes steps."""
        check_is_fitted(self, "system_")
        model = self.system_.members[0]["models"][0]
        state = model["state"] or {}
        if "steps" not in state:
            raise AttributeError(f"{type(self).__name__} is not trained in steps")
        return state["steps"]


@dataclass(kw_only=True, eq=False, repr=False)
class BPClassifier(MemberClassifier):
    """A net with one hidden layer, trained by back-propagation.

    Parameters
    ----------
    hidden : int, "root", "half" or "wide", default="root"
        The number of hidden units. "root" is √(inputs + classes) + 5, "half" is
        (inputs + classes) / 2, and "wide" is classes × half, up to 128.
    decay : float, default=1.0
        The strength of the L2 penalty, which is added to the cross-entropy summed over the rows.
    max_iter : int, default=100
        The maximum number of L-BFGS iterations.
    init : str, dict or function, default=None
        A search that finds the starting weights, such as "pso". With None they are random.
    max_rows : int, default=None
        Train on a sample of this many rows.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> BPClassifier(hidden=4, init={"name": "pso", "steps": 5}).fit(X, y).predict(X[:2])
    array([0, 0])
    """

    catalog_name = "bp"

    hidden: int | Literal["root", "half", "wide"] = "root"
    decay: float = 1.0
    max_iter: int = 100
    init: StageChoice | None = None
    max_rows: int | None = None
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class EvidentialNetClassifier(MemberClassifier):
    """A net with an output for each set of classes that overlap; its outputs are masses.

    Parameters
    ----------
    hidden : int, "root", "half" or "wide", default="root"
        The number of hidden units, as in `BPClassifier`.
    decay : float, default=1.0
        The strength of the L2 penalty, which is added to the cross-entropy summed over the rows.
    max_iter : int, default=100
        The maximum number of L-BFGS iterations.
    init : str, dict or function, default=None
        A search that finds the starting weights, such as "pso". With None they are random.
    neighbours : int, default=5
        How many nearest neighbours decide whether a row lies where classes overlap. SMOTE uses
        as many.
    mixed_sets : int, default=32
        How many of the commonest sets of overlapping classes get an output.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "evidential-net"

    hidden: int | Literal["root", "half", "wide"] = "root"
    decay: float = 1.0
    max_iter: int = 100
    init: StageChoice | None = None
    neighbours: int = 5
    mixed_sets: int = 32
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class DirichletNetClassifier(MemberClassifier):
    """A net that outputs evidence for each class. Little evidence means much mass on ignorance.

    Parameters
    ----------
    hidden : int, "root", "half" or "wide", default=32
        The number of hidden units, as in `BPClassifier`.
    decay : float, default=3.0
        The strength of the L2 penalty, which is added to the loss summed over the rows.
    max_iter : int, default=100
        The maximum number of L-BFGS iterations.
    init : str, dict or function, default=None
        A search that finds the starting weights, such as "pso". With None they are random.
    kl : float, default=0.01
        The final weight of the KL term in the loss, which penalises evidence for wrong classes.
        A larger one puts more mass on ignorance.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "dirichlet-net"

    hidden: int | Literal["root", "half", "wide"] = 32
    decay: float = 3.0
    max_iter: int = 100
    init: StageChoice | None = None
    kl: float = 0.01
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class PrototypeNetClassifier(MemberClassifier):
    """Prototypes that each give evidence by their distance, combined by Dempster's rule.

    Parameters
    ----------
    prototypes : int, default=5
        The number of prototypes for each class. They start from k-means.
    max_iter : int, default=60
        The maximum number of L-BFGS iterations.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "prototype-net"

    prototypes: int = 5
    max_iter: int = 60
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class LogisticClassifier(MemberClassifier):
    """Multinomial logistic regression on standardised inputs.

    Parameters
    ----------
    decay : float, default=1.0
        The strength of the L2 penalty, which is added to the cross-entropy summed over the rows.
    max_iter : int, default=200
        The maximum number of L-BFGS iterations.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "logistic"

    decay: float = 1.0
    max_iter: int = 200
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class PerceptronClassifier(MemberClassifier):
    """A perceptron for each class against the rest; supports are a softmax of the margins.

    Parameters
    ----------
    max_iter : int, default=10
        The maximum number of passes over the rows.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "perceptron"

    max_iter: int = 10
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class NaiveBayesClassifier(MemberClassifier):
    """Naive Bayes, with Gaussians for numbers and Laplace-smoothed counts for categories.

    Whether a value is missing is counted in the same way as a category.

    Parameters
    ----------
    smoothing : float, default=1e-6
        The share of a column's variance that is added to each class's variance.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "naive-bayes"

    smoothing: float = 1e-6
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class SwarmNaiveBayesClassifier(MemberClassifier):
    """Naive Bayes with a weight in [0, 1] per feature, searched for the best training accuracy.

    Parameters
    ----------
    smoothing : float, default=1e-6
        The share of a column's variance that is added to each class's variance.
    search : str, dict or function, default="pso"
        The search that finds the weights.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> SwarmNaiveBayesClassifier(search={"name": "ga", "steps": 10}).fit(X, y).predict(X[:2])
    array([0, 0])
    """

    catalog_name = "pso-naive-bayes"

    smoothing: float = 1e-6
    search: StageChoice = "pso"
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class KNNClassifier(MemberClassifier):
    """k-nearest neighbours: a vote of the nearest training rows.

    Parameters
    ----------
    neighbours : int, default=5
        How many rows vote.
    weighted : bool, default=False
        Whether each vote is weighted by the inverse of its distance.
    scale : "standard" or "range", default="standard"
        Whether numeric columns are standardised, or scaled to the range [0, 1].
    max_rows : int, default=None
        Keep only a sample of this many rows.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "knn"

    neighbours: int = 5
    weighted: bool = False
    scale: Literal["standard", "range"] = "standard"
    max_rows: int | None = None
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class EvidentialKNNClassifier(MemberClassifier):
    """Each neighbour supports its class by its nearness, and leaves the rest to ignorance.

    Parameters
    ----------
    neighbours : int, default=5
        How many rows give evidence.
    alpha : float, default=0.95
        The mass that a neighbour at distance 0 gives its class.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "evidential-knn"

    neighbours: int = 5
    alpha: float = 0.95
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class GaussianBPAClassifier(MemberClassifier):
    """Masses from each column's Gaussian densities, combined by Dempster's rule.

    In each column, the set of the k likeliest classes gets the k-th density as its mass.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "gaussian-bpa"

    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class SVMClassifier(MemberClassifier):
    """One SVM per pair of classes, with supports calibrated on held-out rows.

    Parameters
    ----------
    kernel : "rbf" or "linear", default="rbf"
        The Gaussian or the linear kernel.
    C : float, default=1.0
        The cost of a margin error.
    gamma : float, default=None
        The factor in the kernel exp(-gamma × squared distance). With None it is one over the
        summed variance of the inputs.
    scale : "standard" or "range", default="standard"
        Whether numeric columns are standardised, or scaled to the range [0, 1].
    max_rows : int, default=None
        Train on a sample of this many rows.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "svm"

    kernel: Literal["rbf", "linear"] = "rbf"
    C: float = 1.0
    gamma: float | None = None
    scale: Literal["standard", "range"] = "standard"
    max_rows: int | None = None
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class LSSVMClassifier(MemberClassifier):
    """A Gaussian-kernel least-squares SVM, each class against the rest.

    Parameters
    ----------
    C : float, default=10.0
        The cost of a squared error.
    gamma : float, default=None
        The factor in the kernel, as in `SVMClassifier`.
    centres : int, default=600
        The number of kernel centres. The solution is exact up to this many rows.
    max_rows : int, default=20000
        Train on a sample of this many rows.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "lssvm"

    C: float = 10.0
    gamma: float | None = None
    centres: int = 600
    max_rows: int = 20_000
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedLSSVMClassifier(MemberClassifier):
    """AdaBoost (SAMME) over least-squares SVMs.

    Parameters
    ----------
    C : float, default=10.0
        The cost of a squared error.
    gamma : float, default=None
        The factor in the kernel, as in `SVMClassifier`.
    centres : int, default=600
        The number of kernel centres. The solution is exact up to this many rows.
    max_rows : int, default=20000
        Train on a sample of this many rows.
    rounds : int, default=10
        The maximum number of boosting rounds, each of which fits one SVM.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "adaboost-lssvm"

    C: float = 10.0
    gamma: float | None = None
    centres: int = 600
    max_rows: int = 20_000
    rounds: int = 10
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(MemberClassifier):
    """A C4.5 tree: gain ratio, multiway splits, fractional rows and error-based pruning.

    Parameters
    ----------
    min_leaf : int, default=2
        A split needs at least two branches with this many rows.
    confidence : float, default=0.25
        The confidence level of pruning. A lower one prunes more.
    prune : bool, default=True
        Whether to prune, with subtree raising.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.

    Examples
    --------
    A DataFrame may have text and gaps.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"sky": ["sun", "rain"] * 5, "wind": [1.0, 2.0, None, 1.0, 2.0] * 2})
    >>> C45Classifier().fit(X, ["go", "stay"] * 5).predict({"sky": "rain", "wind": None}).tolist()
    ['stay']
    """

    catalog_name = "c45"

    min_leaf: int = 2
    confidence: float = 0.25
    prune: bool = True
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(MemberClassifier):
    """An unpruned binary tree (CART), which splits categories into two sets.

    Parameters
    ----------
    criterion : "gini" or "entropy", default="gini"
        The impurity that a split reduces.
    max_depth : int, default=None
        The maximum depth. With 1 the tree is a stump.
    min_samples_leaf : int, default=1
        The minimum number of rows in a leaf.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "tree"

    criterion: Literal["gini", "entropy"] = "gini"
    max_depth: int | None = None
    min_samples_leaf: int = 1
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class ForestClassifier(MemberClassifier):
    """A random forest, or extremely randomised trees.

    Parameters
    ----------
    trees : int, default=100
        The number of trees.
    extra : bool, default=False
        Whether to grow extra trees, which split at random thresholds and do not bootstrap.
    min_leaf : int, default=1
        The minimum number of rows in a leaf.
    max_rows : int, default=None
        Grow each tree on a sample of this many rows.
    features : float, default=None
        The share of columns to try at a node. With None, √columns are tried.
    min_distinct : int, default=1
        The minimum number of distinct rows in a leaf, whatever their weights.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "forest"

    trees: int = 100
    extra: bool = False
    min_leaf: int = 1
    max_rows: int | None = None
    features: float | None = None
    min_distinct: int = 1
    random_state: Seed = 0


@dataclass(kw_only=True, eq=False, repr=False)
class BoostingClassifier(MemberClassifier):
    """LightGBM's gradient-boosted trees, stopped early on a tenth of the training rows.

    Parameters
    ----------
    rounds : int, default=1000
        The maximum number of boosting rounds.
    rate : float, default=0.06
        The learning rate.
    leaves : int, default=31
        The maximum number of leaves in a tree.
    min_leaf : int, default=20
        The minimum number of rows in a leaf. It is lowered on small data.
    rows : float, default=0.8
        The share of rows for each tree.
    features : float, default=0.6
        The share of columns for each tree.
    extra : bool, default=False
        Whether to split at random thresholds. Categorical columns then go to LightGBM as they
        are, however many categories they have.
    max_rows : int, default=None
        Train on a sample of this many rows.
    min_distinct : int, default=1
        The minimum number of distinct rows in a leaf, whatever their weights.
    bins : int, default=255
        The maximum number of bins for a numeric column.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    """

    catalog_name = "boosting"

    rounds: int = 1000
    rate: float = 0.06
    leaves: int = 31
    min_leaf: int = 20
    rows: float = 0.8
    features: float = 0.6
    extra: bool = False
    max_rows: int | None = None
    min_distinct: int = 1
    bins: int = 255
    random_state: Seed = 0
