//! The rules of `rules/*.rules`, as the build script compiled them.

use crate::rule::{Archive, Instance, Key, RuleInfo};
use rustc_hash::FxHashSet;
use std::sync::{Arc, LazyLock, OnceLock};

/// The instances that share a key, each with its rule's number.
type Shelf = Vec<(u32, Arc<Instance>)>;

struct Library {
    archive: Archive<'static>,
    shelves: Vec<OnceLock<Shelf>>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let archive: Archive = postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin")))
        .expect("the build script wrote it");
    Library { shelves: archive.shelves.iter().map(|_| OnceLock::new()).collect(), archive }
});

pub fn rules() -> &'static [RuleInfo<'static>] {
    &LIBRARY.archive.rules
}

pub fn shelf(key: Key) -> &'static [(u32, Arc<Instance>)] {
    LIBRARY.archive.shelves.binary_search_by_key(&key, |(key, _)| *key).map_or(&[], decoded)
}

/// Every instance of the rule with this number.
pub fn instances(rule: u32) -> Vec<Arc<Instance>> {
    let all = (0..LIBRARY.shelves.len()).flat_map(decoded);
    all.filter(|(own, _)| *own == rule).map(|(_, instance)| instance.clone()).collect()
}

fn decoded(at: usize) -> &'static [(u32, Arc<Instance>)] {
    LIBRARY.shelves[at].get_or_init(|| {
        let instances: Vec<(u32, Instance)> =
            postcard::from_bytes(LIBRARY.archive.shelves[at].1).expect("the build script wrote it");
        let mut patterns = FxHashSet::default();
        instances
            .into_iter()
            .map(|(rule, instance)| (rule, super::index::with_shared_pattern(instance, &mut patterns)))
            .collect()
    })
}
