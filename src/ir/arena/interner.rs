//! Interning: each distinct string or list is stored once, and known by a small number.

use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

/// Numbers items from 0, in the order in which they first come.
#[derive(Debug)]
pub struct Interner<T: ?Sized> {
    items: Vec<Arc<T>>,
    numbers: FxHashMap<Arc<T>, u32>,
}

impl<T: ?Sized + Hash + Eq> Interner<T>
where
    for<'a> Arc<T>: From<&'a T>,
{
    pub fn intern(&mut self, item: &T) -> u32 {
        if let Some(&number) = self.numbers.get(item) {
            return number;
        }
        let number = self.items.len() as u32;
        let item: Arc<T> = item.into();
        self.items.push(item.clone());
        self.numbers.insert(item, number);
        number
    }

    pub fn get(&self, number: usize) -> &T {
        &self.items[number]
    }

    pub fn contains(&self, item: &T) -> bool {
        self.numbers.contains_key(item)
    }
}

// A derived `Default` or `Clone` would require that trait of `T`, and `str` has neither.
impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Interner {
            items: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: ?Sized> Clone for Interner<T> {
    fn clone(&self) -> Self {
        Interner {
            items: self.items.clone(),
            numbers: self.numbers.clone(),
        }
    }
}
