//! What is measured about a request and a tool, and how much each measure counts.
//!
//! `tuning/fit_ranker.py` fits the weights.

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
    Stem = 1.11,
    /// BM25 of their meanings, which synonyms share.
    Meaning = 1.19,
    /// BM25 of things that the request's words can also mean, for words that the tool lacks.
    Near = 1.06,
    /// BM25 of words that begin or are spelt like one that the catalog lacks.
    Spelling = 0.90,
    /// Words that the name has in the very same form: `tags`, and not `tag`.
AsWritten = 0.70,
    /// Rarity of the words found in the first sentence or in `use_when`.
    InOpening = 0.96,
    /// Rarity of the words found in the parameters.
    InParameters = 1.13,
    /// Rarity of the words found anywhere, however long the text.
    Anywhere = 1.09,
    /// Rarity of the pairs of neighbouring words that both have.
    Pair = 0.97,
    /// Small words, such as `off`, that the name has too.
    SmallWord = 0.27,
    /// The share of the name, by rarity, that the request has.
    NameCovered = 0.82,
    /// Rarity of the name's words that the request lacks.
    NameMissed = -0.48,
    /// The share of the first sentence, by rarity, that the request has.
    OpeningCovered = 0.33,

    /// What the request acts on is what the tool acts on.
    SameObject = 0.95,
    /// The request has what the tool acts on.
    ObjectAsked = 0.10,
    /// The request has a word that excludes one of the name's, as `next` does `previous`.
    Opposed = -0.21,

    /// The request's verb and the tool's name the same action.
    SameAction = 0.05,
    /// They name actions that one request can ask for, as `get` and `list` do.
    FittingAction = 0.61,
    /// One reads and the other changes something.
    WrongEffect = -2.04,
    /// Both are about one thing, or both about many.
    SameNumber = 1.06,
    /// One is about one thing and the other about many.
    WrongNumber = -0.42,
    /// The tool is deprecated.
    Deprecated = -2.00,
    /// The request has the tool's name, as it is written.
    Named = 7.63,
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
