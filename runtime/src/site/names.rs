//! Makes a function's names from the compiler's name for a type declared in it.

pub struct Names {
    /// `Type::method`, or the path without the crate.
    pub short: String,
    pub path: String,
    /// The trait that a method implements, if any.
    pub implements: String,
    pub is_associated: bool,
}

impl Names {
    /// Tells a function from every other, and holds no position.
    pub fn identity(&self) -> String {
        let Self { path, implements, .. } = self;
        if implements.is_empty() { path.clone() } else { format!("{path} as {implements}") }
    }
}

/// The names of whatever function `inner` is declared in.
pub fn enclosing(module: &str, inner: &str) -> Names {
    let mut outer = split(inner, "::").into_iter().rev().skip(1);
    let own_name = outer.find(|segment| !segment.starts_with('{')).unwrap_or_default();
    names(module, inner, own_name.split('<').next().unwrap_or_default().trim_start_matches("r#"))
}

/// `inner` is such as `app::Order<_>::total::Here` or `<app::Order as app::Priced>::total::Here`.
pub fn names(module: &str, inner: &str, own_name: &str) -> Names {
    let mut segments = split(inner, "::");
    segments.retain(|segment| !segment.starts_with('{'));
    segments.truncate(segments.len().saturating_sub(2));
    let (owner, implements) = match segments.last() {
        Some(block) if block.starts_with('<') => implementation(&block[1..block.len() - 1]),
        Some(named) if segments.len() > module.split("::").count() && !is_function(named) => {
            (*named, "")
        }
        _ => {
            let nested = segments.iter().rev().take_while(|outer| is_function(outer)).count();
            let depth = segments.len().saturating_sub(module.split("::").count()).min(nested);
            let outer = &segments[segments.len() - depth..];
            let path = [&[module], outer, &[own_name]].concat().join("::");
            let short = path.split_once("::").map_or(own_name, |(_, rest)| rest).to_owned();
            return Names { short, path, implements: String::new(), is_associated: false };
        }
    };
    let owner = unqualified(owner);
    let is_named = owner.starts_with(char::is_alphabetic);
    let owner = owner.split('<').next().filter(|_| is_named).unwrap_or(&owner);
    let short = format!("{owner}::{own_name}");
    let path = format!("{module}::{short}");
    Names { short, path, implements: unqualified(implements), is_associated: true }
}

fn is_function(segment: &str) -> bool {
    segment.starts_with(|first: char| first.is_lowercase() || first == '_')
}

/// The type and the trait of `Type as Trait`, `impl Trait for Type` or `impl Type`.
fn implementation(text: &str) -> (&str, &str) {
    match text.strip_prefix("impl ").map(|rest| split(rest, " for ")).as_deref() {
        Some([implemented, owner]) => (owner, implemented),
        Some([owner, ..]) => (owner, ""),
        _ => match split(text, " as ")[..] {
            [owner, implemented] => (owner, implemented),
            _ => (text, ""),
        },
    }
}

/// Splits at each `separator` outside angle brackets.
fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '<' => depth += 1,
            '>' if !text[..at].ends_with('-') => depth -= 1,
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// A type without the modules of any of its names.
pub fn unqualified(text: &str) -> String {
    let mut pieces: Vec<_> = text.split("::").collect();
    let last = pieces.pop().unwrap_or_default();
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    pieces.iter().map(|piece| piece.trim_end_matches(is_name)).chain([last]).collect()
}
