use std::fs::{File, TryLockError};
use std::io::{self, BufReader};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use cliplog_service::model::{Holding, Value as Content, Window, Writing};
use cliplog_service::{Error, Folders, Guests, Owner, Result, VERSION};
use interprocess::local_socket::prelude::*;
use interprocess::local_socket::{Listener, Stream};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{Greeting, Request, address, frame};
use crate::http::KeyedListener;

/// What the socket gives access to.
pub struct Daemon {
    pub owner: Owner,
    pub guests: Guests,
    pub api: KeyedListener,
    /// Cancelled when a client asks the daemon to stop.
    pub stop: CancellationToken,
}

/// The right to be the one daemon.
pub struct Socket {
    listener: Listener,
    _lock: File,
}

impl Socket {
    /// `None` where another daemon runs.
    pub fn claim(folders: &Folders) -> io::Result<Option<Self>> {
        Folders::make_private(&folders.state)?;
        let lock = Folders::private_file().open(folders.state.join("daemon.lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { listener: address::listen(&folders.state)?, _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Serves each connection on a thread of its own, for ever.
    pub fn serve(self, daemon: &Arc<Daemon>) {
        for stream in self.listener.incoming() {
            let daemon = daemon.clone();
            let serve = |stream| {
                std::thread::Builder::new().name("client".into()).spawn(move || daemon.converse(&stream))
            };
            if let Err(error) = stream.and_then(serve) {
                tracing::warn!("a client was turned away: {error}");
                std::thread::sleep(Duration::from_millis(100));
            }
        }
    }
}

impl Daemon {
    fn converse(&self, stream: &Stream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        // A client sends nothing while it waits, so anything to read means that it has left.
        let has_left = || address::is_readable(stream, Duration::ZERO) == Some(true);
        loop {
            let (header, payload) = frame::read(&mut reader)?;
            let mut payload = Bytes::from(payload);
            let answer = serde_json::from_slice(&header)
                .map_err(|_| {
                    Error::invalid(
                        "",
                        "this daemon does not know the request; run `cliplog stop`, then `cliplog start`",
                    )
                })
                .and_then(|request| {
                    self.answer(request, std::mem::take(&mut payload), &mut payload, &has_left)
                });
            frame::write(stream, &answer, if answer.is_ok() { &payload } else { &[] })?;
        }
    }

    fn answer(
        &self,
        request: Request,
        given: Bytes,
        reply: &mut Bytes,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Value> {
        let owner = &self.owner;
        let text =
            || String::from_utf8(given.to_vec()).map_err(|_| Error::invalid("value", "it is not UTF-8 text"));
        let mut send = |value: Content| {
            *reply = value.bytes.clone();
            json!(value)
        };
        Ok(match request {
            Request::Hello(session) => {
                owner.offer_session(&session);
                json!(Greeting { version: VERSION.into(), pid: std::process::id() })
            }
            Request::Stop => json!(self.stop.cancel()),
            Request::Status => json!(cliplog_service::model::OwnerStatus {
                api: self.api.describe(),
                ..owner.full_status()?
            }),
            Request::Pause(span) => json!(owner.pause(span)?),
            Request::Resume => json!(owner.resume()?),
            Request::Tool(call) => call.run(&self.guests, is_cancelled)?,
            Request::Read(format) => send(owner.read(format, None)?),
            Request::Write(format) => json!(owner.write(Writing::Value(format, given))?),
            Request::WriteEntry { id, plain: false } => json!(owner.write(Writing::Entry(id))?),
            Request::WriteEntry { id, plain: true } => json!(owner.write(Writing::Texts(vec![id]))?),
            Request::Merge(ids) => json!(owner.write(Writing::Texts(ids))?),
            Request::Search(search, room) => json!(owner.search(&search, room, is_cancelled)?),
            Request::Entry(id, window) => json!(owner.entry(id, window)?),
            Request::EntryValue(id, format) => send(owner.entry_value(id, format)?),
            Request::Amend(id, amendment) => json!(owner.amend(id, amendment)?),
            Request::Hide(id, hidden) => json!(owner.hide(id, hidden)?),
            Request::Mask(texts) => json!(Vec::from_iter(texts.iter().map(|text| owner.mask(text)))),
            Request::Select(selection) => json!(owner.select(selection)?),
            Request::Forget(ids) => json!(owner.forget(ids)?),
            Request::Variables => json!(owner.variables()?),
            Request::Variable(name) => json!(owner.variable(&name, 0, Window::WHOLE.characters)?),
            Request::SetVariable { name, append: true } => json!(owner.append_to_variable(&name, text()?)?),
            Request::SetVariable { name, append: false } => {
                json!(owner.set_variable(&name, &Holding::Value(text()?))?)
            }
            Request::RemoveVariable(name) => json!(owner.remove_variable(&name)?),
            Request::Secrets => json!(owner.secret_names()?),
            Request::SetSecret(name) => json!(owner.set_secret(&name, &text()?)?),
            Request::RemoveSecret(name) => json!(owner.remove_secret(&name)?),
            Request::CopySecret(name) => json!(owner.copy_secret(&name)?),
            Request::CopyConcealed => json!(owner.copy_concealed(text()?)?),
            Request::Rules(kind) => json!(owner.rules(kind)),
            Request::SetRule(name, rule) => json!(owner.set_rule(&name, rule)?),
            Request::RemoveRule(kind, name) => json!(owner.remove_rule(kind, &name)?),
            Request::Run(action, id) => json!(owner.run_action(&action, id)?),
            Request::Try { app } => json!(owner.try_rules(text()?, app.as_deref())),
            Request::Api(change) => json!(self.change_api(change)?),
            Request::Import { first_line } => json!(owner.import(&given, first_line)?),
            Request::Export { cursor, secrets } => {
                let (exported, lines) = owner.export(cursor.as_deref(), secrets)?;
                *reply = lines.into();
                json!(exported)
            }
            Request::Log { reads, count } => json!(owner.log(reads, count)?),
            Request::Verify => json!(owner.verify()?),
            Request::Reindex => json!(owner.reindex()?),
        })
    }

    fn change_api(&self, change: super::ApiChange) -> Result<Option<cliplog_service::model::Access>> {
        use cliplog_service::model::Access;

        use super::ApiChange;
        let before = self.owner.access();
        let mut access = before.clone().unwrap_or_else(Access::generate);
        match change {
            ApiChange::None => return Ok(before),
            ApiChange::Enable(port) => (access.enabled, access.port) = (true, port.unwrap_or(access.port)),
            ApiChange::Disable => access.enabled = false,
            ApiChange::Rotate => access.key = Access::generate().key,
        }
        let access = self.api.apply(access)?;
        self.owner.set_access(access.clone())?;
        Ok(Some(access))
    }
}
