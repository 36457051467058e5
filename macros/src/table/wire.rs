// How each type is stored in a table.

/// A value that can be stored in a table.
pub trait Wire: Sized {
    fn write(&self, out: &mut Writer);
    fn read(reader: &mut Reader<'_>) -> Self;

    /// Steps over one without allocating.
    fn skip(input: &mut Input<'_>);
}

/// A value that holds no string or list.
pub trait Flat: Sized {
    fn put(&self, out: &mut Writer);
    fn take(input: &mut Input<'_>) -> Self;
}

pub struct Reader<'a> {
    input: Input<'a>,
    strings: Vec<&'a str>,
}

pub fn encode(value: &impl Wire) -> Vec<u8> {
    let mut out = Writer::default();
    value.write(&mut out);
    out.finish()
}

/// Reads what `encode` wrote. The runtime pins the macro's version, so the two always agree.
pub fn decode<T: Wire>(bytes: &[u8]) -> T {
    T::read(&mut Reader { input: Input::new(bytes), strings: Vec::new() })
}

/// FNV-1a, for ids that must be the same in every build and release.
pub fn content_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

impl<T: Flat> Wire for T {
    fn write(&self, out: &mut Writer) {
        self.put(out);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        Self::take(&mut reader.input)
    }

    fn skip(input: &mut Input<'_>) {
        Self::take(input);
    }
}

impl Flat for u32 {
    fn put(&self, out: &mut Writer) {
        out.number(*self, 1);
    }

    fn take(input: &mut Input<'_>) -> Self {
        input.number(1)
    }
}

impl Flat for bool {
    fn put(&self, out: &mut Writer) {
        out.bits(*self as u64, 1);
    }

    fn take(input: &mut Input<'_>) -> Self {
        input.bits(1) != 0
    }
}

impl Wire for String {
    fn write(&self, out: &mut Writer) {
        out.text(self);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        match reader.input.text() {
            Text::Common(text) => text,
            Text::New(text) => *reader.strings.push_mut(text),
            Text::Earlier(number) => reader.strings[number],
        }
        .to_owned()
    }

    fn skip(input: &mut Input<'_>) {
        input.text();
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.number(self.len() as u32, 0);
        for item in self {
            item.write(out);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        (0..reader.input.count()).map(|_| T::read(reader)).collect()
    }

    fn skip(input: &mut Input<'_>) {
        (0..input.count()).for_each(|_| T::skip(input));
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Writer) {
        self.is_some().write(out);
        if let Some(item) = self {
            item.write(out);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        bool::read(reader).then(|| T::read(reader))
    }

    fn skip(input: &mut Input<'_>) {
        bool::take(input).then(|| T::skip(input));
    }
}

/// Declares a struct, or an enum without fields, together with its encoding.
macro_rules! wire {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl Wire for $name {
            fn write(&self, out: &mut Writer) {
                $(self.$field.write(out);)*
            }

            fn read(reader: &mut Reader<'_>) -> Self {
                Self { $($field: Wire::read(reader),)* }
            }

            fn skip(input: &mut Input<'_>) {
                $(<$type>::skip(input);)*
            }
        }
    };
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl Flat for $name {
            fn put(&self, out: &mut Writer) {
                out.number(*self as u32, 0);
            }

            fn take(input: &mut Input<'_>) -> Self {
                [$(Self::$variant),*][input.number(0) as usize]
            }
        }
    };
}

/// A stretch of a function's source. All zeros when the code was written somewhere else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    /// Counted from the function's first line, which is 1, so that moving it changes nothing.
    pub line: u32,
    /// In code points, from 1.
    pub column: u32,
    /// How many lines further down it ends.
    pub lines: u32,
    /// Exclusive.
    pub end_column: u32,
}

// Its line is stored as a step from the range before, and its end as a width if it has one line.
impl Flat for Range {
    fn put(&self, out: &mut Writer) {
        let step = self.line.wrapping_sub(out.line) as i32;
        out.line = self.line;
        out.number((step << 1 ^ step >> 31) as u32, 0);
        out.number(self.column, 4);
        out.number(self.lines, 0);
        out.number(self.end_column.wrapping_sub(if self.lines == 0 { self.column } else { 0 }), 4);
    }

    fn take(input: &mut Input<'_>) -> Self {
        let [step, column, lines, end] = [0, 4, 0, 4].map(|order| input.number(order));
        input.line = input.line.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
        let end_column = end.wrapping_add(if lines == 0 { column } else { 0 });
        Self { line: input.line, column, lines, end_column }
    }
}

impl Range {
    pub fn start(self) -> (u32, u32) {
        (self.line, self.column)
    }

    pub fn end(self) -> (u32, u32) {
        (self.line + self.lines, self.end_column)
    }

    pub fn is_known(self) -> bool {
        self.line != 0
    }

    pub fn contains(self, other: Self) -> bool {
        other.is_known() && self.start() <= other.start() && other.end() <= self.end()
    }
}
