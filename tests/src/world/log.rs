//! What the engine's log has said.

use fyrox::core::log::{Log, LogMessage};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};

type Lines = (mpsc::Receiver<LogMessage>, Vec<String>);

pub(super) static LOG: LazyLock<Mutex<Lines>> = LazyLock::new(|| {
    Log::set_log_info(false);
    Log::enable_writing_to_stdout(false);
    let (sender, receiver) = mpsc::channel();
    Log::add_listener(sender);
    Mutex::new((receiver, Vec::new()))
});

/// A command such as `pack` switches the whole process's log off for a moment. Hold this while running
/// one, and throughout a test that reads the log in the same binary.
pub fn hold_log() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The warnings and errors that hold `text`. All tests share one log, so make it a test's own, and see [`hold_log`].
pub fn logged(text: &str) -> Vec<String> {
    let (receiver, lines) = &mut *LOG.lock().unwrap();
    lines.extend(receiver.try_iter().map(|message| message.content));
    lines
        .iter()
        .filter(|line| line.contains(text))
        .cloned()
        .collect()
}
