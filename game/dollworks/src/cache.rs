//! Shares plans between characters, so that a crowd works each one out once.

use fyrox::core::parking_lot::Mutex;
use std::{convert::Infallible, sync::Arc};

/// Keeps the most recently used values. Whoever holds one keeps it alive past that.
pub(crate) struct Cache<K, V> {
    entries: Mutex<Vec<(K, Arc<V>)>>,
    /// For the values that nobody holds.
    most_bytes: usize,
    bytes: fn(&V) -> usize,
}

impl<K: PartialEq, V> Cache<K, V> {
    const CAPACITY: usize = 128;

    /// For small values.
    pub const fn new() -> Self {
        Self::bounded(0, |_| 0)
    }

    pub const fn bounded(most_bytes: usize, bytes: fn(&V) -> usize) -> Self {
        Self {
            entries: Mutex::new(Vec::new()),
            most_bytes,
            bytes,
        }
    }

    pub fn get<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        {
            let mut entries = self.entries.lock();
            if let Some(index) = entries.iter().position(|(k, _)| *k == key) {
                entries[..=index].rotate_right(1);
                return Ok(entries[0].1.clone());
            }
        }
        let value = Arc::new(make()?);
        let mut entries = self.entries.lock();
        // Another thread may have made it in the meantime.
        if let Some((_, first)) = entries.iter().find(|(k, _)| *k == key) {
            return Ok(first.clone());
        }
        entries.truncate(Self::CAPACITY - 1);
        entries.insert(0, (key, value.clone()));
        drop(entries);
        self.shrink();
        Ok(value)
    }

    /// Drops the oldest values that nobody holds, until the rest of those fit.
    pub fn shrink(&self) {
        let mut total = 0;
        self.entries.lock().retain(|(_, value)| {
            Arc::strong_count(value) > 1 || {
                total += (self.bytes)(value);
                total <= self.most_bytes
            }
        });
    }

    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let Ok(value) = self.get(key, || Ok::<_, Infallible>(make()));
        value
    }

    pub fn trim(&self, keep: Keep) {
        self.entries
            .lock()
            .retain(|(_, value)| keep == Keep::InUse && Arc::strong_count(value) > 1);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Nothing,
    InUse,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_that_was_used_longest_ago_goes_first() {
        let (cache, capacity) = (Cache::new(), Cache::<usize, &str>::CAPACITY);
        (0..capacity)
            .chain([0, capacity])
            .for_each(|key| _ = cache.get_or_make(key, || "first"));
        assert_eq!(
            [0, 1].map(|key| *cache.get_or_make(key, || "again")),
            ["first", "again"]
        );
    }

    #[test]
    fn only_values_that_nobody_holds_count_against_the_bytes() {
        let cache = Cache::bounded(10, |value: &&str| value.len());
        let _held = cache.get_or_make(0, || "far too large");
        (1..5).for_each(|key| _ = cache.get_or_make(key, || "first"));
        assert_eq!(
            [4, 3, 2, 1, 0].map(|key| *cache.get_or_make(key, || "")),
            ["first", "first", "first", "", "far too large"]
        );
    }

    #[test]
    fn an_error_is_not_kept_and_a_value_in_use_survives_a_trim() {
        let cache = Cache::new();
        assert_eq!(cache.get(0, || Err("refused")), Err("refused"));
        let [_held, _] =
            [0, 1].map(|key| Some(cache.get_or_make(key, || "first")).filter(|_| key == 0));
        cache.trim(Keep::InUse);
        assert_eq!(
            [0, 1].map(|key| *cache.get_or_make(key, || "again")),
            ["first", "again"]
        );
    }
}
