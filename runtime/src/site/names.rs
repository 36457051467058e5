//! Makes a function's names from the compiler's name for an item declared in it.
//!
//! Nothing here allocates, since a signal handler needs names too.

use std::fmt::{self, Display};

#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub module: &'a str,
    /// Such as `app::Order<_>::total::item` or `<app::Order as app::Priced>::total::item`.
    pub inner: &'a str,
    pub own: &'a str,
}

pub struct Names {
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
    let mut outer = Vec::from_iter(split(inner, "::")).into_iter().rev().skip(1);
    let own_name = outer.find(|segment| !segment.starts_with('{')).unwrap_or_default();
    names(module, inner, own_name.split('<').next().unwrap_or_default().trim_start_matches("r#"))
}

pub fn names(module: &str, inner: &str, own: &str) -> Names {
    let naming = Naming { module, inner, own };
    let owner = naming.owner();
    Names {
        short: naming.short().to_string(),
        path: naming.path().to_string(),
        implements: unqualified(owner.unwrap_or_default().1).collect(),
        is_associated: owner.is_some(),
    }
}

impl<'a> Naming<'a> {
    /// `Type::method`, or the path without the crate.
    pub fn short(self) -> impl Display {
        let modules = self.module.split_once("::").filter(|_| self.owner().is_none());
        fmt::from_fn(move |f| {
            modules.iter().try_for_each(|(_, modules)| write!(f, "{modules}::"))?;
            self.write_within_module(f)
        })
    }

    pub fn path(self) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{}::", self.module)?;
            self.write_within_module(f)
        })
    }

    fn write_within_module(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((owner, _)) = self.owner() {
            let mut letters = unqualified(owner).flat_map(str::chars).peekable();
            let is_named = letters.peek().is_some_and(|first| first.is_alphabetic());
            letters
                .take_while(|letter| !is_named || *letter != '<')
                .try_for_each(|it| it.fmt(f))?;
            return write!(f, "::{}", self.own);
        }
        let others = self.segments().zip(1..).filter(|(segment, _)| !is_function(segment));
        let skipped = others.last().map_or(0, |(_, count)| count).max(self.module_depth());
        self.segments().skip(skipped).try_for_each(|outer| write!(f, "{outer}::"))?;
        f.write_str(self.own)
    }

    /// The type that it is associated with, and the trait.
    fn owner(self) -> Option<(&'a str, &'a str)> {
        let last = self.segments().last()?;
        if last.starts_with('<') {
            return Some(implementation(&last[1..last.len() - 1]));
        }
        (self.segments().count() > self.module_depth() && !is_function(last)).then_some((last, ""))
    }

    /// What the function is declared in, from the crate on.
    fn segments(self) -> impl Iterator<Item = &'a str> {
        let all = || split(self.inner, "::").filter(|segment| !segment.starts_with('{'));
        all().take(all().count().saturating_sub(2))
    }

    fn module_depth(self) -> usize {
        self.module.split("::").count()
    }
}

fn is_function(segment: &str) -> bool {
    segment.starts_with(|first: char| first.is_lowercase() || first == '_')
}

/// The type and the trait of `Type as Trait`, `impl Trait for Type` or `impl Type`.
fn implementation(text: &str) -> (&str, &str) {
    let halves = |text, separator| {
        let mut parts = split(text, separator);
        (parts.next().unwrap_or_default(), parts.next())
    };
    match text.strip_prefix("impl ").map(|rest| halves(rest, " for ")) {
        Some((implemented, Some(owner))) => (owner, implemented),
        Some((owner, None)) => (owner, ""),
        None => {
            let (owner, implemented) = halves(text, " as ");
            (owner, implemented.unwrap_or_default())
        }
    }
}

/// Splits at each `separator` outside angle brackets.
fn split<'a>(text: &'a str, separator: &'static str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut depth) = (rest.take()?, 0);
        for (at, character) in text.char_indices() {
            match character {
                '<' => depth += 1,
                '>' if !text[..at].ends_with('-') => depth -= 1,
                _ if depth == 0 && text[at..].starts_with(separator) => {
                    rest = Some(&text[at + separator.len()..]);
                    return Some(&text[..at]);
                }
                _ => {}
            }
        }
        Some(text)
    })
}

/// The pieces of a type without the modules of any of its names.
pub fn unqualified(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    text.split_inclusive("::").map(move |piece| {
        piece.strip_suffix("::").map_or(piece, |qualified| qualified.trim_end_matches(is_name))
    })
}
