// The byte encoding of a function's table: variable-length integers, and each string once.

/// A value that can be stored in a table.
pub trait Wire: Sized {
    fn write(&self, out: &mut Writer);
    fn read(input: &mut Reader<'_>) -> Self;

    /// Steps over one without allocating. Most types are a single number.
    fn skip(bytes: &mut &[u8]) {
        take_number(bytes);
    }
}

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    strings: std::collections::HashMap<String, u64>,
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    strings: Vec<String>,
}

pub fn encode(value: &impl Wire) -> Vec<u8> {
    let mut out = Writer::default();
    value.write(&mut out);
    out.bytes
}

/// Reads what `encode` wrote. The runtime pins the macro's version, so the two always agree.
pub fn decode<T: Wire>(bytes: &[u8]) -> T {
    T::read(&mut Reader { bytes, strings: Vec::new() })
}

/// FNV-1a, for ids that must be the same in every build and release.
pub fn content_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

impl Wire for u64 {
    fn write(&self, out: &mut Writer) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.bytes.push(rest as u8);
    }

    fn read(input: &mut Reader<'_>) -> Self {
        take_number(&mut input.bytes)
    }
}

pub fn take_number(bytes: &mut &[u8]) -> u64 {
    let length = bytes.iter().take_while(|byte| **byte >= 0x80).count() + 1;
    let (digits, rest) = bytes.split_at(length);
    *bytes = rest;
    digits.iter().rev().fold(0, |value, digit| value << 7 | u64::from(digit & 0x7f))
}

impl Wire for u32 {
    fn write(&self, out: &mut Writer) {
        u64::from(*self).write(out);
    }

    fn read(input: &mut Reader<'_>) -> Self {
        u64::read(input) as u32
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Writer) {
        u64::from(*self).write(out);
    }

    fn read(input: &mut Reader<'_>) -> Self {
        u64::read(input) != 0
    }
}

// The low bit tells a string seen before (its number follows) from a new one (its length).
impl Wire for String {
    fn write(&self, out: &mut Writer) {
        if let Some(&number) = out.strings.get(self) {
            return (number << 1 | 1).write(out);
        }
        out.strings.insert(self.clone(), out.strings.len() as u64);
        ((self.len() as u64) << 1).write(out);
        out.bytes.extend_from_slice(self.as_bytes());
    }

    fn read(input: &mut Reader<'_>) -> Self {
        let head = u64::read(input) as usize;
        if head & 1 == 1 {
            return input.strings[head >> 1].clone();
        }
        let (text, rest) = input.bytes.split_at(head >> 1);
        input.bytes = rest;
        let text = String::from_utf8_lossy(text).into_owned();
input.strings.push(text.clone());
        text
    }

    fn skip(bytes: &mut &[u8]) {
        let head = take_number(bytes) as usize;
        *bytes = &bytes[if head & 1 == 1 { 0 } else { head >> 1 }..];
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Writer) {
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut Reader<'_>) -> Self {
        (0..u64::read(input)).map(|_| T::read(input)).collect()
    }

    fn skip(bytes: &mut &[u8]) {
        (0..take_number(bytes)).for_each(|_| T::skip(bytes));
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Writer) {
        self.is_some().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut Reader<'_>) -> Self {
        bool::read(input).then(|| T::read(input))
    }

    fn skip(bytes: &mut &[u8]) {
        Vec::<T>::skip(bytes);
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

            fn read(input: &mut Reader<'_>) -> Self {
                Self { $($field: Wire::read(input),)* }
            }

            fn skip(bytes: &mut &[u8]) {
                $(<$type>::skip(bytes);)*
            }
        }
    };
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl Wire for $name {
            fn write(&self, out: &mut Writer) {
                (*self as u64).write(out);
            }

            fn read(input: &mut Reader<'_>) -> Self {
                [$(Self::$variant),*][u64::read(input) as usize]
            }
        }
    };
}

wire! {
    /// A stretch of a function's source. All zeros when the code was written somewhere else.
    #[derive(Copy)]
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
