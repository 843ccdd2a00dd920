//! An MCP server that wants an OAuth login, and is its own authorization server.

use serde_json::{Value, json};

use super::server::Request;
use super::{page, site};

/// Agrees to any login, and goes back to magi.
pub const BROWSER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/browser.sh");
pub const TOKEN: &str = "token-12345678";
/// What else a login leaves: a refresh token, an ID token and the client's secret.
pub const BESIDE_TOKEN: [&str; 3] = ["refresh-12345678", "identity-12345678", "client-12345678"];

/// Gives its address.
pub fn guarded_server(scopes: usize) -> String {
    let scopes: Value = (0..scopes).map(|n| format!("scope{n}")).collect();
    let origin = site(move |path, request| {
        let host = request.head.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
        let at = |path| format!("http://{host}{path}");
        let [refresh, identity, secret] = BESIDE_TOKEN;
        let body = match path {
            "/mcp" => return mcp_answer(request),
            "/.well-known/oauth-protected-resource/mcp" => {
                json!({"resource": at("/mcp"), "authorization_servers": [at("")], "scopes_supported": scopes})
            }
            "/.well-known/oauth-authorization-server" => json!({
                "issuer": at(""),
                "authorization_endpoint": at("/authorize"),
                "token_endpoint": at("/token"),
                "registration_endpoint": at("/register"),
                "token_endpoint_auth_methods_supported": ["none", "client_secret_post"],
                "response_types_supported": ["code"],
                "code_challenge_methods_supported": ["S256"],
            }),
            "/register" => {
                json!({"client_id": "id", "client_secret": secret, "redirect_uris": request.body["redirect_uris"]})
            }
            "/token" if request.body.as_str().is_some_and(|form| form.contains("=agreed")) => {
                json!({
                    "access_token": TOKEN,
                    "refresh_token": refresh,
                    "id_token": identity,
                    "token_type": "Bearer",
                    "expires_in": 3600,
                })
            }
            _ => return page(404, "x: y", ""),
        };
        page(200, "content-type: application/json", body.to_string())
    });
    origin + "/mcp"
}

/// Of a server whose one tool, `who`, tells the token.
pub fn mcp_answer(request: &Request) -> Vec<u8> {
    let result = match request.body["method"].as_str().unwrap_or_default() {
        _ if !request.head.contains(&format!("authorization: bearer {TOKEN}")) => {
            return page(401, "www-authenticate: Bearer", "");
        }
        "initialize" => {
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "t", "version": "1"}})
        }
        "tools/list" => json!({"tools": [{"name": "who", "inputSchema": {}}]}),
        "tools/call" => json!({"content": [{"type": "text", "text": format!("you are {TOKEN}")}]}),
        "notifications/initialized" => return page(202, "x: y", ""),
        _ => return page(400, "x: y", ""),
    };
    let reply = json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result});
    page(200, "content-type: application/json", reply.to_string())
}
