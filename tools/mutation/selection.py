"""A pytest plug-in that runs only the tests that a JSON file lists, in that order."""

import json
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--listed-in", type=Path)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    wanted = json.loads(config.getoption("--listed-in").read_text("utf-8"))
    collected = {item.nodeid: item for item in items}
    items[:] = [collected[test] for test in wanted if test in collected]
