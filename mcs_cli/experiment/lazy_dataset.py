"""A dataset that is in memory only while it is used, so that a run may have hundreds."""

import weakref
from collections.abc import Callable

from mcs_cli.core.errors import InputError
from mcs_cli.data.dataset import Dataset


class LazyDataset:
    """A dataset that has been read once, with the means to read it again.

    Without `read_again` it stays in memory. Otherwise it is freed as soon as nothing uses it.
    """

    def __init__(self, dataset: Dataset, read_again: Callable[[], Dataset] | None = None) -> None:
        self.name = dataset.name
        self.rows = len(dataset)
        self.width = len(dataset.schema.inputs)
        self.class_list = dataset.class_list
        self._digest = dataset.digest
        self._read_again = read_again
        self._in_use = weakref.ref(dataset)
        self._kept = dataset if read_again is None else None

    def get(self) -> Dataset:
        dataset = self._in_use()
        if dataset is not None:
            return dataset
        assert self._read_again is not None
        dataset = self._read_again()
        if dataset.digest != self._digest or dataset.class_list.names != self.class_list.names:
            raise InputError(f"the data of {self.name} changed during the run; run it again")
        self._in_use = weakref.ref(dataset)
        return dataset
