// Everything that the runtime knows of an annotated function.

wire! {
    /// The runtime's `Outline` reads the fields up to `points` in place.
    pub struct Table {
        pub name: String,
        pub file: String,
        /// The line from which ranges count.
        pub line: u32,
        /// The braces of the body.
        pub braces: Range,
        /// A hash of the body's text, where the compiler gave that.
        pub hash: Option<u32>,
        pub is_async: bool,
        pub has_receiver: bool,
        pub parameters: Vec<Parameter>,
        pub returns: String,
        pub captures: Vec<Capture>,
        /// The places that a call can be at. The first is the function's name.
        pub points: Vec<Point>,
        pub callees: Vec<Callee>,
        pub level: Option<String>,
        pub suppression: Option<String>,
        /// With `embed-source`, the text of the body.
        pub source: Option<String>,
        pub statements: Body,
    }
}

wire! {
    pub struct Parameter {
        /// Its pattern.
        pub name: String,
        pub type_name: String,
    }
}

wire! {
    /// A value that reports list for a call: a parameter, or a name that its pattern binds.
    pub struct Capture {
        pub parameter: u32,
        /// Empty if it is the whole parameter.
        pub binding: String,
        pub treatment: Treatment,
    }
}

wire! {
    pub enum Treatment {
        /// The call holds it, or the reason why not.
        #[default]
        Probed,
        Skipped,
        NeedsShow,
        NoRoom,
    }
}

wire! {
    /// A statement, or an expression at which the function can return.
    pub struct Point {
        pub range: Range,
        /// The call whose `Err` would be returned here.
        pub callee: Option<Callee>,
        /// A call tells it as it gets there, and not only if it returns there.
        pub is_marked: bool,
    }
}

wire! {
    /// A call as it is written. The macro cannot know what the name resolves to.
    pub struct Callee {
        pub name: String,
        pub style: Style,
        /// With the receiver.
        pub arguments: u32,
        /// From its first token to the end of what decides its fate.
        pub range: Range,
        pub fate: Fate,
        /// Whether `map_err` or its like may have replaced its error.
        pub adapted: bool,
        /// The code that throws its error away unread.
        pub discard: Option<Range>,
        /// Where else it can run, because a variable holds its future, closure or iterator.
        pub later: Vec<Range>,
    }
}

wire! {
    pub enum Style {
        /// `name()` or `module::name()`.
        #[default]
        Free,
        /// `Type::name()`.
        Associated,
        /// `value.name()`.
        Method,
        /// Named in a macro or as a value, so nothing is known of how it is called.
        Mentioned,
    }
}

wire! {
    /// What the caller does with an `Err`.
    pub enum Fate {
        #[default]
        Unknown,
        Returned,
        Unwrapped,
        Discarded,
        Reported,
        /// The call is in a closure or an async block, which someone else runs.
        Deferred,
    }
}
