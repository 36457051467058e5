use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;

use diagnose::diagnose;

struct Ledger;

#[diagnose]
impl Ledger {
    fn post(&self, account: u64, memo: &str, pin: u32, how: &str) {
        black_box(account);
        die(how, -2.5);
        black_box((memo, pin));
    }
}

#[diagnose]
fn die(how: &str, rate: f64) {
    crate::MUST_NOT_ALLOCATE.store(how != "panic", Relaxed);
    match how {
        "abort" => std::process::abort(),
        "null" => unsafe { black_box(8 as *mut u8).write_volatile(1) },
        "protected" => unsafe { protected_page().write_volatile(1) },
        "sent" => _ = unsafe { libc::raise(libc::SIGSEGV) },
        "illegal" => _ = unsafe { libc::raise(libc::SIGILL) },
        "overflow" => _ = descend(0, 0),
        "mutual" => _ = ping(0),
        "wide" => _ = wide(0),
        _ => panic!("out of balance"),
    }
    crate::MUST_NOT_ALLOCATE.store(false, Relaxed);
    black_box(rate);
}

#[diagnose]
fn descend(level: u64, twice: u64) -> u64 {
    if black_box(false) { 0 } else { black_box(descend(level + 1, twice + 2)) }
}

#[diagnose]
fn ping(level: u64) -> u64 {
    if black_box(false) { 0 } else { black_box(pong(level + 1)) }
}

#[diagnose]
fn pong(level: u64) -> u64 {
    black_box(ping(level + 1))
}

#[diagnose]
fn wide(level: u64) -> u64 {
    let mut block = [0_u8; 200_000];
    black_box(&mut block);
    if black_box(false) { 0 } else { black_box(wide(level + 1)) + u64::from(block[7]) }
}

#[diagnose]
fn withdraw(amount: u32, account: &str) {
    debit(amount + 1, account);
}

#[diagnose]
#[diagnose::requires(amount < 50)]
fn debit(amount: u32, account: &str) {
    black_box((amount, account));
}

#[diagnose]
extern "C" fn callback(code: i32) {
    panic!("bad code {code}");
}

#[diagnose]
fn hand_over(job: u32) {
    let work = diagnose::Spawner::here();
    std::thread::spawn(move || work.run(|| die("abort", 0.0))).join().unwrap();
    black_box(job);
}

fn protected_page() -> *mut u8 {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
    unsafe { libc::mmap(std::ptr::null_mut(), 1, libc::PROT_NONE, flags, -1, 0).cast() }
}

extern "C" fn own_handler(signal: i32, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    unsafe {
        libc::write(2, b"own handler\n".as_ptr().cast(), 12);
        let address = (*info).si_addr();
        if signal == libc::SIGABRT || address.addr() == 8 {
            libc::_exit(42);
        }
        libc::mprotect(address, 1, libc::PROT_WRITE);
    }
}

pub fn prepare(story: &str) {
    if story.starts_with("handled ") {
        for signal in [libc::SIGSEGV, libc::SIGABRT] {
            let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
            (action.sa_sigaction, action.sa_flags) =
                (own_handler as *const () as usize, libc::SA_SIGINFO);
            unsafe { libc::sigaction(signal, &action, std::ptr::null_mut()) };
        }
    }
}

pub fn act(story: &str) {
    let post = |how: &str| Ledger.post(7, "rent for May", 918_273, how);
    match story.split_once(' ') {
        Some(("plain" | "handled", how)) => post(how),
        Some(("thread", how)) => std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().name("a worker with a long name".into());
            let work = || {
                std::thread::sleep(std::time::Duration::from_millis(50));
                post(how)
            };
            worker.spawn_scoped(scope, work).unwrap();
        }),
        Some(("later", how)) => {
            (0..3).for_each(|step| crate::flights::step(step, "password=hunter2"));
            post(how);
        }
        Some(("unheard", how)) => unsafe {
            let mut ends = [0; 2];
            libc::pipe(ends.as_mut_ptr());
            libc::dup2(ends[1], 2);
            libc::close(ends[0]);
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            post(how);
        },
        _ if story == "guard" => withdraw(70, "savings"),
        _ if story == "callback" => callback(3),
        _ if story == "spawned" => hand_over(12),
        _ => {}
    }
}
