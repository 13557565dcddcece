//! Fault: the engine logs a warning for every script message that nobody has subscribed to, but an
//! announcement needs no audience.

use fyrox::{core::pool::Handle, script::ScriptContext};

/// Subscribes nobody to `T`, which is enough to keep the engine quiet.
pub(crate) fn allow_unheard<T: 'static>(ctx: &mut ScriptContext) {
    ctx.message_dispatcher.subscribe_to::<T>(Handle::NONE);
}
