use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use diagnose::diagnose;

#[diagnose]
pub fn step(number: u64, label: &str) {
    black_box(std::thread::current().id());
    black_box((number, label));
}

#[diagnose]
fn log_in(user: &str, password: &str, pin: u32) {
    step(1, password);
    black_box((user, pin));
}

#[diagnose]
fn set(key: &str, value: u64) {
    black_box((key.to_owned(), value));
}

#[diagnose]
fn import(batch: u32, file: &str) {
    (0..3).for_each(|number| step(number, file));
    wait(batch + 1);
}

/// Says so, and waits for the end of its input.
#[diagnose]
fn wait(ticket: u32) {
    println!("ready {ticket}");
    let _ = std::io::stdin().read_line(&mut String::new());
}

#[diagnose]
fn outer(number: u64, check: u64) {
    step(number, "");
    inner(number, !number);
    black_box(check);
}

#[diagnose]
fn inner(number: u64, check: u64) {
    black_box(std::thread::current().id());
    black_box((number, check));
}

#[diagnose]
fn climb(level: u32, stop: u32) {
    if level < 400 {
        climb(level + 1, stop);
    }
    if level == stop {
        println!("ready");
        let _ = std::io::stdin().read_line(&mut String::new());
    }
}

#[diagnose]
async fn serve(client: u32) {
    step(client.into(), "");
    fetch(client + 100).await;
}

#[diagnose]
async fn fetch(row: u32) {
    black_box(row);
    std::future::pending::<()>().await;
}

fn fork(child: impl FnOnce()) {
    unsafe {
        match libc::fork() {
            0 => {
                child();
                std::process::exit(0)
            }
            id => libc::waitpid(id, &mut 0, 0),
        };
    }
}

#[diagnose]
fn parent(generation: u32) {
    step(1, "");
    fork(|| step(2, ""));
    fork(|| ());
    step(3, "");
    wait(generation);
}

fn spin() {
    (0..).for_each(|number| outer(number, !number));
}

pub fn act(story: &str) {
    match story {
        "import" => import(4, "orders.csv"),
        "secrets" => {
            log_in("ada", "correct-horse-battery", 918_273);
            step(2, "postgres://ada:hunter2hunter2hunter2hunter2@db/shop");
            step(3, "orders.csv");
            set("api_key", 555_666_777);
            set("width", 640);
        }
        "fork" => parent(0),
        "churn" => (0..300).for_each(|number| {
            let thread = std::thread::Builder::new().name(format!("worker {number}"));
            thread.spawn(move || step(number, "")).unwrap().join().unwrap();
        }),
        "spin" => {
            std::thread::spawn(spin);
            wait(0);
        }
        "climb" => climb(0, 300),
        "stuck" => {
            let (mut stuck, mut context) = (pin!(serve(1)), Context::from_waker(Waker::noop()));
            assert_eq!(stuck.as_mut().poll(&mut context), Poll::Pending);
            assert_eq!(pin!(serve(2)).poll(&mut context), Poll::Pending);
            println!("ready");
            let _ = std::io::stdin().read_line(&mut String::new());
        }
        "cut" => {
            wait(0);
            (0..5_000).for_each(|number| step(number, ""));
        }
        _ => {}
    }
}
