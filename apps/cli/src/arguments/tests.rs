//! Keeps what is generated from the command line current. `UPDATE_EXPECT=1 cargo test --workspace` rewrites it.

use clap::{Command, CommandFactory, Parser};
use clap_complete::Shell;
use expect_test::expect_file;
use ports::{Flags, SessionId};
use wiring::{Hosting, Reopening};

use super::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Each before its own subcommands.
fn all_commands() -> Vec<Command> {
    fn walk(command: &Command) -> Vec<Command> {
        let shown = command.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help");
        [command.clone()].into_iter().chain(shown.flat_map(walk)).collect()
    }
    let mut magi = Arguments::command();
    magi.build();
    walk(&magi)
}

#[test]
fn each_command_has_an_example_and_each_argument_a_description() {
    for command in all_commands() {
        let (name, example) =
            (command.get_bin_name().unwrap_or("magi"), command.get_after_help().map(ToString::to_string));
        assert!(example.is_some_and(|example| example.starts_with("Example") && example.contains(name)), "{name}");
        assert!(
            command.get_arguments().all(|argument| argument.is_hide_set() || argument.get_help().is_some()),
            "{name}"
        );
    }
}

#[test]
fn the_reference_is_current() {
    let section = |mut command: Command| {
        let name = command.get_bin_name().unwrap_or("magi").to_owned();
        let help: String =
            command.render_help().to_string().lines().map(|line| line.trim_end().to_owned() + "\n").collect();
        format!("\n## {name}\n\n```text\n{help}```\n")
    };
    let sections: String = all_commands().into_iter().map(section).collect();
    expect_file![format!("{ROOT}/docs/cli.md")]
        .assert_eq(&format!("# Command reference\n\nGenerated from `--help`.\n{sections}"));
}

#[test]
fn the_man_page_is_current() {
    let (mut commands, mut page) = (all_commands().into_iter(), Vec::new());
    clap_mangen::Man::new(commands.next().unwrap().disable_help_subcommand(true)).render(&mut page).unwrap();
    // One page holds every command.
    for command in commands {
        page.extend(format!(".SH \"{}\"\n.nf\n", command.get_bin_name().unwrap().to_uppercase()).bytes());
        let help = command.clone().render_help().to_string().replace('\\', "\\e").replace('-', "\\-");
        page.extend(help.lines().flat_map(|line| format!("\\&{}\n", line.trim_end()).into_bytes()).chain(*b".fi\n"));
    }
    expect_file![format!("{ROOT}/share/magi.1")].assert_eq(str::from_utf8(&page).unwrap());
}

#[test]
fn the_completions_are_current() {
    for (shell, name) in [(Shell::Bash, "magi.bash"), (Shell::Zsh, "_magi"), (Shell::Fish, "magi.fish")] {
        expect_file![format!("{ROOT}/share/completions/{name}")].assert_eq(&completions(shell));
    }
}

#[test]
fn every_flag_survives_a_restart() {
    let parse = |words: Vec<std::ffi::OsString>| {
        let Arguments { session, root, daemon, .. } = Arguments::parse_from(["magi".into()].into_iter().chain(words));
        (Flags { root, ..session.flags() }, session.choice(), daemon)
    };
    let line = "--daemon -r id --root r -m a/b --effort low --permissions ask --allow=-x --allow y -w w --max-steps 3 --max-cost 0.5";
    let before = parse(line.split(' ').map(Into::into).collect());
    let reopening = Reopening {
        session: Some(SessionId("id".into())),
        flags: before.0.clone(),
        place: Hosting::Daemon,
        draft: String::new(),
    };
    assert_eq!(parse(crate::reopen::arguments(&reopening)), before);
}
