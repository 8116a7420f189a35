"""While one process compiles a kernel, another compiles the next that the run will need."""

from unittest.mock import Mock

import pytest

from mcs_cli.core.rehearsals import rehearse_others, while_waiting
from mcs_cli.evidence import conjunctive
from mcs_cli.experiment.rehearsals import CONJUNCTIVE_RULES, CROSS_ENTROPY_NETS, rehearsals_for
from mcs_cli.members import net_kernels
from mcs_cli.system.method import Method


def test_other_packages_are_rehearsed_until_the_awaited_kernel_is_ready():
    rehearsals = {"nets": Mock(), "trees": Mock(), "masses": Mock()}
    with while_waiting(rehearsals):
        rehearse_others("nets.passes", Mock(side_effect=[True, False]))
    rehearse_others("nets.passes", lambda: True)
    assert [rehearse.call_count for rehearse in rehearsals.values()] == [0, 1, 0]


def test_a_rehearsal_that_must_wait_starts_no_other():
    trees = Mock(side_effect=lambda: rehearse_others("masses", lambda: True))
    with while_waiting({"trees": trees}):
        rehearse_others("nets", lambda: True)
    assert trees.call_count == 1


@pytest.mark.parametrize(
    ("stages", "packages"),
    [
        ({"member": "c45"}, []),
        *[({"member": name}, [net_kernels]) for name in sorted(CROSS_ENTROPY_NETS)],
        *[({"member": "c45", "fusion": name}, [conjunctive]) for name in sorted(CONJUNCTIVE_RULES)],
    ],
)
def test_a_run_rehearses_only_the_kernels_that_it_needs(stages, packages):
    rehearsals = rehearsals_for([Method.of(stages)])
    for module, (package, rehearse) in zip(packages, rehearsals.items(), strict=True):
        assert module.__name__.startswith(package)
        rehearse()
