//! Executing a rule file, and what becomes of one that fails or is of another version.

use super::{EXAMPLE, RuleFile, assert_mentions, command, lacks_python, objects, pleat};
use std::fs;
use std::process::Output;

/// A rule file in the style of 2026, with five rules that pleat has no model of.
const RECENT_RULES: &str = "\
import argparse, nir_algebraic
from nir_algebraic import TestStatus
from nir_opcodes import opcodes
when = nir_algebraic.TransformCondExpr
def both(op):
    return [tuple([tuple([op, 'a', 'a']), 'a'])]
rules = [
    (('fadd', 'a', -0.0), ('fcanonicalize', 'a'), 'true', TestStatus.XFAIL),
    (('fwarp', 'a'), 'a'),
    (('ineg', 'a(is_lucky)'), 'a'),
    (('ineg', 'a'), 'a', when('a->bit_size == 1')),
    (('ineg', None), 'a'),
    (('uclz', 'a'), 0),
] + both('imin')
parser = argparse.ArgumentParser()
parser.add_argument('--out', required=True)
with open(parser.parse_args().out, 'w') as out:
    out.write(nir_algebraic.AlgebraicPass('new', rules, build_tests=False).render())
";

/// Its opcodes. Their `uclz` takes any size, and pleat's only 32 bits.
const RECENT_OPCODES: &str = "\
from types import SimpleNamespace
def unary(ty):
    return SimpleNamespace(input_types=[ty], input_sizes=[0], output_type=ty, output_size=0)
opcodes = {'fcanonicalize': unary('float'), 'uclz': unary('uint')}
";

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{complaint}");
    assert!(complaint.contains(cause), "{complaint}");
}

#[test]
fn a_recent_file_loses_only_the_rules_that_pleat_does_not_know() {
    if lacks_python() {
        return;
    }
    let file = RuleFile::new("new.py", RECENT_RULES);
    fs::write(file.folder.path().join("nir_opcodes.py"), RECENT_OPCODES).unwrap();
    let report = objects(&["check", &file.path]);

    let unsupported_because = [
        (8, None),
        (9, Some("`fwarp`")),
        (10, Some("`is_lucky`")),
        (11, Some("`when(")),
        (12, Some("NoneType")),
        (13, Some("`uclz`")),
        (14, None),
    ];
    for (rule, (line, cause)) in report.iter().zip(unsupported_because) {
        assert_eq!(rule["line"], line);
        if let Some(cause) = cause {
            assert_eq!(rule["verdict"], "unsupported", "{rule}");
            assert_mentions(&rule["message"], cause);
        } else {
            assert_eq!(rule["verdict"], "proved", "{rule}");
        }
    }
    assert_eq!(report.last().unwrap()["rules"], unsupported_because.len());

    let files = fs::read_dir(file.folder.path()).unwrap();
    assert_eq!(files.count(), 2, "the checkout stays as it was");
}

#[test]
fn a_missing_python_is_a_clear_error() {
    let output = command(&["check", EXAMPLE])
        .env("PATH", "")
        .output()
        .unwrap();
    assert_refused(output, "python3 is not installed");
}

#[test]
fn a_file_that_does_not_run_is_a_clear_error() {
    if lacks_python() {
        return;
    }
    for (text, cause) in [
        (
            "import nir_opcodes",
            "nir_opcodes.py, which is not in its folder",
        ),
        ("x = 1\nx / 0", "ZeroDivisionError on line 2"),
        ("print 'old'", "is not Python 3 on line 1"),
        ("rules = []", "makes no `nir_algebraic.AlgebraicPass`"),
        ("import os\nos._exit(3)", "ended without an answer"),
    ] {
        let file = RuleFile::new("broken.py", text);
        assert_refused(pleat(&["check", &file.path]), cause);
    }
}
