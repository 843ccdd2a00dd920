//! What a user brings along: MCP servers, language servers, web pages and JSON Schemas.

mod child;
mod language;
mod mcp;
mod validator;
mod web;

pub use language::Lsp;
pub use mcp::Rmcp;
pub use validator::SchemaValidator;
pub use web::HttpWeb;
