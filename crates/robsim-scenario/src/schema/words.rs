//! What the schema is built from. Each is called hundreds of times: inlined, they would add much to the time of a build.

use robsim_model::Figures;
use serde_json::{Map, Value, json};

/// A key, its schema, and what an editor says of it.
pub(super) type Key = (&'static str, Value, &'static str);

pub(super) fn table(required: &[&str], keys: impl IntoIterator<Item = Key>) -> Value {
    table_of(required, &mut keys.into_iter())
}

#[inline(never)]
fn table_of(required: &[&str], keys: &mut dyn Iterator<Item = Key>) -> Value {
    let described = |(key, mut schema, words): Key| {
        // Draft 7 ignores whatever stands beside a reference.
        schema = if schema.get("$ref").is_some() { json!({"allOf": [schema]}) } else { schema };
        schema["description"] = words.into();
        (key.to_owned(), schema)
    };
    json!({"type": "object", "properties": keys.map(described).collect::<Map<_, _>>(), "required": required, "additionalProperties": false})
}

#[inline(never)]
pub(super) fn defined(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

#[inline(never)]
pub(super) fn typed(name: &str) -> Value {
    json!({"type": name})
}

#[inline(never)]
pub(super) fn count() -> Value {
    json!({"type": "integer", "minimum": 0})
}

#[inline(never)]
pub(super) fn quantity() -> Value {
    json!({"type": ["number", "string"]})
}

#[inline(never)]
pub(super) fn several(count: usize) -> Value {
    json!({"type": "array", "items": quantity(), "minItems": count, "maxItems": count})
}

#[inline(never)]
pub(super) fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

#[inline(never)]
pub(super) fn named(value: Value) -> Value {
    json!({"type": "object", "additionalProperties": value})
}

#[inline(never)]
pub(super) fn choice(words: &[&str]) -> Value {
    json!({"enum": words})
}

#[inline(never)]
pub(super) fn either(first: Value, second: Value) -> Value {
    json!({"anyOf": [first, second]})
}

#[inline(never)]
pub(super) fn one_or_several(item: Value) -> Value {
    either(item.clone(), list(item))
}

#[inline(never)]
pub(super) fn texts() -> Value {
    one_or_several(typed("string"))
}

#[inline(never)]
pub(super) fn or_none(schema: Value) -> Value {
    either(choice(&["none"]), schema)
}

pub(super) fn figures<F: Figures>() -> impl Iterator<Item = Key> {
    F::FIGURES.iter().map(|figure| (figure.key, quantity(), figure.help))
}
