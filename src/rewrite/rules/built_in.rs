//! The rules of `rules/*.rules`, as the build script compiled them.
//!
//! Their instances are stored in buckets, one for each operation and type at a pattern's root. A bucket is decoded
//! when a node first needs it, so a short run pays for few rules.

use super::RuleId;
use crate::rewrite::matching::{Entry, SharedPatterns};
use crate::rule::{Archive, Instance, Key, RuleInfo};
use std::sync::{Arc, LazyLock, OnceLock};

static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));

struct Library {
    archive: Archive<'static>,
    /// The archive's buckets, each once it is decoded.
    buckets: Vec<OnceLock<Vec<Entry>>>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let archive: Archive = postcard::from_bytes(ARCHIVE).expect("the build script wrote it");
    let buckets = archive.shelves.iter().map(|_| OnceLock::new()).collect();
    Library { archive, buckets }
});

pub fn rules() -> &'static [RuleInfo<'static>] {
    &LIBRARY.archive.rules
}

/// The instances whose patterns have this key.
pub fn bucket(key: Key) -> &'static [Entry] {
    match LIBRARY
        .archive
        .shelves
        .binary_search_by_key(&key, |(key, _)| *key)
    {
        Ok(position) => bucket_at(position),
        Err(_) => &[],
    }
}

/// Every instance of the rule with this number.
pub fn instances(rule: u32) -> Vec<Arc<Instance>> {
    let entries = (0..LIBRARY.buckets.len()).flat_map(bucket_at);
    let own = entries.filter(|entry| entry.rule == RuleId::BuiltIn(rule));
    own.map(|entry| entry.instance.clone()).collect()
}

fn bucket_at(position: usize) -> &'static [Entry] {
    let (_, encoded) = LIBRARY.archive.shelves[position];
    LIBRARY.buckets[position].get_or_init(|| decode(encoded))
}

fn decode(bucket: &[u8]) -> Vec<Entry> {
    let instances: Vec<(u32, Instance)> =
        postcard::from_bytes(bucket).expect("the build script wrote it");
    let mut patterns = SharedPatterns::default();
    let mut entries = Vec::with_capacity(instances.len());
    for (rule, instance) in instances {
        entries.push(Entry::new(RuleId::BuiltIn(rule), patterns.share(instance)));
    }
    entries
}
