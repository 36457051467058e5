//! The live stack.

use diagnose::{Link, Stack, diagnose};

use crate::{call, underlined};

#[diagnose]
fn descend(depth: u32, skip: usize, limit: Option<usize>) -> Stack {
    if depth == 0 {
        return Stack::capture(skip, limit);
    }
    descend(depth - 1, skip, limit)
}

fn depths(stack: &Stack) -> Vec<u32> {
    stack.frames.iter().map(|frame| frame.arguments[0].value.to_string().parse().unwrap()).collect()
}

#[test]
fn frames_come_newest_first_with_their_snippets() {
    let stack = descend(2, 0, None);
    assert_eq!(depths(&stack), [0, 1, 2]);
    assert_eq!(underlined(&stack.frames[0].location), "return Stack::capture(skip, limit);");
    assert_eq!(underlined(&stack.frames[1].location), "descend(depth - 1, skip, limit)");
    assert_eq!(stack.frames[1].link, Link::Caller);
    assert!(Stack::capture(0, 16).frames.is_empty());
}

#[test]
fn skip_and_limit_choose_the_frames() {
    assert_eq!(depths(&descend(9, 2, Some(3))), [2, 3, 4]);
    assert_eq!(descend(40, 0, None).frames.len(), 16);
    assert!(descend(1, 5, None).frames.is_empty());
}

#[test]
fn a_deep_stack_keeps_both_ends() {
    let stack = descend(1_000, 0, Some(usize::MAX));
    let depths = depths(&stack);
    assert_eq!((depths[0], depths[depths.len() - 1]), (0, 1_000));
    assert_eq!(stack.frames.iter().map(|frame| 1 + frame.folded).sum::<u32>(), 1_001);
}

#[test]
fn only_a_direct_call_makes_a_caller() {
    #[diagnose]
    fn through_closure(pin: u32, label: &str) -> Option<Stack> {
        Some(pin).filter(|_| !label.is_empty()).map(|_| descend(0, 0, None))
    }
    let stack = through_closure(1234, "abc").unwrap();
    assert_eq!(stack.frames[1].link, Link::OnStack);
    assert_eq!(call(&stack.frames[1]), r#"through_closure(pin: [redacted], label: "…" (3 bytes))"#);
}
