//! In a flood, sinks get few findings and the exact count of the rest.

use std::sync::mpsc;
use std::thread;

use diagnose::{Diagnostic, Sink, add_sink};

use crate::isolation::isolated;
use crate::{events, install, quantity, trace_to_stderr};

fn flood(times: u32) {
    (0..times).for_each(|_| _ = quantity("x", ""));
}

#[test]
fn the_counts_of_all_threads_add_up_at_the_exit() {
    let stderr = isolated("", |_| {
        trace_to_stderr();
        tracing::debug!("the exit destroys this thread's buffers first");
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| flood(5_000))));
        flood(1);
    });
    let count = |event: &&str| -> u32 {
        let rest = event.split_once("diagnose.count=").unwrap().1;
        rest.split(' ').next().unwrap().parse().unwrap()
    };
    assert_eq!(events(&stderr).iter().map(count).sum::<u32>(), 20_001);
    assert!(events(&stderr).len() < 30);
    assert!(!stderr.contains("panicked"), "{stderr}");
}

#[test]
fn a_count_arrives_although_the_flood_is_over() {
    struct Counter(mpsc::Sender<Diagnostic>);
    impl Sink for Counter {
        fn receive(&self, _: &Diagnostic) {}
        fn repeated(&self, repeats: &Diagnostic) {
            self.0.send(repeats.clone()).unwrap();
        }
    }
    isolated("", |_| {
        let (sender, told) = mpsc::channel();
        add_sink(Counter(sender));
        flood(21);
        let repeats = told.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
        assert_eq!((repeats.count, repeats.message.as_str()), (1, ""));
        assert!(repeats.stack.frames[0].arguments.is_empty());
    });
}

#[test]
fn a_sink_that_is_stuck_does_not_keep_the_process_from_exiting() {
    struct Stuck;
    impl Sink for Stuck {
        fn receive(&self, _: &Diagnostic) {}
        fn flush(&self) {
            eprintln!("flushing");
            loop {
                thread::park();
            }
        }
    }
    let stderr = isolated("", |_| {
        install();
        add_sink(Stuck);
    });
    assert_eq!(stderr, "flushing\n");
}

#[test]
fn a_sink_that_always_panics_is_not_fed_its_own_panics() {
    let stderr = isolated("", |_| {
        install();
        add_sink(|_: &Diagnostic| {
            diagnose::flush();
            panic!("broken")
        });
        thread::spawn(|| panic!("first")).join().ok();
        flood(1);
        quantity("1", "").ok();
    });
    assert_eq!(stderr.matches("broken").count(), 2, "{stderr}");
}
