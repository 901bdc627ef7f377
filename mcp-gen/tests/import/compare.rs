//! Compares a served tool with the one that it was imported from.

use std::collections::BTreeSet;

use mcp_gen::contract::schema::Schema;
use serde_json::Value;

use crate::dice::Dice;
use crate::values::{good, mutated};

/// How many generated arguments the original refused, and how many it took.
pub(crate) type Verdicts = [usize; 2];

pub(crate) fn assert_same(original: &Value, served: &Value) -> Verdicts {
    let name = &original["name"];
    assert_eq!(served["name"], *name);
    assert_eq!(
        served["description"],
        original["description"].as_str().unwrap_or_default(),
        "{name}"
    );
    let [theirs, ours] = [original, served].map(|tool| &tool["inputSchema"]);
    assert_eq!(parameters(ours), parameters(theirs), "{name}");
    assert_eq!(required(ours), required(theirs), "{name}");

    let judge = jsonschema::options()
        .should_validate_formats(true)
        .build(theirs)
        .unwrap();
    let validator = Schema::compile(ours.as_object().unwrap()).unwrap();
    // The generator knows only `anyOf`.
    let models = [theirs, ours].map(|it| {
        it.to_string()
            .replace("\"oneOf\":", "\"anyOf\":")
            .parse::<Value>()
            .unwrap()
    });
    let dice = &mut Dice::new(1);
    let mut verdicts = [0, 0];
    for round in 0..120 {
        let mut value = good(dice, &models[round % 2]);
        for _ in 0..round % 3 {
            value = mutated(dice, &value);
        }
        let Some(arguments) = value.as_object_mut() else {
            continue;
        };
        // A listed difference: an unknown argument is refused where the original does not say.
        if theirs["additionalProperties"].is_null() {
            arguments.retain(|key, _| theirs["properties"].get(key).is_some());
        }
        let is_valid = judge.is_valid(&value);
        verdicts[usize::from(is_valid)] += 1;
        if !is_valid {
            assert!(
                !validator.validate(&value).is_empty(),
                "{name} now takes {value}"
            );
        } else if !validator.validate(&value).is_empty() {
            // The other: null for what is optional is dropped before it is checked.
            let mut sent = value.clone();
            validator.coerce(&mut sent);
            let problems = validator.validate(&sent);
            assert!(
                problems.is_empty(),
                "{name} now refuses {value}: {problems:?}"
            );
            assert_eq!(without_nulls(sent), without_nulls(value), "{name}");
        }
    }
    verdicts
}

fn parameters(schema: &Value) -> Vec<&String> {
    schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys())
        .collect()
}

fn required(schema: &Value) -> BTreeSet<&str> {
    schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(entries) => {
            let kept = entries.into_iter().filter(|(_, value)| !value.is_null());
            kept.map(|(key, value)| (key, without_nulls(value)))
                .collect()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        // Coercion also writes `1.0` as `1`.
        Value::Number(number) => number.as_f64().into(),
        other => other,
    }
}
