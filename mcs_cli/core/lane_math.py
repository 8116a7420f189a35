"""Approximations of tanh, exp, log and the gamma function's kin that work on all lanes at once."""

from mcs_cli.core.jit import fast_inlined
from mcs_cli.core.lanes import Lanes, exponent, floor, larger, power_of_two, smaller

LN2 = 0.6931471805599453
HALF_LN_2PI = 0.9189385332046727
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
    """e^x for x up to 88, as 2^n e^r: n is whole, and r is small enough for Taylor's series."""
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


# The next three take x >= 1. Each steps up to x + 3 by Γ(x + 1) = x Γ(x), since from 4 on a few
# terms of Stirling's series are as exact as float32.


@fast_inlined
def digamma(x: Lanes) -> Lanes:
    """ψ(x), the derivative of log Γ(x)."""
    return log(x + 3) - _digamma_shortfall(x)


@fast_inlined
def trigamma(x: Lanes) -> Lanes:
    """ψ'(x), the derivative of ψ(x)."""
    first = 1 / x
    second = 1 / (x + 1)
    third = 1 / (x + 2)
    inverse = 1 / (x + 3)
    square = inverse * inverse
    series = inverse + square * (1 / 2 + inverse * (1 / 6 - square * (1 / 30 - square * (1 / 42))))
    return series + first * first + second * second + third * third


@fast_inlined
def gamma_entropy(x: Lanes) -> Lanes:
    """x + log Γ(x) + (1 - x) ψ(x), which is the entropy of the gamma distribution of shape x.

    Its terms grow as x log x and all but cancel, so they are cancelled here before any rounding.
    """
    inverse = 1 / (x + 3)
    square = inverse * inverse
    series = HALF_LN_2PI + inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260)))
    logarithms = 3.5 * log(x + 3) - log(x * (x + 1) * (x + 2))
    return series + logarithms + (x - 1) * _digamma_shortfall(x) - 3


@fast_inlined
def _digamma_shortfall(x: Lanes) -> Lanes:
    """log(x + 3) - ψ(x)."""
    inverse = 1 / (x + 3)
    square = inverse * inverse
    series = inverse * (1 / 2) + square * (1 / 12 - square * (1 / 120 - square * (1 / 252)))
    return series + 1 / x + 1 / (x + 1) + 1 / (x + 2)
