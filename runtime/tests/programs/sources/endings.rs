//! One program with many ways to end. The first argument chooses.

use std::alloc::{GlobalAlloc, Layout, System};
use std::num::ParseIntError;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use diagnose::diagnose;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static FORMATS: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static COUNTING: Counting = Counting;
struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

struct Shelf(u8);

impl std::fmt::Debug for Shelf {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        FORMATS.fetch_add(1, Relaxed);
        write!(out, "Shelf({})", self.0)
    }
}

#[diagnose]
fn quantity(field: &str, from: &Shelf, to: Shelf, spare: &mut Shelf) -> Result<u8, ParseIntError> {
    Ok(field.parse::<u8>()? + from.0 + to.0 + spare.0)
}

#[diagnose]
fn order(line: &str) -> Result<u8, ParseIntError> {
    quantity(line, &Shelf(1), Shelf(2), &mut Shelf(3))
}

#[diagnose]
fn share(total: u32, people: u32) -> u32 {
    total / people
}

struct Reader(fn() -> Result<u8, ParseIntError>);

#[diagnose]
impl Reader {
    fn byte(&self, _: ()) -> Result<u8, ParseIntError> {
        let names = diagnose::Stack::capture(0, 9).frames.into_iter().map(|frame| frame.function);
        print!("{}", Vec::from_iter(names).join(" "));
        (self.0)()
    }

    #[inline(never)]
    fn kept(&self) -> Result<u8, ParseIntError> {
        self.byte(())
    }

    fn peek(&self) -> Result<u8, ParseIntError> {
        self.kept()
    }
}

struct Port(u32);

#[diagnose]
impl TryFrom<&Port> for u16 {
    type Error = std::num::TryFromIntError;

    fn try_from(port: &Port) -> Result<u16, Self::Error> {
        u16::try_from(port.0)
    }
}

#[diagnose]
impl Port {
    fn number(&self) -> Result<u16, std::num::TryFromIntError> {
        self.try_into()
    }

    #[track_caller]
    fn low(&self) -> u32 {
        assert!(self.0 < 1024);
        self.0
    }

    fn checked(&self) -> u32 {
        self.low()
    }

    fn doubled(&self) -> u32 {
        self.checked() * 2
    }

    fn next(&self) -> u32 {
        self.doubled() + 1
    }

    #[allow(unconditional_recursion)]
    fn endless(&self) -> u32 {
        self.endless()
    }
}

/// As in a pool, the thread outlives its work, and is still waiting as the process exits.
fn on_idle_thread(work: fn() -> u32) {
    let (done, wait) = std::sync::mpsc::channel();
    let worker = move || {
        done.send(std::panic::catch_unwind(work)).unwrap();
        loop {
            std::thread::park();
        }
    };
    std::thread::Builder::new().name("pooled".into()).spawn(worker).unwrap();
    wait.recv().unwrap().unwrap_err();
}

/// Each thread is the first to opt in.
fn race() -> usize {
    let start = std::sync::Barrier::new(8);
    let collect = || {
        start.wait();
        diagnose::collect(|| std::panic::catch_unwind(|| share(9, 0))).len()
    };
    std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(collect)).map(|it| it.join().unwrap())).iter().sum()
}

fn main() {
    let story = std::env::args().nth(1).unwrap();
    if story == "race" {
        return print!("{}", race());
    }
    if story == "hook before" {
        std::panic::set_hook(Box::new(|_| eprintln!("own hook")));
    }
    if story != "quiet" {
        diagnose::install();
    }
    match &*story {
        "quiet" | "handled" => order("x").iter().for_each(drop),
        "hook after" => std::panic::set_hook(Box::new(|_| eprintln!("own hook"))),
        "success" => {
            let before = ALLOCATIONS.load(Relaxed);
            assert!((0..100).all(|_| order("4") == Ok(10)));
            return print!("{} {}", ALLOCATIONS.load(Relaxed) - before, FORMATS.load(Relaxed));
        }
        "report" => return diagnose::report(&order("x").unwrap_err()),
        "accessor" => return diagnose::report(&Reader(|| "x".parse()).peek().unwrap_err()),
        "conversion" => return diagnose::report(&Port(70_000).number().unwrap_err()),
        "idle" => {
            diagnose::add_sink(|it: &diagnose::Diagnostic| print!("{:?} ", it.thread));
            on_idle_thread(|| Port(8080).checked());
            return on_idle_thread(|| Port(8080).doubled());
        }
        "ended" => return drop(std::thread::spawn(|| Port(8080).next()).join()),
        "recursion" => return print!("{}", Port(0).endless()),
        "flood" => return (0..200_000).for_each(|_| diagnose::report(&order("x").unwrap_err())),
        _ => {}
    }
    print!("{}", FORMATS.load(Relaxed));
    if story != "handled" {
        share(9, 0);
    }
}
