//! OTLP traces: one span for each tool call, with its name and outcome and nothing else.

use opentelemetry::trace::{Span as _, SpanKind, Status, Tracer};
use opentelemetry::{KeyValue, global};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;

use crate::environment;

/// Sends what is left when it is dropped.
pub struct Telemetry(SdkTracerProvider);

impl Telemetry {
    /// `None` unless `OTEL_ENABLED` is on. Call it outside the asynchronous runtime.
    pub fn from_env() -> Result<Option<Self>, String> {
        if !environment::switch("OTEL_ENABLED")? {
            return Ok(None);
        }
        crate::runtime::install_tls();
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().build();
        let exporter =
            exporter.map_err(|error| format!("OTEL_EXPORTER_OTLP_ENDPOINT cannot be used: {error}"))?;
        let name = environment::text("OTEL_SERVICE_NAME").unwrap_or("cliplog".into());
        let resource = Resource::builder().with_service_name(name).build();
        let provider =
            SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build();
        global::set_tracer_provider(provider.clone());
        Ok(Some(Self(provider)))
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
