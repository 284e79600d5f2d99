//! Makes glibc give freed memory back to the system. Other allocators are left as they are.

/// glibc raises its thresholds to the largest block that was freed, and every thread's arena then keeps
/// that much for good. Thresholds that have been set stay put.
pub(crate) fn fix_thresholds() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: the calls take no pointer, and change only where later blocks come from.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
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
