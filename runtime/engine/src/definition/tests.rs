use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn offered(schema: Value) -> (Value, Shape) {
    let (schema, shape) = parameters(&schema);
    (schema.into(), shape)
}

#[test]
fn references_are_written_out_and_recursion_ends() {
    let (schema, shape) = offered(json!({
        "$ref": "#/$defs/a%20node",
        "$defs": { "a node": {
            "type": "object",
            "properties": { "children": { "type": "array", "items": { "$ref": "#/$defs/a%20node" } } },
        } },
    }));
    let children = json!({ "type": "array", "items": { "type": "object" } });
    assert_eq!(schema, json!({ "type": "object", "properties": { "children": children } }));
    assert_eq!(shape, Shape::Plain);
}

#[test]
fn a_choice_of_objects_becomes_one_that_says_what_goes_together() {
    let choice = |kind: &str| json!({ "properties": { "by": { "const": kind }, kind: { "type": "string" } }, "required": ["by", kind] });
    let expected = json!({
        "type": "object",
        "description": r#"Give ["by","id"] or ["by","name"]."#,
        "properties": {
            "by": { "anyOf": [{ "enum": ["id"] }, { "enum": ["name"] }] },
            "id": { "type": "string" },
            "name": { "type": "string" },
        },
        "required": ["by"],
    });
    assert_eq!(
        offered(json!({ "oneOf": [choice("id"), choice("name")] })),
        (expected, Shape::Plain)
    );
}

#[test]
fn what_cannot_be_arguments_is_wrapped() {
    for schema in [
        json!({ "type": "string" }),
        json!({ "enum": [1, 2] }),
        json!({ "anyOf": [{ "type": "object" }, { "type": "integer" }] }),
        json!({ "type": "object", "properties": { "filter[name]": {} } }),
    ] {
        let (wrapper, shape) = offered(schema.clone());
        assert_eq!((&wrapper["properties"]["input"], shape), (&schema, Shape::Wrapped));
    }
    assert_eq!(offered(json!(true)), (json!({ "type": "object", "properties": {} }), Shape::Plain));
}

#[test]
fn rules_that_some_client_refuses_become_words() {
    let schema = json!({ "description": "Where.", "format": "uri", "exclusiveMinimum": 0, "x-mcp-header": "A" });
    let words = r#"Where. (format: "uri", exclusiveMinimum: 0)"#;
    assert_eq!(Value::from(portable(&schema)), json!({ "description": words }));
}

#[test]
fn a_schema_that_doubles_at_each_reference_stays_small() {
    let level = |n: usize| {
        let next = json!({ "$ref": format!("#/$defs/{}", n + 1) });
        let description = "x".repeat(1000);
        (
            n.to_string(),
            json!({ "description": description, "properties": { "a": next, "b": next, "c": next } }),
        )
    };
    let schema = json!({ "$ref": "#/$defs/0", "$defs": (0..100).map(level).collect::<Value>() });
    assert!(offered(schema).0.to_string().len() < 200_000);
}

fn values() -> impl Strategy<Value = Value> {
    let leaves = [json!(null), json!(0), json!(2), json!("a"), json!("b")];
    proptest::sample::select(leaves.to_vec()).prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            proptest::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn schemas() -> impl Strategy<Value = Value> {
    let leaves = json!([
        true, false, { "type": "object" }, { "type": "array" }, { "type": ["string", "null"] },
        { "const": "a" }, { "exclusiveMinimum": 0 }, { "required": ["a"] }, { "pattern": "b" },
        { "$ref": "#/$defs/tree" },
    ]);
    let leaves = proptest::sample::select(leaves.as_array().unwrap().clone());
    leaves.prop_recursive(3, 16, 3, |inner| {
        let keyword = (0..10_usize, inner.clone(), inner).prop_map(|(choice, a, b)| match choice {
            0 => ("properties", json!({ "a": a, "b": b })),
            1 => ("properties", json!({ "a": a })),
            2 => ("patternProperties", json!({ "b": a })),
            3 => ("additionalProperties", a),
            4 => ("items", a),
            5 => ("prefixItems", json!([a])),
            6 => ("not", a),
            _ => (["anyOf", "oneOf", "allOf"][choice - 7], json!([a, b])),
        });
        proptest::collection::vec(keyword, 1..4).prop_map(Value::from_iter)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..Default::default() })]

    #[test]
    fn a_rewritten_schema_is_plain_and_accepts_what_the_original_does(
        schema in schemas(),
        values in proptest::collection::vec(values(), 20),
    ) {
        let tree = json!({ "type": "object", "properties": { "a": { "$ref": "#/$defs/tree" } } });
        let schema = json!({ "allOf": [schema], "$defs": { "tree": tree } });
        let [original, rewritten] =
            [&schema, &portable(&schema).into()].map(|schema| jsonschema::validator_for(schema).unwrap());
        for value in values.iter().filter(|value| original.is_valid(value)) {
            prop_assert!(rewritten.is_valid(value), "{value}");
        }
        let (arguments, _) = offered(schema);
        prop_assert!(jsonschema::meta::is_valid(&arguments));
        prop_assert!(arguments["type"] == "object" && arguments.get("anyOf").is_none());
        for keyword in ["\"$ref\"", "\"oneOf\"", "\"allOf\"", "\"exclusiveM"] {
            prop_assert!(!arguments.to_string().contains(keyword), "{arguments}");
        }
    }
}
