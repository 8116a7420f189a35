"""Which columns are text, and the terms that are found in them."""

import uuid

import numpy as np
import pandas as pd
import pytest
from helpers import dataset
from hypothesis import given
from hypothesis import strategies as st
from made_texts import FILLERS, reviews
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from mcs_cli import InputError
from mcs_cli.data.features import TEXT, Features
from mcs_cli.data.texts import Texts, words_of
from mcs_cli.data.tfidf import fit_vocabulary, vectorise

ROWS = 200
RNG = np.random.default_rng(0)


def drawn(*choices, between=" "):
    return [between.join(RNG.choice(words) for words in choices) for _ in range(ROWS)]


NAMES = [word.title() for word in FILLERS]
CHINESE = list("这个手机很好用电池差屏幕大快慢")
COLUMNS = {
    "prose": (reviews(ROWS)["review"], "text"),
    "full names": (drawn(NAMES, NAMES), "text"),
    "surnames": (drawn(NAMES, FILLERS, between=""), "text"),
    "chinese": (drawn(*[CHINESE] * 6, between=""), "text"),
    "towns": (drawn(["New", "Old", "Upper"], NAMES[:8]), "category"),
    "stock answers": (drawn(["I do not agree with this at all", "I agree with it"]), "category"),
    "uuids": ([str(uuid.UUID(bytes=RNG.bytes(16))) for _ in range(ROWS)], None),
    "addresses": (drawn(FILLERS, FILLERS, ["@example.org"], between="."), None),
    "paths": (drawn(["images"], FILLERS, FILLERS, between="/"), None),
    "tickets": ([f"PC {number}" for number in RNG.permutation(ROWS)], None),
    "numbered cases": ([f"Case number {number} of ours" for number in range(ROWS)], None),
}


def read(values, name="c", **settings):
    frame = pd.DataFrame({name: values, "x": np.arange(ROWS) % 7 / 2})
    labels = np.random.default_rng(1).choice(["a", "b"], ROWS)
    frame.assign(label=labels).to_csv("t.csv", index=False)
    return dataset("t.csv", **settings)


def kind_of(found, name="c"):
    return {column.name: column.kind for column in found.schema.columns}.get(name)


@pytest.mark.parametrize("case", COLUMNS)
def test_prose_and_names_are_text_while_codes_and_ids_stay_what_they_are(case):
    values, kind = COLUMNS[case]
    assert kind_of(read(values)) == kind


def test_the_settings_override_the_guess():
    assert kind_of(read(COLUMNS["paths"][0], text="c")) == "text"
    assert kind_of(read(COLUMNS["prose"][0], nominal="c")) == "category"
    assert kind_of(read(COLUMNS["full names"][0], "patient id"), "patient id") is None
    with pytest.raises(InputError, match="both as text and as nominal; choose one"):
        read(COLUMNS["prose"][0], nominal="c", text="c")


def test_names_whose_rows_share_their_label_stay_groups():
    person = np.arange(ROWS) // 2
    names = np.array(COLUMNS["full names"][0])[person]
    labels = np.random.default_rng(0).choice(["a", "b"], ROWS)[person]
    frame = pd.DataFrame({"name": names, "x": RNG.normal(size=ROWS), "label": labels})
    frame.to_csv("t.csv", index=False)
    assert dataset("t.csv").group == "name"


def test_repeated_sentences_are_copies_though_the_table_has_no_other_column():
    pd.concat([reviews(120)] * 3).to_csv("t.csv", index=False)
    found = dataset("t.csv")
    assert found.schema.text == ["review"]
    assert len(np.unique(found.rows.copies)) == 120


def test_the_digest_changes_with_a_word():
    values = list(COLUMNS["prose"][0])
    assert read(values).digest != read([f"{values[0]} indeed", *values[1:]]).digest


def vectors_of(texts):
    codes = np.arange(len(texts), dtype=float)[:, None]
    features = Features(codes, np.array([TEXT]), texts=Texts(list(texts)))
    vocabulary = fit_vocabulary(features, np.arange(len(texts)), most_terms=10**6)
    starts, slots, values = vectorise(vocabulary, features)
    matrix = np.zeros((len(texts), len(vocabulary["keys"])))
    matrix[np.repeat(np.arange(len(texts)), np.diff(starts)), slots] = values
    return matrix


def test_the_vectors_are_those_of_scikit_learn_in_another_order():
    texts = [f"{text} {text[:9]}" for text in reviews(150)["review"]]
    shared = {"min_df": 3, "sublinear_tf": True}
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", **shared)

    def pieces_of(text):
        padded = [f" {word} " for word in text.split()]
        return [w[i : i + n] for w in padded for n in (3, 4) for i in range(len(w) - n + 1)]

    pieces = TfidfVectorizer(analyzer=pieces_of, **shared)
    expected = np.hstack([one.fit_transform(texts).toarray() for one in (words, pieces)])
    found = vectors_of(texts)
    assert found.shape == expected.shape
    assert_allclose(found @ found.T, expected @ expected.T, atol=1e-5)


def test_the_hashes_of_saved_models_stay_as_they_are():
    assert Texts(["Ab 好"]).counts.hashes.tolist() == [
        4060642244,
        4223464461,
        423991811,
        1143668733,
        1353891826,
        4221152050,
        3491569867,
    ]


@given(st.lists(st.text(max_size=30), max_size=5))
def test_any_text_has_its_own_terms_whatever_is_beside_it(texts):
    together = Texts(texts).counts
    for place, text in enumerate(texts):
        terms = together.terms[together.starts[place] : together.starts[place + 1]]
        assert together.hashes[terms].tolist() == Texts([text]).counts.hashes.tolist()
        assert (len(terms) > 0) == bool(words_of(text))


def test_typographic_signs_are_the_plain_ones():
    assert words_of("It\u2019s \u201cOK\u201d \u2014 \uff21") == words_of('it\'s "ok" - a')
