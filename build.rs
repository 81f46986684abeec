//! Compiles `rules/*.rules` into the archive that the library embeds.
//!
//! It uses the library's own parser, typer and rule compiler, so a faulty rule fails the build
//! with the message that a user would get for it.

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
use rule::archive::{Archive, Bucket, BucketEntry, Group};
use rule::{Instance, Key, MAIN_PASS, PatternSignature, Rule, RuleInfo};
use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};
use syntax::{RawStatement, Splitter, Statement, Tree};

/// The rule files, in the order in which their rules are tried.
const TOPICS: &[&str] = &[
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
    "functions",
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
        let path = format!("rules/{topic}.rules");
        read_file(&path, &fs::read_to_string(&path)?, &mut rules);
    }

    let archive_path = Path::new(&env::var("OUT_DIR")?).join("rules.bin");
    fs::write(archive_path, encode(&rules)?)?;
    Ok(())
}

/// A rule file that is being read.
struct RuleFile<'a> {
    path: &'a str,
    /// The pass that its next rule belongs to.
    pass: String,
}

/// Adds the rules of one file to `rules`, and reports each of its faults to cargo.
fn read_file(path: &str, text: &str, rules: &mut Vec<Rule>) {
    let mut file = RuleFile {
        path,
        pass: MAIN_PASS.to_owned(),
    };
    for raw in Splitter::new(|_| false).split(text) {
        if let Err(fault) = read_statement(&raw, &mut file, rules) {
            let (line, column) = raw.position(fault.span.start);
            let message = fault.full_message();
            println!("cargo::error={path}:{line}:{column}: {message}");
        }
    }
}

fn read_statement(
    raw: &RawStatement,
    file: &mut RuleFile,
    rules: &mut Vec<Rule>,
) -> diagnostic::Result<()> {
    let mut tree = Tree::default();
    match syntax::parse_statement(raw.text(), &mut tree)? {
        Statement::Pass(name) => file.pass = name.to_owned(),
        Statement::Rule { name, span, claim } => {
            let info = RuleInfo::of(raw, name, span, file.path, &file.pass);
            let rule = rule::compile(&tree, &claim, &Default::default(), info)?;
            if let Some(fault) = built_in_fault(&rule, rules) {
                return Err(Diagnostic::new(span, fault));
            }
            rules.push(rule);
        }
        _ => {
            let message = "a rule file holds `rule` and `pass` statements only";
            return Err(Diagnostic::new(Span::default(), message));
        }
    }
    Ok(())
}

/// What a user's rule may do, and a built-in one may not.
fn built_in_fault(rule: &Rule, earlier: &[Rule]) -> Option<&'static str> {
    if rule.info.description.is_empty() {
        Some("a built-in rule needs a sentence above it")
    } else if earlier
        .iter()
        .any(|other| other.info.name == rule.info.name)
    {
        Some("another rule has this name")
    } else if rule.instances.is_empty() {
        Some("the condition holds at no type")
    } else {
        None
    }
}

/// The bytes of the [`Archive`], whose inner levels are encoded first.
fn encode(rules: &[Rule]) -> postcard::Result<Vec<u8>> {
    let mut infos = Vec::new();
    let mut by_key = BTreeMap::<Key, Vec<NumberedInstance>>::new();
    for (rule, number) in rules.iter().zip(0..) {
        infos.push(postcard::to_allocvec(&rule.info)?);
        for instance in &rule.instances {
            let bucket = by_key.entry(instance.key()).or_default();
            bucket.push(NumberedInstance {
                rule: number,
                instance,
                encoded: postcard::to_allocvec(instance)?,
            });
        }
    }

    let mut encoded_buckets = BTreeMap::new();
    for (&key, instances) in &by_key {
        let entries: Vec<BucketEntry> = instances.iter().map(NumberedInstance::entry).collect();
        encoded_buckets.insert(key, postcard::to_allocvec(&entries)?);
    }
    let mut buckets = Vec::new();
    for (&key, entries) in &encoded_buckets {
        buckets.push(Bucket { key, entries });
    }

    postcard::to_allocvec(&Archive {
        rules: infos.iter().map(Vec::as_slice).collect(),
        groups: groups(rules),
        buckets,
    })
}

/// An instance, with the number of its rule.
struct NumberedInstance<'a> {
    rule: u32,
    instance: &'a Instance,
    encoded: Vec<u8>,
}

impl NumberedInstance<'_> {
    fn entry(&self) -> BucketEntry<'_> {
        BucketEntry {
            rule: self.rule,
            signature: PatternSignature::of(self.instance),
            instance: &self.encoded,
        }
    }
}

fn groups(rules: &[Rule]) -> Vec<Group<'_>> {
    let mut groups = Vec::<Group>::new();
    for (rule, number) in rules.iter().zip(0..) {
        let pass = &*rule.info.pass;
        let required_options: Vec<&str> = rule.info.required_options().collect();
        match groups.last_mut() {
            Some(last) if last.pass == pass && last.required_options == required_options => {
                last.rules.end += 1;
            }
            _ => groups.push(Group {
                rules: number..number + 1,
                pass,
                required_options,
            }),
        }
    }
    groups
}
