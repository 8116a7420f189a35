"""The usual recipe for a table with text: tfidf_stack.py TRAIN.csv TEST.csv TEXT_COLUMN...

It is TF-IDF of words, word pairs and letter pieces under logistic regression. Where there are other
columns, its out-of-fold scores join them in LightGBM. It prints the seconds of fitting, and the
test rows' probabilities, as JSON.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_union

train_file, test_file, *text_columns = sys.argv[1:]
train = pd.read_csv(train_file)
test = pd.read_csv(test_file)
labels = train.pop("label")
others = train.columns.drop(text_columns)


def texts_of(table):
    return table[text_columns].fillna("").astype(str).agg(" ".join, axis=1)


def with_scores(table, scores):
    columns = table[others].astype(kinds)
    return columns.join(pd.DataFrame(scores).add_prefix("score_"))


if len(others):
    from lightgbm import LGBMClassifier

start = time.perf_counter()
vectoriser = make_union(
    TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
    TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=2, sublinear_tf=True),
)
vectors = vectoriser.fit_transform(texts_of(train))
linear = LogisticRegression(C=10, max_iter=300).fit(vectors, labels)
if len(others):
    kinds = {}
    for name in train[others].select_dtypes(exclude="number"):
        kinds[name] = pd.CategoricalDtype(np.unique(train[name].dropna()))
    out_of_fold = cross_val_predict(linear, vectors, labels, method="predict_proba")
    booster = LGBMClassifier(n_estimators=100, learning_rate=0.05, n_jobs=1, verbose=-1)
    booster.fit(with_scores(train, out_of_fold), labels)
seconds = time.perf_counter() - start

probabilities = linear.predict_proba(vectoriser.transform(texts_of(test)))
if len(others):
    probabilities = booster.predict_proba(with_scores(test, probabilities))
print(json.dumps({"seconds": seconds, "probabilities": probabilities.tolist()}))
