//! What generated `Deserialize` implementations lean on.

use std::sync::OnceLock;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::contract::schema::{Schema, equal, excerpt};

/// The schema of a `one_of`. Serde alone would choose a branch by shape and ignore its constraints.
pub struct Branches {
    json: &'static str,
    schema: OnceLock<Result<Schema, String>>,
}

impl Branches {
    /// Keeps the schema's text, to compile on first use.
    pub const fn new(json: &'static str) -> Self {
        Self {
            json,
            schema: OnceLock::new(),
        }
    }

    /// Reads a value, and finds the first branch that it fits.
    pub fn pick<'de, D: Deserializer<'de>>(
        &self,
        deserializer: D,
    ) -> Result<(usize, Value), D::Error> {
        let schema = self.schema.get_or_init(|| {
            Schema::compile(&serde_json::from_str(self.json).map_err(|error| error.to_string())?)
        });
        let value = Value::deserialize(deserializer)?;
        let branch = schema.as_ref().map_err(Error::custom)?.branch(&value);
        Ok((
            branch.ok_or_else(|| Error::custom("the value fits none of the alternatives"))?,
            value,
        ))
    }
}

/// Reads a branch's value.
pub fn from_value<T: DeserializeOwned, E: Error>(value: Value) -> Result<T, E> {
    T::deserialize(value).map_err(E::custom)
}

/// Reads a default.
///
/// # Panics
///
/// If a `rust_type` refuses it. The generator has checked it against everything else.
pub fn from_json<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap_or_else(|error| {
        panic!("the manifest's default {json} does not fit its `rust_type`: {error}")
    })
}

/// Reads a value, and finds it in a JSON array of an enum's members.
pub fn member<'de, D: Deserializer<'de>>(
    deserializer: D,
    members: &str,
) -> Result<usize, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let list: Vec<Value> = serde_json::from_str(members).map_err(Error::custom)?;
    let position = list.iter().position(|member| equal(member, &value));
    position.ok_or_else(|| {
        Error::custom(format!(
            "expected one of {members}, got {}",
            excerpt(&value)
        ))
    })
}
