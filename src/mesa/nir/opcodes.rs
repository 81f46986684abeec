//! An opcode's signature and traits, read once from the table in `signatures.rs`.
//!
//! `ishl` has the signature `int uint32 -> int`: its count always has 32 bits, and the shifted value and the result
//! share a size that the rule may leave open.

use super::signatures::{BOOLEAN_FAMILIES, CONVERSIONS, FORMER_NAMES, NEAREST_TWINS, OPCODES, Row};
use crate::ir::{Scalar, Type};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// How an opcode reads or writes bits. NIR calls this a base type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Int,
    Uint,
    Float,
    Bool,
}

impl Base {
    pub fn find(name: &str) -> Option<Base> {
        let all = [Base::Int, Base::Uint, Base::Float, Base::Bool];
        all.into_iter().find(|base| base.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Base::Int => "int",
            Base::Uint => "uint",
            Base::Float => "float",
            Base::Bool => "bool",
        }
    }

    /// pleat's type for `size` bits that are read this way. One bit is a `bool`, and a float too small to exist is an
    /// unsigned integer.
    pub fn scalar(self, size: u32) -> Scalar {
        let unsigned = Scalar::int(false, size);
        let scalar = match self {
            Base::Int => Scalar::int(true, size),
            Base::Uint => unsigned,
            Base::Float => Scalar::float(size).or(unsigned),
            Base::Bool => None,
        };
        scalar.unwrap_or(Scalar::Bool)
    }
}

/// One source of an opcode, or its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// `None` where the bits are only passed on, as by the arms of `bcsel`.
    pub base: Option<Base>,
    /// The ports of an opcode that have no size share one.
    pub size: Option<u32>,
    /// `None` where the opcode works lane by lane.
    pub lanes: Option<u8>,
}

impl Port {
    /// Reads `float`, `float32`, `floatx2` or `float32x2`.
    pub fn read(text: &str) -> Port {
        let (ty, lanes) = text.split_once('x').unwrap_or((text, ""));
        let base = ty.trim_end_matches(|c: char| c.is_ascii_digit());
        let size = &ty[base.len()..];
        Port {
            base: Base::find(base),
            size: size.parse().ok(),
            lanes: lanes.parse().ok(),
        }
    }

    pub fn is_float(self) -> bool {
        self.base == Some(Base::Float)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// The first two sources may be swapped.
    Commutes,
    /// Signed and unsigned sources give the same bits, as for `iadd`.
    Signless,
    /// It works on booleans too, as `iand` does.
    Logic,
    /// It has a meaning at a size of 1, where true is -1 as a signed integer.
    OneBit,
    /// Its first source chooses one of the other two.
    Selects,
    /// It converts a number to a number of another type or size.
    Numeric,
    /// It computes what a plainer opcode does, and lets a rule do more with it: `amul` is an `imul` of addresses.
    Relaxed,
    /// It converts to 16 bits where a shader asks for no more, so a rule may skip it and keep all 32.
    MediumPrecision,
}

#[derive(Clone, Debug)]
pub struct Opcode {
    pub name: &'static str,
    /// Its name in `rules/nir.defs`. An unsized conversion adds the result's size to that.
    pub function: &'static str,
    /// The name of a conversion without its size: `i2f` for `i2f32`, and for `i2f` itself. A search for `i2f` matches
    /// the whole family. Any other opcode is a family by itself.
    pub family: &'static str,
    pub sources: Vec<Port>,
    pub result: Port,
    /// Whether it is a conversion that is written with no size, so that its result's size is not tied to its source's.
    pub is_unsized_conversion: bool,
    traits: &'static [Trait],
}

static BY_NAME: LazyLock<FxHashMap<&str, Opcode>> = LazyLock::new(read_tables);

impl Opcode {
    pub fn find(name: &str) -> Option<&'static Opcode> {
        BY_NAME.get(name)
    }

    pub fn all() -> impl Iterator<Item = &'static Opcode> {
        BY_NAME.values()
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// The sources, and then the result.
    pub fn ports(&self) -> impl Iterator<Item = Port> {
        self.sources.iter().copied().chain([self.result])
    }

    /// Whether each lane of its result comes from that lane of its sources.
    pub fn is_lanewise(&self) -> bool {
        self.ports().all(|port| port.lanes.is_none())
    }

    /// For an opcode that rounds toward zero, the name of the one that rounds to nearest.
    pub fn nearest_twin(&self) -> Option<&'static str> {
        partner(&NEAREST_TWINS, self.name)
    }

    fn new(name: &'static str, signature: &str, traits: &'static [Trait]) -> Opcode {
        let (sources, result) = signature
            .split_once(" -> ")
            .expect("a signature has an arrow");
        Opcode {
            name,
            function: name,
            family: partner(&BOOLEAN_FAMILIES, name).unwrap_or(name),
            sources: sources.split(' ').map(Port::read).collect(),
            result: Port::read(result),
            is_unsized_conversion: false,
            traits,
        }
    }
}

/// The second name of the pair whose first is `name`.
fn partner(pairs: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    let (_, second) = pairs.iter().find(|(first, _)| *first == name)?;
    Some(second)
}

fn read_tables() -> FxHashMap<&'static str, Opcode> {
    let mut opcodes = Vec::new();
    for row in OPCODES {
        opcodes.extend(opcodes_of(row));
    }
    for (row, sizes) in &CONVERSIONS {
        opcodes.extend(conversion_family(row, sizes));
    }

    let mut by_name = FxHashMap::default();
    for opcode in opcodes {
        by_name.insert(opcode.name, opcode);
    }
    for (former, present) in FORMER_NAMES {
        let renamed = Opcode {
            name: former,
            family: former,
            ..by_name[present].clone()
        };
        by_name.insert(former, renamed);
    }
    by_name
}

/// The opcodes of a row, with each number of lanes in place of `N`.
fn opcodes_of(row: &Row) -> Vec<Opcode> {
    let mut opcodes = Vec::new();
    for name in row.names.split(' ') {
        if !name.contains('N') {
            opcodes.push(Opcode::new(name, row.signature, row.traits));
            continue;
        }
        for lanes in Type::LANE_COUNTS {
            let lanes = lanes.to_string();
            let name = name.replace('N', &lanes).leak();
            let signature = row.signature.replace('N', &lanes);
            opcodes.push(Opcode::new(name, &signature, row.traits));
        }
    }
    opcodes
}

/// `i2f`, and then `i2f16`, `i2f32` and `i2f64`.
fn conversion_family(row: &Row, sizes: &[u32]) -> Vec<Opcode> {
    let family = row.names;
    let mut opcodes = vec![Opcode {
        is_unsized_conversion: true,
        ..Opcode::new(family, row.signature, row.traits)
    }];
    for &size in sizes {
        let name = format!("{family}{size}").leak();
        let mut sized = Opcode::new(name, row.signature, row.traits);
        sized.family = family;
        sized.result.size = Some(size);
        opcodes.push(sized);
    }
    opcodes
}
