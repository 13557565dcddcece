//! Lets a script send messages that nobody may be listening for.
//!
//! Fault: the engine logs a warning for every script message that nobody has subscribed to, even
//! for an event that a game is free to ignore.

use fyrox::{core::pool::Handle, script::ScriptContext};

/// Subscribes the null handle to messages of type `T`, which is enough to stop the warning.
pub(crate) fn allow_unheard<T: 'static>(ctx: &mut ScriptContext) {
    ctx.message_dispatcher.subscribe_to::<T>(Handle::NONE);
}
