//! Threads that get deadly signals at once. They share one spare stack and one report.

use std::rc::Rc;

use loom::thread;

use crate::Plain;
use crate::stage::Stage;

struct Process {
    stage: Stage,
    reports: Plain,
}

impl Process {
    fn new() -> Rc<Self> {
        let stage = Stage::new(thread::yield_now);
        assert!(!stage.has_returned());
        Rc::new(Self { stage, reports: Plain::default() })
    }

    fn report(&self) -> bool {
        self.stage.report(|| assert_eq!(self.reports.0.replace(1), 0))
    }

    fn retract(&self) -> bool {
        self.stage.retract(|| assert_eq!(self.reports.0.replace(0), 1))
    }
}

#[test]
fn one_thread_reports_and_none_dies_before_the_report_is_whole() {
    loom::model(|| {
        let process = Process::new();
        let die = move || (process.report(), process.reports.0.get());
        let other = thread::spawn(die.clone());
        let (own, other) = (die(), other.join().unwrap());
        assert_eq!([own.min(other), own.max(other)], [(false, 1), (true, 1)]);
    });
}

#[test]
fn a_report_is_taken_back_once_and_never_while_it_is_written() {
    loom::model(|| {
        let process = Process::new();
        let other = process.clone();
        let survivor = thread::spawn(move || other.report() && other.retract());
        process.report();
        process.stage.note_return();
        if process.stage.has_returned() {
            process.retract();
        }
        survivor.join().unwrap();
        assert_eq!(process.reports.0.get(), 0);
    });
}
