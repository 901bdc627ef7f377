//! Reads English and Chinese tool texts as words with meanings.

mod cues;
mod hash;
mod lexicon;
mod split;
pub mod verbs;
mod words;

pub use cues::{names_tool, says_when};
pub use hash::{WordHasher, WordMap, WordSet};
pub use lexicon::{Action, Class, Concept, Lexicon, Sense};
pub use split::{first_sentence, is_among, is_chinese, lower_ascii, sentences, split_name};
pub use words::Word;
