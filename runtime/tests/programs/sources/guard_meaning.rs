//! The fixed part of the program that compares random guards with plain Rust.

#![allow(unused)]

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use diagnose::{Value, check, guard, requires};

type Condition = fn(i64, i64, &[i64], String, &mut Vec<i64>) -> bool;

thread_local!(static LOG: RefCell<Vec<(u32, String)>> = const { RefCell::new(Vec::new()) });

fn trace<T: std::fmt::Debug>(id: u32, value: T) -> T {
    LOG.with_borrow_mut(|log| log.push((id, format!("{value:?}"))));
    value
}

fn flag(id: u32, value: bool) -> bool {
    trace(id, value)
}

fn text(id: u32, name: &str) -> String {
    trace(id, name.to_owned())
}

fn pop(id: u32, stack: &mut Vec<i64>) -> i64 {
    trace(id, stack.pop().unwrap_or(0))
}

#[guard]
const fn is_small(n: i64) -> bool {
    n > -1 && n < 2
}

#[derive(Debug, PartialEq, PartialOrd)]
struct Temporary {
    value: i64,
    id: u32,
}

fn temporary(id: u32, value: i64) -> Temporary {
    trace(id, Temporary { value, id })
}

impl Temporary {
    fn get(&self) -> &i64 {
        &self.value
    }

    fn is_odd(&self) -> bool {
        self.value % 2 != 0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        trace(self.id, "dropped");
    }
}

/// The number of the call, if `part` is nothing but a traced call.
fn traced(part: &str) -> Option<u32> {
    let (name, rest) = part.split_once('(')?;
    let mut depth = 1;
    let end = rest.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    })?;
    let is_traced = ["trace", "flag", "text", "pop", "temporary"].contains(&name);
    rest.split(',').next()?.parse().ok().filter(|_| is_traced && end + 1 == rest.len())
}

fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    let [mut held, mut failed, mut panicked, mut explained] = [0; 4];
    for (text, plain, guarded) in CASES {
        for input in 0..36_i64 {
            let run = |condition: &Condition| {
                let (list, mut stack) = (&[2, 0][..input as usize % 3], vec![1, input % 2, 2]);
                let name = if input % 2 == 0 { "ab" } else { "b" }.to_owned();
                let call = || condition(input / 3 % 4 - 1, input / 12, list, name, &mut stack);
                (catch_unwind(AssertUnwindSafe(call)).ok(), stack, LOG.take())
            };
            let (expected, mut actual) = (run(plain), None);
            let findings = diagnose::collect(|| actual = Some(run(guarded)));
            let (verdict, log) = (expected.0, &expected.2);
            if actual.as_ref() != Some(&expected) {
                eprintln!("{text}\ninput {input}\nplain   {expected:?}\nguarded {actual:?}");
                std::process::exit(1);
            }
            *[&mut panicked, &mut failed, &mut held][verdict.map_or(0, |it| 1 + it as usize)] += 1;
            let explanations: Vec<_> = findings.into_iter().filter_map(|it| it.explanation).collect();
            let mut is_right = explanations.len() == usize::from(verdict == Some(false));
            let nested = std::iter::successors(explanations.first(), |it| it.inner.as_deref());
            for operand in nested.flat_map(|explanation| &explanation.operands) {
                let Some(id) = traced(&operand.name) else { continue };
                let logged = log.iter().find(|(logged, _)| *logged == id).map(|(_, value)| value);
                is_right &= match &operand.value {
                    Value::Shown(shown) => logged == Some(shown),
                    _ => logged.is_some(),
                };
                explained += 1;
            }
            if !is_right {
                eprintln!("{text}\ninput {input}\n{expected:?}\n{explanations:#?}");
                std::process::exit(1);
            }
        }
    }
    print!("{held} {failed} {panicked} {explained}");
}
