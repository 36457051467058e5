//! A condition means what it means in plain Rust.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Mutex;

use diagnose::{check, requires};

use crate::{findings, why};

#[test]
fn operators_short_circuit() {
    #[requires(!v.is_empty() && v[0] > 0)]
    #[requires(v.len() < 2 || v[1] > 0)]
    fn first(v: &[i32]) -> i32 {
        v[0]
    }
    assert_eq!(first(&[1]), 1);
    assert_eq!(why(|| first(&[])), "!v.is_empty(); v = []");
}

#[test]
fn a_deref_runs_as_often_as_it_is_written() {
    struct Inner {
        n: u32,
        items: Vec<u32>,
    }
    struct Counting(Inner, Cell<u32>);
    impl Deref for Counting {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            self.1.set(self.1.get() + 1);
            &self.0
        }
    }
    let outer = Counting(Inner { n: 1, items: vec![1] }, Cell::new(0));
    why(|| check!(outer.n.pow(2) == outer.n && u64::from(outer.n) == 1 && outer.items.is_empty()));
    assert_eq!(outer.1.get(), 4);
}

#[test]
fn temporaries_drop_when_they_would() {
    let (lock, cell) = (Mutex::new(vec![1]), RefCell::new(String::from("a")));
    let get = || lock.try_lock().unwrap();
    check!(get().is_empty() || get().first() == Some(&2) || get()[0] == 1 && get().len() == 1);
    check!(cell.borrow().as_str() == "b" || cell.borrow_mut().pop() == Some('a'));
    let finding = crate::violation(|| check!(get().is_empty(), "it has {}", get().len(), warn));
    assert!(finding.message.ends_with("it has 1"));
}

#[test]
fn a_list_that_is_kept_keeps_none_of_its_borrows() {
    fn words(text: &str) -> Vec<&str> {
        text.split(' ').collect()
    }
    let mut text = String::from("a b");
    let told = why(|| check!(words(&text).len() + usize::from(text.pop().is_some()) == 0));
    assert!(told.contains(r#"words(&text) = ["a", "b"]"#), "{told}");
}

#[test]
fn nothing_is_moved_and_no_borrow_lasts_longer() {
    struct Parts {
        name: String,
        rest: Vec<u8>,
        count: usize,
    }
    impl Parts {
        fn next(&mut self) -> usize {
            self.count += 1;
            self.count
        }
    }
    fn is_filled(buffer: &mut [u8], length: usize) -> bool {
        buffer[..length].fill(1);
        true
    }
    fn is_short(text: &str) -> bool {
        text.len() < 9
    }
    let all = findings(|| {
        let (name, other) = (String::from("a"), Box::new(String::from("a")));
        check!(name == *other && is_short(&name) && is_short(&other));
        let (mut seen, mut map) = (HashSet::new(), HashMap::<u8, Vec<u8>>::new());
        check!(seen.contains(&name) != seen.insert(name));
        check!(map.entry(1).or_default().is_empty() && map.get_mut(&1).unwrap().pop().is_none());

        let mut bytes = [0; 4];
        let buffer = &mut bytes[..];
        check!(is_filled(buffer, buffer.len()) && is_filled(buffer, 1) && buffer[3] == 1);
        let mut queue = std::collections::VecDeque::from([1]);
        check!(queue.remove(queue.len() - 1).is_some() && queue.is_empty());
        let mut numbers = [1, 2].iter();
        check!(numbers.next() < numbers.next() && numbers.count() == 0);

        let mut parts = Parts { name: *other, rest: vec![1], count: 0 };
        check!(parts.count < parts.next());
        let (name, count) = (parts.name, &mut parts.count);
        check!(parts.rest.len() == 1 && name.into_bytes() == b"a");
        *count += 1;

        let mut ticks = 0;
        let mut tick = || {
            ticks += 1;
            ticks > 0
        };
        check!(tick() && tick());
    });
    assert_eq!(all, []);
}

#[test]
fn types_are_inferred_and_coerced_as_before() {
    #[derive(Debug, Default, PartialEq)]
    struct Id(u8);
    impl From<u8> for Id {
        fn from(n: u8) -> Self {
            Self(n)
        }
    }
    fn is_zero(id: &Id) -> bool {
        id.0 == 0
    }
    fn accepts(test: impl Fn(&str) -> bool, shown: &dyn std::fmt::Debug) -> bool {
        test(&format!("{shown:?}"))
    }
    let (id, slice, n) = (Id(0), Some(&[1, 2][..]), 2_i32);
    check!(id == 0.into() && Id::default() == id && is_zero(&0.into()));
    check!(is_zero(&Box::new(Id(0))) && accepts(|text| text.len() == 1, &n));
    check!(slice == Some(&[1, 2]) && "2".parse() == Ok(n) && (1..=n).contains(&2));
    check!(-n < 0 && (n << 1) as f32 > 3.0 && [n, n + 1] != [0, 0] && (n, 1) > (1, n));
}

#[test]
fn a_fragment_keeps_its_precedence() {
    macro_rules! doubled_is {
        ($sum:expr, $expected:expr) => {{
            #[requires($sum * 2 == $expected)]
            fn guarded() {}
            guarded();
            check!($sum * 2 == $expected);
        }};
    }
    assert_eq!(findings(|| doubled_is!(1 + 2, 6)), []);
}
