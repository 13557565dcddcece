//! Holds what a script works out while the game runs.

use std::{
    fmt,
    ops::{Deref, DerefMut},
};

/// Wraps a script's run-time state, which is never saved.
///
/// A clone starts from the default, since the handles inside would point at the original's nodes.
#[derive(Default)]
pub struct Runtime<T>(T);

impl<T: Default> Clone for Runtime<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for Runtime<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Runtime")
    }
}

impl<T> Deref for Runtime<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Runtime<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
