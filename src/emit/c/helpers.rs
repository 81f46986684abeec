//! Functions for what C has no operator for. Each works on `width` bits that are held in 64.

use crate::emit::function::Function;
use crate::ir::{Id, Op};

/// Its name is `pleat_` and the operation's.
struct Helper {
    op: Op,
    parameters: &'static str,
    lines: &'static [&'static str],
}

const BITS: &str = "uint64_t x, int width";

const HELPERS: [Helper; 5] = [
    Helper {
        op: Op::Popcount,
        parameters: BITS,
        lines: &[
            "uint64_t n = 0;",
            "while (width--) n += x >> width & 1;",
            "return n;",
        ],
    },
    Helper {
        op: Op::Clz,
        parameters: BITS,
        lines: &[
            "uint64_t n = 0;",
            "while (width-- && !(x >> width & 1)) n++;",
            "return n;",
        ],
    },
    Helper {
        op: Op::Ctz,
        parameters: BITS,
        lines: &[
            "int n = 0;",
            "while (n < width && !(x >> n & 1)) n++;",
            "return n;",
        ],
    },
    Helper {
        op: Op::BitReverse,
        parameters: BITS,
        lines: &[
            "uint64_t y = 0;",
            "for (; width--; x >>= 1) y = y << 1 | (x & 1);",
            "return y;",
        ],
    },
    Helper {
        op: Op::MulHi,
        parameters: "uint64_t a, uint64_t b",
        lines: &[
            "uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;",
            "uint64_t middle = a1 * b0 + (a0 * b0 >> 32);",
            "return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);",
        ],
    },
];

/// The helpers that `function` calls.
pub fn definitions(function: &Function) -> Vec<String> {
    let arena = &function.arena;
    // C has a type that holds the whole product of narrower operands.
    let needs_helper = |&id: &Id| arena.op(id) != Op::MulHi || arena.scalar(id).bits() == 64;
    let mut texts = Vec::new();
    for helper in &HELPERS {
        let mut calls = function.computed().filter(needs_helper);
        if calls.any(|id| arena.op(id) == helper.op) {
            texts.push(helper.definition());
        }
    }
    texts
}

impl Helper {
    /// With a guard, so that several emitted functions can share a file.
    fn definition(&self) -> String {
        let name = format!("pleat_{}", self.op.spelling());
        let guard = name.to_uppercase();
        let mut text = format!("#ifndef {guard}\n#define {guard}\n");
        text += &format!("static uint64_t {name}({}) {{\n", self.parameters);
        for line in self.lines {
            text += &format!("    {line}\n");
        }
        text + "}\n#endif\n\n"
    }
}
