//! Compiles `rules/*.rules` into the archive that the library embeds. A faulty rule fails the build.

// The library's front end is included whole, and this script needs only a part of it.
#![allow(dead_code, unused_imports)]

#[path = "src/diagnostic.rs"]
mod diagnostic;
#[path = "src/eval/mod.rs"]
mod eval;
#[path = "src/ir/mod.rs"]
mod ir;
#[path = "src/rule/mod.rs"]
mod rule;
#[path = "src/syntax/mod.rs"]
mod syntax;
#[path = "src/typing/mod.rs"]
mod typing;

use diagnostic::{Diagnostic, Span};
use rule::{Archive, Instance, Key, MAIN_PASS, Rule, RuleInfo};
use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};
use syntax::{RawStatement, Splitter, Statement, Tree};

/// The rule files, in the order in which their rules are tried.
const TOPICS: [&str; 16] = [
    "arithmetic",
    "division",
    "bits",
    "shifts",
    "booleans",
    "comparisons",
    "select",
    "minmax",
    "floats",
    "reals",
    "conversions",
    "pack",
    "complex",
    "canonical",
    "lowering",
    "explore",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut rules = Vec::new();
    for topic in TOPICS {
        let (file, mut pass) = (format!("rules/{topic}.rules"), MAIN_PASS.to_owned());
        for raw in Splitter::new(|_| false).split(&fs::read_to_string(&file)?) {
            if let Err(fault) = add_statement(&raw, &file, &mut pass, &mut rules) {
                let (line, column) = raw.position(fault.span.start);
                println!(
                    "cargo::error={file}:{line}:{column}: {}",
                    fault.full_message()
                );
            }
        }
    }
    let mut shelves = BTreeMap::<Key, Vec<(u32, &Instance)>>::new();
    for (rule, number) in rules.iter().zip(0..) {
        for instance in &rule.instances {
            shelves
                .entry(instance.key())
                .or_default()
                .push((number, instance));
        }
    }
    let encoded: Vec<Vec<u8>> = shelves
        .values()
        .map(postcard::to_allocvec)
        .collect::<Result<_, _>>()?;
    let archive = Archive {
        rules: rules.iter().map(|rule| rule.info.clone()).collect(),
        shelves: shelves
            .keys()
            .copied()
            .zip(encoded.iter().map(Vec::as_slice))
            .collect(),
    };
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("rules.bin"),
        postcard::to_allocvec(&archive)?,
    )?)
}

fn add_statement(
    raw: &RawStatement,
    file: &str,
    pass: &mut String,
    rules: &mut Vec<Rule>,
) -> diagnostic::Result<()> {
    let mut tree = Tree::default();
    match syntax::parse_statement(raw.text(), &mut tree)? {
        Statement::Pass(name) => name.clone_into(pass),
        Statement::Rule { name, span, claim } => {
            let rule = rule::compile(
                &tree,
                &claim,
                &Default::default(),
                RuleInfo::of(raw, name, span, file, pass),
            )?;
            let faults = [
                (
                    raw.comment.is_empty(),
                    "a built-in rule needs a sentence above it",
                ),
                (
                    rules.iter().any(|earlier| earlier.info.name == name),
                    "another rule has this name",
                ),
                (rule.instances.is_empty(), "the condition holds at no type"),
            ];
            if let Some((_, fault)) = faults.iter().find(|(is_found, _)| *is_found) {
                return Err(Diagnostic::new(span, *fault));
            }
            rules.push(rule);
        }
        _ => {
            return Err(Diagnostic::new(
                Span::default(),
                "a rule file holds `rule` and `pass` statements only",
            ));
        }
    }
    Ok(())
}
