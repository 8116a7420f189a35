"""Each member as a scikit-learn classifier, with the member's options as its parameters."""

import inspect
from collections.abc import Mapping
from dataclasses import make_dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from sklearn.utils.validation import check_is_fitted

from mcs_cli.api.estimator_base import Classifier
from mcs_cli.registry import catalog
from mcs_cli.registry.options import option_help, options_of

_DOCSTRING = """{summary}

Parameters
----------
{options}random_state : int, RandomState or None, default=0

Attributes
----------
classes_ : array
n_features_in_ : int
feature_names_in_ : array of str

Examples
--------
>>> from sklearn.datasets import load_iris
>>> X, y = load_iris(return_X_y=True)
>>> {name}().fit(X, y).predict(X[:2])
array([0, 0])
"""


class MemberClassifier(Classifier):
    """One member on all rows."""

    catalog_name: ClassVar[str]

    if TYPE_CHECKING:

        def __init__(self, **options: Any) -> None: ...

    def _choices(self) -> Mapping[str, object]:
        return {"member": self}

    @property
    def n_iter_(self) -> int:
        """The steps that training took, for a member that takes steps."""
        check_is_fitted(self, "system_")
        state = self.system_.members[0]["models"][0]["state"] or {}
        if "steps" not in state:
            raise AttributeError(f"{type(self).__name__} is not trained in steps")
        return state["steps"]


def _classifier(name: str, member: str) -> type[MemberClassifier]:
    target = catalog.load(catalog.BUILT_IN["member"][member])
    options = options_of("member", target).values()
    listed = "".join(
        f"{one.name} : default={one.default!r}\n    {option_help(one)}\n" for one in options
    )
    docstring = _DOCSTRING.format(summary=inspect.getdoc(target), options=listed, name=name)
    fields = [*((one.name, Any, one.default) for one in options), ("random_state", Any, 0)]
    space = {"catalog_name": member, "__doc__": docstring, "__module__": __name__}
    made = make_dataclass(
        name, fields, bases=(MemberClassifier,), namespace=space, eq=False, repr=False, kw_only=True
    )
    made.__module__ = __name__
    return made


BPClassifier = _classifier("BPClassifier", "bp")
EvidentialNetClassifier = _classifier("EvidentialNetClassifier", "evidential-net")
PrototypeNetClassifier = _classifier("PrototypeNetClassifier", "prototype-net")
LogisticClassifier = _classifier("LogisticClassifier", "logistic")
PerceptronClassifier = _classifier("PerceptronClassifier", "perceptron")
NaiveBayesClassifier = _classifier("NaiveBayesClassifier", "naive-bayes")
SwarmNaiveBayesClassifier = _classifier("SwarmNaiveBayesClassifier", "pso-naive-bayes")
KNNClassifier = _classifier("KNNClassifier", "knn")
EvidentialKNNClassifier = _classifier("EvidentialKNNClassifier", "evidential-knn")
GaussianBPAClassifier = _classifier("GaussianBPAClassifier", "gaussian-bpa")
SVMClassifier = _classifier("SVMClassifier", "svm")
LSSVMClassifier = _classifier("LSSVMClassifier", "lssvm")
BoostedLSSVMClassifier = _classifier("BoostedLSSVMClassifier", "adaboost-lssvm")
C45Classifier = _classifier("C45Classifier", "c45")
TreeClassifier = _classifier("TreeClassifier", "tree")
ForestClassifier = _classifier("ForestClassifier", "forest")
BoostingClassifier = _classifier("BoostingClassifier", "boosting")
