//! The routes of `/v1`.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::get;
use bytes::Bytes;
use cliplog_service::Guests;
use cliplog_service::model::{Amendment, Holding, Room, Rule, RuleKind, Search, Window, Writing};
use futures_util::stream::{self, StreamExt};
use http_range_header::{RangeUnsatisfiableError, parse_range_header};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::call::{Answer, Call, object, pretty};
use super::problem::Problem;
use super::queries::Reading;
use crate::arguments::parse;
use crate::mcp::budget::Budget;
use crate::mcp::live::{Slice, Write};
use crate::runtime::blocking;

const EVENT_WAIT: Duration = Duration::from_secs(3600);

pub(crate) fn routes(guests: Guests) -> Router {
    let mut router = Router::new()
        .route("/v1/status", get(status))
        .route("/v1/clipboard", get(read_clipboard).put(write_clipboard).delete(clear_clipboard))
        .route("/v1/history", get(search))
        .route("/v1/history/{id}", get(entry).patch(amend_entry).delete(delete_entry))
        .route("/v1/representations/{representationId}", get(representation))
        .route("/v1/events", get(events))
        .route("/v1/variables", get(variables))
        .route("/v1/variables/{name}", get(variable).put(set_variable).delete(remove_variable))
        .route("/v1/openapi.json", get(async || pretty(super::openapi::document())));
    for kind in [RuleKind::Action, RuleKind::Trigger, RuleKind::Abbreviation] {
        let path = format!("/v1/{}s", kind.name());
        let all = get(move |call: Call| rules(call, kind));
        let one = get(move |call: Call| rule(call, kind))
            .put(move |call: Call, body: Bytes| set_rule(call, kind, body))
            .delete(move |call: Call| remove_rule(call, kind));
        router = router.route(&path, all).route(&format!("{path}/{{name}}"), one);
    }
    router.with_state(guests)
}

async fn status(call: Call) -> Answer {
    call.json(|call| call.guest.status()).await
}

async fn read_clipboard(call: Call) -> Answer {
    call.json(|call| {
        let Reading { format } = call.query()?;
        let value = call.guest.read(format, None)?;
        Ok(Slice::of(&value, 0, usize::MAX))
    })
    .await
}

async fn write_clipboard(call: Call, body: Bytes) -> Answer {
    call.json(move |call| {
        let write: Write = parse(object(&body)?)?;
        write.run(&call.guest, true, Budget::UNLIMITED)
    })
    .await
}

async fn clear_clipboard(call: Call) -> Answer {
    call.json(|call| call.guest.replace(Writing::Clear)).await
}

async fn search(call: Call) -> Answer {
    let search: Search = call.query()?;
    let page =
        call.run(move |call, is_cancelled| call.guest.search(&search, Room::WHOLE, is_cancelled).map(pretty));
    Ok(page.await?)
}

async fn entry(call: Call) -> Answer {
    call.json(|call| call.guest.entry(call.id()?, Window::WHOLE)).await
}

async fn amend_entry(call: Call, body: Bytes) -> Answer {
    call.json(move |call| {
        let id = call.id()?;
        let amendment: Amendment = parse(object(&body)?)?;
        call.guest.amend(id, amendment)?;
        call.guest.entry(id, Window::WHOLE)
    })
    .await
}

async fn delete_entry(call: Call) -> Answer {
    call.done(|call| call.guest.delete(call.id()?)).await
}

async fn variables(call: Call) -> Answer {
    call.json(|call| {
        let variables = call.guest.variables()?;
        call.page("variables", variables.iter().map(|variable| json!(variable)))
    })
    .await
}

async fn variable(call: Call) -> Answer {
    call.json(|call| call.guest.variable(&call.name, 0, usize::MAX)).await
}

async fn set_variable(call: Call, body: Bytes) -> Answer {
    call.json(move |call| {
        let holding: Holding = parse(object(&body)?)?;
        call.guest.set_variable(&call.name, &holding)?;
        call.guest.variable(&call.name, 0, usize::MAX)
    })
    .await
}

async fn remove_variable(call: Call) -> Answer {
    call.done(|call| call.guest.remove_variable(&call.name)).await
}

async fn rules(call: Call, kind: RuleKind) -> Answer {
    call.json(move |call| {
        let rules = call.guest.rules(kind);
        call.page(&format!("{}s", kind.name()), rules.iter().map(|rule| rule.to_object()))
    })
    .await
}

async fn rule(call: Call, kind: RuleKind) -> Answer {
    call.json(move |call| Ok(call.guest.rule(kind, &call.name)?.to_object())).await
}

async fn set_rule(call: Call, kind: RuleKind, body: Bytes) -> Answer {
    call.json(move |call| {
        // What a GET gave can be put back with its name.
        let mut fields = object(&body)?;
        if let Some(fields) = fields.as_object_mut() {
            fields.remove("name");
        }
        let rule: Rule = parse(json!({kind.name(): fields}))?;
        Ok(call.guest.set_rule(&call.name, rule)?.to_object())
    })
    .await
}

async fn remove_rule(call: Call, kind: RuleKind) -> Answer {
    call.done(move |call| call.guest.remove_rule(kind, &call.name)).await
}

/// Always a download: copied HTML must never run as a page.
async fn representation(call: Call) -> Answer {
    let range =
        call.parts.headers.get(header::RANGE).and_then(|range| range.to_str().ok()).map(str::to_owned);
    let bytes = call.run(|call, _| call.guest.representation(&call.name, false)).await?.bytes;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, "attachment"),
        (header::CONTENT_SECURITY_POLICY, "sandbox"),
        (header::ACCEPT_RANGES, "bytes"),
    ];
    let size = bytes.len();
    let ranges = range.map(|range| parse_range_header(&range)?.validate(size as u64));
    Ok(match ranges.as_ref().map(|ranges| ranges.as_deref()) {
        Some(Ok([range])) => {
            let span = [(header::CONTENT_RANGE, format!("bytes {}-{}/{size}", range.start(), range.end()))];
            let part = bytes.slice(*range.start() as usize..=*range.end() as usize);
            (StatusCode::PARTIAL_CONTENT, headers, span, part).into_response()
        }
        Some(Err(RangeUnsatisfiableError::Unsatisfiable)) => {
            let detail = "The range is past the end.";
            let problem = Problem::new(StatusCode::RANGE_NOT_SATISFIABLE, "invalid_arguments", detail);
            ([(header::CONTENT_RANGE, format!("bytes */{size}"))], problem).into_response()
        }
        // A server may answer in whole whatever is not one range.
        _ => (headers, bytes).into_response(),
    })
}

async fn events(call: Call, headers: HeaderMap) -> Answer {
    let given = headers.get("last-event-id").map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned());
    let guest = call.guest.clone();
    let after = given.unwrap_or_else(|| guest.mark());
    let (missed, after) =
        call.run(move |call, is_cancelled| call.guest.events(&after, Duration::ZERO, is_cancelled)).await?;
    let later = stream::unfold(after, move |after| {
        let guest = guest.clone();
        let left = CancellationToken::new();
        async move {
            let _guard = left.clone().drop_guard();
            blocking(move || guest.events(&after, EVENT_WAIT, &|| left.is_cancelled()).ok()).await
        }
    });
    let events = stream::iter(missed).chain(later.flat_map(stream::iter));
    let events = events
        .map(|event| Ok::<_, Infallible>(Event::default().id(&event.id).data(json!(event).to_string())));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}
