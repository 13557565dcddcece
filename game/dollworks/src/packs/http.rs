//! Packs on a web server. Each file is cached on disk under its SHA-256, and is checked whenever it
//! is read.
//!
//! A pack is a set of items, such as clothes, that is added to a game after its release. Its index
//! lists its files, each with its size and hash.

use super::{
    download_cache,
    index::{Index, PackFile, sha256},
    source::{Folder, Source, refuse},
};
use crate::whole_file;
use fyrox::core::{log::Log, parking_lot::Mutex};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use std::{
    io::{self, Read},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};
use ureq::{Agent, tls::TlsConfig};

/// The characters that are percent-encoded in a file's path.
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');
/// The characters that are percent-encoded in the pack's address. `%` is not among them, so the
/// address may be typed as a browser shows it, or be encoded already.
const ESCAPED_IN_ADDRESS: &AsciiSet = &CONTROLS.add(b' ').add(b'<').add(b'>').add(b'`');

/// The most bytes that are read from a response between two updates of the progress.
const CHUNK_BYTES: usize = 16 << 10;

/// The settings for downloading a pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Download {
    /// Where files are kept for next time. Packs can share one folder.
    pub cache: PathBuf,
    /// The longest wait for the whole index, which a game may be holding its start for.
    pub index_timeout: Duration,
    /// The longest time for which the server may send nothing of any other file. The whole file may
    /// take as long as it needs.
    pub file_timeout: Duration,
}

impl Download {
    /// Caches files in `cache`, and waits 5 seconds for the index and 30 for more of another file.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            index_timeout: Duration::from_secs(5),
            file_timeout: Duration::from_secs(30),
        }
    }
}

/// How much of the item that is being downloaded has arrived.
#[derive(Clone, Copy)]
struct Progress {
    received_bytes: u64,
    total_bytes: u64,
}

/// How long a request may take.
#[derive(Clone, Copy)]
enum Timeout {
    /// From its start to the last byte of the answer.
    InAll(Duration),
    /// From any byte to the next.
    OfSilence(Duration),
}

/// The source of a pack that is on a web server.
pub(super) struct Server {
    /// The address of the pack's folder, with no slash at the end.
    url: String,
    /// The address's query with its `?`, such as a token, which goes with every request. It may be
    /// empty.
    query: String,
    agent: Agent,
    download: Download,
    /// Lets one item download at a time, so that a file that two of them need is fetched once.
    download_lock: Mutex<()>,
    progress: Mutex<Option<Progress>>,
}

impl Server {
    /// Prepares a client, and sends no request. `url` may name the pack's folder or its index.
    pub fn new(url: &str, download: Download) -> Self {
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange; see Cargo.toml"
        )]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let agent = Agent::config_builder()
            .tls_config(tls.build())
            .build()
            .into();
        // A fragment, after `#`, is never sent to a server.
        let address = url.split('#').next().unwrap_or_default();
        let (folder, query) = address.split_at(address.find('?').unwrap_or(address.len()));
        Self {
            query: query.into(),
            url: folder
                .trim_end_matches("/index.json")
                .trim_end_matches('/')
                .into(),
            agent,
            download,
            download_lock: Mutex::default(),
            progress: Mutex::default(),
        }
    }

    fn cache(&self) -> Folder {
        Folder {
            root: self.download.cache.clone(),
        }
    }

    /// Fetches the index and caches it. If that fails, it falls back on the cached one.
    pub fn index(&self) -> Result<Index, String> {
        // The query is left out, since a token in it may be another on each run.
        let cache_name = format!("{}.json", sha256(self.url.as_bytes()));
        match self.fetch_index() {
            Ok((index, bytes)) => {
                match self.write_to_cache(&cache_name, &bytes) {
                    Ok(()) => download_cache::delete_unlisted_files(&self.download.cache),
                    Err(reason) => self.warn(reason, "What has been downloaded can still be worn."),
                }
                Ok(index)
            }
            Err(reason) => {
                let Some(index) = self.cached_index(&cache_name) else {
                    return Err(reason);
                };
                download_cache::mark_as_used(&self.download.cache.join(cache_name));
                self.warn(reason, "Its last index is used.");
                Ok(index)
            }
        }
    }

    /// Returns the server's index, and the bytes that it was parsed from.
    fn fetch_index(&self) -> Result<(Index, Vec<u8>), String> {
        let timeout = Timeout::InAll(self.download.index_timeout);
        let bytes = self.get(Index::FILE, Index::MAX_SIZE, timeout, |_| {})?;
        if bytes.trim_ascii_start().starts_with(b"<") {
            return Err(
                "the server sends a web page, and not its index. Sign in to the network, or check the address."
                    .into(),
            );
        }
        let index = Index::parse(&bytes).map_err(|error| error.to_string())?;
        Ok((index, bytes))
    }

    fn cached_index(&self, cache_name: &str) -> Option<Index> {
        let bytes = self.cache().read(cache_name, Index::MAX_SIZE).ok()?;
        Index::parse(&bytes).ok()
    }

    fn warn(&self, reason: String, consequence: &str) {
        Log::warn(format!("{} {consequence}", refuse(&self.url, reason)));
    }

    /// Downloads one file, and calls `on_chunk` with the length of each chunk. It stops one byte
    /// past `max_bytes`, which is enough for the caller to see that the file is too large.
    fn get(
        &self,
        name: &str,
        max_bytes: u64,
        timeout: Timeout,
        on_chunk: impl Fn(u64),
    ) -> Result<Vec<u8>, String> {
        let request = self.agent.get(format!(
            "{}/{}{}",
            utf8_percent_encode(&self.url, ESCAPED_IN_ADDRESS),
            utf8_percent_encode(name, ESCAPED_IN_PATH),
            utf8_percent_encode(&self.query, ESCAPED_IN_ADDRESS)
        ));
        let (config, timeout) = match timeout {
            Timeout::InAll(limit) => (request.config().timeout_global(Some(limit)), limit),
            Timeout::OfSilence(limit) => {
                let config = request
                    .config()
                    .timeout_resolve(Some(limit))
                    .timeout_connect(Some(limit))
                    .timeout_per_write(Some(limit))
                    .timeout_per_read(Some(limit));
                (config, limit)
            }
        };
        let response = config
            .build()
            .call()
            .map_err(|error| describe_failure(error, name, timeout))?;

        let mut body = response.into_body().into_reader().take(max_bytes + 1);
        let mut bytes = Vec::new();
        let mut chunk = [0u8; CHUNK_BYTES];
        loop {
            let length = body
                .read(&mut chunk)
                .map_err(|error| describe_failure(error.into(), name, timeout))?;
            if length == 0 {
                return Ok(bytes);
            }
            bytes.extend_from_slice(&chunk[..length]);
            on_chunk(length as u64);
        }
    }

    fn write_to_cache(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let folder = &self.download.cache;
        whole_file::write(&folder.join(name), bytes).map_err(|error| {
            format!(
                "{} cannot be written ({error}). Check its permissions and free space.",
                folder.display()
            )
        })
    }

    /// Downloads those of the files that have no valid copy in the cache.
    fn download_missing(&self, files: &[&PackFile]) -> Result<(), String> {
        let _guard = self.download_lock.lock();
        let missing: Vec<&PackFile> = files
            .iter()
            .copied()
            .filter(|file| self.read_cached(file).is_err())
            .collect();

        *self.progress.lock() = Some(Progress {
            received_bytes: 0,
            total_bytes: missing.iter().map(|file| file.size).sum(),
        });
        let result = self.download_all(&missing);
        *self.progress.lock() = None;
        result
    }

    /// Downloads, verifies and caches each file in turn, and stops at the first failure.
    fn download_all(&self, files: &[&PackFile]) -> Result<(), String> {
        let timeout = Timeout::OfSilence(self.download.file_timeout);
        for file in files {
            let bytes = self.get(&file.path, file.size, timeout, |length| {
                self.add_progress(length)
            })?;
            file.verify(&bytes)?;
            self.write_to_cache(&file.sha256, &bytes)?;
        }
        Ok(())
    }

    fn add_progress(&self, bytes: u64) {
        if let Some(progress) = self.progress.lock().as_mut() {
            progress.received_bytes += bytes;
        }
    }

    fn read_cached(&self, file: &PackFile) -> Result<Vec<u8>, String> {
        self.cache().read_verified(&file.sha256, file)
    }

    /// Verifies the cached copy of each file, and returns the bytes of the last one.
    fn read_all_cached(&self, files: &[&PackFile]) -> Result<Vec<u8>, String> {
        let mut last = Vec::new();
        for file in files {
            last = self.read_cached(file)?;
        }
        Ok(last)
    }
}

/// Says why the request for the file `name` failed, and what to do about it.
fn describe_failure(error: ureq::Error, name: &str, timeout: Duration) -> String {
    match error {
        ureq::Error::StatusCode(code) => {
            format!(
                "the server answers {code} for {name}. Check the address, and upload the whole pack."
            )
        }
        ureq::Error::Timeout(_) => {
            format!("{name} timed out after {timeout:?}. Check the connection, and try again.")
        }
        ureq::Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            format!("the connection was cut during {name}. Try again.")
        }
        error => {
            format!("{name} cannot be fetched ({error}). Check the address and the connection.")
        }
    }
}

impl Source for Server {
    fn is_remote(&self) -> bool {
        true
    }

    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String> {
        if let Ok(bytes) = self.read_all_cached(files) {
            return Ok(bytes);
        }
        self.download_missing(files)?;
        self.read_all_cached(files)
    }

    fn progress(&self) -> Option<f32> {
        let progress = (*self.progress.lock())?;
        let fraction = progress.received_bytes as f32 / progress.total_bytes.max(1) as f32;
        Some(fraction.min(1.0))
    }
}
