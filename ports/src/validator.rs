use serde_json::Value;

/// JSON Schema. A reference to another file or address is never followed.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Validator: Send + Sync {
    /// How `value` departs from the schema, if it does. The error is the schema's own.
    fn violations(&self, schema: &Value, value: &Value) -> Result<Option<String>, String>;
}
