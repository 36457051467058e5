//! An OTLP/HTTP receiver on loopback.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ResourceLogs};
use prost::Message;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::watch;

pub struct Receiver {
    pub endpoint: String,
    /// While it is false, requests get no answer.
    pub answers: watch::Sender<bool>,
    received: Arc<Mutex<Vec<ResourceLogs>>>,
    _runtime: Runtime,
}

impl Receiver {
    pub fn start() -> Self {
        let (runtime, answers) = (Runtime::new().unwrap(), watch::Sender::new(true));
        let received = Arc::<Mutex<Vec<_>>>::default();
        let (kept, mut gate) = (received.clone(), answers.subscribe());
        let export = move |body: Bytes| async move {
            gate.wait_for(|answers| *answers).await.unwrap();
            let request = ExportLogsServiceRequest::decode(body).unwrap();
            kept.lock().unwrap().extend(request.resource_logs);
        };
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().route("/v1/logs", post(export));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { endpoint, answers, received, _runtime: runtime }
    }

    pub fn records(&self) -> Vec<LogRecord> {
        let received = self.received.lock().unwrap();
        let scopes = received.iter().flat_map(|logs| &logs.scope_logs);
        scopes.flat_map(|scope| scope.log_records.clone()).collect()
    }

    pub fn service(&self) -> Option<String> {
        attribute(&self.received.lock().unwrap()[0].resource.as_ref()?.attributes, "service.name")
    }
}

/// Numbers are marked with `#`.
pub fn attribute(attributes: &[KeyValue], key: &str) -> Option<String> {
    match attributes.iter().find(|pair| pair.key == key)?.value.clone()?.value? {
        any_value::Value::StringValue(text) => Some(text),
        any_value::Value::IntValue(number) => Some(format!("#{number}")),
        other => panic!("{key} is {other:?}"),
    }
}
