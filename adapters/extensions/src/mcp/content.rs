//! The protocol's tools and results, in magi's terms.

use ports::{McpOutput, McpTool};
use rmcp::model::Tool;
use serde_json::Value;

pub fn tool(tool: Tool) -> McpTool {
    McpTool {
        name: tool.name.into_owned(),
        description: tool.description.unwrap_or_default().into_owned(),
        schema: Value::Object((*tool.input_schema).clone()),
        only_reads: tool.annotations.is_some_and(|hints| hints.read_only_hint == Some(true)),
    }
}

pub fn output(result: &Value) -> McpOutput {
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    for block in result["content"].as_array().into_iter().flatten() {
        let resource = &block["resource"];
        match block["type"].as_str().unwrap_or_default() {
            "text" => texts.push(text(&block["text"])),
            "image" => images.push(text(&block["data"])),
            "resource" if resource["text"].is_string() => {
                texts.push(format!("{}:\n{}", text(&resource["uri"]), text(&resource["text"])));
            }
            "resource" => texts.push(format!("[A binary resource: {}]", text(&resource["uri"]))),
            "resource_link" => texts.push(format!("[{}]({})", text(&block["name"]), text(&block["uri"]))),
            kind => texts.push(format!("[Content of the type `{kind}` is left out]")),
        }
    }
    // A server that gives both repeats itself.
    if texts.is_empty() {
        texts.extend(result.get("structuredContent").map(Value::to_string));
    }
    McpOutput { text: texts.join("\n"), images, is_error: result["isError"] == true }
}
