//! Side tables: data about nodes, kept in a vector that ids index, so that no look-up hashes.

use super::Id;
use std::ops::{Index, IndexMut};

/// A value for every node of an arena, the default until it is set.
#[derive(Clone, Debug, Default)]
pub struct Table<T> {
    values: Vec<T>,
    default: T,
}

impl<T> Table<T> {
    /// Gives every node the default again.
    pub fn clear(&mut self) {
        self.values.clear();
    }
}

impl<T: Clone> Table<T> {
    #[cold]
    fn grow_to(&mut self, id: Id) {
        const GROWTH_STEP: usize = 64;
        /// Most statements make fewer nodes, and so never move the table.
        const USUAL_NODES: usize = 256;
        if self.values.capacity() == 0 {
            self.values.reserve(USUAL_NODES);
        }
        let length = (id.index() + 1).next_multiple_of(GROWTH_STEP);
        self.values.resize(length, self.default.clone());
    }
}

impl<T> Index<Id> for Table<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.values.get(id.index()).unwrap_or(&self.default)
    }
}

impl<T: Clone> IndexMut<Id> for Table<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        if id.index() >= self.values.len() {
            self.grow_to(id);
        }
        &mut self.values[id.index()]
    }
}
