//! Packs on a web server. Files are kept on disk by their SHA-256, and checked whenever they are read.

use super::{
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

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');
/// An address may be typed as a browser shows it, or be escaped already.
const ESCAPED_IN_ADDRESS: &AsciiSet = &CONTROLS.add(b' ').add(b'<').add(b'>').add(b'`');

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Download {
    /// Where files are kept for next time. Packs can share one folder.
    pub cache: PathBuf,
    /// The longest wait for the whole index, which a game may be holding its start for.
    pub index_timeout: Duration,
    /// The longest wait for any other whole file.
    pub file_timeout: Duration,
}

impl Download {
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            index_timeout: Duration::from_secs(5),
            file_timeout: Duration::from_secs(120),
        }
    }
}

pub(super) struct Server {
    url: String,
    agent: Agent,
    download: Download,
    /// One item is downloaded at a time, so that a file that two of them need comes once.
    turn: Mutex<()>,
    /// The bytes that have come of that item, and all of them.
    progress: Mutex<Option<(u64, u64)>>,
}

impl Server {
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
        Self {
            url: url
                .trim_end_matches("/index.json")
                .trim_end_matches('/')
                .into(),
            agent,
            download,
            turn: Mutex::default(),
            progress: Mutex::default(),
        }
    }

    fn cache(&self) -> Folder {
        Folder(self.download.cache.clone())
    }

    pub fn index(&self) -> Result<Index, String> {
        let kept = format!("{}.json", sha256(self.url.as_bytes()));
        let fetched = self.get(
            Index::FILE,
            Index::MAX_SIZE,
            self.download.index_timeout,
            |_| {},
        );
        let warn =
            |why: &String, then| Log::warn(format!("{} {then}", refuse(&self.url, why.clone())));
        match fetched.and_then(|bytes| Ok((parse_answer(&bytes)?, bytes))) {
            Ok((index, bytes)) => {
                if let Err(why) = self.keep(&kept, &bytes) {
                    warn(&why, "What has been downloaded can still be worn.");
                }
                Ok(index)
            }
            Err(why) => {
                let old = self
                    .cache()
                    .read(&kept, Index::MAX_SIZE)
                    .and_then(|bytes| Index::parse(&bytes));
                old.inspect(|_| warn(&why, "Its last index is used."))
                    .or(Err(why))
            }
        }
    }

    /// Reads at most one byte past `limit`, and tells `count` of each piece.
    fn get(
        &self,
        name: &str,
        limit: u64,
        timeout: Duration,
        count: impl Fn(u64),
    ) -> Result<Vec<u8>, String> {
        let failed = |error| match error {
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
        };
        let request = self.agent.get(format!(
            "{}/{}",
            utf8_percent_encode(&self.url, ESCAPED_IN_ADDRESS),
            utf8_percent_encode(name, ESCAPED)
        ));
        let response = request
            .config()
            .timeout_global(Some(timeout))
            .build()
            .call()
            .map_err(failed)?;
        let (mut body, mut bytes, mut piece) = (
            response.into_body().into_reader().take(limit + 1),
            Vec::new(),
            [0; 16 << 10],
        );
        loop {
            match body
                .read(&mut piece)
                .map_err(|error| failed(error.into()))?
            {
                0 => return Ok(bytes),
                length => {
                    bytes.extend(&piece[..length]);
                    count(length as u64);
                }
            }
        }
    }

    fn keep(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let folder = &self.download.cache;
        whole_file::write(&folder.join(name), bytes).map_err(|error| {
            format!(
                "{} cannot be written ({error}). Check its permissions and free space.",
                folder.display()
            )
        })
    }

    fn download(&self, files: &[&PackFile]) -> Result<(), String> {
        let _turn = self.turn.lock();
        let missing: Vec<_> = files
            .iter()
            .filter(|file| self.kept(file).is_err())
            .collect();
        *self.progress.lock() = Some((0, missing.iter().map(|file| file.size).sum()));
        let result = missing.iter().try_for_each(|file| {
            let count = |length| {
                self.progress
                    .lock()
                    .iter_mut()
                    .for_each(|(done, _)| *done += length)
            };
            let bytes = self.get(&file.path, file.size, self.download.file_timeout, count)?;
            file.verify(&bytes)
                .and_then(|()| self.keep(&file.sha256, &bytes))
        });
        *self.progress.lock() = None;
        result
    }

    fn kept(&self, file: &PackFile) -> Result<Vec<u8>, String> {
        self.cache().read_sound(&file.sha256, file)
    }
}

fn parse_answer(bytes: &[u8]) -> Result<Index, String> {
    if bytes.trim_ascii_start().starts_with(b"<") {
        return Err(
            "the server sends a web page, and not its index. Sign in to the network, or check the address."
                .into(),
        );
    }
    Index::parse(bytes)
}

impl Source for Server {
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String> {
        let kept = || files.iter().try_fold(Vec::new(), |_, file| self.kept(file));
        kept().or_else(|_| self.download(files).and_then(|()| kept()))
    }

    fn progress(&self) -> Option<f32> {
        self.progress
            .lock()
            .map(|(done, all)| (done as f32 / all.max(1) as f32).min(1.0))
    }
}
