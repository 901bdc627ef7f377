//! What a tool promises about approval.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::schema::{compare_numbers, equal};
use super::{Effect, is_default};

/// Who must agree before a tool runs, from the weakest promise to the strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Runs at once.
    Never,
    /// The host is told to ask; the server does not.
    Host,
    /// The server asks when a rule or the team's policy says so.
    Conditional,
    /// The server always asks.
    #[default]
    Always,
}

impl Level {
    /// The level of a tool that does not state one.
    pub fn implied_by(effect: Option<Effect>) -> Self {
        if effect == Some(Effect::Read) {
            Self::Never
        } else {
            Self::Always
        }
    }

    /// Whether the server itself may ask before it runs the tool.
    pub fn is_guarded(self) -> bool {
        self >= Self::Conditional
    }

    /// The manifest's word for this level.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::Host => "host",
            Self::Conditional => "conditional",
            Self::Always => "always",
        }
    }
}

/// A tool's approval level with its rules and wording.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    /// The level.
    pub level: Level,
    /// For `conditional`: ask if any of these matches.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Vec<Rule>,
    /// The team has a Rust policy for this tool, and the server does not compile without it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: bool,
    /// The question's first line, with `{parameter}` placeholders.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<String>,
    /// What the model should do after a no.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_decline: Option<String>,
}

impl Approval {
    /// Whether the server may ask, by the level or by the team's policy.
    pub fn may_ask(&self) -> bool {
        self.level.is_guarded() || self.policy
    }
}

/// One entry of `when`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Rule {
    /// Matches if every rule in it does.
    All {
        /// The joined rules.
        all: Vec<Rule>,
    },
    /// Matches if a value at the path passes the test.
    Parameter {
        /// A parameter's name, or a path such as `files[].path`.
        parameter: String,
        /// The test.
        #[serde(flatten)]
        test: Test,
        /// What an absent or null value does.
        #[serde(default, skip_serializing_if = "is_default")]
        if_absent: IfAbsent,
    },
}

/// What a rule asks of a value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// It is greater than this.
    Above(Number),
    /// It is less than this.
    Below(Number),
    /// It is this.
    Equals(Value),
    /// It is one of these.
    OneOf(Vec<Value>),
    /// It is none of these.
    NotOneOf(Vec<Value>),
}

impl Test {
    /// A value that a test cannot judge, such as text where a number may also stand, passes: the server asks.
    pub fn passes(&self, value: &Value) -> bool {
        let is_among = |values: &[Value]| values.iter().any(|one| equal(one, value));
        match self {
            Self::Above(limit) => value
                .as_number()
                .is_none_or(|number| compare_numbers(number, limit).is_gt()),
            Self::Below(limit) => value
                .as_number()
                .is_none_or(|number| compare_numbers(number, limit).is_lt()),
            Self::Equals(one) => equal(one, value),
            Self::OneOf(values) => is_among(values),
            Self::NotOneOf(values) => !is_among(values),
        }
    }
}

/// What a rule makes of an absent or null value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IfAbsent {
    /// The rule matches.
    #[default]
    Ask,
    /// The rule does not match.
    Allow,
}
