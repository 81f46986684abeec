//! The rules of `rules/*.rules`, as the build script compiled them.
//!
//! Each rule, bucket and instance of the [`Archive`] is decoded when it is first needed, and then
//! kept. So a short run pays for few rules.

use super::RuleId;
use crate::rewrite::matching::{Entry, SharedPatterns};
use crate::rule::archive::{Archive, BucketEntry, Group};
use crate::rule::{Instance, Key, RuleInfo};
use serde::Deserialize;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));

/// The archive, with a cell for the decoded form of each of its rules and buckets.
struct Library {
    archive: Archive<'static>,
    /// Boxed, so that the many cells that stay empty are small.
    rules: Vec<OnceLock<Box<RuleInfo<'static>>>>,
    buckets: Vec<OnceLock<Vec<Entry>>>,
    patterns: Mutex<SharedPatterns>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let archive: Archive = decode(ARCHIVE);
    Library {
        rules: empty_cells(archive.rules.len()),
        buckets: empty_cells(archive.buckets.len()),
        patterns: Mutex::default(),
        archive,
    }
});

fn empty_cells<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

fn decode<T: Deserialize<'static>>(encoded: &'static [u8]) -> T {
    postcard::from_bytes(encoded).expect("the build script wrote it")
}

/// The number of rules.
pub fn count() -> usize {
    LIBRARY.rules.len()
}

pub fn info(rule: u32) -> &'static RuleInfo<'static> {
    let encoded = LIBRARY.archive.rules[rule as usize];
    LIBRARY.rules[rule as usize].get_or_init(|| decode(encoded))
}

pub fn groups() -> &'static [Group<'static>] {
    &LIBRARY.archive.groups
}

/// The instances whose patterns have this key.
pub fn bucket(key: Key) -> &'static [Entry] {
    let buckets = &LIBRARY.archive.buckets;
    match buckets.binary_search_by_key(&key, |bucket| bucket.key) {
        Ok(position) => bucket_at(position),
        Err(_) => &[],
    }
}

/// Every instance of the rule with this number.
pub fn instances(rule: u32) -> Vec<Arc<Instance>> {
    let entries = (0..LIBRARY.buckets.len()).flat_map(bucket_at);
    let own = entries.filter(|entry| entry.rule == RuleId::BuiltIn(rule));
    own.map(|entry| entry.instance().clone()).collect()
}

fn bucket_at(position: usize) -> &'static [Entry] {
    LIBRARY.buckets[position].get_or_init(|| {
        let entries: Vec<BucketEntry> = decode(LIBRARY.archive.buckets[position].entries);
        entries.into_iter().map(Entry::archived).collect()
    })
}

/// Decodes the instance of a [`BucketEntry`].
pub fn decode_instance(encoded: &'static [u8]) -> Arc<Instance> {
    let instance = decode(encoded);
    let patterns = LIBRARY.patterns.lock();
    let mut patterns = patterns.unwrap_or_else(PoisonError::into_inner);
    patterns.share(instance)
}
