//! What is wrapped around an exit, an arm or a loop changes no drop, no inference and no lint.
#![deny(warnings)]
use diagnose::diagnose;
use std::{cell::RefCell, future::Future, task::{Context, Poll, Waker}};

fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, mut cx) = (std::pin::pin!(future), Context::from_waker(Waker::noop()));
    loop { if let Poll::Ready(value) = future.as_mut().poll(&mut cx) { return value; } }
}

thread_local!(static DROPS: RefCell<String> = const { RefCell::new(String::new()) });
struct Noisy(char);
impl Noisy {
    fn one(&self) -> u8 { 1 }
}
impl Drop for Noisy {
    fn drop(&mut self) { DROPS.with_borrow_mut(|drops| drops.push(self.0)); }
}

macro_rules! unknown { () => {} }
macro_rules! family {
    ($(#[$mark:meta])* $name:ident) => {
        $(#[$mark])*
        mod $name {
            use super::{DROPS, Noisy, block_on};

            fn inside_an_operand() -> Result<u8, u8> {
                let _ = Noisy('a').one() > 0 && { let _local = Noisy('l'); return Ok(Noisy('t').one()) };
                Err(0)
            }
            async fn opaque(ref _argument: Noisy) -> impl Sized {
                unknown!();
                Noisy('t').one()
            }
            pub fn drops() -> String {
                let _ = (inside_an_operand(), block_on(opaque(Noisy('a'))));
                DROPS.take()
            }
        }
    };
}
family!(plain);
family!(#[diagnose] marked);

#[diagnose]
mod awkward {
    pub fn returns_blocks(n: u8) -> u8 {
        match n {
            0 => return loop { break 7 },
            1 => return { let twice = n * 2; twice + 1 },
            2 => drop(n.pow(2)),
            _ => {}
        }
        n
    }
    pub async fn measurer() -> impl Fn(&str) -> usize {
        unknown!();
        |text| text.len()
    }
    #[expect(while_true)]
    pub fn spins() { while true { return; } }
    #[expect(unconditional_recursion, dead_code)]
    fn again(n: u8) -> u8 { again(n) }

    #[cfg(target_arch = "x86_64")]
    #[unsafe(naked)]
    pub extern "C" fn naked() -> u32 { std::arch::naked_asm!("mov eax, 1", "ret") }
}

fn main() {
    assert_eq!(marked::drops(), plain::drops());
    assert_eq!([0, 1, 2].map(awkward::returns_blocks), [7, 3, 2]);
    assert_eq!(block_on(awkward::measurer())("four"), 4);
    awkward::spins();
    #[cfg(target_arch = "x86_64")]
    assert_eq!(awkward::naked(), 1);
}
