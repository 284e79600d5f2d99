//! Reading again after a failed write has closed the database under a reader.

use std::thread;
use std::time::Duration;

use cliplog_protocol::Result;

const RETRIES: usize = 4;
/// For the writer to open the database anew.
const DELAY: Duration = Duration::from_millis(50);

/// Doing `work` twice must do no harm.
pub(crate) fn until_uninterrupted<T>(work: impl Fn() -> Result<T>) -> Result<T> {
    for _ in 0..RETRIES {
        match work() {
            Err(error) if error.is_interrupted() => thread::sleep(DELAY),
            outcome => return outcome,
        }
    }
    work()
}
