"""The base class of corrections. The built-in one is in `som_correction`."""

from mcs_cli.combine.step import State, Step


class Correction(Step[State]):
    """Changes each member's supports before they are fused.

    >>> class Sharpened(Correction):
    ...     def transform(self, state, outputs, context):
    ...         squares = outputs.supports**2
    ...         return outputs.with_supports(squares / squares.sum(axis=2, keepdims=True))
    """

    kind = "correct"
