use ports::{Delivery, SessionChoice};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::testing::{Disk, Node, Step, World, project};

/// The strongest first, given the settings in `find`.
const ROOTS: [&str; 5] = ["/p/.agents/skills", "/second", "/first", "/u/.magi/skills", "/u/.agents/skills"];

fn add(disk: &Disk, folder: &str) {
    disk.put(
        &format!("{folder}/SKILL.md"),
        format!("---\nname: other\ndescription: {folder}\n---\nThe body of {folder}.\n"),
    );
}

fn find(disk: &Disk, settings: Value) -> Skills {
    discover(&disk.files(), &project(), &serde_json::from_value(settings).unwrap())
}

fn names(skills: &Skills) -> Vec<&str> {
    skills.enabled().map(|skill| skill.name.as_str()).collect()
}

fn problems(skills: &Skills) -> Vec<String> {
    skills.diagnostics().map(|diagnostic| diagnostic.to_string()).collect()
}

#[test]
fn a_skill_is_named_by_its_folder_and_lies_at_most_one_group_deep() {
    let disk = Disk::default();
    for folder in ["z", "z/inner", "group/a", "group/deeper/b", "other/a"] {
        add(&disk, &format!("/u/.magi/skills/{folder}"));
    }
    let skills = find(&disk, json!({}));
    assert_eq!(names(&skills), ["a", "z"]);
    assert_eq!(
        problems(&skills),
        ["/u/.magi/skills/other/a/SKILL.md: /u/.magi/skills/group/a/SKILL.md has the same name in the same root"]
    );
}

#[test]
fn one_bad_skill_is_one_diagnostic_and_the_rest_load() {
    let disk = Disk::with(&[
        ("/r/open/SKILL.md", "---\ndescription: a\n"),
        ("/r/lower/skill.md", "a"),
        ("/r/empty/SKILL.md", ""),
    ]);
    ["/r/good", "/elsewhere/real"].iter().for_each(|folder| add(&disk, folder));
    disk.link("/r/folder", "/elsewhere/real");
    disk.link("/r/file/SKILL.md", "../good/SKILL.md");
    disk.set("/r/fifo/SKILL.md", Node::Fifo);
    disk.put("/r/large/SKILL.md", "x".repeat((1 << 20) + 1));
    disk.link("/p/.agents/skills", "/elsewhere");
    let skills = find(&disk, json!({"roots": ["/r"]}));
    assert_eq!(names(&skills), ["good"]);
    assert_eq!(
        problems(&skills),
        [
            "/r/empty/SKILL.md: it is empty",
            "/r/fifo/SKILL.md: it is not a regular file",
            "/r/file/SKILL.md: it is a symbolic link",
            "/r/folder: linked folders are not entered; to use its target, add /elsewhere to `skills.roots`",
            "/r/large/SKILL.md: it is over the limit of 1 MiB",
            "/r/lower/skill.md: it must be named SKILL.md",
            "/r/open/SKILL.md: its frontmatter is never closed by a line of exactly ---",
            "/p/.agents/skills: it links outside the project; add /elsewhere to `skills.roots`",
        ]
    );
}

#[test]
fn a_reference_stays_inside_its_skills_folder() {
    let disk = Disk::with(&[("/r/a/docs/x.md", "reference"), ("/r/ab/y.md", "neighbour"), ("/u/key", "key")]);
    add(&disk, "/r/a");
    disk.link("/r/a/inside", "docs/x.md");
    disk.link("/r/a/outside", "/u/key");
    let skills = find(&disk, json!({"roots": ["/r"]}));
    let load = |file| skills.locate(&disk.files(), "a", file).and_then(|path| read(&disk.files(), &path));
    assert_eq!([load("docs/x.md").unwrap(), load("inside").unwrap()], ["reference"; 2]);
    for file in ["../ab/y.md", "/u/key", "outside"] {
        assert!(load(file).unwrap_err().contains("outside the folder"), "{file}");
    }
}

#[test]
fn only_names_and_descriptions_are_told_until_a_skill_is_loaded_or_invoked() {
    let world = World::new([
        Step::calls("skill", json!({"name": "tidy"})),
        Step::calls("skill", json!({"name": "off"})),
        Step::says("ok"),
        Step::says("ok"),
    ]);
    world.set(r#""skills": {"disabled": ["off"]}"#);
    ["/p/.agents/skills/tidy", "/p/.agents/skills/off"].iter().for_each(|folder| add(&world.disk, folder));
    let mut running = world.open(SessionChoice::New);
    assert!(running.prompt("/off now", Delivery::Steer).unwrap_err().message.contains("skills.disabled"));
    running.turn("/tmp is full");
    running.turn("/tidy src");

    let system = world.record().requests[0].0.system.clone();
    let told = world.told();
    assert!(system.ends_with("first.\n- tidy: /p/.agents/skills/tidy\n") && !system.contains("The body"));
    assert!(told[0] == "/tmp is full" && told[2].contains("The body of") && told[4].contains("skills.disabled"));
    assert!(told[6].starts_with("/tidy src\n") && told[6].contains("The body of"));
}

proptest! {
    #[test]
    fn the_strongest_root_wins_and_shadows_the_rest(placed in prop::collection::btree_set(("[a-c]", 0..5usize), 0..9)) {
        let disk = Disk::with(&[("/first/x", ""), ("/second/x", "")]);
        placed.iter().for_each(|(name, root)| add(&disk, &format!("{}/{name}", ROOTS[*root])));
        let skills = find(&disk, json!({"roots": ["/first", "/second"]}));
        let found: Vec<_> = skills.0.iter().flat_map(|skill| [&skill.path].into_iter().chain(&skill.shadows)).collect();
        let expected: Vec<_> = placed.iter().map(|(name, root)| Path::new(ROOTS[*root]).join(name).join(FILE_NAME)).collect();
        prop_assert_eq!(found, expected.iter().collect::<Vec<_>>());
        prop_assert!(names(&skills).is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn a_long_skill_is_loaded_whole() {
    let (world, steps) =
        (World::new([Step::calls("skill", json!({"name": "a"})), Step::says("ok")]), "Step.\n".repeat(9000));
    world.disk.put("/p/.agents/skills/a/SKILL.md", format!("---\ndescription: d\n---\n{steps}"));
    world.run();
    assert!(world.contents()[0].ends_with(steps.trim()));
}

#[test]
fn a_skills_file_is_bounded_and_judged_like_any_other() {
    let load = |file| Step::calls("skill", json!({"name": "a", "file": file}));
    let world = World::new([load("long"), load(".env"), Step::says("ok")]);
    add(&world.disk, "/p/.agents/skills/a");
    world.disk.put("/p/.agents/skills/a/long", "a line\n".repeat(100_000));
    world.disk.put("/p/.agents/skills/a/.env", "A=1");
    world.run();
    assert!(world.contents()[0].len() < 60_000 && world.contents()[1].contains("may hold secrets"));
}
