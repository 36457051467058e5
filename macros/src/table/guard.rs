// Everything that the runtime knows of a guard.

wire! {
    pub struct GuardTable {
        pub kind: GuardKind,
        pub action: Action,
        /// The condition. For a named guard, its name and parameters.
        pub text: String,
        /// What its panic and its finding say first.
        pub headline: String,
        /// The doc comment of a named guard.
        pub help: Option<String>,
        pub file: String,
        /// The line from which ranges count.
        pub line: u32,
        pub range: Range,
        /// The source that `hash` vouches for.
        pub sealed: Range,
        pub hash: Option<u32>,
        /// Parameters whose values must not be shown.
        pub skipped: Vec<String>,
        pub clauses: Vec<Clause>,
    }
}

wire! {
    pub enum GuardKind {
        #[default]
        Check,
        Requires,
        Ensures,
        Invariant,
        Named,
    }
}

wire! {
    /// What follows a violation.
    pub enum Action {
        #[default]
        Panic,
        Warn,
        Return,
    }
}

wire! {
    /// A place at which a guard can turn out false.
    pub struct Clause {
        pub text: String,
        pub range: Range,
        /// The text of each part that is kept, outermost first.
        pub parts: Vec<String>,
        /// The `name_key` of the function whose result decides it, or 0.
        pub callee: u32,
    }
}

/// Stands for the name of a function that may be a named guard. It is never 0.
pub fn name_key(name: &str) -> u32 {
    content_hash(name) as u32 | 1
}
