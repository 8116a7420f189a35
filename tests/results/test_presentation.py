"""The keys of a spec that say how results are shown, and the names that they may mention."""

import pytest
import yaml
from small_run import refusal

from mcs_cli.core.errors import InputError
from mcs_cli.results.presentation import Claim, Presentation


def check(text, sweeps=("sizes",), searches=("swarm",)):
    presentation = Presentation.parse(yaml.safe_load(text))
    presentation.check_names(["iris"], ["net", "svm"], list(sweeps), list(searches))


def test_the_defaults():
    usual = Presentation.parse({})
    assert (usual.metrics, usual.alpha, usual.rope, usual.ranked) == (["accuracy"], 0.05, 1, False)
    claim = Claim.parse({"method": "net", "beats": "svm"})
    assert (claim.each, claim.ranks) == (False, False)


def test_the_bounds_of_the_settings():
    for key, allowed, refused in [
        ("alpha", 1e-6, 9e-7),
        ("alpha", 0.5, 0.51),
        ("rope", 0, -0.1),
        ("metrics", ["f1"], []),
    ]:
        Presentation.parse({key: allowed})
        refusal(Presentation.parse, {key: refused})


def test_a_claim_is_a_lead_or_a_level_and_only_a_lead_has_ranks_a_margin_or_a_cost():
    Claim.parse({"method": "net", "beats": "svm", "by": 0, "ranks": True, "metric": "fit-time"})
    Claim.parse({"method": "net", "reaches": 0, "metric": "f1"})
    for keys, message in [
        ({}, "a claim needs either `beats` or `reaches`"),
        ({"beats": "svm", "reaches": 90}, "a claim needs either `beats` or `reaches`"),
        ({"reaches": 90, "ranks": True}, "this claim needs `beats`"),
        ({"reaches": 90, "by": 0}, "this claim needs `beats`"),
        ({"reaches": 90, "metric": "model-size"}, "this claim needs `beats`"),
        ({"beats": "svm", "by": -1}, "0"),
    ]:
        assert message in refusal(Claim.parse, {"method": "net", **keys})


def test_known_names_pass():
    check(
        """
        metrics: [fit-time, f1]
        baseline: net
        published: {iris: {svm: '94'}}
        tables: [{datasets: iris, metric: f1, methods: net}, {methods: sizes, at: [2]}]
        figures: [{kind: sweep, methods: sizes}, {kind: convergence}, {kind: bars, methods: net}]
        claims:
        - {method: net, beats: svm}
        - {method: net, beats: svm, metric: model-size}
        - {method: net, reaches: 90, metric: f1}
        - {method: swarm, reaches: 9, metric: steps}
        """
    )
    check("{metrics: [f1, fit-time], claims: [{method: net, reaches: 90}]}")
    check("figures: [{kind: bars}]", sweeps=(), searches=())


def test_any_other_name_is_refused_with_its_place_in_the_spec():
    for text, message, where in [
        ("baseline: x", "unknown baseline 'x'", "baseline"),
        ("published: {x: {net: '9'}}", "unknown dataset 'x'", "published x"),
        ("published: {iris: {x: '9'}}", "unknown method 'x'", "published iris"),
        ("tables: [{}, {datasets: x}]", "unknown dataset 'x'", "tables 1 datasets"),
        ("tables: [{metric: f1}]", "unknown metric (list it under", "tables 0 metric"),
        ("tables: [{methods: x}]", "unknown method 'x'", "tables 0 methods"),
        ("tables: [{methods: net, at: [2]}]", "unknown method 'net'", "tables 0 methods"),
        ("tables: [{at: [2]}]", "this needs a `sweep`", "tables 0"),
        ("figures: [{kind: bars, datasets: x}]", "unknown dataset 'x'", "figures 0 datasets"),
        ("figures: [{kind: sweep}]", "this needs a `sweep`", "figures 0"),
        ("figures: [{kind: convergence}]", "this needs a `convergence`", "figures 0"),
        ("claims: [{method: net, beats: x}]", "unknown method 'x'", "claims 0"),
        ("claims: [{method: net, reaches: 9, metric: f1}]", "unknown metric", "claims 0 metric"),
        ("claims: [{method: net, reaches: 9, metric: steps}]", "unknown method", "claims 0"),
        ("{metrics: fit-time, claims: [{method: net, reaches: 9}]}", "this claim", "claims 0"),
    ]:
        with pytest.raises(InputError) as raised:
            check(text, sweeps=(), searches=())
        assert str(raised.value).startswith(message)
        assert " ".join(map(str, raised.value.where)) == where
