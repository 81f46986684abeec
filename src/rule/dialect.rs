//! The versions of Mesa's notation. A rule remembers the one in which it was read.

use serde::{Deserialize, Serialize};

/// How a version of NIR differs from that of Mesa 24.3.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    /// Booleans have 32 bits, as until 2018.
    pub has_wide_booleans: bool,
    /// A search for `0.0` does not match `-0.0`, as in 2026.
    pub tells_zeros_apart: bool,
    /// A variable's `#` and helper count at each of its uses and not only the first, and all its
    /// uses have the same lanes, as in 2026.
    pub tests_every_use: bool,
    /// An opcode of the rule that has other sizes in this version.
    pub changed_opcode: Option<String>,
}

const MESA_18: Dialect = Dialect {
    has_wide_booleans: true,
    tells_zeros_apart: false,
    tests_every_use: false,
    changed_opcode: None,
};

const MESA_24: Dialect = Dialect {
    has_wide_booleans: false,
    tells_zeros_apart: false,
    tests_every_use: false,
    changed_opcode: None,
};

const MESA_26: Dialect = Dialect {
    has_wide_booleans: false,
    tells_zeros_apart: true,
    tests_every_use: true,
    changed_opcode: None,
};

impl Dialect {
    /// The versions of Mesa that a user can choose.
    pub const VERSIONS: [(&str, Dialect); 3] = [("18", MESA_18), ("24", MESA_24), ("26", MESA_26)];

    pub fn of_version(version: &str) -> Option<Dialect> {
        Dialect::VERSIONS
            .into_iter()
            .find(|(own, _)| *own == version)
            .map(|(_, dialect)| dialect)
    }

    /// The one of [`Dialect::VERSIONS`] that is most like this dialect.
    pub fn version(&self) -> &'static str {
        if self.has_wide_booleans {
            "18"
        } else if self.tells_zeros_apart {
            "26"
        } else {
            "24"
        }
    }
}
