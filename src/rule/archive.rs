//! The format in which the build script hands the built-in rules to the library.
//!
//! Decoding all of them would take longer than simplifying a short expression does. So the archive
//! is nested: each `&[u8]` in it is a value that was encoded on its own, and is decoded when it is
//! first needed. For `x * 1` that is the bucket of `*` on `i32`, and then only those of its rules
//! whose signatures fit a variable times a constant.

use super::{Key, PatternSignature};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The outermost level, which every run decodes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Archive<'a> {
    /// The encoded [`RuleInfo`](super::RuleInfo) of each rule, by number.
    #[serde(borrow)]
    pub rules: Vec<&'a [u8]>,
    /// Each rule is in one of these.
    #[serde(borrow)]
    pub groups: Vec<Group<'a>>,
    /// Sorted by key.
    #[serde(borrow)]
    pub buckets: Vec<Bucket<'a>>,
}

/// Consecutive rules that run in the same pass and need the same options. That is enough to tell
/// which passes have a rule to run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Group<'a> {
    pub rules: Range<u32>,
    pub pass: &'a str,
    #[serde(borrow)]
    pub required_options: Vec<&'a str>,
}

/// The instances whose patterns have one key.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bucket<'a> {
    pub key: Key,
    /// An encoded list of [`BucketEntry`], in the order of the rules.
    pub entries: &'a [u8],
}

/// An instance, with what the index has to know of it before decoding it.
#[derive(Debug, Serialize, Deserialize)]
pub struct BucketEntry<'a> {
    pub rule: u32,
    pub signature: PatternSignature,
    /// The encoded [`Instance`](super::Instance).
    pub instance: &'a [u8],
}
