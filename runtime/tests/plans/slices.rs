//! A line that ends in `// <- a b` must depend on exactly those arguments.

#![expect(dead_code, unused_assignments, clippy::all, reason = "these functions are only sliced")]

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::Write;
use std::num::ParseIntError;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, mpsc};

#[test]
fn each_marked_line_depends_on_the_arguments_that_it_names() {
    let mut functions = Vec::from_iter(diagnose::functions().filter(|it| it.file() == file!()));
    functions.sort_by_key(|function| function.line());
    let (mut wrong, mut count) = (Vec::new(), 0);
    for (text, line) in include_str!("slices.rs").lines().zip(1..).skip(40) {
        let Some((_, expected)) = text.split_once("// <-") else { continue };
        let unit = functions.iter().rfind(|function| function.line() <= line).unwrap().unit();
        let inputs = unit.slice_line(line).unwrap().inputs;
        let found = Vec::from_iter(inputs.iter().map(|id| unit.symbols()[*id].name.as_str()));
        if found.join(" ") != expected.trim() {
            wrong.push(format!("line {line} depends on {found:?}\n{unit}"));
        }
        count += 1;
    }
    assert!(wrong.is_empty() && count > 50, "{count} lines\n{}", wrong.join("\n"));
}

fn note<T>(_: T) {}

fn both<A, B>(_: A, _: B) {}

fn next(n: u32) -> u32 {
    n + 1
}

struct Pair {
    left: u32,
    right: u32,
}

struct Restore<'a> {
    target: &'a mut u32,
    value: u32,
}

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        *self.target = self.value;
    }
}

macro_rules! repeat {
    ($count:expr, $body:expr) => {
        (0..$count).for_each(|_| $body)
    };
}

#[diagnose::diagnose]
#[rustfmt::skip]
mod cases {
    use super::*;

    fn shadowing(a: u32, b: u32) {
        let x = a;
        let x = { let x = x + 1; x };
        note(x); // <- a
        { let x = b; note(x); }
        note(x); // <- a
        let x = b;
        note(x); // <- b
    }

    fn assignment(a: u32, b: u32, flag: bool, mut c: u32) {
        let mut x = a;
        x = b;
        note(x); // <- b
        if flag { x = a; }
        note(x); // <- a b flag
        c = 1;
        c += a;
        note(c); // <- a
        let y;
        (y, c) = (b, 2);
        both(y, c); // <- b
    }

    fn patterns(Pair { left, right }: Pair, (a, _): (u32, u32), maybe: Option<u32>, r#in: u32) {
        let (x, y) = (left, right);
        note(y); // <- right
        let whole @ Pair { left: z, .. } = Pair { left: x, right: 0 };
        both(whole, z); // <- left
        if let Some(a) = maybe && a > r#in {
            note(a); // <- maybe in
        }
        note(a); // <- a
        let Some(n) = maybe else { return };
        note(n); // <- maybe
        note(a); // <- a maybe
    }

    fn plain_values_are_not_changed_by_calls(a: u32, b: &str, c: u32) {
        both(a, b);
        let x = next(a);
        both(x, c);
        let parts: Vec<_> = b.split(',').collect();
        if c > 0 { println!("{} {x}", parts.len()); }
        note(x); // <- a
        note(parts.len()); // <- b
    }

    fn branches(kind: u8, a: &str, b: &str, limit: u8) -> Result<u32, ParseIntError> {
        let value = match kind {
            0 => a.parse()?, // <- kind a
            n if n > limit => 1,
            _ => b.parse()?, // <- kind b limit
        };
        Ok(value) // <- kind a b limit
    }

    fn exits(a: u32, b: u32, c: u32, d: &str, e: u32) -> anyhow::Result<()> {
        note(e); // <- e
        if a == 0 { return Ok(()); }
        note(e); // <- a e
        assert!(b > 0);
        anyhow::ensure!(c > 0);
        d.parse::<u8>()?;
        note(e); // <- a b c d e
        Ok(())
    }

    fn short_circuits(a: bool, b: u32) {
        let mut x = 0;
        let _ = a && { x = b; true };
        note(x); // <- a b
    }

    fn loops(items: &[u32], a: u32, skip: u32, stop: u32, unrelated: u32) {
        let (mut older, mut old) = (0, 0);
        for item in items {
            note(older); // <- items a
            older = old;
            old = a;
            let mut fresh = *item;
            note(fresh); // <- items
            fresh = unrelated;
        }
        note(unrelated); // <- unrelated
        for item in items {
            note(item); // <- items
            if *item == skip { continue; }
            note(item); // <- items skip
        }
        let mut n = 0;
        let found = 'outer: loop {
            note(0); // <- a stop
            while n < a { n += 1; if n == stop { break 'outer n; } }
        };
        note(found); // <- a stop
    }

    fn borrows(a: u32, b: u32, c: u32, d: u32) {
        let (mut x, mut y) = (0, a);
        let r = &mut x;
        *r += b;
        note(x); // <- b
        std::mem::swap(&mut x, &mut y);
        note(x); // <- a b
        let mut list = vec![1];
        note(list.len()); // <-
        list.push(c);
        for item in list.iter_mut() { *item *= d; }
        note(list[0]); // <- c d
        let mut maybe = Some(0);
        if let Some(ref mut inner) = maybe { *inner = a; }
        note(maybe); // <- a
        let mut pair = Pair { left: 0, right: 0 };
        pair.left = b;
        note(pair.left); // <- b
        let mut z = 0;
        let pointer = &raw mut z;
        // SAFETY: it never runs.
        unsafe { *pointer = c };
        note(z); // <- c
    }

    fn reborrows(out: &mut Vec<u32>, table: &mut HashMap<u32, u32>, a: u32, b: u32) {
        note(out.len()); // <- out
        both(&mut *out, a);
        note(out.len()); // <- out a
        *table.entry(1).or_default() += b;
        note(table[&1]); // <- table b
    }

    fn cells(cell: &Cell<u32>, lock: &Mutex<u32>, a: u32, b: u32, c: u32, d: u32) {
        let read = || cell.get();
        cell.set(a);
        note(read()); // <- cell a
        let mut guard = lock.lock().unwrap();
        *guard = b;
        drop(guard);
        note(lock.lock()); // <- lock b
        let first = Rc::new(RefCell::new(0));
        let second = first.clone();
        both(first, c);
        note(second.borrow()); // <- c
        let (sender, receiver) = mpsc::channel();
        let _ = sender.send(d);
        note(receiver.recv()); // <- d
    }

    fn statics(a: u32, b: u32) {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        const LIMIT: u32 = 1;
        COUNT.store(a, Ordering::Relaxed);
        both(LIMIT, b);
        note(COUNT.load(Ordering::Relaxed) + LIMIT); // <- a
    }

    fn closures(items: &[u32], k: u32, a: u32, later: u32) {
        let scaled: Vec<_> = items
            .iter()
            .map(|item| {
                100 / item // <- items
            })
            .collect();
        both(&scaled, later);
        let mut total = 0;
        let mut add = |n: u32| {
            total += n * k; // <- k a
        };
        add(a);
        note(total); // <- k a
        let early = |n: u32| { if n > later { return 0; } n };
        note(a); // <- a
        note(early(a)); // <- a later
    }

    async fn futures(a: u32, b: u32) {
        let mut x = 0;
        let future = async { x = a; b };
        let y = future.await;
        note(x); // <- a b
        note(y); // <- b
    }

    fn macros(a: u32, width: usize, b: u32, c: u32) {
        note(format!("{a:>width$} {{b}}")); // <- a width
        note(format!("{a}", a = b)); // <- b
        note(vec![a; width]); // <- a width
        note(matches!(Some(a), Some(n) if n > b)); // <- a b
        note(stringify!(a)); // <-
        let mut text = String::new();
        let _ = write!(text, "{}", next(c));
        note(text); // <- c
        macro_rules! double { () => { a * 2 }; }
        note(double!()); // <- a
    }

    fn macros_that_declare(a: u32) {
        macro_rules! declare { ($name:ident = $value:expr) => { let $name = $value; }; }
        declare!(x = a);
        note(x); // <- a
    }

    fn configured(a: u32, b: u32) {
        #[cfg(all())]
        let x = a;
        #[cfg(any())]
        let x = b;
        both(x, b); // <- a b
        note(x); // <- a b
    }

    fn several_lines(a: u32, b: u32, c: u32, text: &str) -> Option<char> {
        let _ = text
            .split(',')
            .nth(a as usize) // <- a text
            .unwrap() // <- a text
            .repeat(b as usize);
        both(
            next(a), // <- a b c
            b / c, // <- a b c
        );
        let letter = text
            .get(a as usize..)
            .unwrap() // <- a text
            .chars()
            .nth(b as usize)?;
        Some(letter)
    }

    fn names_that_std_has_too(pair: &mut Pair, other: &Pair, a: u32, b: u32, c: u32) {
        pair.trim(a);
        note(pair.left); // <- pair a
        let mut own = Pair { left: 0, right: 0 };
        let _left = own.get(b);
        note(own.left); // <- b
        let borrowed = &mut own;
        let _right = borrowed.split(c);
        note(own.right); // <- b c
        let _power = other.left.pow(a);
        note(other.right); // <- other
    }

    fn what_is_not_mut_stays(text: &str, a: u32, b: &str, mut rest: &[u8]) {
        let _ = (text.replace(b, ""), text.find(b), a.rotate_left(b.len() as u32));
        both(text, a); // <- text a
        let _ = rest.split_off(..a as usize);
        note(rest); // <- a rest
        let mut list = Vec::new();
        list.push(a);
        both(&list, b);
        note(list); // <- a
    }

    fn a_loop_advances_its_iterator(items: &[u32], stop: u32) {
        let mut rest = items.iter();
        for item in &mut rest { if *item == stop { break; } }
        note(rest.next()); // <- items stop
    }

    fn destructors(a: u32) {
        let mut x = 0;
        { let _restore = Restore { target: &mut x, value: a }; }
        note(x); // <- a
    }

    fn aliases(one: &Cell<u32>, two: &Cell<u32>, to: mpsc::Sender<u32>, from: mpsc::Receiver<u32>, a: u32) {
        one.set(a);
        note(two.get()); // <- one two a
        let _ = to.send(1);
        note(from.recv()); // <- to from
    }

    #[expect(non_snake_case)]
    fn capitals(X: u32, Wt: u32, a: u32) {
        static N: AtomicU32 = AtomicU32::new(0);
        let XtX = X * Wt;
        note(XtX); // <- X Wt
        N.store(a, Ordering::Relaxed);
        note(format!("{N:?}")); // <- a
    }

    fn calls_among_other_tokens(a: u32, b: u32) {
        let (mut first, mut second) = (vec![1], vec![2]);
        let _ = matches!(first.drain(a as usize..).next(), Some(n) if n > b);
        note(first); // <- a
        let _ = matches!(1, n if second.remove(b as usize) == n);
        note(second); // <- b
    }

    fn macros_that_loop(count: u32, a: u32) {
        let (mut older, mut old) = (0, 0);
        repeat!(count, {
            older = old; // <- count a
            old = a;
        });
        note(older); // <- count a
    }

    fn macros_that_call_macros(a: u32) {
        macro_rules! inner { () => { a }; }
        macro_rules! outer { () => { inner!() }; }
        note(outer!()); // <- a
    }

    impl Pair {
        fn get(&mut self, step: u32) -> u32 {
            self.left += step;
            self.left
        }

        fn split(&mut self, at: u32) -> u32 {
            std::mem::replace(&mut self.right, at)
        }

        fn method(&mut self, a: u32, b: u32) {
            note(self.left); // <- self
            self.right = a;
            both(self.right, 0); // <- self a
            note(b); // <- b
            self.trim(b);
            note(self.left); // <- self a b
        }

        fn trim(&mut self, limit: u32) {
            self.left = self.left.min(limit);
        }
    }
}

#[async_trait::async_trait]
trait Scan {
    async fn scan(&self, rest: &[u8], a: usize);
}

#[async_trait::async_trait]
impl Scan for Pair {
    #[diagnose::diagnose]
    async fn scan(&self, mut rest: &[u8], a: usize) {
        let _ = rest.split_off(..a);
        both(self.left, rest); // <- self rest a
    }
}
