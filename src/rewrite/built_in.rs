//! The rules of `rules/*.rules`, as the build script compiled them.

use super::index::Entry;
use super::rules::RuleId;
use crate::rule::{Archive, Instance, Key, RuleInfo};
use std::sync::{Arc, LazyLock, OnceLock};

/// The instances that share a key.
type Shelf = Vec<Entry>;

struct Library {
    archive: Archive<'static>,
    shelves: Vec<OnceLock<Shelf>>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let archive: Archive =
        postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin")))
            .expect("the build script wrote it");
    Library {
        shelves: archive.shelves.iter().map(|_| OnceLock::new()).collect(),
        archive,
    }
});

pub fn rules() -> &'static [RuleInfo<'static>] {
    &LIBRARY.archive.rules
}

pub fn shelf(key: Key) -> &'static [Entry] {
    LIBRARY
        .archive
        .shelves
        .binary_search_by_key(&key, |(key, _)| *key)
        .map_or(&[], decoded)
}

/// Every instance of the rule with this number.
pub fn instances(rule: u32) -> Vec<Arc<Instance>> {
    let all = (0..LIBRARY.shelves.len()).flat_map(decoded);
    all.filter(|entry| entry.rule == RuleId::BuiltIn(rule))
        .map(|entry| entry.instance.clone())
        .collect()
}

fn decoded(at: usize) -> &'static [Entry] {
    LIBRARY.shelves[at].get_or_init(|| {
        let instances: Vec<(u32, Instance)> =
            postcard::from_bytes(LIBRARY.archive.shelves[at].1).expect("the build script wrote it");
        let mut patterns = rustc_hash::FxHashSet::default();
        instances
            .into_iter()
            .map(|(rule, instance)| {
                Entry::new(
                    RuleId::BuiltIn(rule),
                    super::index::with_shared_pattern(instance, &mut patterns),
                )
            })
            .collect()
    })
}
