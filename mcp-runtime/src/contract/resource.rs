//! A resource's definition, and a prompt's.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Object, Timeout, is_default};

/// What resources and prompts have in common.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    /// The name on the wire.
    pub name: String,
    /// The name that people see.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// What it is.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Icons, in the protocol's form.
    #[serde(skip_serializing_if = "is_default")]
    pub icons: Vec<Value>,
    /// The team's own `_meta` entries.
    #[serde(skip_serializing_if = "is_default")]
    pub meta: Object,
    /// OAuth scopes, all of which a caller needs.
    #[serde(skip_serializing_if = "is_default")]
    pub scopes: Vec<String>,
    /// How long its handler may run.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Timeout>,
    /// The JSON Schema of its parameters, which arrive as text and are converted.
    pub input_schema: Object,
    /// The parameters that a handler completes. Enums and booleans need none.
    #[serde(skip_serializing_if = "is_default")]
    pub completions: Vec<String>,
}

impl Listing {
    fn served(&self, own: impl IntoIterator<Item = (&'static str, Option<Value>)>) -> Object {
        let common = [
            ("name", Some(self.name.as_str().into())),
            ("title", self.title.as_deref().map(Value::from)),
            (
                "description",
                (!self.description.is_empty()).then(|| self.description.as_str().into()),
            ),
            (
                "icons",
                (!self.icons.is_empty()).then(|| self.icons.clone().into()),
            ),
            (
                "_meta",
                (!self.meta.is_empty()).then(|| self.meta.clone().into()),
            ),
        ];
        common
            .into_iter()
            .chain(own)
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect()
    }

    /// Each parameter's name and schema.
    pub fn parameters(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.input_schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
    }
}

/// Something that an application can read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResourceDef {
    /// Its name, description and parameters.
    #[serde(flatten)]
    pub listing: Listing,
    /// Its URI, or a [`UriTemplate`](super::UriTemplate).
    pub uri: String,
    /// Its media type.
    #[serde(skip_serializing_if = "is_default")]
    pub mime_type: Option<String>,
    /// What it holds, unless a handler says.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Body>,
}

/// What a resource with no handler holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    /// Text, served as it is.
    Text(String),
    /// Bytes, in base64.
    Blob(String),
}

impl ResourceDef {
    /// Whether its URI has parameters.
    pub fn is_template(&self) -> bool {
        self.uri.contains('{')
    }

    /// As it stands in `resources/list` or in `resources/templates/list`.
    pub fn served(&self) -> Object {
        let key = if self.is_template() {
            "uriTemplate"
        } else {
            "uri"
        };
        self.listing.served([
            (key, Some(self.uri.as_str().into())),
            ("mimeType", self.mime_type.as_deref().map(Value::from)),
        ])
    }
}

/// Messages that a user can choose to start with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PromptDef {
    /// Its name, description and parameters.
    #[serde(flatten)]
    pub listing: Listing,
    /// Its messages, unless a handler makes them.
    #[serde(skip_serializing_if = "is_default")]
    pub messages: Option<Vec<MessageDef>>,
}

/// One message of a prompt with no handler.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessageDef {
    /// `user` or `assistant`.
    pub role: String,
    /// Its text, with `{parameter}` placeholders.
    pub text: String,
}

impl PromptDef {
    /// As it stands in `prompts/list`.
    pub fn served(&self) -> Object {
        let required = self
            .listing
            .input_schema
            .get("required")
            .and_then(Value::as_array);
        let arguments = self.listing.parameters().map(|(name, schema)| {
            let mut argument = json!({"name": name, "required": required.is_some_and(|names| names.iter().any(|one| one == name))});
            for key in ["title", "description"].into_iter().filter(|key| schema[key].is_string()) {
                argument[key] = schema[key].clone();
            }
            argument
        });
        self.listing
            .served([("arguments", Some(arguments.collect()))])
    }
}
