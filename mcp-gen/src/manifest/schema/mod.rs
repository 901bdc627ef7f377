//! The manifest's JSON Schema. Editors show the doc comments of these types.

#![allow(dead_code, reason = "the types exist only to derive the schema")]

mod offers;

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::keys::SPELLINGS;
use super::types::built_in_names;
use crate::contract::schema::Format;
use crate::lint::hosts::HOSTS;

/// The JSON Schema of a manifest, for editors.
pub fn json_schema() -> Value {
    // Draft 7 is the one that every YAML editor reads.
    SchemaSettings::draft07()
        .with_transform(RecursiveTransform(refuse_null))
        .with_transform(RecursiveTransform(add_other_keys))
        .into_generator()
        .into_root_schema_for::<Manifest>()
        .to_value()
}

/// An `Option` here is a key that may be left out, not one that may be null.
fn refuse_null(schema: &mut Schema) {
    if let Some(Value::Array(kinds)) = schema.get_mut("type") {
        kinds.retain(|kind| kind != "null");
    }
    if let Some(Value::Array(branches)) = schema.get_mut("anyOf") {
        branches.retain(|branch| *branch != json!({"type": "null"}));
    }
}

/// Lets each map with fixed keys take their other spellings, and the team's own keys.
fn add_other_keys(schema: &mut Schema) {
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return;
    };
    for (other, ours) in SPELLINGS {
        if let Some(property) = properties.get(*ours).cloned() {
            properties.insert((*other).to_owned(), property);
        }
    }
    schema.insert(
        "patternProperties".into(),
        json!({"^x-(?!mcp-header$)": {}}),
    );
    schema.insert("additionalProperties".into(), false.into());
}

/// Declares a type whose schema is written out, and inlined wherever it is used.
macro_rules! inline {
    ($name:ident $(<$item:ident>)?, |$generator:pat_param| $schema:tt) => {
        struct $name$(<$item>($item))?;

        impl$(<$item: JsonSchema>)? JsonSchema for $name$(<$item>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                [stringify!($name) $(, &$item::schema_name())?].concat().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

// Where text is expected, any scalar is taken as it was written.
inline!(Text, |_| {"type": ["string", "number", "boolean"]});
inline!(Name, |_| {"type": ["string", "number", "boolean"], "minLength": 1, "maxLength": 128});
inline!(Count, |_| {"type": "integer", "minimum": 0});
inline!(Number, |_| {"type": "number"});
inline!(Version, |_| {"type": "integer", "minimum": 1, "maximum": 1});
// A key with nothing after it is an empty collection.
inline!(Nothing, |_| {"const": null});
inline!(List<T>, |g| {"anyOf": [g.subschema_for::<Vec<T>>(), {"const": null}]});
inline!(Map<T>, |g| {"anyOf": [g.subschema_for::<BTreeMap<String, T>>(), {"const": null}]});
inline!(Texts, |g| {"anyOf": [g.subschema_for::<List<Text>>(), g.subschema_for::<Text>()]});
inline!(TypeName, |_| {"anyOf": [{"enum": built_in_names().collect::<Vec<_>>()}, {"type": "string"}]});
inline!(FormatName, |_| {"anyOf": [{"enum": Format::all().map(Format::name).collect::<Vec<_>>()}, {"type": "string"}]});
inline!(HostId, |_| {"enum": HOSTS.iter().map(|host| host.id).collect::<Vec<_>>()});
inline!(Budget, |_| {"type": "integer", "minimum": 1});
inline!(Synonyms, |g| {"type": "array", "items": g.subschema_for::<Text>(), "minItems": 2});
inline!(Env, |g| {
    "anyOf": [{
        "type": "object",
        "patternProperties": {
            "^[A-Za-z_][A-Za-z0-9_]*$": g.subschema_for::<Either<Variable, Nothing>>(),
            "^x-": {},
        },
        "additionalProperties": false,
    }, {"const": null}]
});

#[derive(JsonSchema)]
#[schemars(untagged, inline, rename = "Either{A}Or{B}")]
enum Either<A, B> {
    First(A),
    Second(B),
}

/// The tools, resources and prompts of an MCP server. A file that another includes has no `server`.
#[derive(JsonSchema)]
#[schemars(title = "mcp-gen manifest")]
struct Manifest {
    /// The version of this format. Absent means 1.
    manifest: Option<Version>,
    /// The server itself. Required in the main manifest.
    server: Option<Server>,
    /// Files with more types, tools, resources and prompts, relative to this one. Patterns such as `tools/*.yaml` work.
    include: Option<Texts>,
    /// Types that tools and other types use by name.
    types: Option<Map<Either<TypeName, NamedType>>>,
    /// The tools, in the order in which they are listed to clients.
    tools: Option<List<Tool>>,
    /// What an application can read and attach.
    resources: Option<List<offers::Resource>>,
    /// Messages that a user can choose to start with.
    prompts: Option<List<offers::Prompt>>,
    /// What `mcp-gen lint` checks. Only the main manifest has it.
    lint: Option<Either<Lint, Nothing>>,
}

#[derive(JsonSchema)]
struct Lint {
    /// Levels by rule name, in place of the rules' own. `mcp-gen explain` lists the rules.
    rules: Option<Map<LintLevel>>,
    /// Groups of words that mean the same to your team.
    synonyms: Option<List<Synonyms>>,
    /// The hosts whose limits the server must keep to.
    hosts: Option<Either<List<HostId>, HostId>>,
    /// The most tokens that the list of tools may cost.
    max_tokens: Option<Budget>,
    /// The most tools that the server may list.
    max_tools: Option<Budget>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum LintLevel {
    /// The rule does not run.
    Off,
    /// Its findings fail the run only under `--deny-warnings`.
    Warning,
    /// Its findings fail the run.
    Error,
}

#[derive(JsonSchema)]
struct Server {
    /// The name that clients see, and that of the crate and the binary.
    name: Name,
    /// The server's own version. The default is 0.1.0.
    version: Option<Name>,
    /// The name that people see.
    title: Option<Text>,
    /// What the server is for, for people.
    description: Option<Text>,
    /// How to use the server, for models.
    instructions: Option<Text>,
    /// Icons that a host may show.
    icons: Option<List<Icon>>,
    /// The language of the words added to descriptions and approval questions.
    language: Option<Language>,
    /// The crate's name, when it must differ from the server's.
    #[schemars(rename = "crate")]
    crate_name: Option<Name>,
    /// The environment variables that the server reads, by name.
    env: Option<Env>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Language {
    En,
    Zh,
}

#[derive(JsonSchema)]
struct Variable {
    /// What to set it to.
    description: Option<Text>,
    /// The server starts without it.
    optional: Option<bool>,
    /// Its value when it is not set.
    default: Option<Text>,
    /// Its value is a secret.
    sensitive: Option<bool>,
}

#[derive(JsonSchema)]
struct Icon {
    /// An `https:` or `data:` address.
    src: Text,
    /// The image's media type, such as `image/png`.
    mime_type: Option<Text>,
    /// Sizes such as `48x48`, or `any`.
    sizes: Option<Texts>,
    /// The background that it is drawn for.
    theme: Option<Theme>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Theme {
    Light,
    Dark,
}

#[derive(JsonSchema)]
struct Tool {
    /// The name that a model calls it by.
    name: Name,
    /// The name that people see.
    title: Option<Text>,
    /// What it does and what it returns. A model chooses a tool by these words.
    description: Either<Text, Nothing>,
    /// The case that belongs to this tool. Served as "Use when ...".
    use_when: Option<Text>,
    /// Sibling tools, each with its case. Served as "Use TOOL instead when ...".
    use_instead: Option<Map<Text>>,
    /// What a call does to the world.
    effect: Option<Effect>,
    /// Who must agree to a call. The default is `never` for `effect: read`, and otherwise `always`.
    approval: Option<Either<Level, Approval>>,
    /// A repeated call has no further effect.
    idempotent: Option<bool>,
    /// It reaches beyond a closed system. The default is true.
    open_world: Option<bool>,
    /// The parameters, by name.
    parameters: Option<Map<Either<TypeName, Field>>>,
    /// Types whose fields become parameters too.
    extends: Option<Texts>,
    /// Accept arguments that are not declared.
    additional_properties: Option<bool>,
    /// The result's type, or `content` for images, audio and resources. Absent means text.
    returns: Option<Either<TypeName, Type>>,
    /// Requests that should reach this tool.
    examples: Option<List<Example>>,
    /// The group that `--toolsets` selects.
    toolset: Option<Name>,
    /// It stays listed when tools are found through search.
    pinned: Option<bool>,
    /// Old names, which can be called and are not listed.
    aliases: Option<Texts>,
    /// A sentence that says what to use now.
    deprecated: Option<String>,
    /// OAuth scopes, all of which a caller needs.
    scopes: Option<Texts>,
    /// How long a call may run, with a unit: `30s`, `5min`.
    timeout: Option<String>,
    /// How often one caller may call: `10/min`.
    rate_limit: Option<String>,
    /// Icons that a host may show.
    icons: Option<List<Icon>>,
    /// Entries for the tool's `_meta`.
    meta: Option<Map<Value>>,
    /// Lint rules that this tool is excused from, each with the reason.
    allow: Option<Map<Text>>,
    /// The name of the Rust function.
    rust_name: Option<Name>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Effect {
    /// Changes nothing.
    Read,
    /// Adds or changes something, and destroys nothing.
    Write,
    /// May delete or overwrite.
    Destructive,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Level {
    /// Runs at once.
    Never,
    /// The host is told to ask; the server does not.
    Host,
    /// The server asks when a `when` rule or the Rust policy says so.
    Conditional,
    /// The server always asks.
    Always,
}

#[derive(JsonSchema)]
struct Approval {
    /// Who must agree.
    level: Level,
    /// For `conditional`: ask if any of these rules matches.
    when: Option<List<Rule>>,
    /// The server has a Rust policy for this tool.
    policy: Option<bool>,
    /// The question, with `{parameter}` placeholders. Write `{{` and `}}` for braces.
    message: Option<Text>,
    /// What the model should do after a no.
    on_decline: Option<Text>,
}

/// A `parameter` with one test, or `all`.
#[derive(JsonSchema)]
struct Rule {
    /// A parameter's name, or a path such as `files[].path`.
    parameter: Option<Text>,
    /// Matches a greater number.
    above: Option<Number>,
    /// Matches a smaller number.
    below: Option<Number>,
    /// Matches this value.
    equals: Option<Value>,
    /// Matches any of these values.
    one_of: Option<Vec<Value>>,
    /// Matches every value but these.
    not_one_of: Option<Vec<Value>>,
    /// Whether an absent or null value matches (`ask`, the default) or not (`allow`).
    if_absent: Option<IfAbsent>,
    /// Rules that must all match.
    all: Option<Vec<Rule>>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum IfAbsent {
    Ask,
    Allow,
}

#[derive(JsonSchema)]
struct Example {
    /// What a user might say.
    ask: Option<Text>,
    /// The arguments that answer it.
    arguments: Option<Map<Value>>,
    /// What the result must contain.
    expect: Option<Value>,
}

#[derive(JsonSchema)]
struct Type {
    /// A built-in type, or a name from `types`.
    r#type: Option<Either<TypeName, Vec<Value>>>,
    /// What the value means.
    description: Option<Text>,
    /// The name that people see.
    title: Option<Text>,
    /// Sample values.
    examples: Option<List<Value>>,
    /// Null is a value too.
    nullable: Option<bool>,
    /// Keep the value out of logs and approval questions.
    sensitive: Option<bool>,
    /// Your own Rust type, such as `uuid::Uuid`, in place of a generated one.
    rust_type: Option<Text>,
    /// A string's format.
    format: Option<FormatName>,
    /// An ECMAScript regular expression that a string must match somewhere.
    pattern: Option<Text>,
    /// The fewest characters.
    min_length: Option<Count>,
    /// The most characters.
    max_length: Option<Count>,
    /// The lowest number.
    minimum: Option<Number>,
    /// The highest number.
    maximum: Option<Number>,
    /// The number must be above this.
    exclusive_minimum: Option<Number>,
    /// The number must be below this.
    exclusive_maximum: Option<Number>,
    /// The type of an array's items.
    items: Option<Box<Either<TypeName, Type>>>,
    /// The fewest items.
    min_items: Option<Count>,
    /// The most items.
    max_items: Option<Count>,
    /// No item may repeat.
    unique_items: Option<bool>,
    /// An object's fields, by name.
    fields: Option<Box<Map<Either<TypeName, Field>>>>,
    /// Types whose fields this object has too.
    extends: Option<Texts>,
    /// Accept keys that are not declared. With no `fields`, a type here makes a map.
    additional_properties: Option<Box<Either<bool, Type>>>,
    /// The values that are allowed.
    r#enum: Option<Vec<Either<Text, Nothing>>>,
    /// The one value that is allowed.
    r#const: Option<Text>,
    /// The type of a map's values.
    values: Option<Box<Either<TypeName, Type>>>,
    /// Types, of which the first that fits is taken.
    one_of: Option<Vec<Either<Either<TypeName, Nothing>, Type>>>,
    /// Raw JSON Schema, for what no other key can say.
    schema: Option<BTreeMap<String, Value>>,
    /// On a field, whether it must be sent. Beside `fields`, a list of those that must.
    required: Option<Either<bool, Vec<Text>>>,
}

#[derive(JsonSchema)]
struct NamedType {
    #[schemars(flatten)]
    ty: Type,
    /// The name of the Rust type.
    rust_name: Option<Name>,
}

#[derive(JsonSchema)]
struct Field {
    #[schemars(flatten)]
    ty: Type,
    /// It may be left out.
    optional: Option<bool>,
    /// Its value when it is left out.
    default: Option<Value>,
    /// Clients also send it in the HTTP header `Mcp-Param-NAME`.
    header: Option<Name>,
    /// The name of the Rust parameter or field.
    rust_name: Option<Name>,
}

#[cfg(test)]
mod tests;
