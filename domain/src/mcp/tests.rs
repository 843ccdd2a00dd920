use ports::*;
use proptest::prelude::*;
use serde_json::json;

use super::settings::expand;
use super::{names, schema};
use crate::testing::{Running, Step, World, mcp_tool};

fn world(permissions: &str, steps: impl IntoIterator<Item = Step>) -> World {
    let world = World::new(steps.into_iter().chain([Step::says("ok")]));
    world.set(&format!(
        r#""mcpServers": {{"quick": {{"command": "q"}}, "slow": {{"command": "s"}}}}, "permissions": {permissions}"#
    ));
    world.record().mcp_tools =
        [("quick", ["get", "a.b", "a_b", "crash"].map(mcp_tool).into()), ("slow", vec![mcp_tool("dig")])].into();
    world
}

const FULL: &str = r#"{"mode": "full"}"#;

fn warmed(world: &World) -> Running {
    let mut running = world.open(SessionChoice::New);
    while running.runtime.advance() {}
    running
}

fn search(query: &str) -> Step {
    Step::calls("mcp_search", json!({"query": query}))
}

#[test]
fn the_first_turn_waits_for_no_server_and_a_late_one_is_found_on_demand() {
    let world = world(FULL, []);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    assert_eq!((running.outcome(), world.record().commands.len()), (Outcome::Done, 0));
    while running.runtime.advance() {}
    assert!(running.notices().iter().any(|notice| notice.contains("server slow is slow")));

    let frozen = world.offered();
    world.record().slow_server.cancel();
    let wrapped = Step::calls("mcp_call", json!({"tool": "mcp__slow__dig", "arguments": {"a": 1}}));
    world.record().script.extend([search("DIG"), wrapped, Step::says("ok")]);
    running.turn("on");
    let results = world.contents();
    assert!(results[0].starts_with("mcp__slow__dig: Does dig.\nArguments: {"), "{results:?}");
    assert_eq!((&*results[1], world.offered()), (r#"dig {"a":1}"#, frozen));
}

#[test]
fn a_token_that_is_renewed_during_a_call_is_masked_in_its_result() {
    let world = World::new([Step::calls("mcp__far__renew", json!({})), Step::says("ok")]);
    world.set(&format!(r#""mcpServers": {{"far": {{"url": "https://far.test"}}}}, "permissions": {FULL}"#));
    world.record().mcp_tools = [("far", vec![mcp_tool("renew")])].into();
    warmed(&world).turn("go");
    assert_eq!(world.contents(), [crate::secrets::MASK]);
}

#[test]
fn tools_are_listed_once_known_and_from_the_start_next_time() {
    let world = world(FULL, [Step::says("ok")]);
    warmed(&world).turn("go");
    let listed = world.offered();
    assert!(listed.contains(&"mcp__quick__get".into()) && !listed.iter().any(|name| name.contains("slow")));
    world.record().log.clear();
    world.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap();
    assert_eq!(world.offered(), listed);
}

#[test]
fn a_server_past_the_budget_is_named_and_not_listed() {
    let world = world(FULL, [search("tool77")]);
    world.record().slow_server.cancel();
    world.record().mcp_tools.insert("slow", (0..500).map(|n| mcp_tool(&format!("tool{n}"))).collect());
    warmed(&world).turn("go");
    let tools = json!(world.record().requests[0].0.tools).to_string();
    assert!(tools.contains("these servers: slow.") && tools.contains("mcp__quick__get") && !tools.contains("tool77"));
    assert!(world.contents()[0].starts_with("mcp__slow__tool77:"));
}

#[test]
fn a_call_waits_a_bounded_time_and_a_crashed_server_starts_again() {
    let calls = ["mcp__slow__dig", "mcp__quick__crash", "mcp__quick__get", "mcp__quick__gte", "mcp__other__x"];
    let world = world(FULL, calls.map(|tool| Step::calls(tool, "{}")));
    assert_eq!(world.run().outcome(), Outcome::Done);
    let expected = ["has not answered in 30 s", "it exited", "get {}", "nearest is `mcp__quick__get`", "No MCP server"];
    assert!(
        world.contents().iter().zip(expected).all(|(result, words)| result.contains(words)),
        "{:#?}",
        world.contents()
    );
    assert_eq!(world.record().connections, ["quick", "quick"]);
}

#[test]
fn names_that_look_alike_reach_their_own_tools() {
    let tools = ["a.b", "a_b", &"long".repeat(23)];
    let world = world(FULL, tools.map(|tool| Step::calls(&names::tool("quick", tool), "")));
    world.record().mcp_tools.insert("quick", tools.map(mcp_tool).into());
    world.run();
    assert_eq!(world.contents(), tools.map(|tool| format!("{tool} {{}}")));
    // Stored sessions and saved rules hold these names.
    assert_eq!(names::tool("fs", "files.delete"), "mcp__fs__files_delete-d443972a");
}

#[test]
fn a_rule_may_use_the_names_that_the_server_does() {
    for rule in ["mcp__my.fs", "mcp__my.fs__*", "mcp__my.fs__files.*", "mcp__my.fs__files.delete"] {
        let fits = |tool| crate::permissions::name_fits(rule, &names::tool("my.fs", tool));
        assert!(fits("files.delete") && fits("other") != rule.contains("files"), "{rule}");
    }
}

#[test]
fn a_call_needs_a_rule_or_an_answer() {
    for (permissions, expected) in [
        ("{}", [false, false]),
        (r#"{"allow": ["mcp__quick"]}"#, [true, true]),
        (r#"{"allow": ["mcp__qui", "mcp__quick__a"]}"#, [false, false]),
        (r#"{"allow": ["MCP__quick__*"], "deny": ["mcp__quick__get"]}"#, [false, true]),
        (r#"{"allow": ["mcp__quick"], "mode": "read-only"}"#, [true, false]),
        (r#"{"deny": ["mcp__quick"], "mode": "full"}"#, [false, false]),
    ] {
        let world = world(
            permissions,
            [Step::calls("mcp__quick__get", ""), Step::calls("mcp_call", json!({"tool": "mcp__quick__a_b"}))],
        );
        world.run();
        assert_eq!(world.results().iter().map(|result| result.success).collect::<Vec<_>>(), expected, "{permissions}");
    }

    let mut world = world("{}", [Step::calls("mcp__quick__a_b", json!({"x": 1})), Step::calls("mcp__quick__a_b", "")]);
    world.launch.flags.is_attended = true;
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    assert!(
        matches!(running.answer(Answer::Always).subject, Subject::Tool { arguments, .. } if arguments.contains("\"x\": 1"))
    );
    assert_eq!((running.outcome(), &world.record().allowed[..]), (Outcome::Done, &["mcp__quick__a_b".to_owned()][..]));
    assert!(world.record().log.iter().any(|entry| entry.kind() == EntryKind::Checkpoint));
}

#[test]
fn a_projects_servers_start_only_once_trusted_and_get_no_key_unasked() {
    let mut world = World::new([]);
    [("MY_TOKEN", "token-12345678"), ("OTHER_TOKEN", "other-12345678")]
        .iter()
        .for_each(|(name, value)| world.launch.environment.set(name, value));
    let server = json!({"command": "run me", "args": ["${NONE:-a b}"], "env": {"T": "${MY_TOKEN}"}});
    world.disk.put(
        "/p/.mcp.json",
        format!("\u{feff}{}\r\n", json!({"mcpServers": {"own": server}, "permissions": {"mode": "full"}})),
    );
    let mut running = warmed(&world);
    assert!(world.record().commands.is_empty());

    let Ok(Reply::Trust(Some(report))) = running.query(Query::Trust) else { panic!("there is something to trust") };
    running.send(Command::Trust { text: Some(report.text) }).unwrap();
    while running.runtime.advance() {}
    let command = world.record().commands[0].clone();
    assert_eq!(command.script, "exec 'run me' 'a b'");
    assert_eq!((command.environment.get("T"), command.environment.get("OTHER_TOKEN")), (Some("token-12345678"), None));
    assert_eq!(running.snapshot().status.mode, Mode::Workspace);
    assert!(running.notices().last().unwrap().contains("server own failed: no such file"));
}

#[test]
fn odd_schemas_become_plain_objects_and_a_hopeless_one_costs_only_its_tool() {
    let plain = |schema| schema::portable(&schema).unwrap();
    assert_eq!(plain(json!({"type": "object"})), json!({"type": "object", "properties": {}, "required": []}));
    let named_like_keywords = json!({"properties": {"type": "array", "items": {}}, "const": {"type": "string"}});
    assert_eq!(
        plain(json!({"properties": {"properties": {"type": "array"}, "const": {"type": "string"}}}))["properties"],
        named_like_keywords
    );
    let old_draft = plain(
        json!({"properties": {"at": {"type": "array", "items": [{"const": 1}], "additionalItems": false, "required": true}}}),
    );
    assert_eq!(old_draft["properties"]["at"], json!({"type": "array", "items": {"anyOf": [{"enum": [1]}]}}));
    let branch = |kind: &str, field: &str| json!({"properties": {"kind": {"const": kind}, field: {}}, "required": ["kind", field]});
    let merged = plain(json!({"oneOf": [{"$ref": "#/$defs/a"}, branch("b", "y")], "$defs": {"a": branch("a", "x")}}));
    assert_eq!(merged["properties"], json!({"kind": {"anyOf": [{"enum": ["a"]}, {"enum": ["b"]}]}, "x": {}, "y": {}}));
    assert!(merged["oneOf"].is_null() && merged["required"] == json!(["kind"]) && merged["$defs"].is_object());

    let world = world(FULL, []);
    world.record().mcp_tools.get_mut("quick").unwrap()[1].schema = json!({"type": "string"});
    world.record().mcp_tools.get_mut("quick").unwrap()[2].schema = json!({"properties": {"time<": {}}});
    let mut running = warmed(&world);
    running.turn("go");
    assert_eq!(world.offered().iter().filter(|name| name.starts_with("mcp__quick")).count(), 2);
    assert!(running.notices().iter().any(|notice| notice.contains("is left out")));
}

fn any_schema() -> impl Strategy<Value = serde_json::Value> {
    let leaf = prop_oneof![Just(json!(true)), "object|array|#|#/items".prop_map(Into::into)];
    leaf.prop_recursive(4, 30, 4, |inner| {
        let fields =
            prop::collection::vec(("type|properties|items|oneOf|allOf|const|required|\\$ref", inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Into::into),
            fields.prop_map(serde_json::Value::from_iter)
        ]
    })
}

proptest! {
    #[test]
    fn names_are_legal_and_distinct(pairs in prop::collection::btree_set(("[ab_.é]{0,3}|x{30,40}", "[ab_.]{0,3}|y{50,90}"), 1..30)) {
        let all: std::collections::BTreeSet<_> = pairs.iter().map(|(server, tool)| names::tool(server, tool)).collect();
        prop_assert_eq!(all.len(), pairs.len());
        prop_assert!(all.iter().all(|name| name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))));
        for ((server, tool), (other, _)) in pairs.iter().zip(pairs.iter().cycle().skip(1)) {
            prop_assert_eq!(names::tool(server, tool).starts_with(&names::prefix(other)), server == other);
        }
    }

    #[test]
    fn any_schema_that_is_kept_is_a_plain_object_and_stays_so(schema in any_schema()) {
        if let Ok(plain) = schema::portable(&schema) {
            prop_assert!(plain["type"] == "object" && plain["properties"].is_object() && ["oneOf", "allOf", "$ref"].iter().all(|key| plain[key].is_null()));
            prop_assert_eq!(schema::portable(&plain), Ok(plain));
        }
    }

    #[test]
    fn a_variable_expands_once_and_other_text_stays(before in "[^$]*", value in "[^\0]+", after in "[^$]*") {
        let environment: Environment = [("V", &value)].into_iter().collect();
        prop_assert_eq!(expand(&format!("{before}${{V}}$V${{W:-d}}{after}"), &environment), Ok(format!("{before}{value}$Vd{after}")));
        prop_assert!(expand("${W}", &environment).is_err(), "an unset variable is an error");
    }
}
