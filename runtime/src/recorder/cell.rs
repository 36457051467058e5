//! Flight format 1: a row of cells, each 16 little-endian words of which the last is a checksum.
//!
//! Every cell says what it is and whom it belongs to, so damage costs only the cells that it hits.

pub const WORDS: usize = 16;
pub const BYTES: usize = 8 * WORDS;
/// The index of the checksum.
pub const CHECK: usize = WORDS - 1;

pub type Cell = [u64; WORDS];

/// The lowest byte of a cell. The file's header has its own, and an unused cell has 0.
pub mod kind {
    /// An [`Entry`](super::super::entry::Entry).
    pub const CALL: u8 = 1;
    /// The name of a thread.
    pub const THREAD: u8 = 2;
    /// A piece of the description of a function.
    #[cfg(feature = "output")]
    pub const FUNCTION: u8 = 3;
    /// What has become of the process.
    #[cfg(feature = "output")]
    pub const STATE: u8 = 4;
}

/// The first outputs of SplitMix64.
const KEYS: Cell = {
    let (mut keys, mut index) = ([0; WORDS], 0);
    while index < WORDS {
        let mut key = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        keys[index] = key ^ key >> 31;
        index += 1;
    }
    keys
};

/// What the words at `index` and after it add to the checksum, which is a sum so that a change to
/// one pair needs no look at the others.
#[inline(always)]
pub fn share(index: usize, first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ KEYS[index]) * u128::from(second ^ KEYS[index + 1]);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub fn sealed(mut cell: Cell) -> Cell {
    cell[CHECK] = 0;
    let shares = (0..WORDS / 2).map(|pair| share(2 * pair, cell[2 * pair], cell[2 * pair + 1]));
    cell[CHECK] = shares.fold(0, u64::wrapping_add);
    cell
}

/// `None` if it is unused, torn or damaged.
#[cfg(feature = "output")]
pub fn kind_of(cell: &Cell) -> Option<u8> {
    (cell[0] != 0 && sealed(*cell)[CHECK] == cell[CHECK]).then_some(cell[0] as u8)
}

#[cfg(feature = "output")]
pub fn to_bytes(cell: &Cell) -> [u8; BYTES] {
    std::array::from_fn(|index| cell[index / 8].to_le_bytes()[index % 8])
}

pub fn from_bytes(bytes: &[u8; BYTES]) -> Cell {
    std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))
}

/// Up to `TEXT_BYTES` of a text that belongs to a thread or a function.
#[derive(Clone, Copy)]
pub struct Piece {
    pub owner: u32,
    /// Its place among the pieces of the text.
    pub index: u16,
    length: u8,
    bytes: [u8; TEXT_BYTES],
}

pub const TEXT_BYTES: usize = BYTES - 16;

impl Piece {
    pub const fn new(owner: u32, index: u16) -> Self {
        Self { owner, index, length: 0, bytes: [0; TEXT_BYTES] }
    }

    /// Gives what does not fit.
    pub fn append<'a>(&mut self, text: &'a [u8]) -> &'a [u8] {
        let room = &mut self.bytes[usize::from(self.length)..];
        let (taken, rest) = text.split_at(text.len().min(room.len()));
        room[..taken.len()].copy_from_slice(taken);
        self.length += taken.len() as u8;
        rest
    }

    pub fn text(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length).min(TEXT_BYTES)]
    }

    pub fn encode(&self, kind: u8) -> Cell {
        let mut bytes = [0; BYTES];
        bytes[8..][..TEXT_BYTES].copy_from_slice(&self.bytes);
        let mut cell = from_bytes(&bytes);
        cell[0] = u64::from(kind)
            | u64::from(self.length) << 8
            | u64::from(self.index) << 16
            | u64::from(self.owner) << 32;
        sealed(cell)
    }

    #[cfg(feature = "output")]
    pub fn decode(cell: &Cell) -> Self {
        let (head, bytes) = (cell[0], to_bytes(cell));
        let bytes = std::array::from_fn(|index| bytes[8 + index]);
        Self {
            owner: (head >> 32) as u32,
            index: (head >> 16) as u16,
            length: (head >> 8) as u8,
            bytes,
        }
    }
}
