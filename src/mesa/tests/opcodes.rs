//! The tables of opcodes and helpers, against each other and against `rules/nir.defs`.

use super::rule;
use crate::ir::Arena;
use crate::mesa::nir::Opcode;
use crate::mesa::nir::helpers::HELPERS;
use crate::mesa::translate::templates::{self, PARAMETERS};
use crate::rule::{Dialect, RuleInfo};
use crate::syntax::print_untyped;
use crate::typing::defined;

#[test]
fn every_opcode_is_defined_at_every_size() {
    for opcode in Opcode::all() {
        let name = opcode.name;
        let sources = PARAMETERS[..opcode.sources.len()].join(", ");
        let call = format!("('{name}', {sources})");
        let cases = rule(&format!("({call}, {call})"))
            .cases(&Dialect::default())
            .expect(name);

        let claim = &cases.first().expect(name).claim;
        let ty = claim.arena.ty(claim.left);
        if let Some(size) = opcode.result.size {
            assert_eq!(ty.scalar.bits(), size, "{name}");
            assert_eq!(ty.lanes, opcode.result.lanes.unwrap_or(1), "{name}");
        }
    }
}

#[test]
fn every_definition_has_an_opcode() {
    for name in defined::names() {
        assert!(Opcode::find(name).is_some(), "{name}");
    }
}

#[test]
fn every_helper_types_on_signed_unsigned_and_float_values() {
    let dialect = Dialect::default();
    for helper in HELPERS {
        for opcode in ["ineg", "ufind_msb", "fneg"] {
            let text = format!("(('{opcode}', 'a({})'), ('{opcode}', a))", helper.name);
            let rule = rule(&text);
            assert!(!rule.cases(&dialect).expect(&text).is_empty(), "{text}");
            assert!(
                rule.compile(&dialect, RuleInfo::default()).is_ok(),
                "{text}"
            );
        }
    }
}

#[test]
fn opcodes_have_their_meanings() {
    for (call, value) in [
        ("ubfe(0xabcdu32, 4, 32)", "0"),
        ("ufind_msb(0u8)", "-1"),
        ("ufind_msb(0x100000000u64)", "32"),
        ("ifind_msb(-2)", "0"),
        ("ifind_msb_rev(-1)", "-1"),
        ("ufind_msb_rev(1u32)", "31"),
        ("find_lsb(0i16)", "-1"),
        ("uadd_carry(200u8, 56)", "1"),
        ("irhadd(127i8, 126)", "127"),
        ("uabs_isub(-128i8, 127)", "-1"),
        ("imul24(0x800000, 1)", "-8388608"),
        ("shfr(1u32, 0, 33)", "2147483648"),
        ("sudot_4x8_iadd(0xff, 0xff, 1)", "-254"),
        (
            "udot_2x16_uadd_sat(0xffffffffu32, 0xffffffff, 0)",
            "4294967295",
        ),
        ("msad_4x8(0x0500u32, 0x0109, 10)", "14"),
        ("insert_u16(0x12345u32, 1)", "591724544"),
        ("fmulz(-0.0f32, inf)", "0.0"),
        ("fequ(nan, 1.0)", "true"),
        ("fneo(nan, 1.0)", "false"),
        ("slt(1.0f16, 2.0)", "1.0"),
        ("f2f16_rtz(65535.0f32)", "65504.0"),
        ("f2f16_rtz(-0.99999f32)", "-0.9995"),
        ("fquantize2f16(-1e-5f32)", "-0.0"),
        ("ldexp(5e-324, 1074)", "1.0"),
        ("ldexp(-1.0f32, 128)", "-0.0"),
        ("fisnormal(1e-40f32)", "false"),
        ("pack_snorm_4x8(vec(-1.0f32, 0.5, 2.0, nan))", "2172600449"),
        (
            "fdot4(vec(1.0f32, -1e20, 1e20, 1.0), vec(1.0f32, 1.0, 1.0, 1.0))",
            "1.0",
        ),
        ("fsum4(vec(1.0f32, 1e20, -1e20, 1.0))", "1.0"),
        (
            "fdot3(vec(1e20f32, -1e20, 1.0), vec(1.0f32, 1.0, 1.0))",
            "0.0",
        ),
    ] {
        let mut arena = Arena::default();
        let result = templates::build(&mut arena, call, &[]).expect(call);
        assert_eq!(print_untyped(&arena, result), value, "{call}");
    }
}
