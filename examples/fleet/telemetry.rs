//! Connects findings and spans to OpenTelemetry.

use std::time::Duration;

use diagnose::OpenTelemetrySink;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{ExporterBuildError, LogExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::prelude::*;

/// Exports findings to the collector at `endpoint`, and gives each `tracing` span a trace id.
pub fn start(endpoint: &str, timeout: Duration) -> Result<OpenTelemetrySink, ExporterBuildError> {
    let exporter = LogExporter::builder()
        .with_http()
        .with_endpoint(format!("{endpoint}/v1/logs"))
        .with_timeout(timeout)
        .build()?;
    let resource = Resource::builder().with_service_name("shop").build();
    let sink = OpenTelemetrySink::new(exporter, resource);
    diagnose::add_sink(sink.clone());

    let tracer = SdkTracerProvider::builder().build().tracer("shop");
    tracing_subscriber::registry().with(tracing_opentelemetry::layer().with_tracer(tracer)).init();
    Ok(sink)
}
