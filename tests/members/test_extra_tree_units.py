import numpy as np
from numpy.testing import assert_array_equal

from mcs_cli.data.features import ClassList, Features
from mcs_cli.members.forest import Forest
from mcs_cli.members.member import Sample


def test_extra_trees_on_columns_with_gaps_do_not_depend_on_units():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 4))
    labels = (values[:200].sum(axis=1) > 0).astype(int)
    values[rng.random(values.shape) < 0.3] = np.nan
    forest = Forest(trees=20, extra=True)

    def supports(unit):
        training = Features.of_numbers(values[:200] * unit)
        state = forest.fit(Sample(training, labels, np.ones(200), ClassList.numbered(2), seed=1))
        return forest.predict_proba(state, Features.of_numbers(values[200:] * unit))

    assert_array_equal(supports(1), supports(1024))  # a power of two scales without rounding
