//! Outfit packs: items that are added after shipping, from a folder or from a web server.
//!
//! A pack's files join the resource registry under the catalog's folder, so the wardrobe finds them
//! like any other. A file is read, and checked against the index, only when something loads it.

#[cfg(feature = "http")]
mod download_cache;
#[cfg(feature = "http")]
mod http;
mod index;
mod installed;
mod overlay;
mod pack;
mod source;

#[cfg(feature = "http")]
pub use http::Download;
pub use index::{Index, IndexError, PackFile};
pub use installed::installed;
pub use pack::{Pack, allow_script};
