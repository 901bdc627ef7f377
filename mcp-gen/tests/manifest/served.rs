use mcp_gen::contract::schema::Schema;
use serde_json::{Value, json};

use super::{SERVER, clean, with_tool};

fn input(text: String) -> Value {
    clean(text).tools.remove(0).def.input_schema.into()
}

#[test]
fn each_type_is_served_in_its_portable_form() {
    let nothing = json!({"type": "null"});
    let string = json!({"type": "string"});
    for (written, served) in [
        ("string", string.clone()),
        ("any", json!({})),
        ("integer", json!({"type": "integer"})),
        (
            "u8",
            json!({"type": "integer", "minimum": 0, "maximum": 255}),
        ),
        (
            "{type: u8, minimum: 1, maximum: 300}",
            json!({"type": "integer", "minimum": 1, "maximum": 255}),
        ),
        (
            "{type: u8, exclusiveMinimum: 0}",
            json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 255}),
        ),
        (
            "{type: integer, default: 5.0}",
            json!({"type": "integer", "default": 5}),
        ),
        (
            "{type: string, default: 1.10}",
            json!({"type": "string", "default": "1.10"}),
        ),
        (
            "{type: string, sensitive: true, header: Key}",
            json!({"type": "string", "writeOnly": true, "x-mcp-header": "Key"}),
        ),
        (
            "{enum: [SE, NO, off]}",
            json!({"type": "string", "enum": ["SE", "NO", "off"]}),
        ),
        (
            "{type: string, enum: [01, true], default: 01}",
            json!({"type": "string", "enum": ["01", "true"], "default": "01"}),
        ),
        ("{enum: [1, a]}", json!({"enum": [1, "a"]})),
        ("{const: 2}", json!({"type": "integer", "const": 2})),
        (
            "{type: string, nullable: true, description: D}",
            json!({"anyOf": [string, nothing], "description": "D"}),
        ),
        (
            "{type: [string, 'null']}",
            json!({"anyOf": [string, nothing]}),
        ),
        (
            "{one_of: [string, boolean], nullable: true}",
            json!({"anyOf": [string, {"type": "boolean"}, nothing]}),
        ),
        (
            "{items: string, minItems: 1}",
            json!({"type": "array", "items": string, "minItems": 1}),
        ),
        (
            "{type: map, values: string}",
            json!({"type": "object", "additionalProperties": string}),
        ),
        (
            "object",
            json!({"type": "object", "additionalProperties": true}),
        ),
        (
            "{properties: {a: string, x-b: string}, required: [a]}",
            json!({"type": "object", "properties": {"a": string, "x-b": string}, "required": ["a"], "additionalProperties": false}),
        ),
    ] {
        let schema = input(with_tool(&format!("parameters: {{p: {written}}}")));
        assert_eq!(schema["properties"]["p"], served, "{written}");
    }
}

#[test]
fn a_parameter_is_required_unless_it_says_otherwise() {
    let schema = input(with_tool(
        "parameters: {a: string, b: {type: string, optional: true}, c: {type: string, default: x}, \
         d: {type: string, default: x, required: true}, e: {type: string, required: false}}",
    ));
    assert_eq!(schema["required"], json!(["a", "d"]));
}

#[test]
fn extends_takes_fields_in_order_and_local_ones_win() {
    let types = "types:\n  Issue: {extends: Repo, fields: {number: u32}}\n  Repo: {fields: {owner: string, repo: string}}\n";
    let schema = input(
        with_tool("extends: [Issue], parameters: {body: string, repo: {type: string, default: r}}")
            + types,
    );
    assert_eq!(schema["required"], json!(["owner", "number", "body"]));
    assert_eq!(schema["properties"]["repo"]["default"], "r");
}

#[test]
fn only_a_result_that_is_not_an_object_is_wrapped() {
    let types =
        "types:\n  Tree: {fields: {key: {type: string, sensitive: true}, kids: {items: Tree}}}\n";
    for (returns, wrapped) in [
        ("Tree", false),
        ("{values: u8}", false),
        ("{items: Tree}", true),
        ("{type: Tree, nullable: true}", true),
    ] {
        let def = clean(with_tool(&format!("returns: {returns}")) + types)
            .tools
            .remove(0)
            .def;
        let schema = Value::from(def.output_schema.unwrap());
        assert_eq!(def.wrapped_result, wrapped, "{returns}");
        assert_eq!(schema["type"], "object");
        assert_eq!(
            schema["properties"]
                .as_object()
                .unwrap()
                .contains_key("result"),
            wrapped
        );
        assert!(!schema.to_string().contains("writeOnly"));
    }
}

#[test]
fn references_resolve_in_recursive_types_and_embedded_schemas() {
    let schema = input(format!(
        "{SERVER}{}",
        r##"
types:
  树/x: {fields: {kids: {items: 树/x}}}
tools:
  - name: t
    description: Does it.
    parameters:
      tree: {type: 树/x, optional: true}
      a: {optional: true, schema: {$ref: "#/$defs/v", $defs: {v: {type: integer, multipleOf: 2}}}}
      b: {optional: true, schema: {$ref: "#/$defs/v", $defs: {v: {type: string}}}}
      c: {optional: true, schema: {type: array, items: {$ref: "#"}}}
"##
    ));
    let ours = Schema::compile(schema.as_object().unwrap()).unwrap();
    let oracle = jsonschema::validator_for(&schema).unwrap();
    for (value, valid) in [
        (
            json!({"tree": {"kids": [{"kids": []}]}, "a": 2, "b": "x", "c": [[], [[]]]}),
            true,
        ),
        (json!({"tree": {"kids": [{}]}}), false),
        (json!({"a": 3}), false),
        (json!({"b": 2}), false),
        (json!({"c": [{}]}), false),
    ] {
        assert_eq!(ours.validate(&value).is_empty(), valid, "{value}");
        assert_eq!(oracle.is_valid(&value), valid, "{value}");
    }
}

const FULL: &str = r#"
server:
  name: files
  version: 1.10
  title: Files
  icons: [{src: "https://example.com/i.png", mime_type: image/png, sizes: 48x48}]
  env:
    TOKEN: {description: A token., sensitive: true}
tools:
  - name: write_files
    description: |
      Write files in ${REGION}.
    use_when: >
      the user asks to save
    use_instead: {read_file: you only look}
    effect: destructive
    approval:
      level: conditional
      policy: true
      message: Write {files} {{now}}?
      when:
        - all:
            - {parameter: "files[].path", not_one_of: [1.10], if_absent: allow}
            - {parameter: "files[].size", above: 10}
    aliases: [save]
    scopes: files:write
    timeout: 30s
    rate_limit: 10/min
    meta: {example.com/owner: storage}
    parameters:
      files:
        items:
          properties:
            path: {type: string, minLength: 1}
            size: u8 # in blocks
    x-team: storage
"#;

#[test]
fn every_part_of_a_tool_is_served() {
    insta::assert_snapshot!(format!("{:#}", json!(clean(FULL).served())));
}

#[test]
fn places_cover_whole_values_under_our_spellings() {
    let tool = clean(FULL).tools.remove(0);
    let text = |path| &FULL[tool.places.get(path).unwrap().value.range()];
    assert_eq!(text("name"), "write_files");
    assert_eq!(text("use_instead"), "{read_file: you only look}");
    assert_eq!(text("use_instead/read_file"), "you only look");
    assert_eq!(text("parameters/files/items/fields/path/min_length"), "1");
    assert_eq!(
        text("parameters/files/items/fields"),
        "path: {type: string, minLength: 1}\n            size: u8"
    );
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let utf16: Vec<u8> = format!("\u{feff}{FULL}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let merged = format!(
        "x-base: &base {{timeout: 30s, effect: read}}{}",
        FULL.replace("timeout: 30s", "<<: *base")
    );
    let texts = [
        format!("\u{feff}{FULL}"),
        FULL.replace('\n', "\r\n"),
        format!("---{FULL}---\n"),
        merged,
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(clean(saved).served(), clean(FULL).served());
    }
}

#[test]
fn an_integer_in_a_header_stays_in_the_protocols_range() {
    const MOST: i64 = (1 << 53) - 1;
    let problems = |keys: &str, number: i64| {
        let catalog = clean(with_tool(&format!("parameters: {{id: {{{keys}}}}}")));
        let schema =
            mcp_gen::contract::schema::Schema::compile(&catalog.tools[0].def.input_schema).unwrap();
        let found = schema.validate(&json!({"id": number}));
        found.iter().map(ToString::to_string).collect::<String>()
    };
    let wide = "type: integer, header: Id";
    for number in [MOST, 0, -MOST] {
        assert_eq!(problems(wide, number), "");
    }
    for number in [MOST + 1, -MOST - 1] {
        assert!(problems(wide, number).contains(&format!("(at least -{MOST}, at most {MOST})")));
        assert_eq!(problems("type: integer", number), "");
    }
    let unsigned = problems("type: u64, header: Id", MOST + 1);
    assert!(
        unsigned.contains(&format!("(at least 0, at most {MOST})")),
        "{unsigned}"
    );
    assert!(problems("type: u8, header: Id", 256).contains("(at least 0, at most 255)"));
}
