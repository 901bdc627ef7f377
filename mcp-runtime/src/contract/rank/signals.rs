//! What is measured about a request and a tool, and how much each measure counts.

use std::ops::{AddAssign, Index, IndexMut};

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident = $weight:expr,)*) => {
        /// One measure of how well a tool fits a request.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Signal {
            $($(#[$doc])* $name,)*
        }

        impl Signal {
            /// Every signal.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// What one unit of it adds to a score.
            pub fn weight(self) -> f64 {
                match self {
                    $(Self::$name => $weight,)*
                }
            }
        }
    };
}

signals! {
    /// BM25 of the request's words, in any inflection.
    Stem = 1.0,
    /// BM25 of their meanings, which synonyms share.
    Meaning = 1.0,
    /// BM25 of things that the request's words can also mean, for words that the tool lacks.
    Near = 0.5,
    /// BM25 of words that begin or are spelt like one that the catalog lacks.
    Spelling = 0.8,
    /// Rarity of the words found in the name.
    InName = 0.5,
    /// Rarity of the words found in the first sentence or in `use_when`.
    InOpening = 0.3,
    /// Rarity of the words found in the parameters.
    InParameters = 0.3,
    /// Rarity of the words found anywhere, however long the text.
    Anywhere = 0.3,
    /// Rarity of the pairs of neighbouring words that both have.
    Pair = 0.5,
    /// Small words, such as `off`, that the name has too.
    SmallWord = 0.1,
    /// The share of the name, by rarity, that the request has.
    NameCovered = 1.0,
    /// Rarity of the name's words that the request lacks.
    NameMissed = -0.2,
    /// The share of the first sentence, by rarity, that the request has.
    OpeningCovered = 0.3,
    /// What the request acts on is in the tool's name.
    ObjectInName = 0.3,
    /// What the request acts on is what the tool acts on.
    SameObject = 0.5,
    /// The request has what the tool acts on.
    ObjectAsked = 0.3,
    /// The request has a word that excludes one of the name's, as `next` does `previous`.
    Opposed = -0.5,
    /// Rarity of the words that the tool has only where it says what it is not for.
    Denied = -0.1,
    /// The request's verb and the tool's name the same action.
    SameAction = 0.7,
    /// They name actions that one request can ask for, as `get` and `list` do.
    FittingAction = 0.5,
    /// One reads and the other changes something.
    WrongEffect = -0.5,
    /// Both are about one thing, or both about many.
    SameNumber = 0.3,
    /// One is about one thing and the other about many.
    WrongNumber = -0.1,
    /// The tool is deprecated.
    Deprecated = -1.0,
    /// The request has the tool's name, as it is written.
    Named = 6.0,
}

/// A value for each [`Signal`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Signals([f64; Signal::ALL.len()]);

impl Signals {
    /// The weighted sum.
    pub fn score(&self) -> f64 {
        Signal::ALL
            .iter()
            .map(|signal| self[*signal] * signal.weight())
            .sum()
    }
}

impl Index<Signal> for Signals {
    type Output = f64;

    fn index(&self, signal: Signal) -> &f64 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f64 {
        &mut self.0[signal as usize]
    }
}

impl AddAssign for Signals {
    fn add_assign(&mut self, other: Self) {
        for (sum, value) in self.0.iter_mut().zip(other.0) {
            *sum += value;
        }
    }
}
