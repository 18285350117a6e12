#![no_main]

use clinescope::fuzzing::json::{Json, objects_so_far};
use serde_json::Value;

/// Reads `json` as `expected`, at every depth.
fn agrees(json: Json, expected: &Value) -> bool {
    match expected {
        Value::String(text) => json.text().as_deref() == Some(text),
        Value::Array(items) => json.list().is_some_and(|list| {
            list.len() == items.len() && list.into_iter().zip(items).all(|(a, b)| agrees(a, b))
        }),
        Value::Object(members) => members.iter().all(|(key, value)| match json.get(key) {
            Some(member) => agrees(member, value),
            None => value.is_null(),
        }),
        scalar => serde_json::from_str::<Value>(json.raw()).is_ok_and(|it| it == *scalar),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    std::hint::black_box(objects_so_far(text));
    let ours = Json::parse(text);
    if let Ok(expected) = serde_json::from_str(text) {
        assert!(ours.is_some_and(|json| agrees(json, &expected)));
    }
});
