//! Idioms of masks, shifts and conversions.

use super::{INTEGERS, Theme};
use crate::ir::Assumption::NoUndefined;
use crate::ir::Scalar;

pub(super) const THEMES: &[Theme] = &[
    Theme {
        mechanism: "bit-equations",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            (
                'E',
                "T,, T L T,, T L T L T,, T ? B : B,, T ? T : T,, (T) != (T),, (B) C (B)",
            ),
            ('L', "&&,, ||"),
            (
                'T',
                "(B) Q (B),, (B) Q 0,, (B) Q V,, V Q V,, V C V,, ~(B) Q 0",
            ),
            ('Q', "==,, !="),
            ('B', "A O A,, A O A,, (A O A) O A,, V"),
            ('A', "x,, y,, x,, y,, ~V,, z,, (x - 1),, -x,, (x * 0 + D)"),
            ('O', "&,, |,, ^"),
        ],
    },
    Theme {
        mechanism: "few-bits",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            (
                'E',
                "B,, B C K,, (B C K) L (B C K),, B C K ? B : K,, B O B,, (A) << 7,, (x C 0) L (B C K),, (x O K) C K",
            ),
            ('L', "&&,, ||,, ^"),
            (
                'B',
                "((A) & K),, ((A) & K),, (x & K),, ((A) % D),, ((x & K) O K)",
            ),
            (
                'A',
                "x O K,, x O x,, K - x,, x >> 2,, x O (A),, ~x,, x C K ? x : K",
            ),
            ('O', "&,, |,, ^,, +,, -,, *"),
        ],
    },
    Theme {
        mechanism: "shifts",
        scalars: INTEGERS,
        assumption: None,
        productions: &[
            ('E', "T O T,, T O T,, (T O V) S M,, (T O T) S 2"),
            (
                'T',
                "(V S M),, (V S M),, ~(V S M),, (T O K),, (T O ~(x * 0 + K)),, (V << M),, (V >> M)",
            ),
            ('S', "<<,, >>"),
            ('M', "1,, 2,, 3,, 7,, y"),
            ('O', "&,, |,, ^,, +,, -"),
        ],
    },
    // Choices that are spelt as conversions and shifts, and tests of single bits.
    Theme {
        mechanism: "arms",
        scalars: &[Scalar::I8],
        assumption: None,
        productions: &[
            (
                'E',
                "T O T,, T O V,, T C T,, T C K,, (T O V) O (T O V),, (B) L (B),, B ? V O K : V O K,, B ? V C V : V C V",
            ),
            (
                'T',
                "(V >> 7),, i8(u8(V) >> 7),, i8(B),, -i8(B),, (B ? V : V),, (B ? K : V),, ~T,, (T O K)",
            ),
            (
                'B',
                "p,, x == 0,, x != K,, V < 0,, V >= 0,, (V & D) == 0,, x C y,, u8(x) C u8(y),, ((x - 1) O -x) < 0",
            ),
            ('L', "&&,, ||,, ==,, !="),
            ('O', "&,, |,, ^,, +,, -,, *"),
        ],
    },
    // To a narrower type and back.
    Theme {
        mechanism: "narrow",
        scalars: &[Scalar::I16, Scalar::U16],
        assumption: None,
        productions: &[
            ('G', "true,, true,, x >= 0 && x < 6"),
            (
                'E',
                "W,, W O K,, W C x,, W C (x & 255),, W C W,, i8(x >> 8) C (i8(x) >> 7),, u8(W << (y & 7)),, u8(W >> (y & K))",
            ),
            ('W', "i16(U),, u16(U),, i16(i8(U)),, ((x << D) >> D)"),
            (
                'U',
                "u8(V),, u8(V),, u8(V) O u8(V),, (U) O K,, (U) << D,, (U) >> D,, (p ? U : K)",
            ),
            ('V', "x,, x,, x,, y"),
            ('O', "&,, |,, ^,, +,, -,, *"),
        ],
    },
    // Arms that agree on one side of a sign test.
    Theme {
        mechanism: "cases",
        scalars: &[Scalar::I8],
        assumption: None,
        productions: &[
            ('G', "true"),
            ('E', "x C L ? A : B,, x C L ? B : A"),
            ('L', "0,, 0,, -1,, 1"),
            ('A', "x >> N,, x >> N,, x / D"),
            ('B', "i8(u8(x) >> N),, i8(u8(x) >> N),, i8(u8(x) / D)"),
            ('N', "y,, u8(y),, (y & 7)"),
        ],
    },
    // Two shifts by related counts.
    Theme {
        mechanism: "cases",
        scalars: &[Scalar::I8, Scalar::U8],
        assumption: Some(NoUndefined),
        productions: &[
            ('G', "true"),
            (
                'E',
                "((A R (K - N)) & (A R L)) Q 0,, (A R (K - N)) R L,, (x R N) R (K - N)",
            ),
            ('L', "N,, (N - 1),, (N P K)"),
            ('N', "y,, y,, (y & 3)"),
            ('A', "x,, x,, z,, (x * 0 + K)"),
            ('R', "<<,, >>"),
            ('Q', "==,, !="),
        ],
    },
];
