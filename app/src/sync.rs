//! What threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after another thread has panicked, so that one panic does not spread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
