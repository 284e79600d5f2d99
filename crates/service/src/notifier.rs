//! Desktop notifications. Nobody waits for one, since the service that shows them may be frozen.

use std::collections::VecDeque;
use std::sync::Arc;

use cliplog_desktop::Session;
use parking_lot::Mutex;

const WAITING_LIMIT: usize = 16;

/// The line being shown, and those that wait for it. A thread runs while there are any.
#[derive(Default)]
pub(crate) struct Notifier(Arc<Mutex<VecDeque<String>>>);

impl Notifier {
    pub fn show(&self, session: Session, line: String) {
        let mut lines = self.0.lock();
        if lines.contains(&line) || lines.len() >= WAITING_LIMIT {
            return;
        }
        lines.push_back(line.clone());
        let (queue, mut next) = (self.0.clone(), Some(line));
        let show_all = move || {
            while let Some(line) = next {
                if let Err(error) = cliplog_desktop::notify(&session, &line) {
                    tracing::debug!("no notification was shown: {error}");
                }
                let mut lines = queue.lock();
                lines.pop_front();
                next = lines.front().cloned();
            }
        };
        if lines.len() == 1 && std::thread::Builder::new().spawn(show_all).is_err() {
            lines.clear();
        }
    }
}
