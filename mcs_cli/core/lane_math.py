"""Approximations of tanh, exp and log that work on all lanes at once."""

from mcs_cli.core.jit import fast_inlined
from mcs_cli.core.lanes import Lanes, exponent, floor, larger, power_of_two, smaller

LN2 = 0.6931471805599453
TANH_LIMIT = 4.97  # where the fraction in `tanh` reaches 1
LOWEST_POWER = -40.0  # `exp` stops here, so that no support is zero and no product subnormal


@fast_inlined
def tanh(x: Lanes) -> Lanes:
    """tanh(x) by Lambert's continued fraction. The error is below 1e-4."""
    x = smaller(larger(x, -TANH_LIMIT), TANH_LIMIT)
    square = x * x
    numerator = x * (135135 + square * (17325 + square * (378 + square)))
    denominator = 135135 + square * (62370 + square * (3150 + square * 28))
    return numerator / denominator


@fast_inlined
def exp(x: Lanes) -> Lanes:
    """e^x for x <= 0, as 2^n e^r: n is whole, and r is small enough for Taylor's series."""
    x = larger(x, LOWEST_POWER)
    n = floor(x * (1 / LN2) + 0.5)
    r = x - n * LN2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * power_of_two(n)


@fast_inlined
def log(x: Lanes) -> Lanes:
    """The natural logarithm of x = 2^n m, where n is whole and m lies between 1/√2 and √2."""
    n = exponent(x * 2**0.5)
    mantissa = x * power_of_two(0 - n)  # lanes have no unary minus
    # log(m) = 2 artanh(z), whose series is short because z is small.
    z = (mantissa - 1) / (mantissa + 1)
    square = z * z
    return n * LN2 + z * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
