//! `tracing` events, as a subscriber prints them.

use std::num::ParseIntError;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use diagnose::{Installer, diagnose};
use tracing::{Instrument, info, info_span, instrument};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::isolation::isolated;
use crate::{ODD, QUANTITY_LINE, events, explode, install, quantity, subscriber, trace_to_stderr};

/// Each event up to its fields.
fn headlines(stderr: &str) -> Vec<&str> {
    events(stderr).iter().map(|line| line.split(" exception.type=").next().unwrap()).collect()
}

#[test]
fn a_finding_is_an_event_with_fields_in_the_current_span() {
    let stderr = isolated("", |_| {
        trace_to_stderr();
        info_span!("request", id = 7).in_scope(|| quantity("1O", "hunter2").ok());
    });
    assert_eq!(
        headlines(&stderr),
        ["ERROR request{id=7}: diagnose: invalid digit found in string"]
    );
    for field in [
        r#"exception.type="error-returned""#,
        r#"exception.message="invalid digit found in string""#,
        r#"code.function.name="logging::quantity""#,
        r#"code.file.path="runtime/tests/logging/main.rs""#,
        &format!("code.line.number={QUANTITY_LINE} code.column.number=8"),
        r#"quantity(field: \"1O\", password: [redacted])" diagnose.fingerprint=""#,
        "diagnose.count=1 exception.stacktrace=error[error-returned]: invalid digit",
    ] {
        assert!(events(&stderr)[0].contains(field), "{field} in {stderr}");
    }
    assert!(!stderr.contains("hunter2"));
}

#[test]
fn it_is_inside_the_span_of_its_own_function() {
    #[instrument]
    #[diagnose(report)]
    fn below(text: &str) -> Result<u8, ParseIntError> {
        text.parse()
    }
    #[diagnose(report)]
    #[instrument]
    fn above(text: &str) -> Result<u8, ParseIntError> {
        text.parse()
    }
    #[instrument]
    #[diagnose(report)]
    async fn later(text: &str) -> Result<u8, ParseIntError> {
        tokio::task::yield_now().await;
        text.parse()
    }
    let stderr = isolated("", |_| {
        trace_to_stderr();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let _ = (below("a"), above("b"));
        runtime.block_on(later("c").instrument(info_span!("task"))).ok();
    });
    let spans: Vec<_> = events(&stderr).iter().map(|it| it.split(": ").next().unwrap()).collect();
    assert_eq!(
        spans,
        [r#"ERROR below{text="a"}"#, r#"ERROR above{text="b"}"#, r#"ERROR task:later{text="c"}"#]
    );
}

#[test]
fn a_panic_is_in_the_span_where_it_began_whenever_it_is_reported() {
    #[diagnose]
    fn outer() {
        info_span!("unwound").in_scope(|| explode(1));
    }
    let stderr = isolated("", |_| {
        trace_to_stderr();
        catch_unwind(outer).ok();
        catch_unwind(|| panic!("in no span")).ok();
        info_span!("another").in_scope(|| quantity("1", "").ok());
    });
    assert_eq!(
        headlines(&stderr),
        ["ERROR unwound: diagnose: refused 1", "ERROR diagnose: in no span"]
    );
}

#[test]
fn a_subscriber_that_panics_as_a_span_is_entered_again_does_not_end_the_program() {
    struct Once(AtomicBool);
    impl<S: tracing::Subscriber> Layer<S> for Once {
        fn on_enter(&self, _: &tracing::Id, _: Context<'_, S>) {
            assert!(!self.0.swap(true, Relaxed), "entered twice");
        }
    }
    let stderr = isolated("", |_| {
        let subscriber = subscriber().with(Once(AtomicBool::new(false)));
        tracing::subscriber::set_global_default(subscriber).unwrap();
        install();
        info_span!("once").in_scope(|| catch_unwind(|| explode(1)).ok());
        quantity("x", "").ok();
    });
    assert!(stderr.contains("entered twice"), "{stderr}");
    assert!(stderr.contains("diagnose: invalid digit found in string"), "{stderr}");
}

#[test]
fn a_guard_that_keeps_failing_is_logged_in_its_span_and_then_counted() {
    #[diagnose::requires(qty > 0, warn)]
    fn ship(qty: u32) {}
    let stderr = isolated("", |_| {
        trace_to_stderr();
        info_span!("request").in_scope(|| {
            (0..1_000).for_each(|_| ship(0));
            diagnose::flush();
        });
    });
    let events = events(&stderr);
    assert_eq!(events.len(), 21, "{stderr}");
    assert!(events[0].starts_with(" WARN request: diagnose: "), "{stderr}");
    assert!(events[0].contains(r#"::ship" code.file.path="#), "{stderr}");
    assert!(events[20].starts_with(" WARN diagnose: guard-violated at "), "{stderr}");
    assert!(events[20].ends_with("diagnose.count=980"), "{stderr}");
}

#[test]
fn a_panic_that_ends_its_thread_outlives_the_buffers_of_the_subscriber() {
    let stderr = isolated("", |_| {
        trace_to_stderr();
        let work = || {
            // Thread-local variables are destroyed last to first.
            diagnose::collect(|| quantity("x", ""));
            info!("first use");
            info_span!("job").in_scope(|| panic!("late"))
        };
        thread::Builder::new().name("worker".into()).spawn(work).unwrap().join().ok();
    });
    assert_eq!(headlines(&stderr)[1..], ["ERROR job: diagnose: late"]);
    assert!(events(&stderr)[1].contains(r#"thread.name="worker""#));
    assert_eq!(stderr.matches("panicked at").count(), 1, "{stderr}");
}

#[test]
fn a_panic_reaches_the_subscriber_that_was_set_for_its_scope() {
    let stderr = isolated("", |_| {
        install();
        catch_unwind(|| tracing::subscriber::with_default(subscriber(), || panic!("x"))).ok();
    });
    assert_eq!(headlines(&stderr), ["ERROR diagnose: x"]);
}

#[test]
fn levels_carry_over_and_text_stays_text() {
    let stderr = isolated("", |_| {
        trace_to_stderr();
        ODD.finding("a\nERROR forged \u{1b}[2J").emit();
        ODD.finding("known").suppress("see the ticket").emit();
    });
    assert_eq!(
        headlines(&stderr),
        [r" WARN diagnose: a\nERROR forged \u{1b}[2J", " INFO diagnose: known"]
    );
    assert!(!stderr.contains('\u{1b}'));
}

#[test]
fn there_is_no_event_before_opting_in_nor_when_switched_off_nor_under_a_collector() {
    let stderr = isolated("", |_| {
        tracing::subscriber::set_global_default(subscriber()).unwrap();
        quantity("early", "").ok();
        install();
        diagnose::collect(|| quantity("collected", ""));
        Installer::new().tracing(false).install();
        install();
        quantity("off", "").ok();
        Installer::new().tracing(true).install();
        quantity("on", "").ok();
    });
    assert!(matches!(events(&stderr)[..], [only] if only.contains(r#"\"on\""#)), "{stderr}");
}

#[test]
fn no_planted_secret_is_in_an_event() {
    let stderr = isolated("", |_| {
        trace_to_stderr();
        crate::planted::fail_in_every_shape();
    });
    assert!(events(&stderr).len() >= 38);
    assert!(stderr.contains("visible-host") && !stderr.contains("QZ"), "{stderr}");
}
