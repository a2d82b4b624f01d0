//! Declaring tools: their schemas and envelopes.

use std::collections::BTreeMap;

use mpp_sdk::testing::{Host, call};
use mpp_sdk::{Error, Reply, Result, context, kv};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Not for the model.
#[derive(Deserialize, JsonSchema)]
struct Booking {
    /// Where the ferry
    /// goes.
    port: String,
    /// Where to sit.
    deck: Option<Deck>,
    car: Option<Car>,
    #[serde(default)]
    notes: BTreeMap<String, String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Deck {
    /// In the open.
    Upper,
    /// Under cover.
    Lower,
}

#[derive(Deserialize, JsonSchema)]
struct Car {
    metres: u32,
}

#[derive(Serialize, JsonSchema)]
struct Ticket {
    fare: u32,
    deck: Option<Deck>,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

fn book(booking: Booking) -> Result<Reply<Ticket>> {
    if booking.port != "Oban" {
        return Err(Error::new("no_route", "no ferry goes there")
            .with_hint("try Oban")
            .with_meta("ports", 1));
    }
    let fare = 4 + booking.car.map_or(0, |car| car.metres);
    Ok(Reply::new(Ticket { fare, deck: booking.deck }).with_meta("notes", booking.notes.len()))
}

fn count(_: Nothing) -> Result<Value> {
    let first = kv::compare_and_swap("seen", None, Some(b"yes"))?;
    Ok(json!([first, kv::keys("s")?, context::setting("pier"), context::output_budget()]))
}

mpp_sdk::export! {
    /// Books a
    /// crossing.
    "book": Additive => book,
    /// Counts.
    "count": ReadOnly => count,
}

#[test]
fn an_input_schema_is_plain_and_closed() {
    let book = TOOLS[0].describe();
    assert_eq!(book.description, "Books a crossing.");
    let car = json!({
        "type": "object",
        "properties": {"metres": {"type": "integer", "minimum": 0}},
        "required": ["metres"],
        "additionalProperties": false,
    });
    let wanted = json!({
        "type": "object",
        "properties": {
            "port": {"description": "Where the ferry goes.", "type": "string"},
            "deck": {"description": "Where to sit.", "type": "string", "enum": ["upper", "lower"]},
            "car": car,
            "notes": {"type": "object", "additionalProperties": {"type": "string"}, "default": {}},
        },
        "required": ["port"],
        "additionalProperties": false,
    });
    assert_eq!(book.input_schema, wanted);
}

#[test]
fn an_output_schema_allows_the_null_that_is_written() {
    let schema = TOOLS[0].describe().output_schema.unwrap();
    assert_eq!(schema["properties"]["deck"]["anyOf"][1], json!({"type": "null"}));
    assert_eq!(TOOLS[1].describe().output_schema, None);
}

#[test]
fn replies_and_errors_become_envelopes() {
    let booked =
        call(TOOLS, "book", &json!({"port": "Oban", "deck": "upper", "car": {"metres": 5}}));
    assert_eq!(
        booked,
        json!({"status": "ok", "data": {"fare": 9, "deck": "upper"}, "meta": {"notes": 0}})
    );

    let error = json!({"code": "no_route", "message": "no ferry goes there", "hint": "try Oban"});
    let refused = call(TOOLS, "book", &json!({"port": "Perth"}));
    assert_eq!(refused, json!({"status": "error", "error": error, "meta": {"ports": 1}}));

    assert_eq!(call(TOOLS, "book", &json!({}))["error"]["code"], "invalid_input");
    assert_eq!(call(TOOLS, "sink", &json!({}))["error"]["code"], "invalid_input");
}

#[test]
fn the_stand_in_host_keeps_its_store_between_calls() {
    Host::default().setting("pier", "north").budget(5024).install();
    assert_eq!(call(TOOLS, "count", &json!({}))["data"], json!([true, ["seen"], "north", 4000]));
    assert_eq!(call(TOOLS, "count", &json!({}))["data"][0], false);
}
