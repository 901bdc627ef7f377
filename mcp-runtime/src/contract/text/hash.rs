//! Tables for short keys. With the standard hasher, looking words up is most of the cost of reading.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hasher, RandomState};

/// A map whose keys are words, or what they mean.
pub type WordMap<K, V> = HashMap<K, V, WordHasher>;

/// A set of words, or of what they mean.
pub type WordSet<K> = HashSet<K, WordHasher>;

/// One multiplication for eight bytes. Each table has random keys, so no text can be written to collide.
#[derive(Debug, Clone, Copy)]
pub struct WordHasher {
    state: u64,
    key: u64,
}

impl Default for WordHasher {
    fn default() -> Self {
        let random = RandomState::new();
        Self {
            state: random.hash_one(0_u8),
            key: random.hash_one(1_u8) | 1,
        }
    }
}

impl BuildHasher for WordHasher {
    type Hasher = Self;

    #[inline]
    fn build_hasher(&self) -> Self {
        *self
    }
}

impl Hasher for WordHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (chunks, rest) = bytes.as_chunks();
        for chunk in chunks {
            self.write_u64(u64::from_le_bytes(*chunk));
        }
        let last = rest.iter().fold(1, |all, byte| all << 8 | u64::from(*byte));
        self.write_u64(last);
    }

    #[inline]
    fn write_u64(&mut self, value: u64) {
        let product = u128::from(self.state ^ value) * u128::from(self.key);
        self.state = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        // One more round, since a random multiplier may spread similar keys badly.
        let mut last = *self;
        last.write_u64(0);
        last.state
    }
}
