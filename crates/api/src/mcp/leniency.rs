//! Reading arguments as real clients send them.

use serde_json::{Map, Value};

/// Gemini CLI adds it to every call.
const IGNORED_ARGUMENT: &str = "wait_for_previous";
/// Past this, a float no longer holds every integer.
const EXACT_LIMIT: f64 = (1u64 << 53) as f64;

/// Several clients fill every unset argument with `""` or `0`, and some send each number as a float.
pub(super) fn tidy(arguments: Value, schema: &Value) -> Value {
    let Value::Object(given) = arguments else { return arguments };
    let mut tidied = Map::new();
    for (name, value) in given {
        let value = as_integer(&value).unwrap_or(value);
        let is_required =
            schema["required"].as_array().is_some_and(|required| required.contains(&name.clone().into()));
        let is_unset =
            !is_required && schema["properties"].get(&name).is_some_and(|kind| is_blank(&value, kind));
        if name != IGNORED_ARGUMENT && !is_unset {
            tidied.insert(name, value);
        }
    }
    tidied.into()
}

fn as_integer(value: &Value) -> Option<Value> {
    let float = value.as_f64()?;
    let is_whole = value.is_f64() && float.fract() == 0.0 && float.abs() <= EXACT_LIMIT;
    is_whole.then(|| (float as i64).into())
}

/// Zero is blank only for a number that cannot be zero.
fn is_blank(value: &Value, kind: &Value) -> bool {
    value == "" || (value == 0 && kind["minimum"].as_u64().is_some_and(|least| least > 0))
}
