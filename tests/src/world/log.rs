//! Collects the engine's log, so that tests can read it.

use fyrox::core::log::{Log, LogMessage};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};

/// The log's messages: those still in the channel, and the text of those already taken from it.
pub(super) struct CollectedLog {
    receiver: mpsc::Receiver<LogMessage>,
    lines: Vec<String>,
}

/// The process's log. Its first use starts the collection, and silences standard output.
pub(super) static LOG: LazyLock<Mutex<CollectedLog>> = LazyLock::new(|| {
    Log::set_log_info(false);
    Log::enable_writing_to_stdout(false);
    let (sender, receiver) = mpsc::channel();
    Log::add_listener(sender);
    Mutex::new(CollectedLog {
        receiver,
        lines: Vec::new(),
    })
});

/// Takes the lock that keeps tests from disturbing each other's log. A command such as `pack`
/// switches the whole process's log off for a moment. Hold this while running one, and throughout a
/// test that reads the log in the same binary.
pub fn hold_log() -> MutexGuard<'static, ()> {
    static LOG_IN_USE: Mutex<()> = Mutex::new(());
    LOG_IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the warnings and errors that contain `text`. All tests share one log, so choose a text
/// that no other test logs, and see [`hold_log`].
pub fn log_lines_with(text: &str) -> Vec<String> {
    let CollectedLog { receiver, lines } = &mut *LOG.lock().unwrap();
    lines.extend(receiver.try_iter().map(|message| message.content));
    lines
        .iter()
        .filter(|line| line.contains(text))
        .cloned()
        .collect()
}
