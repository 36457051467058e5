//! What the attribute adds to a call, and what an error costs on its way up.
//!
//! Each function makes one call. `bare` is the same function without any attribute.

use std::hint::black_box;
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

use criterion::{Criterion, criterion_group, criterion_main};
use diagnose::{Capture, Installer, diagnose};
use tracing_subscriber::prelude::*;
use unwind_context::unwind_context;

#[derive(Debug)]
struct Order {
    quantity: u64,
    #[expect(dead_code, reason = "only formatted")]
    item: String,
}

#[derive(Debug, thiserror::Error)]
#[error("order {0} is out of stock")]
struct OutOfStock(u64);

#[inline(never)]
fn reserve(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
    if order.quantity == 0 { Err(OutOfStock(id)) } else { Ok(id + customer.len() as u64) }
}

/// Declares the functions under test, with an attribute or a first statement.
macro_rules! variant {
    ($module:ident, $(#[$attribute:meta])? $($prelude:ident)?) => {
        #[allow(dead_code, reason = "not every peer has every benchmark")]
        mod $module {
            use super::*;

            $(#[$attribute])?
            #[inline(never)]
            pub fn call(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
                $(let _context = $prelude!(fn(id, customer, order));)?
                Ok(reserve(id, customer, order)? + 1)
            }

            $(#[$attribute])?
            #[inline(never)]
            pub fn owned(id: u64, customer: String, order: &Order) -> Result<String, OutOfStock> {
                reserve(id, &customer, order)?;
                Ok(customer)
            }

            $(#[$attribute])?
            async fn task(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
                Ok(std::future::ready(reserve(id, customer, order)).await? + 1)
            }

            #[inline(never)]
            pub fn poll(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
                ready(pin!(task(id, customer, order)))
            }
        }
    };
}

variant!(bare,);
variant!(ours, #[diagnose]);
variant!(traced, #[tracing::instrument]);
variant!(unwinding, unwind_context);

/// Declares five functions, each of which passes on the error of the next.
macro_rules! five_frames {
    ($module:ident, $error:ty, $(#[$attribute:meta])? |$result:ident, $id:ident, $customer:ident, $order:ident| $first:expr, $next:expr) => {
        mod $module {
            use super::*;

            five_frames!(@one [$($attribute)?] fifth reserve $error, $result $id $customer $order $first);
            five_frames!(@one [$($attribute)?] fourth fifth $error, $result $id $customer $order $next);
            five_frames!(@one [$($attribute)?] third fourth $error, $result $id $customer $order $next);
            five_frames!(@one [$($attribute)?] second third $error, $result $id $customer $order $next);
            five_frames!(@one [$($attribute)?] call second $error, $result $id $customer $order $next);
        }
    };
    (@one [$($attribute:meta)?] $name:ident $callee:ident $error:ty, $result:ident $id:ident $customer:ident $order:ident $adapted:expr) => {
        $(#[$attribute])?
        #[inline(never)]
        pub fn $name($id: u64, $customer: &str, $order: &Order) -> Result<u64, $error> {
            let $result = $callee($id, $customer, $order);
            Ok($adapted? + 1)
        }
    };
}

five_frames!(five_bare, OutOfStock, |result, id, customer, order| result, result);
five_frames!(
    five_anyhow,
    anyhow::Error,
    |result, id, customer, order| anyhow::Context::with_context(result, || format!(
        "{id} {customer:?} {order:?}"
    )),
    anyhow::Context::with_context(result, || format!("{id} {customer:?} {order:?}"))
);
five_frames!(
    five_whereat,
    whereat::At<OutOfStock>,
    |result, id, customer, order| result.map_err(|error| whereat::at(error)),
    whereat::ResultAtExt::at(result)
);

/// Written out, because only a `?` on the call itself joins a path.
#[diagnose]
mod five_ours {
    use super::{Order, OutOfStock, reserve};

    #[inline(never)]
    fn fifth(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
        Ok(reserve(id, customer, order)? + 1)
    }

    #[inline(never)]
    fn fourth(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
        Ok(fifth(id, customer, order)? + 1)
    }

    #[inline(never)]
    fn third(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
        Ok(fourth(id, customer, order)? + 1)
    }

    #[inline(never)]
    fn second(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
        Ok(third(id, customer, order)? + 1)
    }

    #[inline(never)]
    pub fn call(id: u64, customer: &str, order: &Order) -> Result<u64, OutOfStock> {
        Ok(second(id, customer, order)? + 1)
    }
}

/// As under an executor, the future is polled through a pointer.
#[inline(never)]
fn ready<T>(future: Pin<&mut dyn Future<Output = T>>) -> T {
    match black_box(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("nothing here waits"),
    }
}

/// Times `work` for each named module, which it reaches as `subject`.
macro_rules! compare {
    ($criterion:ident, $work:literal, [$($name:literal $module:ident),+], $timed:expr) => {{
        let mut group = $criterion.benchmark_group($work);
        $({
            use $module as subject;
            group.bench_function($name, $timed);
        })+
    }};
}

fn successes(criterion: &mut Criterion) {
    diagnose::install();
    tracing_subscriber::registry().with(tracing_error::ErrorLayer::default()).init();
    let order = Order { quantity: 3, item: "steel bolt, M8".into() };
    let arguments = || (black_box(4012), black_box("Acme Tools"), black_box(&order));
    compare!(
        criterion,
        "call",
        ["bare" bare, "diagnose" ours, "tracing" traced, "unwind-context" unwinding],
        |bencher| bencher.iter(|| {
            let (id, customer, order) = arguments();
            subject::call(id, customer, order).unwrap_or(0)
        })
    );
    compare!(criterion, "async call", ["bare" bare, "diagnose" ours, "tracing" traced], |bencher| {
        bencher.iter(|| {
            let (id, customer, order) = arguments();
            subject::poll(id, customer, order).unwrap_or(0)
        })
    });
    compare!(criterion, "call with a String", ["bare" bare, "diagnose" ours, "tracing" traced], |bencher| {
        // One string goes round, so that the allocator is not timed.
        bencher.iter_custom(|calls| {
            let (mut customer, start) = (String::from("Acme Tools"), std::time::Instant::now());
            for _ in 0..calls {
                let (id, _, order) = arguments();
                customer = subject::owned(id, customer, order).unwrap_or_default();
            }
            start.elapsed()
        })
    });

    // The other thread is busy in both cases, so the cores' own sharing cancels out.
    let mut group = criterion.benchmark_group("call beside a second thread");
    type Call = fn(u64, &str, &Order) -> Result<u64, OutOfStock>;
    for (name, other) in
        [("diagnose", ours::call as Call), ("in another function", five_ours::call)]
    {
        let is_done = AtomicBool::new(false);
        let run = |call: Call| {
            let (id, customer, order) = arguments();
            call(id, customer, order).unwrap_or(0)
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    black_box(run(other));
                }
            });
            group.bench_function(name, |bencher| bencher.iter(|| run(ours::call)));
            is_done.store(true, Relaxed);
        });
    }
}

fn errors(criterion: &mut Criterion) {
    let order = Order { quantity: 0, item: "steel bolt, M8".into() };
    let arguments = || (black_box(4012), black_box("Acme Tools"), black_box(&order));
    Installer::new().capture(Capture::All).install();
    compare!(
        criterion,
        "error through 5 frames",
        ["diagnose" five_ours, "anyhow" five_anyhow],
        |bencher| bencher.iter(|| {
            let (id, customer, order) = arguments();
            subject::call(id, customer, order).unwrap_or(0)
        })
    );
    Installer::new().capture(Capture::Default).install();
    compare!(
        criterion,
        "flood of errors",
        ["diagnose" five_ours, "anyhow" five_anyhow, "whereat" five_whereat, "untouched" five_bare],
        |bencher| bencher.iter(|| {
            let (id, customer, order) = arguments();
            subject::call(id, customer, order).unwrap_or(0)
        })
    );
}

criterion_group!(benches, successes, errors);
criterion_main!(benches);
