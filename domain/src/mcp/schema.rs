//! Makes a tool's schema one that every API takes. The tool list is frozen while the model may change, so there is
//! one form for all of them.

use serde_json::{Map, Value, json};

const ALTERNATIVES: [&str; 2] = ["oneOf", "anyOf"];
/// Refused at the top by one API or another.
const NOT_AT_THE_TOP: [&str; 9] = ["$schema", "$id", "$ref", "enum", "const", "not", "if", "then", "else"];
const WITH_ONE_SCHEMA: [&str; 6] = ["items", "additionalProperties", "not", "if", "then", "else"];
const WITH_A_LIST: [&str; 4] = ["oneOf", "anyOf", "allOf", "prefixItems"];
/// Their keys are names, and may look like keywords.
const WITH_A_MAP: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];

const ONCE_FLAGS: [&str; 3] = ["required", "exclusiveMinimum", "exclusiveMaximum"];

/// Anthropic refuses other names for arguments. Such a tool can still be called through `mcp_call`.
pub fn has_plain_names(schema: &Value) -> bool {
    let is_plain = |name: &String| {
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    schema["properties"].as_object().is_none_or(|properties| properties.keys().all(is_plain))
}

pub fn portable(schema: &Value) -> Result<Value, &'static str> {
    let mut top = followed(schema, schema).as_object().cloned().ok_or("its schema is not an object")?;
    for key in ["$defs", "definitions"] {
        top.extend(schema.get(key).map(|definitions| (key.to_owned(), definitions.clone())));
    }
    if top.get("type").and_then(Value::as_str).is_some_and(|kind| kind != "object") {
        return Err("its arguments are not an object");
    }
    let mut properties = top.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let mut required = names(top.get("required"));
    for key in ALTERNATIVES.into_iter().chain(["allOf"]) {
        let Some(Value::Array(branches)) = top.shift_remove(key) else { continue };
        let branches: Vec<_> = branches.iter().map(|branch| followed(branch, schema)).collect();
        branches.iter().for_each(|branch| add_properties(&mut properties, branch));
        let needs: Vec<_> = branches.iter().map(|branch| names(branch.get("required"))).collect();
        let is_needed = |name: &&String| key == "allOf" || needs.iter().all(|need| need.contains(name));
        required.extend(needs.iter().flatten().filter(is_needed).cloned());
        if key != "allOf" {
            let sets: Vec<_> = needs.iter().map(|need| format!("({})", need.join(", "))).collect();
            top.insert("description".into(), format!("Give one of these sets: {}.", sets.join(" or ")).into());
        }
    }
    let required: Vec<_> = properties.keys().filter(|name| required.contains(name)).cloned().collect();
    top.retain(|key, _| !NOT_AT_THE_TOP.contains(&key.as_str()));
    let mut top = Value::Object(top);
    (top["type"], top["properties"], top["required"]) = ("object".into(), properties.into(), required.into());
    mend(&mut top);
    Ok(top)
}

fn followed<'a>(schema: &'a Value, root: &'a Value) -> &'a Value {
    schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?)).unwrap_or(schema)
}

fn names(list: Option<&Value>) -> Vec<String> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(|name| Some(name.as_str()?.to_owned())).collect()
}

fn add_properties(properties: &mut Map<String, Value>, branch: &Value) {
    for (name, schema) in branch["properties"].as_object().into_iter().flatten() {
        let known = properties.entry(name).or_insert_with(|| schema.clone());
        if known != schema {
            *known = json!({"anyOf": [known, schema]});
        }
    }
}

fn mend(schema: &mut Value) {
    let Value::Object(fields) = schema else { return };
    // OpenAI refuses an array with no `items`, and Gemini ignores `const`.
    if fields.get("type").is_some_and(|kind| kind == "array" || names(Some(kind)).iter().any(|kind| kind == "array")) {
        fields.entry("items").or_insert_with(|| json!({}));
    }
    if let Some(value) = fields.shift_remove("const") {
        fields.insert("enum".into(), json!([value]));
    }
    // Forms of older drafts, which Anthropic refuses.
    if let Some(Value::Array(tuple)) = fields.get("items") {
        fields["items"] = if tuple.is_empty() { json!({}) } else { json!({"anyOf": tuple}) };
    }
    let is_outdated =
        |key: &str, value: &Value| key == "additionalItems" || (ONCE_FLAGS.contains(&key) && value.is_boolean());
    fields.retain(|key, value| !is_outdated(key, value));
    for (key, value) in fields {
        match value {
            Value::Array(list) if WITH_A_LIST.contains(&key.as_str()) => list.iter_mut().for_each(mend),
            Value::Object(map) if WITH_A_MAP.contains(&key.as_str()) => map.values_mut().for_each(mend),
            _ if WITH_ONE_SCHEMA.contains(&key.as_str()) => mend(value),
            _ => {}
        }
    }
}
