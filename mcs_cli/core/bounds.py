"""Types for components' options. A string in an annotation is the option's help."""

from typing import Annotated

from annotated_types import Ge, Gt, Le, Lt

Count = Annotated[int, Ge(1), Le(1_000_000)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Fraction = Annotated[float, Gt(0), Lt(1)]
Neighbours = Annotated[int, Ge(1), Le(1000)]
Portion = Annotated[float, Gt(0), Le(1)]
