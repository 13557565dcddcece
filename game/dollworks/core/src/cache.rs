//! The one cache, through which characters share what has been worked out for them.
//!
//! Each kind of value has a typed [`Cache`], and all kinds share one store. The store keeps the
//! most recently used values, up to [`MAX_BYTES`] in all. A value that falls out of it can still be
//! found for as long as anyone holds it.

use fxhash::{FxHashMap, FxHasher};
use lru::LruCache;
use parking_lot::Mutex;
use std::{
    any::Any,
    convert::Infallible,
    hash::{Hash, Hasher},
    marker::PhantomData,
    sync::{Arc, LazyLock, Weak},
};

/// The most memory that the store keeps alive by itself.
pub const MAX_BYTES: usize = 128 << 20;

/// What an entry is counted as besides its value. It also limits the number of small entries.
const ENTRY_BYTES: usize = 16 << 10;

static STORE: LazyLock<Mutex<Store>> = LazyLock::new(|| Mutex::new(Store::new(MAX_BYTES)));

/// The values of one kind, by their inputs.
pub struct Cache<K, V> {
    name: &'static str,
    size_of: fn(&V) -> usize,
    key: PhantomData<fn(K)>,
}

impl<K, V> Cache<K, V>
where
    K: Hash + PartialEq + Send + 'static,
    V: Send + Sync + 'static,
{
    /// A cache of values that take a few kilobytes at most. No other may have its `name`.
    pub const fn small(name: &'static str) -> Self {
        Self::sized(name, |_| 0)
    }

    /// A cache of values whose size in bytes `size_of` gives. No other may have its `name`.
    pub const fn sized(name: &'static str, size_of: fn(&V) -> usize) -> Self {
        Self {
            name,
            size_of,
            key: PhantomData,
        }
    }

    /// The value for `key`, which `make` works out if there is none. An error is not kept.
    ///
    /// Of two threads that make the same value at once, both get the one that is finished first.
    pub fn get<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        let digest = self.digest(&key);
        if let Some(value) = STORE.lock().find(digest, &key) {
            return Ok(value);
        }

        let value = Arc::new(make()?);
        let bytes = ENTRY_BYTES + (self.size_of)(&value);
        let mut store = STORE.lock();
        if let Some(first) = store.find(digest, &key) {
            return Ok(first);
        }
        store.insert(
            digest,
            Entry {
                key: Box::new(key),
                value: value.clone(),
                bytes,
            },
        );
        Ok(value)
    }

    /// As [`Self::get`], for a value that can always be made.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let Ok(value) = self.get(key, || Ok::<_, Infallible>(make()));
        value
    }

    /// Measures a value again, once a background task has filled it in.
    pub fn measure_again(&self, key: &K, value: &V) {
        let bytes = ENTRY_BYTES + (self.size_of)(value);
        STORE.lock().resize(self.digest(key), bytes);
    }

    fn digest(&self, key: &K) -> u64 {
        let mut hasher = FxHasher::default();
        (self.name, key).hash(&mut hasher);
        hasher.finish()
    }
}

/// Drops every value that nobody holds.
pub fn free_unused() {
    STORE.lock().free_unused();
}

/// Forgets every value, so that each is worked out afresh when it is next asked for.
pub fn clear() {
    *STORE.lock() = Store::new(MAX_BYTES);
}

/// Feeds floats to a hasher by their bits, for a key that has settings in it.
pub fn hash_floats(floats: impl IntoIterator<Item = f32>, hasher: &mut impl Hasher) {
    for float in floats {
        // Adding 0 turns -0 into 0, since the two are equal.
        hasher.write_u32((float + 0.0).to_bits());
    }
}

/// The entries of all caches, by the digests of their keys.
struct Store {
    recent: LruCache<u64, Entry>,
    /// The total size of the entries in `recent`.
    bytes: usize,
    max_bytes: usize,
    /// Those that fell out of `recent` while someone held them.
    evicted: FxHashMap<u64, EvictedEntry>,
    /// The length at which `evicted` is next cleared of values that are gone.
    prune_at: usize,
}

struct Entry {
    key: Box<dyn Any + Send>,
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

struct EvictedEntry {
    key: Box<dyn Any + Send>,
    value: Weak<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Store {
    fn new(max_bytes: usize) -> Self {
        Self {
            recent: LruCache::unbounded(),
            bytes: 0,
            max_bytes,
            evicted: FxHashMap::default(),
            prune_at: 0,
        }
    }

    /// The value for `key`, if it is stored or someone still holds it. Finding it counts as a use.
    fn find<K: PartialEq + 'static, V: Send + Sync + 'static>(
        &mut self,
        digest: u64,
        key: &K,
    ) -> Option<Arc<V>> {
        if let Some(entry) = self.recent.get(&digest) {
            if entry.key.downcast_ref() != Some(key) {
                return None;
            }
            return entry.value.clone().downcast().ok();
        }

        let evicted = self.evicted.remove(&digest)?;
        if evicted.key.downcast_ref() != Some(key) {
            return None;
        }
        let value = evicted.value.upgrade()?;
        self.insert(
            digest,
            Entry {
                key: evicted.key,
                value: value.clone(),
                bytes: evicted.bytes,
            },
        );
        value.downcast().ok()
    }

    fn insert(&mut self, digest: u64, entry: Entry) {
        self.bytes += entry.bytes;
        if let Some(replaced) = self.recent.put(digest, entry) {
            self.bytes -= replaced.bytes;
        }
        self.evict_down_to(self.max_bytes);
    }

    fn resize(&mut self, digest: u64, bytes: usize) {
        if let Some(entry) = self.recent.peek_mut(&digest) {
            self.bytes = self.bytes - entry.bytes + bytes;
            entry.bytes = bytes;
            self.evict_down_to(self.max_bytes);
        } else if let Some(entry) = self.evicted.get_mut(&digest) {
            entry.bytes = bytes;
        }
    }

    fn free_unused(&mut self) {
        self.evict_down_to(0);
        self.prune();
    }

    fn evict_down_to(&mut self, bytes: usize) {
        while self.bytes > bytes
            && let Some((digest, entry)) = self.recent.pop_lru()
        {
            self.bytes -= entry.bytes;
            if Arc::strong_count(&entry.value) > 1 {
                let value = Arc::downgrade(&entry.value);
                self.evicted.insert(
                    digest,
                    EvictedEntry {
                        key: entry.key,
                        value,
                        bytes: entry.bytes,
                    },
                );
            }
        }
        if self.evicted.len() > self.prune_at {
            self.prune();
        }
    }

    fn prune(&mut self) {
        self.evicted
            .retain(|_, entry| entry.value.strong_count() > 0);
        // Waiting until the map has doubled keeps the cost of pruning constant for each entry.
        self.prune_at = 2 * self.evicted.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAPACITY_BYTES: usize = 10;

    /// Stores a value that counts as `bytes` large. The key serves as its digest and its value too.
    fn put(store: &mut Store, key: u64, bytes: usize) -> Arc<u64> {
        let value = Arc::new(key);
        store.insert(
            key,
            Entry {
                key: Box::new(key),
                value: value.clone(),
                bytes,
            },
        );
        value
    }

    fn has(store: &mut Store, key: u64) -> bool {
        store.find::<u64, u64>(key, &key).is_some()
    }

    #[test]
    fn the_value_that_was_used_longest_ago_goes_first() {
        let mut store = Store::new(CAPACITY_BYTES);
        put(&mut store, 1, 4);
        put(&mut store, 2, 4);
        // Finding 1 uses it, so 2 is the oldest when a third value overfills the store.
        assert!(has(&mut store, 1));
        put(&mut store, 3, 4);
        assert_eq!(
            [1, 2, 3].map(|key| has(&mut store, key)),
            [true, false, true]
        );
    }

    #[test]
    fn a_value_past_the_bound_is_found_only_while_it_is_held() {
        let mut store = Store::new(CAPACITY_BYTES);
        let held = put(&mut store, 1, 1000);
        assert!(has(&mut store, 1));
        drop(held);
        assert!(!has(&mut store, 1));
        assert_eq!(store.bytes, 0);
    }

    #[test]
    fn a_value_that_grows_pushes_others_out() {
        let mut store = Store::new(CAPACITY_BYTES);
        put(&mut store, 1, 4);
        put(&mut store, 2, 1);
        store.resize(2, 9);
        assert_eq!([1, 2].map(|key| has(&mut store, key)), [false, true]);
    }

    #[test]
    fn freeing_keeps_only_what_is_held() {
        let mut store = Store::new(CAPACITY_BYTES);
        let _held = put(&mut store, 1, 1);
        put(&mut store, 2, 1);
        store.free_unused();
        assert_eq!([1, 2].map(|key| has(&mut store, key)), [true, false]);
    }

    #[test]
    fn an_error_is_not_kept_and_caches_do_not_mix() {
        let first = Cache::small("first of the test");
        let second = Cache::small("second of the test");
        assert_eq!(first.get(0, || Err("refused")), Err("refused"));
        assert_eq!(*first.get_or_make(0, || "made"), "made");
        assert_eq!(*first.get_or_make(0, || "again"), "made");
        assert_eq!(*second.get_or_make(0, || "other"), "other");
    }
}
