// The statements of a function. They hold names and positions, and never a literal.

wire! {
    pub struct Body {
        /// The result, then the names that the parameters bind, then the rest.
        pub variables: Vec<Variable>,
        /// How many names each parameter binds.
        pub bound: Vec<u32>,
        /// The first is the whole body. A region comes after the one around it.
        pub regions: Vec<Region>,
        /// In the order in which they run.
        pub instructions: Vec<Instruction>,
    }
}

wire! {
    /// One binding: a name that is shadowed gives two variables.
    pub struct Variable {
        /// Empty for a temporary.
        pub name: String,
        pub storage: Storage,
    }
}

wire! {
    pub enum Storage {
        #[default]
        Local,
        /// A local that is `mut`, or gets its value later.
        Mutable,
        /// A local whose declared type passes `is_plain_type`.
        Plain,
        PlainMutable,
        /// A static or a constant.
        Global,
    }
}

wire! {
    pub struct Region {
        pub kind: RegionKind,
        pub parent: u32,
        /// The variable that decides whether it runs.
        pub condition: Option<u32>,
        /// The first of a set of regions of which at most one runs.
        pub choice: Option<u32>,
        pub range: Range,
    }
}

wire! {
    pub enum RegionKind {
        #[default]
        Body,
        Block,
        If,
        Else,
        Arm,
        Loop,
        Closure,
        Unsafe,
        Async,
    }
}

wire! {
    pub struct Instruction {
        pub form: Form,
        /// A path, a method, a macro or a keyword.
        pub callee: String,
        /// For each argument, the variables in it.
        pub arguments: Vec<Vec<Mention>>,
        pub outputs: Vec<u32>,
        pub region: u32,
        /// The region that it can jump out of.
        pub leaves: Option<u32>,
        pub range: Range,
    }
}

wire! {
    pub enum Form {
        /// Computes its outputs, and changes nothing.
        #[default]
        Pure,
        /// Writes to part of its first argument, or through it.
        Store,
        /// A macro or an `await`, which can do anything with what it is given.
        Opaque,
        /// Makes a closure or a future.
        Deferred,
        Function,
        /// A function whose path means something else outside this body.
        InnerFunction,
        /// The receiver is the first argument.
        Method,
        /// A method of `self` itself.
        OwnMethod,
        /// Calls a value, which is the first argument.
        Value,
    }
}

wire! {
    #[derive(PartialOrd, Ord)]
    pub enum Access {
        /// Only looked at, as by an operator or a format string.
        #[default]
        Read,
        Move,
        Borrow,
        BorrowMut,
    }
}

/// A variable in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub variable: u32,
    pub access: Access,
}

impl Flat for Mention {
    fn put(&self, out: &mut Writer) {
        out.number(self.variable, 3);
        out.bits(self.access as u64, 2);
    }

    fn take(input: &mut Input<'_>) -> Self {
        let accesses = [Access::Read, Access::Move, Access::Borrow, Access::BorrowMut];
        Self { variable: input.number(3), access: accesses[input.bits(2) as usize] }
    }
}

impl Storage {
    pub fn of(is_plain: bool, is_mutable: bool) -> Self {
        match (is_plain, is_mutable) {
            (false, false) => Self::Local,
            (false, true) => Self::Mutable,
            (true, false) => Self::Plain,
            (true, true) => Self::PlainMutable,
        }
    }

    pub fn is_plain(self) -> bool {
        matches!(self, Self::Plain | Self::PlainMutable)
    }

    pub fn is_mutable(self) -> bool {
        matches!(self, Self::Mutable | Self::PlainMutable)
    }
}

/// Whether a type, as written, is made of std's types that hold no cell and no `&mut`.
pub fn is_plain_type(text: &str) -> bool {
    let words = text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '\''));
    let mut names = words.filter(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '_'));
    !text.is_empty()
        && names.all(|name| {
            "bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 String Vec \
             VecDeque Option Box Cow HashMap HashSet BTreeMap BTreeSet Path PathBuf Duration Range \
             std collections path time"
                .split(' ')
                .any(|plain| plain == name)
        })
}
