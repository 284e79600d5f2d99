//! Reading a value that its owner may render only when it is asked, slowly or never.
//!
//! Windows wants the clipboard open for all that time, in which the user could not copy or paste. So it is
//! closed on a slow owner, whose value is then lost. One that does finish is asked again once the keyboard and
//! the mouse rest, and is waited for only as long as they do.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;

use super::Calls;
use super::opening::{HOLD_LIMIT, Opener, Opening};
use crate::counted::{Count, POLL_INTERVAL};
use crate::{Error, Result};

/// An owner that takes longer is not asked again, since a script cannot use the clipboard meanwhile.
const SLOWEST_OWNER: Duration = Duration::from_secs(3);
/// With no input for so long, the user is in no copy or paste.
const IDLE_TIME: Duration = Duration::from_millis(300);
const RETRIES: usize = 2;

#[derive(Default)]
pub(super) struct Renderer {
    /// The types that are being read. A frozen owner is asked once, and not by every reader.
    under_way: Mutex<HashSet<(Count, String)>>,
}

/// One reader's right to ask for a type of one copy.
struct Claim<'r> {
    renderer: &'r Renderer,
    key: (Count, String),
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.renderer.under_way.lock().remove(&self.key);
    }
}

/// A thread that asks for a value, and waits for its owner.
struct Request {
    answer: Receiver<Result<()>>,
    sent_at: Instant,
}

enum Answer {
    Value(Bytes),
    Late(Request),
}

impl Renderer {
    /// It blocks for as long as a frozen owner does, with the clipboard closed.
    pub fn read<C: Calls>(&self, opener: &Opener<C>, name: &str, deadline: Instant) -> Result<Bytes> {
        let claim = self.claim(opener, name, deadline)?;
        let mut hold_limit = HOLD_LIMIT;
        for retries_left in (0..=RETRIES).rev() {
            let opening = opener.open(deadline)?;
            if opening.count != claim.key.0 {
                return Err(Error::Changed);
            }
            let rendering_time = match ask(opening, name, hold_limit)? {
                Answer::Value(bytes) => return Ok(bytes),
                Answer::Late(request) => request.await_end(),
            };
            let is_in_time = Instant::now() + rendering_time < deadline;
            if retries_left == 0 || rendering_time > SLOWEST_OWNER || !is_in_time {
                break;
            }
            await_idle_user(&*opener.calls, deadline - rendering_time);
            hold_limit = rendering_time * 3 / 2;
        }
        Err(Error::Silent)
    }

    fn claim<C: Calls>(&self, opener: &Opener<C>, name: &str, deadline: Instant) -> Result<Claim<'_>> {
        let key = (opener.count(), name.to_owned());
        while !self.under_way.lock().insert(key.clone()) {
            if Instant::now() >= deadline {
                return Err(Error::Silent);
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(Claim { renderer: self, key })
    }
}

/// As [`Renderer::read`], with no wait for a slow owner.
pub(super) fn read_if_prompt<C: Calls>(opener: &Opener<C>, name: &str, deadline: Instant) -> Result<Bytes> {
    match ask(opener.open(deadline)?, name, HOLD_LIMIT)? {
        Answer::Value(bytes) => Ok(bytes),
        Answer::Late(_) => Err(Error::Silent),
    }
}

/// Past [`HOLD_LIMIT`], any input of the user's closes the clipboard.
fn ask<C: Calls>(opening: Opening<C>, name: &str, hold_limit: Duration) -> Result<Answer> {
    let calls = opening.calls();
    let input_before = calls.last_input();
    let request = Request::send(&opening, name)?;
    loop {
        if let Ok(rendered) = request.answer.recv_timeout(POLL_INTERVAL) {
            return rendered.and_then(|()| calls.bytes(name)).map(Answer::Value);
        }
        let is_user_active = calls.last_input() != input_before;
        let limit = if is_user_active { HOLD_LIMIT } else { hold_limit };
        if request.sent_at.elapsed() > limit {
            return Ok(Answer::Late(request));
        }
    }
}

fn await_idle_user(calls: &impl Calls, deadline: Instant) {
    let mut input_before = None;
    while input_before != Some(calls.last_input()) && Instant::now() < deadline {
        input_before = Some(calls.last_input());
        thread::sleep(IDLE_TIME);
    }
}

impl Request {
    fn send<C: Calls>(opening: &Opening<C>, name: &str) -> Result<Self> {
        let (sender, answer) = mpsc::channel();
        let calls = opening.calls().clone();
        let name = name.to_owned();
        crate::spawn("render", move || drop(sender.send(calls.render(&name))))?;
        Ok(Self { answer, sent_at: Instant::now() })
    }

    /// Returns how long the owner took.
    fn await_end(&self) -> Duration {
        _ = self.answer.recv();
        self.sent_at.elapsed()
    }
}
