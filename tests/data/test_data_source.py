"""A dataset's entry in a spec."""

import pytest

from mcs_cli.data.source import DataSource


def test_a_bare_word_is_a_path_if_it_has_a_dot_or_a_slash():
    assert DataSource.parse("iris").name == "iris"
    for path in ("iris.csv", "data/iris"):
        assert DataSource.parse(path).path == path


def test_the_title_is_the_name_or_else_the_files_stem():
    assert DataSource.parse({"path": "a.csv", "name": "mine"}).title == "mine"
    assert DataSource.parse("data/a.b.csv.gz").title == "a.b"


def test_an_encoding_gets_pythons_name_and_skip_may_be_from_0_to_a_million():
    assert DataSource.parse({"path": "a", "encoding": "UTF8"}).encoding == "utf-8"
    for skip in (0, 1_000_000):
        assert DataSource.parse({"path": "a", "skip": skip}).skip == skip


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "needs a `name` or a `path`"),
        ({"name": "irs"}, "did you mean 'iris'"),
        ({"path": "a", "encoding": "base64"}, "'base64' is not an encoding"),
        ({"path": "a", "skip": -1}, "skip"),
        ({"path": "a", "skip": 1_000_001}, "skip"),
    ],
)
def test_a_bad_entry_is_refused(entry, message):
    with pytest.raises(ValueError, match=message):
        DataSource.parse(entry)
