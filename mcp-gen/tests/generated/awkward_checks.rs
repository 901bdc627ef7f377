//! Runs inside the crate that is generated from awkward.yaml.

use awkward_names::generated::{Config, tools, types};
use mcp_runtime::serde_json::{from_value, to_value};
use mcp_runtime::{Nullable, json};

#[test]
fn wire_names_and_defaults_survive() {
    let sent = json!({"self": "a", "2fa": "123456", "ctx": null, "$meta": {"z": 1, "a": 2}});
    let args: tools::type_::Args = from_value(sent).unwrap();
    assert_eq!(args.ctx_, Nullable::Null);
    assert_eq!(args.order, types::PageOrder::Desc);
    assert_eq!(args.operator.to_string(), "*/*");
    assert_eq!(
        to_value(&args).unwrap().to_string(),
        r#"{"order":"desc","self":"a","2fa":"123456","$meta":{"z":1,"a":2},"x-loc-lat":-1.0,"ctx":null,"operator":"*/*","level":1}"#
    );
    assert_eq!(tools::type_::Args::default().x_loc_lat, -1.0);
}

#[test]
fn debug_hides_secrets() {
    let args: tools::type_::Args = from_value(json!({"self": "a", "2fa": "hunter2"})).unwrap();
    let shape: types::Shape = from_value(json!("#hunter2")).unwrap();
    let config = Config {
        api_key: "hunter2".into(),
        region: "north".into(),
        r#type: None,
    };
    let shown = format!("{args:?} {shape:?} {config:?}");
    assert!(!shown.contains("hunter2"), "{shown}");
    assert!(shown.contains("north"), "{shown}");
}

#[test]
fn one_of_follows_constraints() {
    let read = |value| from_value::<types::Shape>(value).unwrap();
    assert!(matches!(read(json!("#a")), types::Shape::StringAt2(_)));
    assert!(matches!(read(json!("a")), types::Shape::StringAt3(_)));
}

#[test]
fn other_keys_are_kept() {
    let args: tools::搜索::Args = from_value(json!({"关键词": "茶", "page": 2})).unwrap();
    assert_eq!(args.extra["page"], 2);
}

#[test]
fn namesakes_of_each_kind_keep_their_own_types() {
    use awkward_names::generated::{completions, prompts, resources};

    let read: resources::wipe::Args = from_value(json!({"disk": "c", "path": "p"})).unwrap();
    assert_eq!((read.disk, read.page), (types::WipeResourceDisk::C, 1));
    let get: prompts::wipe::Args = from_value(json!({"disk": "e", "self": "s"})).unwrap();
    assert_eq!(get.disk, types::WipePromptDisk::E);
    let typed = json!({"value": "A", "arguments": {}});
    let typed: completions::say_hello_who::Args = from_value(typed).unwrap();
    assert_eq!(typed.value, "A");
}

#[test]
fn arguments_that_do_not_fit_say_where() {
    let error = |sent| {
        from_value::<tools::type_::Args>(sent)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(error(json!({"2fa": "1"})), "missing field `self`");
    let unknown = error(json!({"self": "a", "2fa": "1", "order": "up"}));
    assert!(
        unknown.starts_with("`order`: unknown variant `up`"),
        "{unknown}"
    );
}
