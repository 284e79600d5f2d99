//! The daemon's listener on loopback, which serves `/mcp` and `/v1` under one key.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::Response;
use cliplog_service::model::{Access, Listening};
use cliplog_service::{Error, Guests, Reason, Result};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::guard::{self, bearer};
use super::problem::Problem;
use super::{connections, rest, transport};
use crate::mcp::{Offering, Server, dispatch};

pub struct KeyedListener {
    guests: Guests,
    runtime: Handle,
    state: Mutex<Option<Binding>>,
}

/// The port that is asked for, and its socket or why it has none.
struct Binding {
    port: u16,
    socket: std::result::Result<TcpListener, Error>,
    /// Dropping it cuts every connection.
    _serving: Option<DropGuard>,
}

impl KeyedListener {
    /// A port that is busy at the start shows in status, and recording goes on.
    pub fn new(guests: Guests, runtime: Handle, saved: Option<Access>) -> Self {
        let listener = Self { guests, runtime, state: Mutex::new(None) };
        if let Some(access) = saved
            && let Err(error) = listener.apply(access.clone())
        {
            tracing::error!("{error}");
            *listener.state.lock() = Some(Binding { port: access.port, socket: Err(error), _serving: None });
        }
        listener
    }

    pub fn describe(&self) -> Option<Listening> {
        let state = self.state.lock();
        state.as_ref().map(|binding| Listening {
            port: binding.port,
            problem: binding.socket.as_ref().err().map(Error::to_string),
        })
    }

    /// Cuts every open connection. Returns the settings with the port that was bound.
    pub(crate) fn apply(&self, mut access: Access) -> Result<Access> {
        let mut state = self.state.lock();
        if !access.enabled {
            *state = None;
            return Ok(access);
        }
        let busy = |error| {
            let message = format!("Port {} cannot be used: {error}.", access.port);
            Error::new(Reason::Busy, message, "Pick another with `cliplog api enable --port N`.")
        };
        let on_same_port = state.as_ref().filter(|binding| binding.port == access.port);
        let socket = match on_same_port.map(|binding| &binding.socket) {
            Some(Ok(socket)) => socket.try_clone(),
            _ => TcpListener::bind((Ipv4Addr::LOCALHOST, access.port)),
        };
        let _runtime = self.runtime.enter();
        let prepare = |socket: TcpListener| {
            connections::disable_inheritance(&socket);
            socket.set_nonblocking(true)?;
            let port = socket.local_addr()?.port();
            let listener = tokio::net::TcpListener::from_std(socket.try_clone()?)?;
            Ok((port, listener, socket))
        };
        let (port, listener, socket) = socket.and_then(prepare).map_err(busy)?;
        let stop = CancellationToken::new();
        *state = Some(Binding { port, socket: Ok(socket), _serving: Some(stop.clone().drop_guard()) });
        self.runtime.spawn(connections::serve(listener, self.router(&access.key), stop));
        access.port = port;
        Ok(access)
    }

    fn router(&self, key: &str) -> Router {
        let guests = self.guests.clone();
        let server = move || {
            let offering = Offering { toolset: guests.toolset(), read_only: false };
            let guests = guests.clone();
            Server {
                offering,
                runner: Arc::new(move |call, is_cancelled| dispatch::run(call, &guests, is_cancelled)),
            }
        };
        rest::routes(self.guests.clone())
            .route("/mcp", transport::route(server))
            .fallback(guard::no_route)
            .method_not_allowed_fallback(guard::no_method)
            .layer(DefaultBodyLimit::disable())
            .layer(from_fn(guard::buffer_body))
            .layer(from_fn_with_state(blake3::hash(key.as_bytes()), require_key))
            .layer(from_fn_with_state(guard::Hosts::Loopback(None), guard::refuse_browsers))
    }
}

/// BLAKE3 hashes compare in constant time.
async fn require_key(State(expected): State<blake3::Hash>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let given = [headers.get("x-api-key").map(|key| key.as_bytes()), bearer(headers).map(str::as_bytes)];
    if given.into_iter().flatten().any(|key| blake3::hash(key) == expected) {
        return next.run(request).await;
    }
    let detail = "Send the key from `cliplog api key` in the x-api-key header, or as a bearer token.";
    Problem::unauthorized("Bearer", detail)
}
