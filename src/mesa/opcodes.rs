//! The signatures of NIR's opcodes, and where NIR leaves them undefined. `rules/nir.defs` says what they compute.

use super::transform::Base;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// An opcode's source or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// `None` where the bits are only passed on.
    pub base: Option<Base>,
    /// The ports that have no size share one.
    pub size: Option<u32>,
    /// `None` where the opcode works lane by lane.
    pub lanes: Option<u8>,
}

#[derive(Debug)]
pub struct Opcode {
    pub name: &'static str,
    /// Its name in `rules/nir.defs`, which a conversion with no size completes with the result's.
    pub function: &'static str,
    pub sources: Vec<Port>,
    pub result: Port,
    traits: &'static str,
}

/// Signature, traits and names. A port is a type, a size and a number of lanes; `any` passes bits on. The traits:
///
/// - `commutes`: the first two sources may be swapped.
/// - `signless`: signed and unsigned operands give the same bits.
/// - `logic`: it keeps booleans boolean.
/// - `one-bit`: it has a meaning at a size of 1, where true is -1 as a signed integer.
/// - `converts`: a conversion that rules write with no size, so that the result's size is tied to nothing.
/// - `relaxed`: it computes what a plainer opcode does, and lets a rule do more with it.
const TABLE: &[(&str, &str, &str)] = &[
    ("int int -> int", "commutes signless one-bit", "iadd imul"),
    ("int int -> int", "commutes signless relaxed", "amul"),
    ("int int -> int", "signless one-bit", "isub"),
    (
        "int int int -> int",
        "commutes signless one-bit",
        "iadd3 imad",
    ),
    ("int int int -> int", "signless", "icsel_eqz"),
    ("int -> int", "signless one-bit", "ineg"),
    ("int -> int", "one-bit", "iabs isign"),
    ("int -> int", "signless logic one-bit", "inot"),
    (
        "uint uint -> uint",
        "commutes signless logic one-bit",
        "iand ior ixor",
    ),
    ("uint uint uint -> uint", "signless", "bitfield_select"),
    ("int int -> int", "commutes one-bit", "imin imax"),
    ("uint uint -> uint", "commutes one-bit", "umin umax"),
    (
        "int int -> int",
        "commutes",
        "iadd_sat imul_high ihadd irhadd",
    ),
    (
        "uint uint -> uint",
        "commutes",
        "uadd_sat umul_high uhadd urhadd uadd_carry",
    ),
    ("int int -> int", "", "isub_sat idiv irem imod"),
    (
        "uint uint -> uint",
        "",
        "usub_sat udiv umod usub_borrow uabs_usub insert_u8 insert_u16",
    ),
    ("int int -> int", "signless", "extract_i8 extract_i16"),
    ("uint uint -> uint", "signless", "extract_u8 extract_u16"),
    ("int int -> uint", "", "uabs_isub"),
    ("uint -> uint", "relaxed", "udiv_aligned_4"),
    ("int uint32 -> int", "signless", "ishl"),
    ("int uint32 -> int", "", "ishr"),
    ("uint uint32 -> uint", "", "ushr"),
    ("uint uint32 -> uint", "signless", "urol uror"),
    ("uint uint32 -> bool1", "", "bitz bitnz"),
    ("uint32 -> uint32", "signless", "bitfield_reverse uclz"),
    ("uint -> uint32", "signless", "bit_count"),
    ("int -> int32", "signless", "find_lsb"),
    ("uint -> int32", "", "ufind_msb ufind_msb_rev"),
    ("int32 -> int32", "", "ifind_msb ifind_msb_rev"),
    ("int32 int32 -> uint32", "", "bfm"),
    (
        "uint32 uint32 uint32 -> uint32",
        "",
        "bfi ubfe shfr msad_4x8",
    ),
    ("int32 uint32 uint32 -> int32", "", "ibfe"),
    ("uint32 int32 int32 -> uint32", "", "ubitfield_extract"),
    (
        "int32 int32 int32 -> int32",
        "",
        "ibitfield_extract i32csel_gt i32csel_ge imadsh_mix16",
    ),
    ("uint32 uint32 int32 int32 -> uint32", "", "bitfield_insert"),
    ("int32 int32 -> int64", "commutes", "imul_2x32_64"),
    ("uint32 uint32 -> uint64", "commutes", "umul_2x32_64"),
    ("int32 int32 -> int32", "", "imul_32x16 ussub_4x8_vc4"),
    ("uint32 uint32 -> uint32", "", "umul_32x16"),
    (
        "int32 int32 -> int32",
        "commutes",
        "imul24 umul24 usadd_4x8_vc4",
    ),
    (
        "uint32 uint32 -> uint32",
        "commutes",
        "umul_low umul_16x16 umul_unorm_4x8_vc4",
    ),
    ("int32 int32 int32 -> int32", "commutes", "imad24_ir3"),
    (
        "uint32 uint32 uint32 -> uint32",
        "commutes",
        "umad24 udot_4x8_uadd udot_2x16_uadd",
    ),
    ("int32 int32 -> int32", "commutes relaxed", "imul24_relaxed"),
    (
        "uint32 uint32 -> uint32",
        "commutes relaxed",
        "umul24_relaxed",
    ),
    (
        "uint32 uint32 uint32 -> uint32",
        "commutes relaxed",
        "umad24_relaxed",
    ),
    (
        "uint32 uint32 int32 -> int32",
        "commutes",
        "sdot_4x8_iadd sdot_2x16_iadd sdot_4x8_iadd_sat sdot_2x16_iadd_sat udot_4x8_uadd_sat udot_2x16_uadd_sat",
    ),
    (
        "uint32 uint32 int32 -> int32",
        "",
        "sudot_4x8_iadd sudot_4x8_iadd_sat",
    ),
    (
        "int int -> bool1",
        "commutes signless logic one-bit",
        "ieq ine",
    ),
    ("int int -> bool1", "one-bit", "ilt ige"),
    ("uint uint -> bool1", "one-bit", "ult uge"),
    (
        "float float -> bool1",
        "commutes",
        "feq fneu fne fequ fneo funord ford",
    ),
    ("float float -> bool1", "", "flt fge fltu fgeu"),
    ("float -> bool1", "", "fisfinite fisnormal"),
    ("bool1 any any -> any", "one-bit", "bcsel"),
    ("any -> any", "one-bit", "mov"),
    ("anyx1 anyx1 -> anyx2", "one-bit", "vec2"),
    ("anyx1 anyx1 anyx1 -> anyx3", "one-bit", "vec3"),
    ("anyx1 anyx1 anyx1 anyx1 -> anyx4", "one-bit", "vec4"),
    (
        "float -> float",
        "",
        "fneg fabs fsign fsat fsqrt frsq frcp ffloor fceil ftrunc fround_even ffract fexp2 flog2 fsin fcos \
         fquantize2f16 fsin_amd fcos_amd fsin_mdg fcos_mdg fsin_agx fsin_normalized_2_pi fcos_normalized_2_pi",
    ),
    ("float -> float", "relaxed", "fcanonicalize"),
    (
        "float float -> float",
        "commutes",
        "fadd fmul fmin fmax seq sne",
    ),
    (
        "float float -> float",
        "",
        "fsub fdiv fpow fmod frem slt sge",
    ),
    ("float float float -> float", "commutes", "ffma"),
    ("float float float -> float", "", "flrp"),
    ("float int32 -> float", "", "ldexp"),
    (
        "float32 float32 -> float32",
        "commutes",
        "fmulz fand for fxor",
    ),
    ("float32 float32 float32 -> float32", "commutes", "ffmaz"),
    (
        "float32 float32 float32 -> float32",
        "",
        "fcsel fcsel_gt fcsel_ge",
    ),
    ("floatxN floatxN -> floatx1", "commutes", "fdotN"),
    ("floatx5 floatx5 -> floatx1", "commutes", "fdot5"),
    ("floatx2 floatx2 -> float", "commutes", "fdot2_replicated"),
    ("floatx3 floatx3 -> float", "commutes", "fdot3_replicated"),
    ("floatx4 floatx4 -> float", "commutes", "fdot4_replicated"),
    ("floatx3 floatx4 -> floatx1", "", "fdph"),
    ("floatx3 floatx4 -> float", "", "fdph_replicated"),
    ("floatx2 -> floatx1", "", "fsum2"),
    ("floatx3 -> floatx1", "", "fsum3"),
    ("floatx4 -> floatx1", "", "fsum4"),
    (
        "intxN intxN -> bool1x1",
        "commutes signless logic one-bit",
        "ball_iequalN bany_inequalN",
    ),
    (
        "floatxN floatxN -> bool1x1",
        "commutes",
        "ball_fequalN bany_fnequalN",
    ),
    (
        "float32xN float32xN -> float32x1",
        "commutes",
        "fall_equalN fany_nequalN",
    ),
    ("bool -> float", "converts one-bit", "b2f"),
    ("bool -> int", "converts one-bit", "b2i"),
    ("int -> float", "converts one-bit", "i2f"),
    ("uint -> float", "converts one-bit", "u2f"),
    ("int -> int", "converts one-bit", "i2i"),
    ("uint -> uint", "converts one-bit", "u2u"),
    ("float -> float", "converts", "f2f"),
    ("float -> int", "converts", "f2i"),
    ("float -> uint", "converts", "f2u"),
    ("int -> bool1", "signless one-bit", "i2b i2b1"),
    ("float -> bool1", "", "f2b f2b1"),
    ("bool -> bool1", "one-bit", "b2b1"),
    ("bool -> bool8", "one-bit", "b2b8"),
    ("bool -> bool16", "one-bit", "b2b16"),
    ("bool -> bool32", "one-bit", "b2b32"),
    ("float -> float16", "", "f2f16_rtz"),
    ("float -> float16", "relaxed", "f2f16_rtne"),
    ("float32 -> int32", "", "f2i32_rtne"),
    ("float32 -> float16", "relaxed", "f2fmp"),
    ("float32 -> int16", "relaxed", "f2imp"),
    ("float32 -> uint16", "relaxed", "f2ump"),
    ("int32 -> float16", "relaxed", "i2fmp"),
    ("uint32 -> float16", "relaxed", "u2fmp"),
    ("int32 -> int16", "relaxed", "i2imp"),
    ("uint32 uint32 -> uint64", "", "pack_64_2x32_split"),
    ("uint16 uint16 -> uint32", "", "pack_32_2x16_split"),
    ("uint8 uint8 uint8 uint8 -> uint32", "", "pack_32_4x8_split"),
    (
        "uint64 -> uint32",
        "",
        "unpack_64_2x32_split_x unpack_64_2x32_split_y",
    ),
    (
        "uint32 -> uint16",
        "",
        "unpack_32_2x16_split_x unpack_32_2x16_split_y",
    ),
    (
        "uint32 -> float32",
        "",
        "unpack_half_2x16_split_x unpack_half_2x16_split_y",
    ),
    (
        "float32x1 float32x1 -> uint32x1",
        "",
        "pack_half_2x16_split pack_half_2x16_rtz_split",
    ),
    (
        "uint32x2 -> uint64x1",
        "",
        "pack_64_2x32 pack_double_2x32_dxil",
    ),
    (
        "uint64x1 -> uint32x2",
        "",
        "unpack_64_2x32 unpack_double_2x32_dxil",
    ),
    ("uint16x4 -> uint64x1", "", "pack_64_4x16"),
    ("uint64x1 -> uint16x4", "", "unpack_64_4x16"),
    ("uint16x2 -> uint32x1", "", "pack_32_2x16"),
    ("uint32x1 -> uint16x2", "", "unpack_32_2x16"),
    ("uint8x4 -> uint32x1", "", "pack_32_4x8"),
    ("uint32x1 -> uint8x4", "", "unpack_32_4x8"),
    (
        "uint32x2 -> uint32x1",
        "",
        "pack_uvec2_to_uint pack_uint_2x16",
    ),
    ("int32x2 -> int32x1", "", "pack_sint_2x16"),
    ("uint32x4 -> uint32x1", "", "pack_uvec4_to_uint"),
    ("float32x2 -> uint32x1", "", "pack_half_2x16"),
    ("floatx2 -> uint32x1", "", "pack_snorm_2x16 pack_unorm_2x16"),
    ("float32x4 -> uint32x1", "", "pack_snorm_4x8 pack_unorm_4x8"),
    (
        "uint32x1 -> float32x2",
        "",
        "unpack_half_2x16 unpack_snorm_2x16 unpack_unorm_2x16",
    ),
    (
        "uint32x1 -> float32x4",
        "",
        "unpack_snorm_4x8 unpack_unorm_4x8",
    ),
];

/// The names that opcodes had in 2018.
const FORMER_NAMES: [(&str, &str); 6] = [
    ("usadd_4x8", "usadd_4x8_vc4"),
    ("ussub_4x8", "ussub_4x8_vc4"),
    ("umul_unorm_4x8", "umul_unorm_4x8_vc4"),
    ("fdot_replicated2", "fdot2_replicated"),
    ("fdot_replicated3", "fdot3_replicated"),
    ("fdot_replicated4", "fdot4_replicated"),
];

/// Where NIR promises no result, in the pleat language. The sources are `a`, `b`, `c` and `d`.
const UNDEFINED: &[(&str, &str)] = &[
    ("udiv umod", "b == 0"),
    (
        "idiv irem imod",
        "b == 0 || (signed(a) == minval(signed(a)) && signed(b) == -1)",
    ),
    ("udiv_aligned_4", "a & 3 != 0"),
    (
        "extract_u8 extract_i8 insert_u8",
        "unsigned(b) > (bitwidth(a) - 1) / 8",
    ),
    (
        "extract_u16 extract_i16 insert_u16",
        "unsigned(b) > (bitwidth(a) - 1) / 16",
    ),
    (
        "ubitfield_extract ibitfield_extract",
        "unsigned(b) > 32 || unsigned(c) > 32 - unsigned(b)",
    ),
    (
        "bitfield_insert",
        "unsigned(c) > 32 || unsigned(d) > 32 - unsigned(c)",
    ),
    (
        "imul24_relaxed",
        "_signed24(a) != signed(a) || _signed24(b) != signed(b)",
    ),
    (
        "umul24_relaxed umad24_relaxed",
        "unsigned(a) > 0xffffff || unsigned(b) > 0xffffff",
    ),
    ("ldexp", "a != 0.0 && !fisnormal(_scaled(a, b))"),
    ("f2i8", "!(f64(a) > -129.0 && f64(a) < 128.0)"),
    ("f2i16 f2imp", "!(f64(a) > -32769.0 && f64(a) < 32768.0)"),
    (
        "f2i32 f2i32_rtne",
        "!(f64(a) > -2147483649.0 && f64(a) < 0x1p31)",
    ),
    ("f2i64", "!(f64(a) >= -0x1p63 && f64(a) < 0x1p63)"),
    ("f2u8", "!(a > -1.0 && f64(a) < 0x1p8)"),
    ("f2u16 f2ump", "!(a > -1.0 && f64(a) < 0x1p16)"),
    ("f2u32", "!(a > -1.0 && f64(a) < 0x1p32)"),
    ("f2u64", "!(a > -1.0 && f64(a) < 0x1p64)"),
];

/// What NIR's folder gives for a constant index past the end of the value, where pleat's shift would wrap around.
const PAST_THE_END: [(&str, &str); 2] = [
    ("extract_u8 extract_u16 insert_u8 insert_u16", "a & 0"),
    ("extract_i8 extract_i16", "signed(a) >> bitwidth(a) - 1"),
];

static OPCODES: LazyLock<FxHashMap<String, Opcode>> = LazyLock::new(|| {
    let mut opcodes = FxHashMap::default();
    let mut add = |name: String, signature: &str, traits| {
        let mut sources: Vec<Port> = signature
            .split(' ')
            .filter(|&word| word != "->")
            .map(Port::read)
            .collect();
        let Some(result) = sources.pop() else { return };
        let own: &'static str = name.clone().leak();
        for name in FORMER_NAMES
            .iter()
            .filter(|(_, now)| *now == own)
            .map(|&(former, _)| former)
            .chain([own])
        {
            opcodes.insert(
                name.to_owned(),
                Opcode {
                    name,
                    function: own,
                    sources: sources.clone(),
                    result,
                    traits,
                },
            );
        }
    };
    for &(signature, traits, names) in TABLE {
        for name in names.split(' ') {
            if name.contains('N') {
                for lanes in crate::ir::Type::LANE_COUNTS.map(|lanes| lanes.to_string()) {
                    add(
                        name.replace('N', &lanes),
                        &signature.replace('N', &lanes),
                        traits,
                    );
                }
                continue;
            }
            add(name.to_owned(), signature, traits);
            if let Some(traits) = traits.strip_prefix("converts") {
                let sizes: &[u32] = match (name.ends_with('f'), name.starts_with('f')) {
                    (true, _) => &[16, 32, 64],
                    (_, true) => &[8, 16, 32, 64],
                    _ => &[1, 8, 16, 32, 64],
                };
                sizes.iter().for_each(|size| {
                    add(
                        format!("{name}{size}"),
                        &format!("{signature}{size}"),
                        traits,
                    )
                });
            }
        }
    }
    opcodes
});

impl Port {
    fn read(text: &str) -> Port {
        let (ty, lanes) = text.split_once('x').unwrap_or((text, ""));
        let (base, size) = ty.split_at(ty.find(|c: char| c.is_ascii_digit()).unwrap_or(ty.len()));
        let base = Base::NAMED
            .iter()
            .find(|(name, _)| *name == base)
            .map(|&(_, base)| base);
        Port {
            base,
            size: size.parse().ok(),
            lanes: lanes.parse().ok(),
        }
    }
}

impl Opcode {
    pub fn find(name: &str) -> Option<&'static Opcode> {
        OPCODES.get(name)
    }

    pub fn all() -> impl Iterator<Item = &'static Opcode> {
        OPCODES.values()
    }

    /// Whether it has this one of the traits of [`TABLE`].
    pub fn is(&self, wanted: &str) -> bool {
        self.traits.split(' ').any(|own| own == wanted)
    }

    /// Whether each lane of its result comes from that lane of its sources.
    pub fn is_lanewise(&self) -> bool {
        self.sources
            .iter()
            .chain([&self.result])
            .all(|port| port.lanes.is_none())
    }

    /// Whether it turns a number into one of another type or size.
    pub fn is_conversion(&self) -> bool {
        matches!(
            self.name.as_bytes(),
            [b'f' | b'i' | b'u', b'2', b'f' | b'i' | b'u', ..]
        )
    }
}

fn look_up(table: &[(&str, &'static str)], function: &str) -> Option<&'static str> {
    table
        .iter()
        .find(|(names, _)| names.split(' ').any(|name| name == function))
        .map(|&(_, text)| text)
}

/// When the function of this name has no result in NIR.
pub fn undefined_when(function: &str) -> Option<&'static str> {
    look_up(UNDEFINED, function)
}

pub fn past_the_end(function: &str) -> Option<&'static str> {
    look_up(&PAST_THE_END, function)
}
