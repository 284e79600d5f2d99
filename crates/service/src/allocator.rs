//! Makes glibc give freed memory back to the system. Other allocators are left as they are.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

const TRIM_THRESHOLD: i32 = 2 << 20;
/// Freeing a block of this size makes glibc look at the free end of the arena that it came from.
const HANDLE_SIZE: usize = 64 << 10;
const HANDLE_LIMIT: usize = 64;

/// A block from the arena of each thread that has worked since the last rest. None is ever touched.
static HANDLES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
static RESTS: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static NOTED_AFTER_REST: Cell<u64> = Cell::default();
}

/// glibc raises its thresholds to the largest block that was freed, and every thread's arena then keeps
/// that much for good. Thresholds that have been set stay put.
pub(crate) fn fix_thresholds() {
    set_trim_threshold(TRIM_THRESHOLD);
}

fn set_trim_threshold(_bytes: i32) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: the calls take no pointer, and change only where later blocks come from.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, _bytes);
    }
}

/// Lets the next [`rest`] reach this thread's arena.
pub(crate) fn note_thread() {
    let rests = RESTS.load(Ordering::Relaxed);
    let is_noted = NOTED_AFTER_REST.replace(rests) == rests;
    if is_noted {
        return;
    }
    let mut handles = HANDLES.lock();
    if handles.len() < HANDLE_LIMIT {
        handles.push(Vec::with_capacity(HANDLE_SIZE));
    }
}

/// Calls `free`, and gives back all that is unused. Unlike [`release_memory`], it trims each thread's arena.
pub(crate) fn rest(free: impl FnOnce()) {
    set_trim_threshold(0);
    free();
    release_memory();
    RESTS.fetch_add(1, Ordering::Relaxed);
    HANDLES.lock().clear();
    set_trim_threshold(TRIM_THRESHOLD);
}

/// glibc keeps what an index build or a large copy has freed, unless it is asked.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
