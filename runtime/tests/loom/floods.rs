//! Threads that count a flood, and the timers that tell the sinks of it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use loom::thread::{self, JoinHandle};

use crate::flood::{Count, Timer};

struct Flood {
    count: Count,
    timer: Timer,
    timers: RefCell<Vec<JoinHandle<()>>>,
    told: Cell<u64>,
}

impl Flood {
    fn fail(self: &Rc<Self>) {
        let flood = self.clone();
        let tell = move || flood.timer.ring(|| flood.tell());
        self.count.add(|| {
            self.timer.start(|| {
                let timer = thread::spawn(tell);
                self.timers.borrow_mut().push(timer);
                true
            });
        });
    }

    fn tell(&self) {
        let taken = self.count.take();
        self.told.update(|told| told + taken);
    }
}

#[test]
fn a_timer_tells_each_occurrence_once() {
    loom::model(|| {
        let (count, timer) = (Count::default(), Timer::new());
        timer.reset();
        let flood = Rc::new(Flood { count, timer, timers: RefCell::default(), told: Cell::new(0) });
        let other = flood.clone();
        let other = thread::spawn(move || other.fail());
        flood.fail();
        other.join().unwrap();
        flood.timers.take().into_iter().for_each(|timer| timer.join().unwrap());
        assert_eq!(flood.told.get(), 2);
    });
}
