//! Changes JSON as a tree, since nearly every change to its bytes ends at the parser.

use fastrand::Rng;
use serde_json::Value;

/// Changes the first `size` bytes of `data`, and gives their new number.
///
/// Each line of `words` is a key or a string, or else JSON to use as a value.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32, words: &str) -> usize {
    let mut dice = Rng::with_seed(seed.into());
    if dice.u8(..8) > 0
        && let Ok(mut root) = serde_json::from_slice::<Value>(&data[..size])
    {
        change(&mut root, &mut dice, &Vec::from_iter(words.lines()));
        let text = root.to_string();
        if text.len() <= most {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, most)
}

fn change(root: &mut Value, dice: &mut Rng, words: &[&str]) {
    let word = words[dice.usize(..words.len())];
    let new = match dice.u8(..8) {
        0 => pick(root, dice).clone(),
        1 => pick(root, dice).to_string().into(),
        _ => word.parse().unwrap_or_else(|_| word.into()),
    };
    let is_key = |word: &&&str| word.parse::<Value>().is_err();
    let key = dice.choice(Vec::from_iter(words.iter().filter(is_key)));
    match (pick(root, dice), new, dice.u8(..8)) {
        (Value::Object(entries), _, 0) if !entries.is_empty() => {
            let mut place = dice.usize(..entries.len()) + 1;
            entries.retain(|_, _| {
                place = place.wrapping_sub(1);
                place != 0
            });
        }
        (Value::Object(entries), Value::Object(more), 1..=5) => entries.extend(more),
        (Value::Object(entries), new, 1..=6) => {
            entries.insert(key.map_or("", |key| key).to_owned(), new);
        }
        (Value::Array(items), _, 0) => drop(items.pop()),
        (Value::Array(items), new, 1..=6) => items.insert(dice.usize(..=items.len()), new),
        (Value::String(text), Value::String(more), 0..=2) => text.push_str(&more),
        (old, new, _) => *old = new,
    }
}

/// Any part of a value, each as likely as the next.
fn pick<'a>(value: &'a mut Value, dice: &mut Rng) -> &'a mut Value {
    let mut place = dice.usize(..count(value));
    let mut value = value;
    while place > 0 {
        place -= 1;
        let parts: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(entries) => entries.values_mut().collect(),
            _ => unreachable!("a scalar is one part"),
        };
        let holds_place = |part: &&mut Value| {
            let rest = place.checked_sub(count(part));
            place = rest.unwrap_or(place);
            rest.is_none()
        };
        value = parts.into_iter().find(holds_place).expect("a counted part");
    }
    value
}

fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(entries) => entries.values().map(count).sum(),
        _ => 0,
    }
}
