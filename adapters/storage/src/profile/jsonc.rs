//! JSON with comments and trailing commas, and no other liberty.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

const BOM: &str = "\u{feff}";

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Text with no value in it, such as an empty file, gives `Null`.
pub fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &OPTIONS).map_err(|error| error.to_string())
}

/// `text` with the value under `key` replaced, added or, for null, removed.
pub fn set(text: &str, key: &[String], value: &Value) -> Result<String, String> {
    let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
    let root = CstRootNode::parse(text, &OPTIONS).map_err(|error| error.to_string())?;
    let (last, parents) = key.split_last().ok_or("no key was given")?;
    let mut object = root.object_value_or_create().ok_or("it does not hold an object")?;
    for name in parents {
        object = object.object_value_or_create(name).ok_or_else(|| format!("`{name}` is not an object"))?;
    }
    match object.get(last) {
        Some(property) if value.is_null() => property.remove(),
        Some(property) => property.set_value(input(value)),
        None if value.is_null() => {}
        None => drop(object.append(last, input(value))),
    }
    Ok(format!("{bom}{root}"))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_and_trailing_commas_are_fine_but_a_missing_comma_is_not() {
        assert_eq!(parse("/* a */ {\r\n\"a\": [1,], // b\r\n}").unwrap(), json!({"a": [1]}));
        assert_eq!(parse(" // nothing yet\n").unwrap(), Value::Null);
        assert!(parse("{\n\"a\": 1\n\"b\": 2}").unwrap_err().contains("line 2"));
    }

    #[test]
    fn a_nested_key_is_added_to_an_empty_file() {
        let text = set("", &["providers".into(), "a".into()], &json!({"base_url": "u\"\n"})).unwrap();
        assert_eq!(parse(&text).unwrap(), json!({"providers": {"a": {"base_url": "u\"\n"}}}));
    }
}
