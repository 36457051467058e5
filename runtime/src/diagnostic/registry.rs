//! The rules that are linked into this program.

use std::borrow::Cow;
use std::error::Error;
use std::sync::LazyLock;
use std::{fmt, panic};

use super::{Level, Rule};

/// Every rule, built in or declared with [`rule!`](crate::rule), in the order of their ids.
///
/// # Errors
/// If two crates, or a crate and this one, use the same id. Within a crate, that does not compile.
pub fn rules() -> Result<&'static [&'static Rule], DuplicateRule> {
    REGISTRY.duplicates.first().map_or(Ok(&REGISTRY.rules), |duplicate| Err(duplicate.clone()))
}

/// Two rules have one id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DuplicateRule {
    id: &'static str,
    owners: [String; 2],
}

impl fmt::Display for DuplicateRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, owners: [first, second] } = self;
        write!(f, "the rule id `{id}` belongs to both {first} and {second}; change one")
    }
}

impl Error for DuplicateRule {}

/// The clash over `id`, if there is one.
pub(crate) fn duplicate_of(id: &str) -> Option<&'static DuplicateRule> {
    REGISTRY.duplicates.iter().find(|duplicate| duplicate.id == id)
}

/// An entry that `rule!` makes.
pub struct Declared {
    /// The rule.
    pub rule: &'static Rule,
    /// The path of its static.
    pub path: &'static str,
    /// Where it is declared.
    pub place: &'static panic::Location<'static>,
}

inventory::collect!(Declared);

/// Builds the rule that `rule!` declares.
pub const fn rule(
    [id, name, summary, description]: [&'static str; 4],
    level: Level,
    help_url: &[&'static str],
    tags: &'static [Cow<'static, str>],
) -> Rule {
    Rule {
        id: Cow::Borrowed(id),
        name: Cow::Borrowed(name),
        level,
        summary: Cow::Borrowed(summary),
        description: Cow::Borrowed(description),
        help_url: if let [url] = help_url { Some(Cow::Borrowed(url)) } else { None },
        tags: Cow::Borrowed(tags),
    }
}

struct Registry {
    rules: Vec<&'static Rule>,
    duplicates: Vec<DuplicateRule>,
}

static BUILT_IN: [Rule; 7] = [
    Rule::CRASH,
    Rule::ERROR_RETURNED,
    Rule::ERROR_SWALLOWED,
    Rule::GUARD_UNREACHED,
    Rule::GUARD_VIOLATED,
    Rule::PANIC,
    Rule::PLAN_RECOMPILED,
];

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut all: Vec<_> = BUILT_IN.iter().map(|rule| (rule, None)).collect();
    for declared in inventory::iter::<Declared> {
        all.push((declared.rule, Some((declared.path, declared.place))));
    }
    crate::order::sort_by_key(&mut all, |&(rule, owner)| (&rule.id, owner));
    // Two versions of one crate declare the same rule twice, and their user cannot change that.
    all.dedup_by_key(|&mut (rule, owner)| (&rule.id, owner.map(|(path, _)| path)));
    let name = |owner: Option<(&str, &panic::Location<'_>)>| match owner {
        Some((path, place)) => format!("`{path}` ({}:{})", place.file(), place.line()),
        None => "a built-in rule".to_owned(),
    };
    let mut duplicates = Vec::new();
    for [(first, one), (second, other)] in all.array_windows() {
        if first.id == second.id {
            duplicates.push(DuplicateRule { id: &first.id, owners: [name(*one), name(*other)] });
        }
    }
    Registry { rules: all.iter().map(|(rule, _)| *rule).collect(), duplicates }
});
