//! Failures in the worst places. What it prints on stdout must not depend on the attribute.
//! Without the lines that name our crate, it is the untouched program.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::catch_unwind;
use std::thread;

use diagnose::diagnose;

#[diagnose(report)]
fn refuse(place: &str) -> Result<(), std::fmt::Error> {
    Err(std::fmt::Error)
}

#[diagnose]
fn explode(place: &str) {
    panic!("in {place}");
}

fn fail_both_ways(place: &'static str) {
    println!("{place}: {:?} {}", refuse(place), catch_unwind(|| explode(place)).is_err());
}

struct Fails(&'static str);

#[diagnose]
impl Drop for Fails {
    fn drop(&mut self) {
        fail_both_ways(self.0);
    }
}

thread_local! {
    static EARLY: Fails = const { Fails("an early destructor") };
    static LATE: Fails = const { Fails("a late destructor") };
    static IS_CHECKED: Cell<bool> = const { Cell::new(false) };
}

#[global_allocator]
static ALLOCATOR: Checking = Checking;
struct Checking;

#[diagnose]
fn fits(size: usize, layout: &Layout) -> Result<(), &'static str> {
    if IS_CHECKED.get() { Err("too large") } else { Ok(()) }
}

/// It holds a lock as it fails, so one allocation of ours would never return.
#[diagnose]
unsafe impl GlobalAlloc for Checking {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _held = IS_CHECKED.get().then(|| LOCK.try_lock().map_err(|_| std::process::abort()));
        let _ = fits(layout.size(), &layout);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[diagnose]
fn unwind_past(_guard: Fails) {
    explode("the outer call");
}

#[cfg(unix)]
unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(child: i32, status: &mut i32, options: i32) -> i32;
    fn alarm(seconds: u32) -> u32;
    fn close(descriptor: i32) -> i32;
    fn open(path: *const u8, flags: i32, ...) -> i32;
    fn pipe(ends: &mut [i32; 2]) -> i32;
    fn dup2(from: i32, to: i32) -> i32;
    fn signal(number: i32, handler: usize) -> usize;
    fn setrlimit(resource: i32, limits: &[u64; 2]) -> i32;
}

/// Whether the child ended as it meant to.
#[cfg(unix)]
fn fork_and_fail() -> bool {
    let (child, mut status) = (unsafe { fork() }, 0);
    if child == 0 {
        unsafe { alarm(10) };
        std::process::exit(refuse("the child").map_or(7, |()| 0));
    }
    unsafe { waitpid(child, &mut status, 0) == child && status == 7 << 8 }
}

/// The other threads report all the while, and so may hold any lock of ours at a fork.
#[cfg(unix)]
fn fork_alone_and_amid_failures() {
    println!("{} {}", (0..50).all(|_| refuse("the parent").is_err()), fork_and_fail());
    for _ in 0..2 {
        thread::spawn(|| while refuse("a busy thread").is_err() {});
    }
    println!("{}", (0..50).all(|_| fork_and_fail()));
}

fn main() {
    let story = std::env::args().nth(1).unwrap();
    match &*story {
        "fork with a sink" => {
            diagnose::add_sink(|_: &diagnose::Diagnostic| eprintln!("a finding"));
        }
        "closed early" => {}
        _ => {
            diagnose::install();
        }
    }
    match &*story {
        "threads" => thread::scope(|scope| {
            let count = |_| (0..500).filter(|_| refuse("a thread").is_err()).count();
            let explode = || catch_unwind(|| explode("a thread")).is_err();
            let threads = [(); 32].map(|()| scope.spawn(move || (count(0), explode())));
            println!("{:?}", threads.map(|thread| thread.join().unwrap()));
        }),
        "drop" => drop(Fails("a destructor")),
        "unwinding" => unwind_past(Fails("the cleanup")),
        "thread locals" => {
            let work = || (EARLY.with(|_| ()), fail_both_ways("the thread"), LATE.with(|_| ()));
            thread::spawn(work).join().unwrap();
        }
        "allocator" => {
            let allocate = || (IS_CHECKED.set(true), vec![1u8; 9].len(), IS_CHECKED.set(false));
            println!("{:?} {:?}", allocate(), thread::spawn(allocate).join());
        }
        "sink" => {
            diagnose::add_sink(|_: &_| drop((refuse("a sink"), explode("a sink"))));
            fail_both_ways("the program");
        }
        #[cfg(unix)]
        "fork" | "fork with a sink" => fork_alone_and_amid_failures(),
        #[cfg(unix)]
        "locked stderr" => {
            let _held = (std::io::stderr().lock(), unsafe { alarm(60) });
            thread::spawn(|| fail_both_ways("a worker")).join().unwrap();
        }
        #[cfg(unix)]
        "closed stderr" => (unsafe { close(2) }, fail_both_ways("silence")).1,
        #[cfg(unix)]
        "closed early" => {
            unsafe { close(2) };
            diagnose::install();
            println!("{:?} {}", refuse("silence"), unsafe { open(c"/dev/null".as_ptr().cast(), 1) });
        }
        #[cfg(unix)]
        "no reader" => {
            // As in many command-line programs, SIGPIPE is not ignored.
            let mut ends = [0; 2];
            unsafe { (signal(13, 0), pipe(&mut ends), dup2(ends[1], 2), close(ends[0])) };
            println!("{:?}", refuse("silence"));
        }
        #[cfg(target_os = "linux")]
        "full stderr" => {
            unsafe { dup2(open(c"/dev/full".as_ptr().cast(), 1), 2) };
            fail_both_ways("silence");
        }
        #[cfg(unix)]
        "errno" => (0..30).for_each(|_| {
            let outcome = (unsafe { close(-1) }, refuse("a system call"));
            println!("{outcome:?} {}", std::io::Error::last_os_error());
        }),
        #[cfg(unix)]
        "no room" => {
            // Writes to files now fail as on a full disk: SIGXFSZ is ignored, RLIMIT_FSIZE is 0.
            unsafe { (signal(25, 1), setrlimit(1, &[0, 0])) };
            fail_both_ways("a full disk");
        }
        _ => unreachable!(),
    }
}
