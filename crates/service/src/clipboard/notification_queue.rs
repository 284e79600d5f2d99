//! Desktop notifications. Nobody waits for one, since the service that shows them may be frozen.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread;

use cliplog_desktop::Session;
use parking_lot::Mutex;

const WAITING_LIMIT: usize = 16;

/// The line being shown, and those that wait for it. A thread runs while there are any.
#[derive(Clone, Default)]
pub(super) struct NotificationQueue(Arc<Mutex<VecDeque<String>>>);

impl NotificationQueue {
    pub fn show(&self, session: Session, line: String) {
        let mut lines = self.0.lock();
        if lines.contains(&line) || lines.len() >= WAITING_LIMIT {
            return;
        }
        lines.push_back(line.clone());
        let has_thread = lines.len() > 1;
        if has_thread {
            return;
        }
        let queue = self.clone();
        if thread::Builder::new().spawn(move || queue.show_all(&session, line)).is_err() {
            lines.clear();
        }
    }

    fn show_all(&self, session: &Session, first: String) {
        let mut next = Some(first);
        while let Some(line) = next {
            if let Err(error) = cliplog_desktop::notify(session, &line) {
                tracing::debug!("no notification was shown: {error}");
            }
            let mut lines = self.0.lock();
            lines.pop_front();
            next = lines.front().cloned();
        }
    }
}
