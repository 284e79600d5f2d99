//! The rmcp handler.

use std::sync::Arc;

use cliplog_protocol::guest::ToolCall;
use cliplog_protocol::model::Toolset;
use cliplog_protocol::{Result, VERSION};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};

use super::catalogue::{INSTRUCTIONS, Offering};
use super::dispatch::MALFORMED;
use super::reply;
use super::surrogates::replace_lone_in_lines;
use crate::arguments::client_name_in;
use crate::runtime::blocking;
use crate::telemetry::ToolSpan;

/// Gets a call to the daemon. It blocks, and is told how to ask whether the call was cancelled.
pub type Runner = Arc<dyn Fn(ToolCall, &dyn Fn() -> bool) -> Result<Value> + Send + Sync>;

#[derive(Clone)]
pub struct Server {
    pub offering: Offering,
    pub runner: Runner,
}

impl Server {
    /// Returns when the input closes.
    pub async fn serve_stream(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> std::result::Result<(), String> {
        match self.serve((replace_lone_in_lines(input), output)).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            // rmcp's own message quotes the request.
            Err(_) => Err("the client did not begin with `initialize`".into()),
        }
    }
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> std::result::Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|_| ErrorData::internal_error("the result has a wrong shape", None))
}

fn client_name(context: &RequestContext<RoleServer>) -> String {
    // HTTP has no session, so the name from `initialize` is not known there.
    let request = context.extensions.get::<axum::http::request::Parts>();
    let named = context.meta.client_info().or_else(|| context.client_info().filter(|_| request.is_none()));
    named
        .map(|client| client.name)
        .or(request.map(|request| client_name_in(&request.headers)))
        .unwrap_or_default()
}

/// The stateless revision has no greeting, so there each result names the server.
fn result_meta<M: serde::de::DeserializeOwned>(
    context: &RequestContext<RoleServer>,
) -> std::result::Result<Option<M>, ErrorData> {
    let meta = json!({"io.modelcontextprotocol/serverInfo": {"name": "cliplog", "version": VERSION}});
    context.meta.protocol_version().map(|_| typed(meta)).transpose()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("cliplog", VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let mut result = ListToolsResult::with_all_items(typed(self.offering.list())?);
        result.meta = result_meta(&context)?;
        Ok(result)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let tool = self
            .offering
            .find(&request.name)
            .ok_or_else(|| ErrorData::invalid_params("Unknown tool.", None))?;
        let mut span = ToolSpan::start(tool.name());
        let call = ToolCall {
            tool,
            arguments: request.arguments.unwrap_or_default().into(),
            client: client_name(&context),
            has_history: self.offering.toolset != Toolset::Live,
            max_chars: None,
        };
        let meta = result_meta(&context)?;
        let runner = self.runner.clone();
        let cancelled = context.ct;
        let outcome = blocking(move || runner(call, &|| cancelled.is_cancelled())).await;
        tracing::debug!("{} {}", tool.name(), if outcome.is_ok() { "succeeded" } else { "failed" });
        let result = match outcome {
            Ok(result) => result,
            Err(mut error) => {
                span.fail(error.reason);
                let is_malformed = error.details.remove(MALFORMED).is_some();
                if is_malformed && !tool.is_live() {
                    return Err(ErrorData::invalid_params(
                        error.message.to_string(),
                        Some(reply::data(&error)),
                    ));
                }
                reply::failure(&error)
            }
        };
        let CallToolResult { content, structured_content, is_error, .. } = typed(result)?;
        let mut result = CallToolResult::success(content);
        result.structured_content = structured_content;
        result.is_error = is_error;
        result.meta = meta;
        Ok(result.into())
    }
}
