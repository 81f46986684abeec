//! Rules that repeat, hide or undo each other.

use super::rule;
use crate::diagnostic::Cancel;
use crate::mesa::Overlap::{Exact, Renamed, Shadowed};
use crate::mesa::{Earlier, Entry, cycles};
use crate::rule::Dialect;

fn entry(text: &str) -> Entry {
    Entry::new("", rule(text), &Dialect::default()).expect(text)
}

/// Each cycle in a pass of these rules, as their positions.
fn cycles_in(rules: &[&str]) -> Vec<Vec<usize>> {
    let entries: Vec<Entry> = rules.iter().copied().map(entry).collect();
    let pass: Vec<&Entry> = entries.iter().collect();
    let found = cycles(&pass, &Cancel::default());
    found.into_iter().map(Vec::from_iter).collect()
}

#[test]
fn tuples_that_go_on_without_end_are_found() {
    let double = "(('iadd', a, a), ('imul', a, 2))";
    let add = "(('imul', a, 2), ('iadd', a, a))";
    for (rules, expected) in [
        (&[double, add][..], &[&[0, 1][..]][..]),
        (&["(('iadd', a, b), ('iadd', b, a))"], &[&[0]]),
        (&["(('ineg', a), ('ineg', ('iadd', a, 1)))"], &[&[0]]),
        (&["(('imul', a, '#b'), ('imul', a, ('ineg', b)))"], &[&[0]]),
        (
            &["(('iadd', a, a), ('imul', a, 2), 'options->x')", add],
            &[&[0, 1]],
        ),
        (
            &[
                "(('iadd', a, a), ('imul', a, 2), 'options->x')",
                "(('imul', a, 2), ('iadd', a, a), '!options->x')",
            ],
            &[],
        ),
        (
            &[
                "(('iadd', 'a@16', a), ('imul', a, 2))",
                "(('imul', 'a@32', 2), ('iadd', a, a))",
            ],
            &[],
        ),
        // An earlier rule takes the product, surely or perhaps.
        (&["(('imul', a, 2), ('ishl', a, 1))", double, add], &[]),
        (
            &[
                "(('imul', a, '#b(is_pos_power_of_two)'), ('ishl', a, ('find_lsb', b)))",
                double,
                add,
            ],
            &[],
        ),
        (
            &[
                "(('fadd', a, a), ('!fmul', a, 2.0))",
                "(('~fmul', a, 2.0), ('fadd', a, a))",
            ],
            &[],
        ),
        (
            &["(('iadd', '#a', 'b(is_not_const)'), ('isub', b, ('ineg', a)))"],
            &[],
        ),
    ] {
        assert_eq!(cycles_in(rules), expected, "{rules:?}");
    }
}

#[test]
fn overlaps_are_those_that_nir_would_have() {
    for (first, second, expected) in [
        ("(('iadd', a, 0), a)", "(('iadd', a, 0), a)", Some(Exact)),
        ("(('iadd', a, 0), a)", "(('iadd', 0, b), b)", Some(Renamed)),
        (
            "(('iadd', a, 0), a)",
            "(('iadd', 'a@32', 0), a)",
            Some(Shadowed),
        ),
        ("(('iadd', 'a@32', 0), a)", "(('iadd', a, 0), a)", None),
        ("(('isub', a, 0), a)", "(('isub', 0, a), ('ineg', a))", None),
        (
            "(('iand', a, a), a)",
            "(('iand', a, b), ('iand', b, a))",
            None,
        ),
        (
            "(('imul', a, '#b'), a)",
            "(('imul', a, 3), a)",
            Some(Shadowed),
        ),
        (
            "(('imul', a, '#b(is_odd)'), a)",
            "(('imul', a, 4), a)",
            None,
        ),
        ("(('~fadd', a, 0.0), a)", "(('fadd', a, 0.0), a)", None),
        (
            "(('fneg', ('fabs(nsz)', a)), a)",
            "(('fneg(nsz)', ('fabs', a)), a)",
            None,
        ),
        ("(('ineg', a), a, 'options->x')", "(('ineg', a), a)", None),
        (
            "(('ineg', a), a, 'options->x')",
            "(('ineg', a), a, 'options->y && options->x')",
            Some(Shadowed),
        ),
        (
            "(('fneg', ('b2f', a)), 0.0)",
            "(('fneg', ('b2f32', a)), 0.0)",
            Some(Shadowed),
        ),
    ] {
        let mut earlier = Earlier::default();
        assert_eq!(earlier.push(first, entry(first)).overlap, None);

        let found = earlier.push(second, entry(second)).overlap;
        assert_eq!(found, expected.map(|overlap| (first, overlap)), "{second}");
    }
}
