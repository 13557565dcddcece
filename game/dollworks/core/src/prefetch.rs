//! Asks the processor for memory ahead of its use.
//!
//! In a crowd, most of the cost of touching a node is the wait for its memory.

/// Starts to load all the bytes of `value` into the processor's cache. It does nothing on
/// processors other than x86-64.
pub fn value<T: ?Sized>(value: &T) {
    const CACHE_LINE_BYTES: usize = 64;

    // The value may start in the middle of a line, and so reach into one more.
    for offset in (0..size_of_val(value) + CACHE_LINE_BYTES).step_by(CACHE_LINE_BYTES) {
        // The underscore is for other processors, on which the address goes unused.
        let _address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing and never faults, and every x86-64 processor has it.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
        }
    }
}
