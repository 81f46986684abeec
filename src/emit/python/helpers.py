"""What NumPy lacks, or defines otherwise than pleat. `:emit python` copies the functions that its code calls."""

import numpy as np


def _read(array, *indices):
    """np.where computes both arms, so an index that it will not use is kept within bounds."""
    if array.size == 0:
        return np.zeros(np.broadcast(*indices).shape, array.dtype)
    return array[tuple(np.clip(index, 0, size - 1) for index, size in zip(indices, array.shape))]


def _saturate(a, dtype):
    """A float as an integer: it stops at the ends of the type, and NaN gives 0."""
    limits = np.iinfo(dtype)
    wide = a.astype(np.float64)
    is_high = wide >= float(limits.max + 1)
    inside = np.where(is_high | np.isnan(wide), 0.0, np.maximum(wide, limits.min))
    return np.where(is_high, dtype(limits.max), inside.astype(dtype))


def _mulhi(a, b):
    product = np.asarray(a).astype(object) * np.asarray(b).astype(object)
    return np.asarray(product >> 8 * a.itemsize, a.dtype)


def _popcount(a):
    return np.bitwise_count(a.view(f"u{a.itemsize}")).astype(a.dtype)


def _clz(a):
    bits = a.view(f"u{a.itemsize}")
    for count in (1, 2, 4, 8, 16, 32):
        bits = bits | (bits >> count)
    return np.bitwise_count(~bits).astype(a.dtype)


def _ctz(a):
    bits = a.view(f"u{a.itemsize}")
    return np.bitwise_count(~bits & (bits - 1)).astype(a.dtype)


def _bitreverse(a):
    result = np.zeros_like(a)
    for position in range(8 * a.itemsize):
        result = (result << 1) | ((a >> position) & 1)
    return result


def _power(a, b):
    """NumPy takes the square root for an exponent of 0.5, which differs at -0.0 and -inf."""
    return np.power(np.where((b == 0.5) & ((a == 0) | np.isinf(a)), np.abs(a), a), b)


def _erf(a):
    import math

    return np.vectorize(math.erf, otypes=[a.dtype])(a)


def _fma(a, b, c):
    """a * b + c, rounded once."""
    import math
    from fractions import Fraction

    def one(x, y, z):
        if not (math.isfinite(x) and math.isfinite(y)):
            return x * y + z
        if not math.isfinite(z):
            return z
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        if exact == 0:
            return x * y + z
        beyond = math.inf if exact > 0 else -math.inf
        if abs(exact) >= 2**1024 - 2**970:
            return beyond
        nearest = float(exact)
        # Rounding to odd keeps the second rounding, to float32, from going wrong.
        if a.itemsize < 8 and nearest != exact and nearest / math.ulp(nearest) % 2 == 0:
            return math.nextafter(nearest, math.inf if exact > nearest else -math.inf)
        return nearest

    wide = [operand.astype(np.float64) for operand in (a, b, c)]
    return np.vectorize(one, otypes=[np.float64])(*wide).astype(a.dtype)


def _complex(real, imag):
    """real + 1j * imag would make a NaN of an infinite part."""
    z = np.empty(np.broadcast(real, imag).shape, np.result_type(real, np.complex64))
    z.real = real
    z.imag = imag
    return z


def _multiply(z, w):
    """The four plain products, which NumPy may fuse."""
    return _complex(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)


def _divide(z, w):
    """Smith's method."""
    a, b, c, d = z.real, z.imag, w.real, w.imag
    is_c_larger = np.abs(c) >= np.abs(d)
    large = np.where(is_c_larger, c, d)
    small = np.where(is_c_larger, d, c)
    ratio = small / large
    divisor = large + small * ratio
    real = np.where(is_c_larger, a + b * ratio, a * ratio + b)
    imag = np.where(is_c_larger, b - a * ratio, b * ratio - a)
    return _complex(real / divisor, imag / divisor)
