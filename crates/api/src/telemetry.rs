//! OTLP traces: one span for each tool call, with its name and outcome and nothing else.

use std::time::Duration;

use opentelemetry::trace::{Span as _, SpanKind, Status, Tracer};
use opentelemetry::{KeyValue, global};
use opentelemetry_otlp::{WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use percent_encoding::percent_decode_str;

use crate::environment;

const USUAL_ENDPOINT: &str = "http://localhost:4318";
/// Stands for the timeout of 0, which means none.
const NO_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// Sends what is left when it is dropped.
pub struct Telemetry(SdkTracerProvider);

impl Telemetry {
    /// `None` unless `OTEL_ENABLED` is on. Call it outside the asynchronous runtime.
    pub fn from_env() -> Result<Option<Self>, String> {
        let is = |name, value| environment::text(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
        if !environment::switch("OTEL_ENABLED")?
            || is("OTEL_SDK_DISABLED", "true")
            || is("OTEL_TRACES_EXPORTER", "none")
        {
            return Ok(None);
        }
        crate::runtime::install_tls();
        let provider =
            SdkTracerProvider::builder().with_batch_exporter(exporter()?).with_resource(resource()).build();
        global::set_tracer_provider(provider.clone());
        Ok(Some(Self(provider)))
    }
}

/// The library reads these variables too, but takes a blank one for set.
fn exporter() -> Result<LoggingExporter, String> {
    if exporter_setting("PROTOCOL").is_some_and(|protocol| !protocol.eq_ignore_ascii_case("http/protobuf")) {
        tracing::warn!("traces are sent as http/protobuf, whatever OTEL_EXPORTER_OTLP_PROTOCOL says");
    }
    let endpoint = match environment::web_address("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")? {
        Some(exact) => exact.to_string(),
        None => {
            let base = environment::web_address("OTEL_EXPORTER_OTLP_ENDPOINT")?;
            let base = base.as_ref().map_or(USUAL_ENDPOINT, |base| base.as_str());
            format!("{}/v1/traces", base.trim_end_matches('/'))
        }
    };
    let headers = pairs(&exporter_setting("HEADERS").unwrap_or_default()).collect();
    let mut builder =
        opentelemetry_otlp::SpanExporter::builder().with_http().with_endpoint(endpoint).with_headers(headers);
    if exporter_setting("TIMEOUT").is_some_and(|timeout| timeout == "0") {
        builder = builder.with_timeout(NO_TIMEOUT);
    }
    builder
        .build()
        .map(LoggingExporter)
        .map_err(|error| format!("the OTEL_EXPORTER_OTLP variables cannot be used: {error}"))
}

fn exporter_setting(name: &str) -> Option<String> {
    let for_traces = environment::text(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"));
    for_traces.or_else(|| environment::text(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn resource() -> Resource {
    let attributes = environment::text("OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default();
    let name = environment::text("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name));
    let given = pairs(&attributes).map(|(key, value)| KeyValue::new(key, value));
    Resource::builder().with_service_name("cliplog").with_attributes(given).with_attributes(name).build()
}

fn pairs(list: &str) -> impl Iterator<Item = (String, String)> {
    let decode = |text: &str| percent_decode_str(text.trim()).decode_utf8_lossy().into_owned();
    list.split(',')
        .filter_map(|pair| pair.split_once('='))
        .map(move |(key, value)| (decode(key), decode(value)))
}

/// The library itself logs nothing of spans that it could not send.
#[derive(Debug)]
struct LoggingExporter(opentelemetry_otlp::SpanExporter);

impl SpanExporter for LoggingExporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.0.export(batch).await.inspect_err(|error| tracing::warn!("traces were not sent: {error}"))
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.0.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown() {
            tracing::warn!("the last traces were not sent: {error}");
        }
    }
}

pub(crate) struct ToolSpan(global::BoxedSpan);

impl ToolSpan {
    pub fn start(tool: &'static str) -> Self {
        let tracer = global::tracer("cliplog");
        let attributes =
            [KeyValue::new("mcp.method.name", "tools/call"), KeyValue::new("gen_ai.tool.name", tool)];
        let span = tracer.span_builder(format!("tools/call {tool}")).with_kind(SpanKind::Server);
        Self(span.with_attributes(attributes).start(&tracer))
    }

    pub fn fail(&mut self, reason: cliplog_service::Reason) {
        self.0.set_status(Status::error(format!("{reason:?}")));
    }
}
