use std::sync::Arc;

use ports::mock::MockSearch;
use ports::*;
use serde_json::{Value, json};

use crate::testing::{Node, Step, World, project};

/// The results of these calls, made one step after another.
fn results(world: &World, calls: &[(&str, Value)]) -> Vec<String> {
    world.record().script =
        calls.iter().map(|(tool, arguments)| Step::calls(tool, arguments)).chain([Step::says("ok")]).collect();
    let before = world.results().len();
    let is_new = world.record().header.is_none();
    world.open(if is_new { SessionChoice::New } else { SessionChoice::Latest }).turn("go");
    let shown = |result: &Arc<ToolResult>| format!("{}{}", if result.success { "" } else { "FAILED " }, result.content);
    world.results()[before..].iter().map(shown).collect()
}

fn result(world: &World, tool: &str, arguments: Value) -> String {
    results(world, &[(tool, arguments)]).remove(0)
}

fn with_file(content: impl AsRef<[u8]>) -> World {
    let world = World::new([]);
    world.disk.put("/p/notes.txt", content);
    world
}

#[test]
fn the_prompt_and_the_tools_stay_under_6_kb() {
    let setup = crate::prompt::setup(&project(), &[], &Default::default(), &Default::default(), Timestamp(0));
    assert!(setup.system.len() + json!(super::specs(true)).to_string().len() < 5500);
}

#[test]
fn a_wrong_call_is_told_how_to_be_right() {
    let world = with_file("");
    for (tool, arguments, advice) in [
        ("cat", json!({}), "no tool `cat`. Use one of: read, write, edit, bash, grep, find"),
        ("read", json!({"file": "a"}), "The form is read(path: string, offset?: integer, limit?: integer)"),
        ("read", json!({"path": "a", "limit": "ten"}), "limit: invalid type"),
        ("read", json!(["a"]), "must be a JSON object"),
        ("read", json!({"path": "Notes.text"}), "Did you mean notes.txt?"),
        ("edit", json!({"path": "a", "old_text": "b"}), "missing field `new_text`"),
    ] {
        let result = result(&world, tool, arguments);
        assert!(result.starts_with("FAILED") && result.contains(advice), "{result}");
    }
}

#[test]
fn a_read_is_bounded_and_says_what_was_cut() {
    let world = with_file((1..=3000).map(|n| format!("\tline {n}\r\n")).collect::<String>());
    let read = |arguments| result(&world, "read", arguments);
    assert!(
        read(json!({"path": "notes.txt"}))
            .ends_with("2000\t\tline 2000\n[Lines 1-2000 of 3000. Go on with offset 2001.]")
    );
    assert_eq!(read(json!({"path": "/p/notes.txt", "offset": 3000})), "3000\t\tline 3000");
    assert_eq!(read(json!({"path": "notes.txt", "offset": 3001})), "FAILED notes.txt: it has only 3000 lines");
    assert_eq!(read(json!({"path": "."})), ".git/\nnotes.txt");

    world.disk.put("/p/notes.txt", format!("{}\n", "这".repeat(5000)).repeat(100));
    let long = read(json!({"path": "notes.txt"}));
    assert!(
        long.len() < 53 << 10 && long.contains("这 [line cut] 13003 more bytes\n2\t这") && !long.contains('\u{fffd}')
    );
}

#[test]
fn what_is_not_text_or_a_sound_image_is_an_error() {
    let world = World::new([]);
    world.disk.set("/p/fifo", Node::Fifo);
    assert!(result(&world, "read", json!({"path": "fifo"})).contains("not a regular file"));
    let cases: [(&str, &[u8], &str); 6] = [
        ("a.png", b"some text", "FAILED a.png is not a PNG"),
        ("a.JPG", b"", "FAILED a.JPG is empty"),
        (
            "b.png",
            b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0junk",
            "FAILED b.png is a damaged image",
        ),
        ("a.o", b"\x7fELF\0", "FAILED a.o is a binary file"),
        ("picture", b"GIF89a\x02\0\x01\0\0\0\0;", "Image picture, 2x1."),
        ("wide.txt", b"\xFF\xFEh\0i\0", "1\thi"),
    ];
    for (name, bytes, start) in cases {
        world.disk.put(&format!("/p/{name}"), bytes);
        let result = result(&world, "read", json!({"path": name}));
        assert!(result.starts_with(start), "{result}");
    }
}

#[test]
fn a_write_replaces_only_what_the_model_has_seen() {
    let world = with_file("a\nb\n");
    let write = || result(&world, "write", json!({"path": "notes.txt", "content": "mine\n"}));
    let read = |offset| result(&world, "read", json!({"path": "notes.txt", "offset": offset, "limit": 1}));
    assert!(write().contains("you have not read it"));
    read(1);
    assert!(write().contains("only part"));
    read(2);
    world.disk.put("/p/notes.txt", "a\nb\nthe user's\n");
    assert!(write().contains("Read it again"));
    result(&world, "edit", json!({"path": "notes.txt", "old_text": "b", "new_text": "c"}));
    assert!(write().starts_with("FAILED"));
    assert_eq!(world.disk.text("/p/notes.txt").unwrap(), "a\nc\nthe user's\n");

    (1..=3).for_each(|offset| drop(read(offset)));
    result(&world, "edit", json!({"path": "notes.txt", "old_text": "c", "new_text": "d"}));
    assert_eq!(write(), "Wrote notes.txt (1 line).");
}

#[test]
fn an_edit_reports_its_diff() {
    let world = with_file("x\ny\nx\n");
    let edit = json!({"path": "notes.txt", "old_text": "x", "new_text": "z", "replace_all": true});
    assert_eq!(result(&world, "edit", edit), "Edited notes.txt in 2 places.");
    let diff = "@@ -1,3 +1,3 @@\n-x\n+z\n y\n-x\n+z\n".to_owned();
    assert_eq!(
        world.results()[0].detail,
        Some(Detail::Change { path: "notes.txt".into(), added: 2, removed: 2, diff })
    );
}

#[test]
fn a_flood_gives_its_head_its_tail_and_the_size_cut() {
    let result = result(&World::new([]), "bash", json!({"command": "flood"}));
    assert!(result.len() < 31 << 10 && result.starts_with("flood\ny\n") && result.ends_with("y\ny"));
    assert!(result.contains("of the output's 17825798 bytes are cut here. Its first 16 MiB are in /saved]"));
}

#[test]
fn a_key_is_in_no_command_and_no_result_and_its_mask_in_no_file() {
    let mut world = with_file("key = sk-123456789\n");
    world.launch.environment.set("OPENAI_API_KEY", "sk-123456789");
    let masked = "key = [secret hidden by magi]";
    let rewrite = json!({"path": "notes.txt", "content": masked});
    let results = results(
        &world,
        &[("bash", json!({"command": "env"})), ("read", json!({"path": "notes.txt"})), ("write", rewrite)],
    );
    assert_eq!(world.record().commands[0].environment.get("OPENAI_API_KEY"), None);
    assert_eq!(results[1], format!("1\t{masked}"));
    assert!(results[2].starts_with("FAILED") && world.disk.text("/p/notes.txt").unwrap().contains("sk-1"));
}

#[test]
fn an_empty_search_says_that_ignore_rules_hid_files_and_a_named_folder_is_searched_anyway() {
    let find = |pattern| Step::calls("find", json!({"pattern": pattern}));
    let world = World::new([find("*.js"), find("build/*.js"), Step::says("ok")]);
    world.disk.put("/p/build/a.js", "");
    let mut search = MockSearch::new();
    search.expect_holds_more_than().return_const(true);
    search.expect_find().returning(|query, _| {
        let items = if query.scope.include_ignored { vec![query.scope.path.join("a.js")] } else { Vec::new() };
        Ok(Found { total: items.len() * 9, items, visited: 1, unreadable: 0 })
    });
    let mut running = world.engine(|outside| outside.search = Arc::new(search));
    running.send(Command::Open { session: SessionChoice::New }).unwrap();
    running.turn("go");
    assert!(world.told()[2].starts_with("No matches.\n[Ignore rules"));
    assert!(world.told()[4].starts_with("build/a.js\n[1 of 9 matches shown."));
}

#[test]
fn two_windows_of_a_file_in_one_reply_add_up() {
    let window = |offset| crate::testing::call("read", json!({"path": "notes.txt", "offset": offset}));
    let world = with_file("a\n".repeat(2100));
    world.record().script =
        [Step::Reply(crate::testing::reply("", [window(1), window(2001)])), Step::write("notes.txt"), Step::says("ok")]
            .into();
    world.run();
    assert!(world.results()[2].success, "{}", world.contents()[2]);
}
