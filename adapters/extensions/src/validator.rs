use boon::{Compiler, Schemas, SchemeUrlLoader};
use ports::Validator;
use serde_json::Value;

const NAME: &str = "urn:magi:schema";

pub struct SchemaValidator;

impl Validator for SchemaValidator {
    fn violations(&self, schema: &Value, value: &Value) -> Result<Option<String>, String> {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // The default loader reads files. This one knows no scheme.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.add_resource(NAME, schema.clone()).map_err(|error| format!("{error:#}"))?;
        let index = compiler.compile(NAME, &mut schemas).map_err(|error| format!("{error:#}"))?;
        // Its first line only names the schema.
        let causes = |text: String| text.split_once('\n').map_or(text.clone(), |(_, causes)| causes.to_owned());
        Ok(schemas.validate(value, index).err().map(|error| causes(format!("{error:#}"))))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_violation_names_its_place_and_a_schema_reads_no_file() {
        let schema = json!({"properties": {"a": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "integer"}}});
        assert_eq!(SchemaValidator.violations(&schema, &json!({"a": 1})), Ok(None));
        let violation = SchemaValidator.violations(&schema, &json!({"a": "x"})).unwrap().unwrap();
        assert!(violation.contains("/a") && violation.contains("integer"), "{violation}");

        let file = concat!("file://", env!("CARGO_MANIFEST_DIR"), "/../../docs/protocol.schema.json");
        for bad in [json!({"type": "wrong"}), json!({"$ref": file})] {
            assert!(SchemaValidator.violations(&bad, &json!(1)).is_err(), "{bad}");
        }
    }
}
