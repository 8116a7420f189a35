"""tanh, exp and log on whole lanes."""

from mcs_cli.core.jit import inlined
from mcs_cli.core.lanes import Lanes, exponent, floor, larger, power_of_two, smaller

LN2 = 0.6931471805599453


@inlined
def tanh(x: Lanes) -> Lanes:
    """Lambert's continued fraction, cut where it reaches 1. The error is below 1e-4."""
    x = smaller(larger(x, -4.97), 4.97)
    s = x * x
    return x * (135135 + s * (17325 + s * (378 + s))) / (135135 + s * (62370 + s * (3150 + s * 28)))


@inlined
def exp(x: Lanes) -> Lanes:
    """For x <= 0. It stops at e^-40, so that no support is zero and no product subnormal."""
    x = larger(x, -40.0)
    whole = floor(x * (1 / LN2) + 0.5)
    r = x - whole * LN2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * power_of_two(whole)


@inlined
def log(x: Lanes) -> Lanes:
    whole = exponent(x * 2**0.5)
    mantissa = x * power_of_two(0 - whole)
    z = (mantissa - 1) / (mantissa + 1)
    s = z * z
    return whole * LN2 + z * (2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7))))
