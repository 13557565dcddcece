//! Shares plans between characters, so that a crowd works each one out once.

use fyrox::core::parking_lot::Mutex;
use std::sync::Arc;

/// Keeps the most recently used values. Whoever holds one keeps it alive past that.
pub(crate) struct Cache<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K: PartialEq, V> Cache<K, V> {
    const CAPACITY: usize = 128;

    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn get<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        {
            let mut entries = self.0.lock();
            if let Some(index) = entries.iter().position(|(k, _)| *k == key) {
                entries[..=index].rotate_right(1);
                return Ok(entries[0].1.clone());
            }
        }
        let value = Arc::new(make()?);
        let mut entries = self.0.lock();
        entries.truncate(Self::CAPACITY - 1);
        entries.insert(0, (key, value.clone()));
        Ok(value)
    }

    pub fn trim(&self, keep: Keep) {
        self.0.lock().retain(|(_, value)| keep == Keep::InUse && Arc::strong_count(value) > 1);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Nothing,
    InUse,
}
