//! What the methods of std do with their receivers, going by name. Any other may do anything.

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// Neither it nor an argument changes, and the result holds nothing of them.
    Measured,
    /// Neither it nor an argument changes, but the result may refer to them.
    Viewed,
    /// It is taken by value.
    Consumed,
    /// It changes, but does not lend itself to the result.
    Advanced,
    Unknown,
}

pub fn receiver(method: &str) -> Receiver {
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| method.starts_with(prefix));
    match method {
        "len" | "is_empty" | "is_some" | "is_none" | "is_ok" | "is_err" | "is_nan"
        | "is_finite" | "contains" | "contains_key" | "starts_with" | "ends_with" | "eq" | "ne"
        | "cmp" | "partial_cmp" | "to_string" | "to_lowercase" | "to_uppercase" | "abs" | "pow"
        | "powi" | "powf" | "sqrt" | "floor" | "ceil" | "round" | "rem_euclid" | "div_ceil"
        | "repeat" | "capacity" => Receiver::Measured,
        _ if has_prefix(&["checked_", "saturating_", "wrapping_", "is_ascii", "to_ascii_"]) => {
            Receiver::Measured
        }
        "clone" | "to_owned" | "to_vec" | "as_ref" | "as_str" | "as_bytes" | "as_slice"
        | "as_deref" | "iter" | "keys" | "values" | "chars" | "char_indices" | "first"
        | "split" | "splitn" | "rsplit" | "split_once" | "rsplit_once" | "split_at"
        | "split_whitespace" | "chunks" | "windows" | "trim" | "trim_start" | "trim_end"
        | "trim_matches" | "strip_prefix" | "strip_suffix" | "display" => Receiver::Viewed,
        // A cache's `get`, a reader's `lines` and a parser's `parse` do change their receivers.
        "get" | "parse" | "last" | "lines" | "bytes" | "into" | "try_into" | "into_iter"
        | "unwrap" | "expect" | "unwrap_or" | "unwrap_or_default" | "ok" | "err" | "ok_or"
        | "context" | "map" | "filter" | "filter_map" | "flat_map" | "flatten" | "enumerate"
        | "zip" | "chain" | "rev" | "skip" | "peekable" | "copied" | "cloned" | "min" | "max"
        | "clamp" | "join" => Receiver::Consumed,
        "next" | "nth" | "pop" | "take" | "any" | "all" | "find" | "position" | "try_fold"
        | "try_for_each" | "retain" | "sort_by" | "sort_by_key" => Receiver::Advanced,
        _ if finishes(method) => Receiver::Consumed,
        _ => Receiver::Unknown,
    }
}

/// Whether a user's type may well have a method of this name that takes `&mut self`.
pub fn is_ambiguous(method: &str) -> bool {
    receiver(method) == Receiver::Consumed
        || matches!(
            method,
            "trim"
                | "split"
                | "split_at"
                | "round"
                | "floor"
                | "ceil"
                | "repeat"
                | "abs"
                | "pow"
                | "sqrt"
        )
}

/// Whether a closure that reached this callee can run no more once it has returned.
pub fn finishes(callee: &str) -> bool {
    matches!(
        callee,
        "await"
            | "collect"
            | "sum"
            | "product"
            | "count"
            | "fold"
            | "for_each"
            | "any"
            | "all"
            | "find"
            | "position"
            | "try_fold"
            | "try_for_each"
            | "max_by"
            | "min_by"
            | "max_by_key"
            | "min_by_key"
            | "retain"
            | "sort_by"
            | "sort_by_key"
            | "map_err"
            | "and_then"
            | "or_else"
            | "ok_or_else"
            | "unwrap_or_else"
            | "map_or"
            | "map_or_else"
            | "is_some_and"
            | "with_context"
    )
}
