"""python bagging.py MEMBER SIZE FILE...: 5x2 cross-validation of a bagged pool in scikit-learn.

It prints each table's mean accuracy. The label is the last column.
"""

import sys

import pandas as pd
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def bagged_nets(size: int, columns: int, classes: int) -> object:
    """Nets of mcs's default width, decay and steps, in single precision as mcs has them."""
    width = round((columns + classes) ** 0.5) + 5
    net = MLPClassifier([width], "tanh", solver="lbfgs", alpha=1, max_iter=100)
    return make_pipeline(StandardScaler(), BaggingClassifier(net, size, random_state=0))


def bagged_trees(size: int, columns: int, classes: int) -> object:
    """scikit-learn's fastest bagged entropy trees. They are not pruned."""
    return RandomForestClassifier(size, criterion="entropy", max_features=None, random_state=0)


member, size, *files = sys.argv[1:]
make_pool = {"bp": bagged_nets, "c45": bagged_trees}[member]
for file in files:
    table = pd.read_csv(file)
    features = table.iloc[:, :-1].to_numpy("float32")
    labels = table.iloc[:, -1].to_numpy()
    pool = make_pool(int(size), features.shape[1], len(set(labels)))
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=5, random_state=0)
    print(cross_val_score(pool, features, labels, cv=folds, n_jobs=-1).mean())
