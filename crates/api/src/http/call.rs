//! What every route of `/v1` does with a request: reading its parts, calling the service, and answering.

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use cliplog_service::model::{EntryId, Room};
use cliplog_service::{Error, Guest, Guests, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::problem::Problem;
use super::queries::Paging;
use crate::arguments::client_name_in;
use crate::runtime::blocking;

pub(super) type Answer = std::result::Result<Response, Problem>;

/// One request, by one guest.
pub(super) struct Call {
    pub guest: Guest,
    pub parts: Parts,
    /// The route's `{parameter}`, where it has one.
    pub name: String,
}

impl FromRequestParts<Guests> for Call {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, guests: &Guests) -> std::result::Result<Self, Problem> {
        let name = Option::<Path<String>>::from_request_parts(parts, guests).await;
        let name = name.map_err(|_| Error::invalid("path", "it is not UTF-8"))?;
        let name = name.map(|Path(name)| name).unwrap_or_default();
        Ok(Self { guest: guests.named(&client_name_in(&parts.headers)), parts: parts.clone(), name })
    }
}

impl Call {
    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        let query = Query::try_from_uri(&self.parts.uri);
        query.map(|query| query.0).map_err(|rejection| Error::invalid("", rejection.body_text()))
    }

    pub fn id(&self) -> Result<EntryId> {
        self.name.parse().map_err(|_| Error::invalid("id", "expected an entry's number"))
    }

    /// Runs `work`, and cancels it if the client leaves.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self, &dyn Fn() -> bool) -> T + Send + 'static,
    ) -> T {
        let left = CancellationToken::new();
        let _guard = left.clone().drop_guard();
        blocking(move || work(&self, &|| left.is_cancelled())).await
    }

    pub async fn json<T: Serialize>(self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Answer {
        Ok(self.run(|call, _| work(call).map(pretty)).await?)
    }

    pub async fn done(self, work: impl FnOnce(&Self) -> Result<()> + Send + 'static) -> Answer {
        self.run(|call, _| work(call)).await?;
        Ok(StatusCode::NO_CONTENT.into_response())
    }

    /// One page of a list that is in the order of its names.
    pub fn page(&self, field: &str, all: impl IntoIterator<Item = Value>) -> Result<Value> {
        let Paging { limit, cursor } = self.query()?;
        let limit = limit.unwrap_or(usize::MAX).min(Room::WHOLE.entries);
        if limit == 0 {
            return Err(Error::invalid("limit", "it must be 1 or more"));
        }
        let mut rest = all.into_iter().filter(|item| item["name"].as_str() > cursor.as_deref());
        let items = Vec::from_iter(rest.by_ref().take(limit));
        let mut page = json!({field: items});
        if let Some(last) = items.last()
            && rest.next().is_some()
        {
            page["nextCursor"] = last["name"].clone();
        }
        Ok(page)
    }
}

pub(super) fn pretty(value: impl Serialize) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], format!("{:#}\n", json!(value))).into_response()
}

pub(super) fn object(body: &[u8]) -> Result<Value> {
    let body = serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body));
    body.map(Value::Object).map_err(|_| Error::invalid("body", "it is not a JSON object"))
}
