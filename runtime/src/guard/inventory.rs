//! Every guard of the program, and what has become of each.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};
use std::{fmt, ptr};

use super::{Site, list};
use crate::location::Location;
use crate::table::{self, content_hash};

/// Every guard in the program, evaluated or not, in source order.
///
/// ```
/// #[diagnose::requires(divisor != 0)]
/// fn share(total: u32, divisor: u32) -> u32 {
///     total / divisor
/// }
///
/// let guard = diagnose::guards().find(|guard| guard.text() == "divisor != 0").unwrap();
/// assert_eq!(guard.kind(), diagnose::GuardKind::Requires);
/// assert!(!guard.was_evaluated());
/// share(6, 3);
/// assert!(guard.was_evaluated() && !guard.has_failed());
/// ```
pub fn guards() -> impl ExactSizeIterator<Item = &'static Guard> + Clone {
    INVENTORY.guards.iter()
}

/// A guard as it is written. An invariant is one guard, however many methods check it.
pub struct Guard {
    /// Made from its content, so the same in every binary that holds it.
    pub(crate) id: u64,
    function: &'static str,
    sites: Vec<&'static Site>,
}

/// How a guard is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GuardKind {
    /// `#[requires]`.
    Requires,
    /// `#[ensures]`.
    Ensures,
    /// `#[invariant]`.
    Invariant,
    /// `check!`.
    Check,
    /// A `#[guard]` function.
    Named,
}

impl Guard {
    /// Its condition. For a named guard, its name and parameters.
    pub fn text(&self) -> &str {
        &self.sites[0].table().text
    }

    /// How it is declared.
    pub fn kind(&self) -> GuardKind {
        match self.sites[0].table().kind {
            table::GuardKind::Requires => GuardKind::Requires,
            table::GuardKind::Ensures => GuardKind::Ensures,
            table::GuardKind::Invariant => GuardKind::Invariant,
            table::GuardKind::Check => GuardKind::Check,
            table::GuardKind::Named => GuardKind::Named,
        }
    }

    /// Where it is written. In generated code, that is its origin.
    pub fn location(&self) -> Location {
        crate::origin::follow(self.sites[0].location())
    }

    /// The function that it guards, named as in reports. For an invariant, the type.
    pub fn function(&self) -> &str {
        self.function
    }

    /// The doc comment of a named guard.
    pub fn help(&self) -> Option<&str> {
        self.sites[0].table().help.as_deref()
    }

    /// Whether this process has evaluated it. Named guards and those of a `const fn` never say so.
    pub fn was_evaluated(&self) -> bool {
        self.sites.iter().any(|site| site.evaluated.load(Relaxed))
    }

    /// Whether it was ever false in this process, with the same exceptions.
    pub fn has_failed(&self) -> bool {
        self.sites.iter().any(|site| site.failed.load(Relaxed))
    }
}

impl fmt::Display for GuardKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Requires => "requires",
            Self::Ensures => "ensures",
            Self::Invariant => "invariant",
            Self::Check => "check",
            Self::Named => "guard",
        })
    }
}

/// Such as `requires(qty > 0) of price at src/pricing.rs:7:12`.
impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}) of {} at {}", self.kind(), self.text(), self.function, self.location())
    }
}

struct Inventory {
    guards: Vec<Guard>,
    /// The index of each site's guard, by the site's address.
    indices: HashMap<usize, usize>,
}

static INVENTORY: LazyLock<Inventory> = LazyLock::new(|| {
    let mut sites: Vec<_> = list::unordered().collect();
    crate::order::sort_by_key(&mut sites, |site| {
        let table = site.table();
        (&table.file, table.line, table.range.start(), &site.names().path)
    });
    let mut inventory = Inventory { guards: Vec::new(), indices: HashMap::new() };
    let (mut written, mut namesakes) = (HashMap::new(), HashMap::<String, u32>::new());
    for site in sites {
        let (table, names) = (site.table(), site.names());
        let is_shared = table.kind == table::GuardKind::Invariant;
        let (owner, function) = match is_shared {
            true => (parent(&names.path).to_owned(), parent(&names.short)),
            false => (names.identity(), &*names.short),
        };
        let content = format!("{owner}\n{:?}\n{}", table.kind, table.text);
        let place = (content.clone(), &table.file, table.line, table.range.start());
        let index = *written.entry(place).or_insert_with(|| {
            let earlier = namesakes.entry(content.clone()).or_default();
            let id = content_hash(&format!("{content}\n{earlier}"));
            *earlier += 1;
            inventory.guards.push(Guard { id, function, sites: Vec::new() });
            inventory.guards.len() - 1
        });
        inventory.guards[index].sites.push(site);
        inventory.indices.insert(ptr::from_ref(site).addr(), index);
    }
    inventory
});

fn parent(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |(parent, _)| parent)
}

impl Site {
    /// `None` before `main`, where guards register through constructors.
    fn guard(&self) -> Option<&'static Guard> {
        Some(&INVENTORY.guards[*INVENTORY.indices.get(&ptr::from_ref(self).addr())?])
    }

    /// Names the place of its findings by content.
    pub(crate) fn anchor(&self) -> String {
        let id = self.guard().map_or(0, |guard| guard.id);
        format!("{}#{id:016x}#{}", self.names().path, content_hash(&self.table().headline) as u16)
    }
}

static ON_FIRST_EVALUATION: OnceLock<fn(&'static Guard)> = OnceLock::new();

#[cold]
#[inline(never)]
pub(super) fn first_evaluation(site: &'static Site) {
    if let Some(tell) = ON_FIRST_EVALUATION.get() {
        crate::value::user::shielded(|| site.guard().map(tell));
    }
}

/// In the tool's builds, `tell` hears of each guard at once, since the process may be killed.
#[cfg(feature = "output")]
pub(crate) fn on_first_evaluation(tell: fn(&'static Guard)) {
    ON_FIRST_EVALUATION.get_or_init(|| tell);
}

/// What has become of a guard.
#[cfg(feature = "output")]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Progress {
    Linked = 1,
    Evaluated,
    Failed,
}

#[cfg(feature = "output")]
impl Guard {
    /// Its progress, if that can be known and has not been asked for before.
    pub(crate) fn news(&self) -> Option<Progress> {
        let knows = |site: &&Site| !site.is_const;
        let progress = match (self.has_failed(), self.was_evaluated()) {
            (true, _) => Progress::Failed,
            (_, true) => Progress::Evaluated,
            _ if self.kind() == GuardKind::Named || !self.sites.iter().all(knows) => return None,
            _ => Progress::Linked,
        };
        let told = self.sites[0].told.fetch_max(progress as u8, Relaxed);
        (told < progress as u8).then_some(progress)
    }
}
