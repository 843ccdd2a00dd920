use std::sync::{Arc, Mutex};

use ports::mock::MockInstaller;
use ports::*;

use crate::outside::lock;
use crate::testing::{Running, World};

fn installed(source: Source) -> Installed {
    Installed { package: "pkg".into(), version: "1.9.0".into(), source, root: "/r".into(), ..Installed::default() }
}

fn git(pin: Option<&str>, commit: &str) -> Installed {
    installed(Source::Git { url: "u".into(), branch: None, pin: pin.map(Into::into), commit: commit.into() })
}

/// Its newest usable release is 1.10.0, and its branch is at `new`.
fn installer(installed: Option<Installed>) -> MockInstaller {
    let mut installer = MockInstaller::new();
    installer
        .expect_is_replaced()
        .return_const(installed.as_ref().is_some_and(|installed| installed.version == "replaced"));
    installer.expect_installed().return_const(installed);
    installer.expect_rust_version().returning(|| Some("1.95.0-nightly".into()));
    installer.expect_commit().returning(|_, _| Ok("new".into()));
    installer.expect_releases().withf(|_, package| package == "pkg").returning(|_, _| {
        let all = [
            ("1.10.0", false, "1.95"),
            ("1.9.1", false, "1.9"),
            ("1.11.0", true, "1.9"),
            ("2.0.0-rc.1", false, "1.9"),
            ("1.12.0", false, "1.100"),
        ];
        Ok(all
            .map(|(version, is_yanked, rust)| Release {
                version: version.into(),
                is_yanked,
                rust_version: Some(rust.into()),
            })
            .into())
    });
    installer.expect_reserve().returning(|_| Ok(Box::new(())));
    installer
}

fn engine(world: &World, installer: MockInstaller) -> Running {
    world.engine(|outside| outside.installer = Arc::new(installer))
}

#[test]
fn only_an_install_that_follows_something_is_offered_its_newest_usable_version() {
    let required =
        |requirement: &str| Installed { requirement: Some(requirement.into()), ..installed(Source::CratesIo) };
    for (installed, expected) in [
        (Some(installed(Source::CratesIo)), "version 1.10.0"),
        (Some(required(">1.0.0, <=1.9.0")), "version 1.10.0"),
        (Some(Installed { version: "1.10.0".into(), ..installed(Source::Sparse("i".into())) }), "Current"),
        (Some(git(None, "old")), "commit new"),
        (Some(git(None, "new")), "Current"),
        (Some(git(Some("v1"), "old")), "--root /r --git u pkg"),
        (Some(required("=1.9.0")), "at a fixed version"),
        (Some(installed(Source::Path("/a b".into()))), "--path '/a b'"),
        (Some(Installed { version: "replaced".into(), ..git(None, "new") }), "Installed"),
        (None, "no record"),
    ] {
        let reply = format!("{:?}", engine(&World::new([]), installer(installed)).query(Query::Update).unwrap());
        assert!(reply.contains(expected), "{reply}");
    }
}

#[test]
fn the_background_check_runs_once_a_day_and_only_for_someone_who_wants_it() {
    let notices = |world: &World| {
        let mut running = engine(world, installer(Some(git(None, "old"))));
        running.send(Command::CheckForUpdate).unwrap();
        while running.runtime.advance() {}
        running.notices().len()
    };
    let mut worlds = [(); 4].map(|()| World::new([]));
    worlds[1..].iter_mut().for_each(|world| world.launch.flags.is_attended = true);
    worlds[1].launch.environment.set("MC_NO_UPDATE_CHECK", "1");
    worlds[2].set(r#""updates": {"check": false}"#);
    assert_eq!(worlds.each_ref().map(notices), [0, 0, 0, 1]);
    assert_eq!(notices(&worlds[3]), 0);
    worlds[3].record().cache.insert("update-check".into(), (-24 * 3_600_000).into());
    assert_eq!(notices(&worlds[3]), 1);
}

#[test]
fn the_old_executable_is_replaced_only_by_one_that_says_the_right_version() {
    for (answer, expected) in [
        (Ok("magi 1.10.0\n"), &[Destination::Trial, Destination::Real][..]),
        (Ok("magi 1.9.0"), &[Destination::Trial]),
        (Err("signal 11"), &[Destination::Trial]),
    ] {
        let (mut installer, targets) = (installer(Some(installed(Source::CratesIo))), Arc::new(Mutex::new(Vec::new())));
        let seen = targets.clone();
        installer.expect_install().returning(move |order, target, _| {
            assert_eq!(
                *order,
                Order { like: installed(Source::CratesIo), requirement: Some(">1.9.0, <=1.10.0".into()) }
            );
            lock(&seen).push(target);
            Ok(Built { version: "1.10.0".into(), answer: answer.map(Into::into).map_err(Into::into) })
        });
        let mut running = engine(&World::new([]), installer);
        running.send(Command::Update).unwrap();
        let has_installed =
            running.events().last() == Some(&Event::Update(UpdateState::Installed { version: "1.10.0".into() }));
        assert_eq!((&lock(&targets)[..], has_installed), (expected, expected.len() == 2));
    }
}
