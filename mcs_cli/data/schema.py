"""How named columns of numbers and text become a Features, at training and ever after."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcs_cli.data.features import Features


@dataclass(frozen=True)
class Schema:
    names: list[str]
    categories: list[list[str] | None]  # None for a column of numbers

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Schema":
        """Every column that is not of a number type is nominal, in order of first appearance."""
        return cls(
            [str(name) for name in frame.columns],
            [
                None
                if pd.api.types.is_numeric_dtype(column)
                else list(dict.fromkeys(map(_spelling, column.dropna().unique())))
                for _, column in frame.items()
            ],
        )

    @property
    def nominal(self) -> list[str]:
        pairs = zip(self.names, self.categories, strict=True)
        return [name for name, categories in pairs if categories is not None]

    def table(self, frame: pd.DataFrame) -> Features:
        """Code a frame whose columns are in this order. An unknown category is missing."""
        if not self.nominal:
            return Features.of_numbers(frame.to_numpy(float, na_value=np.nan))
        values = np.empty(frame.shape)
        for i, (_, column) in enumerate(frame.items()):
            categories = self.categories[i]
            if categories is None:
                values[:, i] = column.to_numpy(float, na_value=np.nan)
            else:
                known = {category: code for code, category in enumerate(categories)}
                codes, found = pd.factorize(column)
                recoded = [known.get(_spelling(category), np.nan) for category in found]
                values[:, i] = np.array([*recoded, np.nan])[codes]
        levels = [0 if names is None else max(1, len(names)) for names in self.categories]
        return Features(values, np.array(levels, np.int64))


def _spelling(category: object) -> str:
    """pandas turns the whole numbers of a column into floats as soon as one is missing."""
    whole = isinstance(category, float) and category.is_integer()
    return f"{category:.0f}" if whole else str(category)
