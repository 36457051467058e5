//! The descriptor of one guard in one function.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use super::replay::Twin;
use crate::location::{Location, Seal};
use crate::site::listing::{Describe, Description};
use crate::site::names::{Names, enclosing};
use crate::site::{self, Function};
use crate::table::{self, GuardTable, Range};

pub struct Site {
    describe: Describe,
    /// It is in a `const fn`, which can tell nobody that it ran.
    pub(super) is_const: bool,
    pub(super) twin: Option<Twin>,
    pub(super) evaluated: AtomicBool,
    pub(super) failed: AtomicBool,
    /// How much of that the records have been told.
    #[cfg_attr(not(feature = "output"), expect(dead_code))]
    pub(super) told: AtomicU8,
    details: OnceLock<Box<Details>>,
}

struct Details {
    table: GuardTable,
    names: Names,
    function: OnceLock<Option<&'static Function>>,
}

impl Site {
    pub const fn new(describe: Describe) -> Self {
        Self {
            describe,
            is_const: false,
            twin: None,
            evaluated: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            told: AtomicU8::new(0),
            details: OnceLock::new(),
        }
    }

    pub const fn in_const_fn(mut self) -> Self {
        self.is_const = true;
        self
    }

    pub const fn with_twin(mut self, twin: Twin) -> Self {
        self.twin = Some(twin);
        self
    }

    /// Notes that the guard is being evaluated. After the first time this only reads, so threads
    /// keep sharing the cache line. Outside the tool's builds it makes no call, for which a small
    /// function would have to save registers.
    #[inline(always)]
    pub fn reach(&'static self) {
        if !self.evaluated.load(Relaxed) {
            std::hint::cold_path();
            self.evaluated.store(true, Relaxed);
            if cfg!(diagnose_tool) {
                super::inventory::first_evaluation(self);
            }
        }
    }

    /// Tells it from the other guards of this process, whose statics lie within 4 GiB.
    #[inline(always)]
    pub(crate) fn key(&'static self) -> u32 {
        std::ptr::from_ref(self).addr() as u32
    }

    #[inline]
    pub(crate) fn table(&self) -> &GuardTable {
        &self.details().table
    }

    /// Whether it is written directly in the function that the compiler names `path`.
    pub(super) fn is_in(&self, path: &str) -> bool {
        Description::from(self.describe)
            .inner
            .rsplit_once("::")
            .is_some_and(|(function, _)| function == path)
    }

    /// Those of the function that it is written in.
    pub(super) fn names(&self) -> &Names {
        &self.details().names
    }

    /// That function, if it is annotated.
    pub(crate) fn function(&self) -> Option<&'static Function> {
        *self.details().function.get_or_init(|| {
            let (identity, file) = (self.names().identity(), &self.table().file);
            let (line, module) = (self.table().line, Description::from(self.describe).module);
            let namesakes = site::unordered().filter(|function| function.module() == module);
            // Functions in different blocks of one item can have one name.
            namesakes
                .filter(|function| function.file() == file && function.identity() == identity)
                .min_by_key(|function| function.line().abs_diff(line))
        })
    }

    pub(crate) fn location(&self) -> Location {
        self.locate(self.table().range)
    }

    /// The place of `range`, or of the whole guard if that was written somewhere else.
    pub(super) fn locate(&self, range: Range) -> Location {
        let table = self.table();
        let known = [range, table.range, table.sealed].into_iter().find(|range| range.is_known());
        let Some(range) = known else { return Location::new(&table.file, table.line.max(1)) };
        let absolute = |(line, column): (u32, u32)| (table.line + line - 1, column);
        let (start, end) = (absolute(range.start()), absolute(range.end()));
        let seal = table.hash.filter(|_| table.sealed.is_known()).map(|hash| Seal {
            start: absolute(table.sealed.start()),
            end: absolute(table.sealed.end()),
            hash,
        });
        let location = Location::new(&table.file, start.0).at_column(start.1).until(end.0, end.1);
        Location { seal, ..location }
    }

    #[inline]
    fn details(&self) -> &Details {
        self.details.get_or_init(|| {
            let Description { table, module, inner, .. } = Description::from(self.describe);
            let names = enclosing(module, inner);
            Box::new(Details { table: table::decode(table), names, function: OnceLock::new() })
        })
    }
}
