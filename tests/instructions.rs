//! Guides and skills on a real disk: links, FIFOs and permissions.

use serde_json::json;

use crate::harness::{Bench, Ran, Step};

const SKILL: &str =
    "\u{feff}---\r\ndescription: Deploy: fast and safe\r\nargument-hint: [a] [b]\r\n---\r\nRun the script.\r\n";

#[test]
fn guides_reach_the_model_but_never_through_a_link_that_leaves_the_project() {
    let bench = Bench::new([Step::write("src/deep/new.rs", ""), Step::read("fifo/a")]);
    bench.put("../.magi/AGENTS.md", "USER RULE");
    bench.put("../private.md", "PRIVATE");
    bench.put("docs/src.md", "SRC RULE");
    bench
        .sh("mkdir -p src/deep fifo; ln -s ../private.md AGENTS.md; ln -s ../docs/src.md src/AGENTS.md
              ln -s ../../../private.md src/deep/AGENTS.md; mkfifo fifo/AGENTS.md")
        .success();
    let ran = bench.run(&["run", "go"]).success();
    let body = bench.server.last_body();
    assert!(body.contains("USER RULE") && body.contains("SRC RULE") && !body.contains("PRIVATE"));
    assert_eq!(ran.stderr.matches("outside the project").count(), 2);
    assert!(ran.stderr.contains("Loaded") && ran.stderr.contains("not a regular file"));
}

#[test]
fn a_guide_that_cannot_be_read_stops_the_start() {
    let mut bench = Bench::new([]);
    bench.sh("mkfifo AGENTS.md; $MAGI run go").failure(2, "AGENTS.md: it is not a regular file");
    bench.sh("rm AGENTS.md; touch AGENTS.md; chmod 0 AGENTS.md").success();
    let mut command = bench.program("setpriv");
    match rustix::process::geteuid().is_root() {
        // Root reads anything, unless it gives that up.
        true => command.args(["--bounding-set=-dac_override,-dac_read_search", env!("CARGO_BIN_EXE_magi"), "context"]),
        false => command.args([env!("CARGO_BIN_EXE_magi"), "context"]),
    };
    Ran::from(command.output().unwrap()).failure(2, "Permission denied");
    bench.set("/instructions/files", json!(["/absent.md"]));
    bench.sh("rm -f AGENTS.md; $MAGI run go").failure(2, "instructions.files[0]: /absent.md: no such file");
    assert!(bench.logs().is_empty());
}

#[test]
fn skills_are_listed_loaded_and_invoked() {
    let skill = |file| Step::calls("skill", json!({"name": "deploy", "file": file}));
    let bench = Bench::new([skill("notes.md"), skill("leak")]);
    bench.put(".agents/skills/deploy/SKILL.md", SKILL);
    bench.put(".agents/skills/deploy/notes.md", "NOTES");
    bench.put("../.agents/skills/deploy/SKILL.md", SKILL);
    bench
        .sh("cd .agents/skills; ln -s ~/.magi/settings.json deploy/leak; ln -s deploy folder
              mkdir fifo file; mkfifo fifo/SKILL.md; ln -s ../deploy/SKILL.md file/SKILL.md")
        .success();

    let listed = bench.run(&["skills", "--json"]).json();
    let states: Vec<_> = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|skill| format!("{} {}", skill["name"], skill["state"]).replace('"', ""))
        .collect();
    assert_eq!(states, ["deploy on", "fifo refused", "file refused", "folder refused"]);
    assert_eq!(
        (&listed[0]["description"], listed[0]["shadows"].as_array().unwrap().len()),
        (&json!("Deploy: fast and safe"), 1)
    );

    bench.run(&["run", "/deploy to staging"]).success();
    let results = bench.server.results();
    assert!(bench.server.requests()[0].body.to_string().contains("Run the script."));
    assert!(results[0] == "NOTES" && results[1].contains("outside the folder"));
}

#[test]
fn context_needs_no_provider_and_full_is_exact() {
    let bench = Bench::new([]);
    bench.put("AGENTS.md", "RULE");
    bench.put("CLAUDE.md", "OTHER");
    bench.run(&["run", "go"]).success();
    bench.put("../.magi/settings.json", "{}");
    let kinds: Vec<_> =
        bench.run(&["context", "--json"]).json().as_array().unwrap().iter().map(|row| row["kind"].clone()).collect();
    assert_eq!(kinds, ["system", "project", "tools", "diagnostic"]);
    let sent = bench.server.requests()[0].body["messages"][0]["content"].as_str().unwrap().to_owned();
    assert!(bench.run(&["context", "--full"]).stdout.starts_with(&sent));
}
