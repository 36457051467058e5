//! Two tasks take turns, of which one joins two calls. With an argument, it then dies.

use std::future::poll_fn;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use diagnose::diagnose;

#[diagnose]
fn weigh(parcel: u32, label: &str) -> Result<u32, std::num::ParseIntError> {
    Ok(parcel + label.parse::<u32>()?)
}

#[diagnose]
async fn fetch(parcel: u32) {
    let mut turns = 0..2;
    poll_fn(|_| if turns.next().is_some() { Poll::Pending } else { Poll::Ready(()) }).await;
    let _ = weigh(parcel, "12");
}

#[diagnose]
async fn ship(order: u32) {
    let (mut first, mut second) = (pin!(fetch(order + 1)), pin!(fetch(order + 2)));
    poll_fn(|context| first.as_mut().poll(context).max(second.as_mut().poll(context))).await;
}

#[cfg(test)]
#[diagnose]
fn descend(level: u64) -> u64 {
    if black_box(false) { 0 } else { black_box(descend(level + 1)) }
}

#[diagnose]
fn give_up(attempt: u32) {
    let command = format!("kill -KILL {}", std::process::id());
    let _ = std::process::Command::new("sh").args(["-c", &command]).status();
    black_box(attempt);
}

fn main() {
    let _ = weigh(1, "heavy \"\u{1b}");
    let (mut ship, mut fetch) = (pin!(ship(10)), pin!(fetch(20)));
    let context = &mut Context::from_waker(Waker::noop());
    while ship.as_mut().poll(context).max(fetch.as_mut().poll(context)).is_pending() {}
    if std::env::args().nth(1).is_some() {
        give_up(3);
    }
}

#[test]
fn bottomless() {
    let _ = weigh(1, "heavy");
    descend(0);
}
