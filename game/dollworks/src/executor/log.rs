//! Writes the engine's log to the terminal and to a file, without its lines about ragdolls.
//!
//! The engine logs each body, collider and joint that comes or goes, which is 82 lines for one death.
//! Its only switch for those would silence the game's own `Log::info` too.

use crate::physics::NODE_NAMES;
use fyrox::core::log::{Log, LogMessage, MessageKind};
use std::{
    fs::File,
    io::{Write, stdout},
    path::Path,
    sync::mpsc::{self, Sender},
    thread::JoinHandle,
    time::Duration,
};

/// The time of the message that ends the thread. The engine never lets go of a listener.
const END: Duration = Duration::MAX;

/// Dropping it writes the last lines, after a panic too.
pub(super) struct LogWriter {
    sender: Sender<LogMessage>,
    thread: Option<JoinHandle<()>>,
}

impl LogWriter {
    pub fn start(path: &Path) -> Self {
        let (mut file, (sender, messages)) = (File::create(path).ok(), mpsc::channel::<LogMessage>());
        Log::enable_writing_to_stdout(false);
        Log::add_listener(sender.clone());
        let thread = std::thread::spawn(move || {
            for line in messages.into_iter().take_while(|message| message.time != END).filter_map(line) {
                // There is nowhere left to report a log that cannot be written.
                stdout().write_all(line.as_bytes()).ok();
                file.as_mut().map(|file| file.write_all(line.as_bytes()));
            }
        });
        Self { sender, thread: Some(thread) }
    }
}

impl Drop for LogWriter {
    fn drop(&mut self) {
        Log::enable_writing_to_stdout(true);
        self.sender
            .send(LogMessage { kind: MessageKind::Information, content: String::new(), time: END })
            .ok();
        self.thread.take().map(JoinHandle::join);
    }
}

fn line(LogMessage { kind, content, .. }: LogMessage) -> Option<String> {
    let is_about_limb =
        content.starts_with("Native ") && NODE_NAMES.iter().any(|name| content.trim_end().ends_with(name));
    let kind = match kind {
        MessageKind::Information if is_about_limb => return None,
        MessageKind::Information => "INFO",
        MessageKind::Warning => "WARNING",
        MessageKind::Error => "ERROR",
    };
    Some(format!("[{kind}]: {content}"))
}
