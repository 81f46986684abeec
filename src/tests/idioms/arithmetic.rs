//! Idioms of index arithmetic, bounds and chains.

use super::{INTEGERS, Theme};
use crate::ir::Assumption::*;
use crate::ir::Scalar;

pub(super) const THEMES: &[Theme] = &[
    // Digits of one number, in sums and in each other.
    Theme {
        mechanism: "quotients",
        scalars: INTEGERS,
        assumption: Some(NoOverflow),
        productions: &[
            ('E', "T P T,, T P T P T,, T P T P N,, Q,, R"),
            (
                'T',
                "Q,, Q * F,, Q * F,, R,, R * F,, (N & K),, (N & ~(K + x - x))",
            ),
            ('F', "D,, D,, 2,, 3,, (D * 2),, (D * 3)"),
            ('Q', "A / F,, A / F,, floordiv(A, F),, (A >> 1),, (A >> 2)"),
            ('R', "A % F,, A % F,, mod(A, F)"),
            ('A', "N,, N,, N,, N,, (Q),, (R),, (N P F),, (N P K)"),
            (
                'N',
                "x,, x,, (x P y),, (x * D + y),, (y * F + x),, (x * 4 + y * 2 + K)",
            ),
        ],
    },
    // Rounding to a multiple.
    Theme {
        mechanism: "quotients",
        scalars: INTEGERS,
        assumption: Some(NoOverflow),
        productions: &[
            ('E', "U,, (Q) * D,, Q,, U P y,, L + (L)"),
            (
                'U',
                "(R C B ? N : W),, (R C B ? W : N),, N + (D - R) % D,, N + mod(-N, D),, A - A % D,, (A | (D - 1)) + B,, W",
            ),
            ('W', "N - R + D,, (L + 1) * D,, N + (-N & (D - 1))"),
            ('Q', "L + (R C B ? 1 : 0),, (R C B ? L + 1 : L),, L + 1"),
            ('L', "N / D,, N / D,, A / D,, floordiv(A, D)"),
            ('R', "N % D,, N % D,, mod(N, D),, (N & (D - 1))"),
            ('A', "N,, (N + D - 1),, (N - 1),, (N + K)"),
            ('B', "0,, 0,, 1"),
            ('N', "x,, x,, (x + y)"),
        ],
    },
    // Tests of divisibility, and divisors that may be 0.
    Theme {
        mechanism: "quotients",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            ('E', "T L T,, T L p L T,, T L T L T,, (Q) * y P (R)"),
            ('L', "&&,, ||"),
            (
                'T',
                "x % K == 0,, x % K != 0,, mod(x, K) == 0,, (x & K) != 0,, R == 0",
            ),
            ('Q', "x / y,, floordiv(x, y)"),
            ('R', "x % y,, mod(x, y)"),
        ],
    },
    Theme {
        mechanism: "bitwise-sums",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            ('E', "T P T,, T P T P T,, T P T P T P K,, -T P T P T P T"),
            ('T', "B,, B,, B * 2,, B * K,, (B << 1),, V"),
            ('B', "(A O A),, (A O A),, (B O A),, ~B"),
            (
                'A',
                "x,, y,, x,, y,, ~V,, z,, N,, (x * 0 + D),, ~(x * 0 + D)",
            ),
            ('O', "&,, |,, ^"),
            ('N', "(x + 1),, (y * 3),, (z >> 1)"),
        ],
    },
    // Operands of a rule, apart in a chain.
    Theme {
        mechanism: "regroup",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            ('E', "T S T S T,, T S z S T S T,, -T P T P T,, T * -z * T"),
            ('S', "+,, -,, ^,, |,, &,, *"),
            (
                'T',
                "X(x, y),, X(x, y),, (x << 3),, (x >> 5),, (x << y),, (z << y),, abs(x),, sign(x),, ~V,, (x / y * y),, (x % y),, V",
            ),
        ],
    },
    Theme {
        mechanism: "value-number",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            ('E', "X(A, A),, (A) / (A),, X(A, A) C A"),
            ('A', "T S T,, T S T S T,, T P T P T,, (x P K) * D"),
            ('S', "+,, -,, ^,, |,, *"),
            ('T', "V,, V,, V,, K,, x * D,, x * (0 * x - D)"),
        ],
    },
    // Extremes of quotients, and tests of extremes.
    Theme {
        mechanism: "bounds",
        scalars: INTEGERS,
        assumption: Some(NoOverflow),
        productions: &[
            (
                'E',
                "A,, A C T,, A C K,, K C A,, (A & 3) C B,, A % 4 == B,, A - A C K,, A P V,, X(x, y * z) * V C V",
            ),
            ('A', "X(T, T),, X(T, T),, X(A, T),, X(X(x, K) P K, K)"),
            (
                'T',
                "L / D,, L / D,, L / (0 * x - D),, floordiv(L, D),, (L >> 2),, (L >> z),, L,, V * 4,, V * 4 + K,, K,, (p ? B : K)",
            ),
            ('L', "V,, (V P K),, (x P y),, (K - V),, (x * 2 P K)"),
            ('B', "0,, 1"),
        ],
    },
    // Conditions with rounded lines, and with exceptions.
    Theme {
        mechanism: "ranges",
        scalars: INTEGERS,
        assumption: Some(NoOverflow),
        productions: &[
            (
                'E',
                "T C T,, T C T && T C T,, X(T, T) C X(T, T),, X(T, K) - X(T, K) C y",
            ),
            ('T', "L / K,, L / D P K,, floordiv(L, D),, L,, X(L, K)"),
            ('L', "N,, (N P K),, (K - N),, (N * 2 P K)"),
            ('N', "x,, (x + y),, (x * 4)"),
        ],
    },
    Theme {
        mechanism: "cancel-terms",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            ('E', "((L) & B) == K % 4,, ((L) & B) != 0"),
            ('L', "-V,, K - V,, V * K P K,, L P V * K"),
            ('B', "1,, 3,, 7,, 6,, 127"),
        ],
    },
    Theme {
        mechanism: "arms",
        scalars: INTEGERS,
        assumption: Some(NoOverflow),
        productions: &[
            (
                'E',
                "L C (p ? K : K),, (p ? K : 0) C L,, x C y ? A : A,, M C K ? M : V,, (x O y) C 0 ? A : (x O y),, X(x, y) C K ? A : y",
            ),
            ('L', "x * D,, x P K,, x * D P K"),
            ('A', "x,, y,, x P 1,, y P 1"),
            ('M', "(x C K ? y : x),, (x C K ? K : x)"),
            ('O', "&,, |"),
        ],
    },
    // Floats, with NaN.
    Theme {
        mechanism: "bounds",
        scalars: &[Scalar::F32],
        assumption: Some(NoNan),
        productions: &[
            ('G', "true"),
            (
                'E',
                "X(T, T) C K,, X(T, T) == K,, K C X(T, X(T, T)),, U C K ? M : y,, U C z ? y : M,, R(x) P R(-x)",
            ),
            (
                'T',
                "x,, x,, y,, K,, -(f32(p) + f32(q)),, f32(p) P f32(q),, -abs(y),, (p ? K : K)",
            ),
            ('U', "M,, abs(M),, M * K,, X(M, z)"),
            (
                'M',
                "(isnan(x) ? y : x),, (x == x ? x : y),, (isnan(y) ? y : x)",
            ),
            ('R', "floor,, ceil,, trunc,, round"),
            ('K', "0.0,, 0.0,, -0.0,, 1.0,, -1.0,, nan"),
        ],
    },
    Theme {
        mechanism: "lanes",
        scalars: &[Scalar::F32],
        assumption: None,
        productions: &[
            ('G', "true"),
            ('E', "T.x,, T.y,, T.yx"),
            (
                'T',
                "lerp(W, W, L),, (W * L),, (W P L),, fma(W, L, W),, (W / W * L)",
            ),
            ('W', "vec(V, V),, abs(vec(x, y)),, vec(x, y) * vec(z, z)"),
            ('L', "vec(K, K)"),
            ('K', "0.0f32,, 1.0f32,, -1.0f32,, 0.5f32"),
        ],
    },
];
