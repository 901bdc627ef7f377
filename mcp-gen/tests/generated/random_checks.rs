//! Runs inside the crate that is generated from a random manifest.

use mcp_runtime::__private::contract::schema::{Schema, equal};
use mcp_runtime::Value;
use mcp_runtime::serde::{Serialize, de::DeserializeOwned};
use mcp_runtime::serde_json::{from_str, from_value, to_value};
use mcp_runtime::testing::TestClient;
use random::generated::tools;

/// What the server would pass on reaches `Args`, and a good value comes back out whole.
fn check<Args: Serialize + DeserializeOwned>(cases: &Value) {
    let schema = Schema::compile(cases["schema"].as_object().unwrap()).unwrap();
    let read = |value: &Value| {
        from_value::<Args>(value.clone())
            .unwrap_or_else(|error| panic!("{}: {error} in {value}", cases["tool"]))
    };
    for value in cases["accepted"].as_array().unwrap() {
        read(value);
    }
    for value in cases["good"].as_array().unwrap() {
        let (mut sent, mut back) = (value.clone(), to_value(read(value)).unwrap());
        schema.fill_defaults(&mut sent);
        schema.fill_defaults(&mut back);
        assert!(equal(&sent, &back), "{}:\n{sent}\n{back}", cases["tool"]);
    }
}

fn cases() -> Vec<Value> {
    from_str(include_str!("cases.json")).unwrap()
}

#[test]
fn valid_arguments_deserialize() {
    let checks: &[fn(&Value)] = &include!("checks.in");
    assert_eq!(checks.len(), cases().len());
    for (check, cases) in checks.iter().zip(cases()) {
        check(&cases);
    }
}

#[tokio::test]
async fn valid_calls_reach_the_stubs() {
    let client = TestClient::new(random::server());
    for cases in cases() {
        for value in cases["good"].as_array().unwrap() {
            let tool = cases["tool"].as_str().unwrap();
            let text = client.call(tool, value.clone()).await.text();
            assert!(text.contains("not implemented"), "{tool}: {text}");
        }
    }
}
