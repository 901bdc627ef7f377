//! Random manifests with awkward names and nested types. They are written as JSON, which is YAML too.

use serde_json::{Map, Value, json};

use crate::dice::Dice;
use crate::values::{FORMATS, PATTERNS};

const TOOLS: &str = "type mod self crate super gen async try main lib tools types std core u32 str \
    mcp_runtime mcp_tool server state generated con test Ok 2fa 3d-view get.user getHTTPStatus list-all \
    v1 v2 v10 a_b ab _private x ctx args drop format rustfmt serde \
    a_tool_with_a_name_that_is_long_enough_to_wrap_its_signature \
    a_tool_whose_name_is_so_long_that_rustfmt_has_no_way_to_fit_the_first_line_of_its_signature_at_all";

const FIELDS: &str = "type self crate super gen fn match 2fa 1 $meta x-loc-lat ctx args 名称 größe userId \
    HTTPCode _id __v a.b filter[name] extra default value foo f state @ % ok none result deserializer \
    query limit a_parameter_with_a_long_name another_parameter_with_a_name_that_is_longer_still";

const TYPES: &str = "Option Result Vec Box String Some None Ok Err Default Debug Clone Serialize Value \
    Object Context State ToolError Args Output Tool Config Manifest Self S D Product order_line 商品 3D";

const MEMBERS: [&str; 30] = [
    "<",
    ">",
    "<=",
    "+1",
    "-1",
    "1",
    "1.5",
    "15",
    "5m",
    "5M",
    "*/*",
    "image/*",
    "",
    " ",
    "a-b",
    "a_b",
    "A B",
    "self",
    "Self",
    "NO",
    "null",
    "c++",
    "c#",
    "红",
    "👍",
    "say \"hi\"",
    "back\\slash",
    "{x}",
    "²",
    "Error",
];

const TEXTS: [&str; 12] = [
    "Plain words.",
    "Ends a comment */ and opens /* one, with \"quotes\" and a \\ backslash.",
    "{{ template }} {% if %} ${HOME} {0}",
    "A block:\n\n    not_rust();\n\nAnd a fence:\n```\npanic!()\n```",
    "- one\n- two\nlazy continuation\n\t1. tab",
    "[link] [`Missing`] <b>tag Vec<T> `odd [a]: b",
    "See https://example.com/a_b?c=[1], or (http://example.com).",
    "/ starts with a slash",
    "> quoted\rand \u{202E}reversed\u{200B}",
    "1. A line that is long enough to be wrapped, so that the next one might begin with a dash - - - - - - - - - - like a list",
    "按关键词搜索商品。",
    "~~~",
];

fn words(list: &str) -> Vec<&str> {
    list.split_whitespace().collect()
}

pub(crate) fn random(dice: &mut Dice, tools: usize) -> Value {
    let names = dice.several(&words(TYPES), 14);
    let mut types = Map::new();
    for (at, name) in names.iter().enumerate() {
        // A few earlier types and itself, so that inlined schemas stay small.
        let mut maker = Maker {
            dice,
            known: &names[..at.min(4)],
            itself: Some(name),
        };
        types.insert((*name).to_owned(), maker.ty(2));
    }
    let chosen = dice.several(&words(TOOLS), tools);
    let mut maker = Maker {
        dice,
        known: &names,
        itself: None,
    };
    let tools: Value = chosen.into_iter().map(|name| maker.tool(name)).collect();
    json!({"server": {"name": "random"}, "types": types, "tools": tools})
}

struct Maker<'a> {
    dice: &'a mut Dice,
    known: &'a [&'a str],
    /// The named type that is being made, which may hold itself where a value can end.
    itself: Option<&'a str>,
}

impl Maker<'_> {
    fn tool(&mut self, name: &str) -> Value {
        let count = self.dice.below(8);
        let mut tool = json!({
            "name": name,
            "description": self.dice.pick(&TEXTS),
            "effect": "read",
            "parameters": self.fields(count, 2),
            "additional_properties": self.dice.one_in(8),
        });
        match self.dice.below(4) {
            0 => {}
            1 => tool["returns"] = "content".into(),
            _ => tool["returns"] = self.ty(2),
        }
        tool
    }

    fn fields(&mut self, count: usize, depth: usize) -> Value {
        let names = self.dice.several(&words(FIELDS), count);
        names
            .into_iter()
            .map(|name| (name, self.field(depth)))
            .collect()
    }

    fn field(&mut self, depth: usize) -> Value {
        let presence = self.dice.below(3);
        let mut field = if presence == 0 {
            self.part(depth)
        } else {
            self.ty(depth)
        };
        match (presence, self.default_for(&field)) {
            (0, _) => field["optional"] = true.into(),
            (1, Some(default)) => field["default"] = default,
            _ => {}
        }
        field
    }

    fn default_for(&mut self, ty: &Value) -> Option<Value> {
        let lacks = |keys: &[&str]| keys.iter().all(|key| ty.get(key).is_none());
        if ty["nullable"] == true && self.dice.one_in(2) {
            return Some(Value::Null);
        }
        Some(match ty["type"].as_str() {
            None => ty.get("const").or(ty["enum"].get(0))?.clone(),
            Some("string") if lacks(&["format", "pattern", "min_length"]) => {
                self.dice.pick(&TEXTS).into()
            }
            Some("number") => self.dice.pick(&[json!(3), json!(2.5)]),
            Some("integer" | "u8" | "i16" | "u32" | "u64") => json!(3),
            Some("boolean") => json!(true),
            Some("array") if lacks(&["min_items"]) => json!([]),
            Some("map") => json!({}),
            Some("any") => json!({"a": [1, "\"two\""]}),
            _ => return None,
        })
    }

    /// A type for a place that can be left empty.
    fn part(&mut self, depth: usize) -> Value {
        match self.itself {
            Some(name) if self.dice.one_in(3) => json!({"type": name}),
            _ => self.ty(depth),
        }
    }

    fn ty(&mut self, depth: usize) -> Value {
        let mut ty = if depth > 0 && self.dice.one_in(2) {
            self.compound(depth - 1)
        } else {
            self.simple()
        };
        if self.dice.one_in(3) {
            ty["description"] = self.dice.pick(&TEXTS).into();
        }
        for (flag, times) in [("nullable", 6), ("sensitive", 10)] {
            if self.dice.one_in(times) {
                ty[flag] = true.into();
            }
        }
        ty
    }

    fn compound(&mut self, depth: usize) -> Value {
        let count = 1 + self.dice.below(3);
        match self.dice.below(6) {
            0 => json!({"type": "array", "items": self.part(depth)}),
            1 => {
                json!({"type": "array", "items": self.ty(depth), "min_items": 1, "max_items": 3, "unique_items": self.dice.one_in(2)})
            }
            2 => json!({"type": "map", "values": self.part(depth)}),
            3 => json!({"one_of": (0..=count).map(|_| self.ty(depth)).collect::<Value>()}),
            _ => {
                json!({"type": "object", "fields": self.fields(count, depth), "additional_properties": self.dice.one_in(4)})
            }
        }
    }

    fn simple(&mut self) -> Value {
        let dice = &mut *self.dice;
        let count = 1 + dice.below(8);
        let scalars = [
            json!(1),
            json!(-2),
            json!(2.5),
            json!(true),
            json!("1"),
            json!("true"),
            json!(0),
            json!(u64::MAX),
        ];
        match dice.below(17) {
            0 => json!({"type": "string", "format": dice.pick(&FORMATS).0}),
            1 => json!({"type": "string", "pattern": dice.pick(&PATTERNS).0}),
            2 => json!({"type": "string", "min_length": 2, "max_length": 4}),
            3 => json!({"type": dice.pick(&["integer", "u8", "i16", "u32", "u64"])}),
            4 => {
                json!({"type": dice.pick(&["integer", "u8", "number"]), "minimum": 1, "exclusive_maximum": 10})
            }
            5 => json!({"type": "number", "exclusive_minimum": -0.5, "maximum": 7.25}),
            6 => json!({"type": dice.pick(&["number", "boolean"])}),
            7 => json!({"type": dice.pick(&["any", "object"])}),
            8 | 9 => json!({"enum": dice.several(&MEMBERS, count)}),
            10 => json!({"enum": dice.several(&scalars, count)}),
            11 => json!({"const": dice.pick(&scalars)}),
            12..=14 if !self.known.is_empty() => json!({"type": dice.pick(self.known)}),
            _ => json!({"type": "string"}),
        }
    }
}
