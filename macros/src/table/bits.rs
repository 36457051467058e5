// The bytes of a table: numbers as bits from its start, and strings from its end.
//
// A table is the largest part of what a function adds to a binary, and most of its numbers are tiny.

/// Strings that most programs use, in order. They take no room in a table.
const COMMON: [&str; 64] = [
    "&Path", "&Self", "&[u8]", "&mut Self", "&str", "Err", "None", "Ok", "Result<()>", "Self",
    "Some", "String", "Vec::new", "as_ref", "as_str", "assert", "assert_eq", "await", "bool",
    "break", "char", "clone", "collect", "continue", "expect", "f32", "f64", "filter", "for",
    "format", "from", "get", "i32", "i64", "if", "insert", "into", "into_iter", "is_empty", "iter",
    "len", "map", "map_err", "match", "name", "new", "next", "push", "return", "self", "src/lib.rs",
    "src/main.rs", "to_owned", "to_string", "u16", "u32", "u64", "u8", "unwrap", "unwrap_or",
    "usize", "value", "vec", "while",
];

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    /// Bits that do not fill a byte yet, and their count.
    pending: (u64, u32),
    strings: std::collections::BTreeMap<String, u32>,
    /// The strings, with the order of their bytes reversed.
    tail: Vec<u8>,
    /// The line of the range before.
    line: u32,
}

/// Reads in place, and so serves code that must not allocate.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Without the strings that have been read.
    bytes: &'a [u8],
    bit: usize,
    line: u32,
}

#[derive(Clone, Copy)]
pub enum Text<'a> {
    Common(&'static str),
    New(&'a str),
    /// The number of a `New` one.
    Earlier(usize),
}

impl Writer {
    fn bits(&mut self, value: u64, count: u32) {
        let (mut pending, mut filled) = self.pending;
        (pending, filled) = (pending | value << filled, filled + count);
        while filled >= 8 {
            self.bytes.push(pending as u8);
            (pending, filled) = (pending >> 8, filled - 8);
        }
        self.pending = (pending, filled);
    }

    /// An exponential Golomb code, in which the values below `1 << order` are shortest.
    fn number(&mut self, value: u32, order: u32) {
        let biased = value as u64 + (1 << order);
        let width = biased.ilog2();
        self.bits(1 << (width - order), width - order + 1);
        self.bits(biased - (1 << width), width);
    }

    fn text(&mut self, text: &str) {
        if text.is_empty() {
            self.bits(0, 2);
        } else if let Ok(index) = COMMON.binary_search(&text) {
            self.bits(1 | (index as u64) << 2, 2 + COMMON.len().ilog2());
        } else if let Some(&earlier) = self.strings.get(text) {
            self.bits(2, 2);
            self.number(earlier, 3);
        } else {
            self.bits(3, 2);
            self.number(text.len() as u32, 3);
            self.strings.insert(text.to_owned(), self.strings.len() as u32);
            self.tail.extend(text.bytes().rev());
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bits(0, 7);
        self.tail.reverse();
        [self.bytes, self.tail].concat()
    }
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bit: 0, line: 0 }
    }

    /// At least the next 56 bits.
    fn ahead(&self) -> u64 {
        let bytes = self.bytes[self.bit / 8..].iter().take(8);
        bytes.rfold(0, |word, byte| word << 8 | u64::from(*byte)) >> (self.bit % 8)
    }

    fn bits(&mut self, count: u32) -> u64 {
        let bits = self.ahead() & ((1 << count) - 1);
        self.bit += count as usize;
        bits
    }

    fn number(&mut self, order: u32) -> u32 {
        let zeros = self.ahead().trailing_zeros();
        self.bit += zeros as usize + 1;
        (self.bits(zeros + order) + (1 << (zeros + order)) - (1 << order)) as u32
    }

    pub fn count(&mut self) -> u32 {
        self.number(0)
    }

    pub fn text(&mut self) -> Text<'a> {
        match self.bits(2) {
            0 => Text::Common(""),
            1 => Text::Common(COMMON[self.bits(COMMON.len().ilog2()) as usize]),
            2 => Text::Earlier(self.number(3) as usize),
            _ => {
                let start = self.bytes.len() - self.number(3) as usize;
                let text = self.bytes.split_off(start..).unwrap_or_default();
                Text::New(str::from_utf8(text).unwrap_or("_"))
            }
        }
    }
}
