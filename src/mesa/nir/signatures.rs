//! The table of NIR's opcodes. `rules/nir.defs` says what they compute.

use super::Trait::{self, *};

/// Opcodes that have the same signature and traits.
pub struct Row {
    /// The sources, `->`, and the result. Each is a type, perhaps a size, and perhaps `x` and a number of lanes:
    /// `float32x2` is two 32-bit floats. The type `any` is for bits that are only passed on.
    pub signature: &'static str,
    pub traits: &'static [Trait],
    /// With spaces between. `N`, here and in the signature, stands for each number of lanes: `fdot2`, `fdot3` and so on.
    pub names: &'static str,
}

const fn row(signature: &'static str, traits: &'static [Trait], names: &'static str) -> Row {
    Row {
        signature,
        traits,
        names,
    }
}

pub const OPCODES: &[Row] = &[
    // Integer arithmetic and logic.
    row("int int -> int", &[Commutes, Signless, OneBit], "iadd imul"),
    row("int int -> int", &[Commutes, Signless, Relaxed], "amul"),
    row("int int -> int", &[Signless, OneBit], "isub"),
    row(
        "int int int -> int",
        &[Commutes, Signless, OneBit],
        "iadd3 imad",
    ),
    row("int int int -> int", &[Signless], "icsel_eqz"),
    row("int -> int", &[Signless, OneBit], "ineg"),
    row("int -> int", &[OneBit], "iabs isign"),
    row("int -> int", &[Signless, Logic, OneBit], "inot"),
    row(
        "uint uint -> uint",
        &[Commutes, Signless, Logic, OneBit],
        "iand ior ixor",
    ),
    row("uint uint uint -> uint", &[Signless], "bitfield_select"),
    row("int int -> int", &[Commutes, OneBit], "imin imax"),
    row("uint uint -> uint", &[Commutes, OneBit], "umin umax"),
    row(
        "int int -> int",
        &[Commutes],
        "iadd_sat imul_high ihadd irhadd",
    ),
    row(
        "uint uint -> uint",
        &[Commutes],
        "uadd_sat umul_high uhadd urhadd uadd_carry",
    ),
    row("int int -> int", &[], "isub_sat idiv irem imod"),
    row(
        "uint uint -> uint",
        &[],
        "usub_sat udiv umod usub_borrow uabs_usub insert_u8 insert_u16",
    ),
    row("int int -> int", &[Signless], "extract_i8 extract_i16"),
    row("uint uint -> uint", &[Signless], "extract_u8 extract_u16"),
    row("int int -> uint", &[], "uabs_isub"),
    row("uint -> uint", &[Relaxed], "udiv_aligned_4"),
    // Shifts, bit counts and bit fields.
    row("int uint32 -> int", &[Signless], "ishl"),
    row("int uint32 -> int", &[], "ishr"),
    row("uint uint32 -> uint", &[], "ushr"),
    row("uint uint32 -> uint", &[Signless], "urol uror"),
    row("uint uint32 -> bool1", &[], "bitz bitnz"),
    row("uint32 -> uint32", &[Signless], "bitfield_reverse uclz"),
    row("uint -> uint32", &[Signless], "bit_count"),
    row("int -> int32", &[Signless], "find_lsb"),
    row("uint -> int32", &[], "ufind_msb ufind_msb_rev"),
    row("int32 -> int32", &[], "ifind_msb ifind_msb_rev"),
    row("int32 int32 -> uint32", &[], "bfm"),
    row(
        "uint32 uint32 uint32 -> uint32",
        &[],
        "bfi ubfe shfr msad_4x8",
    ),
    row("int32 uint32 uint32 -> int32", &[], "ibfe"),
    row("uint32 int32 int32 -> uint32", &[], "ubitfield_extract"),
    row(
        "int32 int32 int32 -> int32",
        &[],
        "ibitfield_extract i32csel_gt i32csel_ge imadsh_mix16",
    ),
    row(
        "uint32 uint32 int32 int32 -> uint32",
        &[],
        "bitfield_insert",
    ),
    // Products of parts of a word.
    row("int32 int32 -> int64", &[Commutes], "imul_2x32_64"),
    row("uint32 uint32 -> uint64", &[Commutes], "umul_2x32_64"),
    row("int32 int32 -> int32", &[], "imul_32x16 ussub_4x8_vc4"),
    row("uint32 uint32 -> uint32", &[], "umul_32x16"),
    row(
        "int32 int32 -> int32",
        &[Commutes],
        "imul24 umul24 usadd_4x8_vc4",
    ),
    row(
        "uint32 uint32 -> uint32",
        &[Commutes],
        "umul_low umul_16x16 umul_unorm_4x8_vc4",
    ),
    row("int32 int32 int32 -> int32", &[Commutes], "imad24_ir3"),
    row(
        "uint32 uint32 uint32 -> uint32",
        &[Commutes],
        "umad24 udot_4x8_uadd udot_2x16_uadd",
    ),
    row(
        "int32 int32 -> int32",
        &[Commutes, Relaxed],
        "imul24_relaxed",
    ),
    row(
        "uint32 uint32 -> uint32",
        &[Commutes, Relaxed],
        "umul24_relaxed",
    ),
    row(
        "uint32 uint32 uint32 -> uint32",
        &[Commutes, Relaxed],
        "umad24_relaxed",
    ),
    row(
        "uint32 uint32 int32 -> int32",
        &[Commutes],
        "sdot_4x8_iadd sdot_2x16_iadd sdot_4x8_iadd_sat sdot_2x16_iadd_sat udot_4x8_uadd_sat udot_2x16_uadd_sat",
    ),
    row(
        "uint32 uint32 int32 -> int32",
        &[],
        "sudot_4x8_iadd sudot_4x8_iadd_sat",
    ),
    // Comparisons.
    row(
        "int int -> bool1",
        &[Commutes, Signless, Logic, OneBit],
        "ieq ine",
    ),
    row("int int -> bool1", &[OneBit], "ilt ige"),
    row("uint uint -> bool1", &[OneBit], "ult uge"),
    row(
        "float float -> bool1",
        &[Commutes],
        "feq fneu fne fequ fneo funord ford",
    ),
    row("float float -> bool1", &[], "flt fge fltu fgeu"),
    row("float -> bool1", &[], "fisfinite fisnormal"),
    // Choosing and gathering.
    row("bool1 any any -> any", &[Selects, OneBit], "bcsel"),
    row("any -> any", &[OneBit], "mov"),
    row("anyx1 anyx1 -> anyx2", &[OneBit], "vec2"),
    row("anyx1 anyx1 anyx1 -> anyx3", &[OneBit], "vec3"),
    row("anyx1 anyx1 anyx1 anyx1 -> anyx4", &[OneBit], "vec4"),
    // Float arithmetic.
    row(
        "float -> float",
        &[],
        "fneg fabs fsign fsat fsqrt frsq frcp ffloor fceil ftrunc fround_even ffract fexp2 flog2 fsin fcos \
         fquantize2f16 fsin_amd fcos_amd fsin_mdg fcos_mdg fsin_agx fsin_normalized_2_pi fcos_normalized_2_pi",
    ),
    row("float -> float", &[Relaxed], "fcanonicalize"),
    row(
        "float float -> float",
        &[Commutes],
        "fadd fmul fmin fmax seq sne",
    ),
    row(
        "float float -> float",
        &[],
        "fsub fdiv fpow fmod frem slt sge",
    ),
    row("float float float -> float", &[Commutes], "ffma"),
    row("float float float -> float", &[], "flrp"),
    row("float int32 -> float", &[], "ldexp"),
    row(
        "float32 float32 -> float32",
        &[Commutes],
        "fmulz fand for fxor",
    ),
    row("float32 float32 float32 -> float32", &[Commutes], "ffmaz"),
    row(
        "float32 float32 float32 -> float32",
        &[],
        "fcsel fcsel_gt fcsel_ge",
    ),
    // Reductions of vectors.
    row("floatxN floatxN -> floatx1", &[Commutes], "fdotN"),
    row("floatx5 floatx5 -> floatx1", &[Commutes], "fdot5"),
    row("floatx2 floatx2 -> float", &[Commutes], "fdot2_replicated"),
    row("floatx3 floatx3 -> float", &[Commutes], "fdot3_replicated"),
    row("floatx4 floatx4 -> float", &[Commutes], "fdot4_replicated"),
    row("floatx3 floatx4 -> floatx1", &[], "fdph"),
    row("floatx3 floatx4 -> float", &[], "fdph_replicated"),
    row("floatx2 -> floatx1", &[], "fsum2"),
    row("floatx3 -> floatx1", &[], "fsum3"),
    row("floatx4 -> floatx1", &[], "fsum4"),
    row(
        "intxN intxN -> bool1x1",
        &[Commutes, Signless, Logic, OneBit],
        "ball_iequalN bany_inequalN",
    ),
    row(
        "floatxN floatxN -> bool1x1",
        &[Commutes],
        "ball_fequalN bany_fnequalN",
    ),
    row(
        "float32xN float32xN -> float32x1",
        &[Commutes],
        "fall_equalN fany_nequalN",
    ),
    // Conversions that have one size.
    row("int -> bool1", &[Signless, OneBit], "i2b i2b1"),
    row("float -> bool1", &[], "f2b f2b1"),
    row("bool -> bool1", &[OneBit], "b2b1"),
    row("bool -> bool8", &[OneBit], "b2b8"),
    row("bool -> bool16", &[OneBit], "b2b16"),
    row("bool -> bool32", &[OneBit], "b2b32"),
    row("float -> float16", &[Numeric], "f2f16_rtz"),
    row("float -> float16", &[Numeric, Relaxed], "f2f16_rtne"),
    row("float32 -> int32", &[Numeric], "f2i32_rtne"),
    row(
        "float32 -> float16",
        &[Numeric, Relaxed, MediumPrecision],
        "f2fmp",
    ),
    row(
        "float32 -> int16",
        &[Numeric, Relaxed, MediumPrecision],
        "f2imp",
    ),
    row(
        "float32 -> uint16",
        &[Numeric, Relaxed, MediumPrecision],
        "f2ump",
    ),
    row(
        "int32 -> float16",
        &[Numeric, Relaxed, MediumPrecision],
        "i2fmp",
    ),
    row(
        "uint32 -> float16",
        &[Numeric, Relaxed, MediumPrecision],
        "u2fmp",
    ),
    row(
        "int32 -> int16",
        &[Numeric, Relaxed, MediumPrecision],
        "i2imp",
    ),
    // Packing small values into a large one, and back.
    row("uint32 uint32 -> uint64", &[], "pack_64_2x32_split"),
    row("uint16 uint16 -> uint32", &[], "pack_32_2x16_split"),
    row(
        "uint8 uint8 uint8 uint8 -> uint32",
        &[],
        "pack_32_4x8_split",
    ),
    row(
        "uint64 -> uint32",
        &[],
        "unpack_64_2x32_split_x unpack_64_2x32_split_y",
    ),
    row(
        "uint32 -> uint16",
        &[],
        "unpack_32_2x16_split_x unpack_32_2x16_split_y",
    ),
    row(
        "uint32 -> float32",
        &[],
        "unpack_half_2x16_split_x unpack_half_2x16_split_y",
    ),
    row(
        "float32x1 float32x1 -> uint32x1",
        &[],
        "pack_half_2x16_split pack_half_2x16_rtz_split",
    ),
    row(
        "uint32x2 -> uint64x1",
        &[],
        "pack_64_2x32 pack_double_2x32_dxil",
    ),
    row(
        "uint64x1 -> uint32x2",
        &[],
        "unpack_64_2x32 unpack_double_2x32_dxil",
    ),
    row("uint16x4 -> uint64x1", &[], "pack_64_4x16"),
    row("uint64x1 -> uint16x4", &[], "unpack_64_4x16"),
    row("uint16x2 -> uint32x1", &[], "pack_32_2x16"),
    row("uint32x1 -> uint16x2", &[], "unpack_32_2x16"),
    row("uint8x4 -> uint32x1", &[], "pack_32_4x8"),
    row("uint32x1 -> uint8x4", &[], "unpack_32_4x8"),
    row(
        "uint32x2 -> uint32x1",
        &[],
        "pack_uvec2_to_uint pack_uint_2x16",
    ),
    row("int32x2 -> int32x1", &[], "pack_sint_2x16"),
    row("uint32x4 -> uint32x1", &[], "pack_uvec4_to_uint"),
    row("float32x2 -> uint32x1", &[], "pack_half_2x16"),
    row(
        "floatx2 -> uint32x1",
        &[],
        "pack_snorm_2x16 pack_unorm_2x16",
    ),
    row(
        "float32x4 -> uint32x1",
        &[],
        "pack_snorm_4x8 pack_unorm_4x8",
    ),
    row(
        "uint32x1 -> float32x2",
        &[],
        "unpack_half_2x16 unpack_snorm_2x16 unpack_unorm_2x16",
    ),
    row(
        "uint32x1 -> float32x4",
        &[],
        "unpack_snorm_4x8 unpack_unorm_4x8",
    ),
];

const FLOAT_SIZES: &[u32] = &[16, 32, 64];
const INTEGER_SIZES: &[u32] = &[1, 8, 16, 32, 64];
const WHOLE_BYTES: &[u32] = &[8, 16, 32, 64];

/// The conversions that a rule may write with the size of the result, as `i2f32`, or without one, as `i2f`. Each comes
/// with the sizes that its result may have.
pub const CONVERSIONS: [(Row, &[u32]); 9] = [
    (row("bool -> float", &[OneBit], "b2f"), FLOAT_SIZES),
    (row("bool -> int", &[OneBit], "b2i"), INTEGER_SIZES),
    (row("int -> float", &[Numeric, OneBit], "i2f"), FLOAT_SIZES),
    (row("uint -> float", &[Numeric, OneBit], "u2f"), FLOAT_SIZES),
    (row("int -> int", &[Numeric, OneBit], "i2i"), INTEGER_SIZES),
    (
        row("uint -> uint", &[Numeric, OneBit], "u2u"),
        INTEGER_SIZES,
    ),
    (row("float -> float", &[Numeric], "f2f"), FLOAT_SIZES),
    (row("float -> int", &[Numeric], "f2i"), WHOLE_BYTES),
    (row("float -> uint", &[Numeric], "f2u"), WHOLE_BYTES),
];

/// The conversions to a boolean that have a size in their name, each with its family.
pub const BOOLEAN_FAMILIES: [(&str, &str); 6] = [
    ("i2b1", "i2b"),
    ("f2b1", "f2b"),
    ("b2b1", "b2b"),
    ("b2b8", "b2b"),
    ("b2b16", "b2b"),
    ("b2b32", "b2b"),
];

/// The opcodes that round toward zero, each with its twin that rounds to nearest.
pub const NEAREST_TWINS: [(&str, &str); 2] = [
    ("f2f16_rtz", "f2f16"),
    ("pack_half_2x16_rtz_split", "pack_half_2x16_split"),
];

/// The names that opcodes had in 2018, each with its present name.
pub const FORMER_NAMES: [(&str, &str); 6] = [
    ("usadd_4x8", "usadd_4x8_vc4"),
    ("ussub_4x8", "ussub_4x8_vc4"),
    ("umul_unorm_4x8", "umul_unorm_4x8_vc4"),
    ("fdot_replicated2", "fdot2_replicated"),
    ("fdot_replicated3", "fdot3_replicated"),
    ("fdot_replicated4", "fdot4_replicated"),
];
