//! Findings as OpenTelemetry log records.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::task::Poll;
use std::time::{Duration, SystemTime};

use opentelemetry::logs::{self, AnyValue, LogRecord, Logger, LoggerProvider};
use opentelemetry::trace::{SpanContext, TraceContextExt};
use opentelemetry::{Context, InstrumentationScope};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::logs::{
    BatchConfigBuilder, BatchLogProcessor, LogBatch, LogExporter, SdkLogger, SdkLoggerProvider,
};

use super::TARGET;
use super::entry::{Entry, Field, Severity};
use crate::diagnostic::{Diagnostic, Sink};

/// So many records can wait for the exporter.
const MAX_PENDING: u64 = 1_024;
/// Receivers refuse requests of over 4 MiB by default, and a record can have 45 KiB.
const MAX_BATCH: usize = 64;

/// A [`Sink`] that exports findings as log records, with the trace that they happened in.
///
/// The failing thread only queues a record. Those that find the queue full, or whose export fails,
/// are dropped and counted. Clones share the queue and the counts.
///
/// ```
/// use diagnose::OpenTelemetrySink;
/// use opentelemetry_sdk::{Resource, logs::LogExporter};
///
/// fn start(exporter: impl LogExporter + 'static) -> OpenTelemetrySink {
///     let resource = Resource::builder().with_service_name("shop").build();
///     let sink = OpenTelemetrySink::new(exporter, resource);
///     diagnose::add_sink(sink.clone());
///     sink
/// }
/// ```
#[derive(Clone, Debug)]
pub struct OpenTelemetrySink {
    provider: SdkLoggerProvider,
    logger: SdkLogger,
    counts: Arc<Counts>,
}

#[derive(Debug, Default)]
struct Counts {
    pending: AtomicU64,
    exported: AtomicU64,
    dropped: AtomicU64,
}

impl OpenTelemetrySink {
    /// Starts a thread that hands batches to `exporter`, such as that of `opentelemetry-otlp`.
    ///
    /// # Panics
    ///
    /// If the thread cannot be started.
    pub fn new(exporter: impl LogExporter + 'static, resource: Resource) -> Self {
        super::ambience::follow();
        let counts = Arc::<Counts>::default();
        // The SDK does not tell what it drops, so its queue must never be the one that is full.
        let batches = BatchConfigBuilder::default()
            .with_max_queue_size(MAX_PENDING as usize)
            .with_max_export_batch_size(MAX_BATCH);
        let processor = BatchLogProcessor::builder(Counting { exporter, counts: counts.clone() })
            .with_batch_config(batches.build());
        let provider = SdkLoggerProvider::builder()
            .with_resource(resource)
            .with_log_processor(processor.build())
            .build();
        let scope = InstrumentationScope::builder(TARGET).with_version(env!("CARGO_PKG_VERSION"));
        Self { logger: provider.logger_with_scope(scope.build()), provider, counts }
    }

    /// How many records the receiver has accepted.
    pub fn exported(&self) -> u64 {
        self.counts.exported.load(SeqCst)
    }

    /// How many records were lost. Later records tell the receiver, as `diagnose.dropped`.
    pub fn dropped(&self) -> u64 {
        self.counts.dropped.load(SeqCst)
    }

    fn write(&self, entry: &Entry<'_>) {
        let one_more = |pending| (pending < MAX_PENDING).then_some(pending + 1);
        // An exporter's own failures would feed it for ever, so the SDK would not take them.
        if Context::is_current_telemetry_suppressed()
            || self.counts.pending.try_update(SeqCst, SeqCst, one_more).is_err()
        {
            self.counts.dropped.fetch_add(1, SeqCst);
            return;
        }
        let mut record = self.logger.create_log_record();
        describe(entry, &mut record);
        if let dropped @ 1.. = self.dropped() {
            record.add_attribute("diagnose.dropped", integer(dropped));
        }
        self.logger.emit(record);
    }
}

impl Sink for OpenTelemetrySink {
    fn receive(&self, finding: &Diagnostic) {
        self.write(&Entry::of_finding(finding));
    }

    fn repeated(&self, repeats: &Diagnostic) {
        // They are from many traces, and the caller of `flush` may be in yet another.
        Trace(SpanContext::NONE).enter(|| self.write(&Entry::of_repeats(repeats)));
    }

    fn flush(&self) {
        // What fails is counted.
        let _ = self.provider.force_flush();
    }
}

fn describe(entry: &Entry<'_>, record: &mut impl LogRecord) {
    let severity = match entry.severity() {
        Severity::Error => logs::Severity::Error,
        Severity::Warn => logs::Severity::Warn,
        Severity::Info => logs::Severity::Info,
    };
    record.set_event_name("exception");
    record.set_timestamp(SystemTime::now());
    record.set_severity_number(severity);
    record.set_severity_text(severity.name());
    record.set_body(entry.headline().into());
    record.add_attributes(entry.attributes().named().map(|(name, field)| match field {
        Field::Text(text) => (name, text.to_owned().into()),
        Field::Number(number) => (name, integer(number)),
    }));
    record.add_attributes(entry.report().map(|report| ("exception.stacktrace", report)));
    let Trace(span) = Trace::current();
    if span.is_valid() {
        record.set_trace_context(span.trace_id(), span.span_id(), Some(span.trace_flags()));
    }
}

fn integer(number: u64) -> AnyValue {
    AnyValue::Int(number.try_into().unwrap_or(i64::MAX))
}

/// Counts what becomes of the records.
#[derive(Debug)]
struct Counting<E> {
    exporter: E,
    counts: Arc<Counts>,
}

impl<E: LogExporter> LogExporter for Counting<E> {
    async fn export(&self, batch: LogBatch<'_>) -> OTelSdkResult {
        let records = batch.iter().count() as u64;
        // One whose client needs an async runtime panics, and would take the queue with it.
        let mut export = pin!(async { self.exporter.export(batch).await });
        let outcome = poll_fn(|context| {
            catch_unwind(AssertUnwindSafe(|| export.as_mut().poll(context))).unwrap_or_else(|_| {
                Poll::Ready(Err(OTelSdkError::InternalFailure("the exporter panicked".into())))
            })
        });
        let outcome = outcome.await;
        let Counts { pending, exported, dropped } = &*self.counts;
        if outcome.is_ok() { exported } else { dropped }.fetch_add(records, SeqCst);
        pending.fetch_sub(records, SeqCst);
        outcome
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.exporter.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

/// The ids of the running code's span. To hold the span itself would keep it from ending.
pub(super) struct Trace(SpanContext);

impl Trace {
    pub fn current() -> Self {
        Self(Context::map_current(|context| context.span().span_context().clone()))
    }

    pub fn enter(self, work: impl FnOnce()) {
        let mut context = Context::new();
        if self.0.is_valid() {
            context = context.with_remote_span_context(self.0);
        }
        if Context::is_current_telemetry_suppressed() {
            context = context.with_telemetry_suppressed();
        }
        let _attached = context.attach();
        work();
    }
}
