//! Writes the engine's log to the terminal and to a file, without the engine's routine lines.
//!
//! The engine logs about a thousand lines at the start, and 82 whenever a character dies. Its only
//! switch for those would silence the game's calls of `Log::info` too.

use fyrox::core::log::{Log, LogMessage, MessageKind};
use std::{
    fs::File,
    io::{Write, stdout},
    path::Path,
    sync::mpsc::{self, Receiver, Sender},
    thread::JoinHandle,
    time::Duration,
};

/// How the routine lines of Fyrox 1.0.1 start and end.
const ROUTINE: &[(&str, &str)] = &[
    ("A new associated scene rendering data was created", ""),
    ("Associated scene rendering data was re-created", ""),
    ("Checking integrity...", ""),
    ("Deserializing ", " prefab content..."),
    ("Graph resolved successfully!", ""),
    ("Initializing resource registry.", ""),
    ("Integrity restored for ", " new nodes were added!"),
    ("Native collider was ", ""),
    ("Native joint was ", ""),
    ("Native rigid body was ", ""),
    ("Native sound source was ", ""),
    ("Original handles resolved!", ""),
    ("Registered: ", "\""),
    ("Registry remove ", "\""),
    ("Registry update: ", "\""),
    ("Resolve succeeded!", ""),
    ("Resolving graph...", ""),
    ("Resource ", " destroyed because it is not used anymore!"),
    ("Resource ", " UUID."),
    ("Resource ", " was loaded successfully!"),
    ("Resource registry ", ""),
    ("Scanning ", " folder for supported resources..."),
    ("SceneLoader::finish() - ", ""),
    ("Script ", " was successfully deserialized."),
    ("Shader ", " compiled successfully!"),
    ("Shader ", " linked successfully!"),
    ("Starting resolve...", ""),
    ("Supported GL Extensions: ", ""),
    ("The registry was successfully saved to ", ""),
    ("Trying to load or update the registry at ", ""),
    ("UserInterface - ", ""),
];

/// The time stamp of the message that stops the writing thread. The channel never closes by itself,
/// because the engine never drops a listener.
const STOP_TIME: Duration = Duration::MAX;

/// A thread that writes the log. Dropping this waits for the last lines, after a panic too.
pub(super) struct LogWriter {
    sender: Sender<LogMessage>,
    thread: Option<JoinHandle<()>>,
}

impl LogWriter {
    /// Takes over the engine's output to the terminal, and copies it to a new file at `path`.
    pub fn start(path: &Path) -> Self {
        let file = File::create(path).ok();
        let (sender, messages) = mpsc::channel::<LogMessage>();
        Log::enable_writing_to_stdout(false);
        Log::add_listener(sender.clone());
        let thread = std::thread::spawn(move || write_until_stopped(messages, file));
        Self {
            sender,
            thread: Some(thread),
        }
    }
}

impl Drop for LogWriter {
    fn drop(&mut self) {
        Log::enable_writing_to_stdout(true);
        let stop = LogMessage {
            kind: MessageKind::Information,
            content: String::new(),
            time: STOP_TIME,
        };
        self.sender.send(stop).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

fn write_until_stopped(messages: Receiver<LogMessage>, mut file: Option<File>) {
    for message in messages {
        if message.time == STOP_TIME {
            break;
        }
        let Some(line) = format_line(message) else {
            continue;
        };
        // Errors are ignored: there is nowhere left to report a log that cannot be written.
        stdout().write_all(line.as_bytes()).ok();
        if let Some(file) = &mut file {
            file.write_all(line.as_bytes()).ok();
        }
    }
}

/// Returns the text to write for a message, or `None` for a routine one. The engine's error for a
/// missing audio device becomes a plain notice.
fn format_line(LogMessage { kind, content, .. }: LogMessage) -> Option<String> {
    let is_routine = |(start, end): &(&str, &str)| {
        content.starts_with(start) && content.trim_end().ends_with(end)
    };
    let kind = match kind {
        MessageKind::Information if ROUTINE.iter().any(is_routine) => return None,
        MessageKind::Error if content.starts_with("Unable to initialize audio output device") => {
            return Some("[INFO]: No audio device is found, so the game is silent.\n".into());
        }
        MessageKind::Information => "INFO",
        MessageKind::Warning => "WARNING",
        MessageKind::Error => "ERROR",
    };
    Some(format!("[{kind}]: {content}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_engines_routine_lines_are_left_out() {
        let line = |kind, text: &str| {
            format_line(LogMessage {
                kind,
                content: format!("{text}\n"),
                time: Duration::ZERO,
            })
        };
        let info = |text| line(MessageKind::Information, text);
        assert_eq!(info("Native joint was created for node Joint"), None);
        assert_eq!(
            info("Resource data/hero.glb was loaded successfully!"),
            None
        );
        assert_eq!(
            info("Resource wood is at 12").unwrap(),
            "[INFO]: Resource wood is at 12\n"
        );
        assert!(info("Resource \"a.png\" failed to load. Reason: gone").is_some());
        assert!(line(MessageKind::Warning, "Resource registry is lost").is_some());
        let silent = line(
            MessageKind::Error,
            "Unable to initialize audio output device! Reason: none",
        );
        assert!(silent.unwrap().starts_with("[INFO]: No audio device"));
    }
}
