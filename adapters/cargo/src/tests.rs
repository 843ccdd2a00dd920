//! Real cargo, on a small package.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use proptest::prelude::*;
use tempfile::TempDir;

use super::*;

const PRINTS_ITS_VERSION: &str =
    r#"fn main() { println!("hello {} {}", env!("CARGO_PKG_VERSION"), cfg!(feature = "extra")) }"#;

struct Lab {
    folder: TempDir,
    cargo: Cargo,
}

impl Lab {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut environment: Environment = std::env::vars_os().collect();
        environment.retain(|name, _| ["PATH", "HOME"].contains(&name) || name.starts_with("RUSTUP_"));
        environment.set("CARGO_HOME", folder.path().join("cargo"));
        Self { cargo: Cargo::new(&folder.path().join("root/bin/hello"), &environment), folder }
    }

    async fn sh(&self, script: &str) -> String {
        let mut command = self.cargo.command("sh");
        command.args(["-ec", script]).current_dir(self.folder.path());
        run::to_end(command, |_| {}).await.unwrap()
    }

    async fn write(&self, version: &str, code: &str) {
        self.sh("mkdir -p hello/src").await;
        let manifest =
            format!("[package]\nname = 'hello'\nversion = '{version}'\nedition = '2021'\n[features]\nextra = []\n");
        fs_err::write(self.folder.path().join("hello/Cargo.toml"), manifest).unwrap();
        fs_err::write(self.folder.path().join("hello/src/main.rs"), code).unwrap();
    }

    async fn commit(&self, version: &str, code: &str) {
        self.write(version, code).await;
        let git = "git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false";
        self.sh(&format!("cd hello; git init -qb next/one; cargo generate-lockfile -q; git add .; {git} commit -qm m"))
            .await;
    }

    async fn publish(&self, version: &str) {
        self.write(version, PRINTS_ITS_VERSION).await;
        self.sh(&format!(
            r#"mkdir -p site/he/ll; (cd hello; cargo package -q --no-verify --allow-dirty)
            cp hello/target/package/hello-{version}.crate site/{version}; sum=$(sha256sum site/{version} | cut -c-64)
            echo '{{"name":"hello","vers":"{version}","deps":[],"cksum":"'$sum'","features":{{"extra":[]}},"yanked":false}}' >> site/he/ll/hello"#
        ))
        .await;
    }

    fn serve_registry(&self) -> String {
        let (listener, site) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.folder.path().join("site"));
        let address = format!("http://{}/", listener.local_addr().unwrap());
        fs_err::write(site.join("config.json"), format!(r#"{{"dl": "{address}{{version}}"}}"#)).unwrap();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let body = std::fs::read(site.join(&head[0].split(' ').nth(1).unwrap()[1..])).unwrap_or_default();
                let _ = stream.write_all(&[b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n", &body[..]].concat());
            }
        });
        address
    }

    async fn update(&self, requirement: Option<&str>) -> Result<Built, String> {
        let order = Order { like: self.cargo.installed().unwrap(), requirement: requirement.map(Into::into) };
        let _reserved = self.cargo.reserve(&order.like)?;
        assert_eq!(self.cargo.reserve(&order.like).err().unwrap(), "another update is running");
        let tried = self.cargo.install(&order, Destination::Trial, unbounded().0).await?;
        assert_eq!(self.cargo.installed().unwrap(), order.like);
        let (progress, lines) = unbounded();
        assert_eq!(self.cargo.install(&order, Destination::Real, progress).await?, tried);
        assert!(!lines.collect::<String>().await.contains("Compiling"), "it is built once");
        Ok(tried)
    }
}

#[tokio::test]
async fn a_git_install_follows_its_branch_and_a_failed_build_changes_nothing() {
    let lab = Lab::new();
    lab.commit("0.1.0", PRINTS_ITS_VERSION).await;
    lab.sh("cargo install -q --debug --root root --git file://$PWD/hello --branch next/one --features extra").await;
    let Source::Git { url, branch, commit, pin: None } = lab.cargo.installed().unwrap().source else {
        panic!("it is from git")
    };
    assert_eq!(lab.cargo.commit(&url, &branch).await.unwrap(), commit);

    lab.commit("0.2.0", "fn main() { nonsense }").await;
    assert_ne!(lab.cargo.commit(&url, &branch).await.unwrap(), commit);
    assert!(lab.update(None).await.unwrap_err().contains("cannot find value `nonsense`"));
    assert_eq!(lab.sh("root/bin/hello").await, "hello 0.1.0 true");

    lab.commit("0.3.0", PRINTS_ITS_VERSION).await;
    assert_eq!(lab.update(None).await.unwrap().answer.unwrap(), "hello 0.3.0 true");
    assert_eq!(
        (lab.cargo.installed().unwrap().version, lab.folder.path().join("root").join(SCRATCH).exists()),
        ("0.3.0".into(), false)
    );
}

#[tokio::test]
async fn a_registry_install_follows_its_registry_to_the_version_asked_for() {
    let lab = Lab::new();
    lab.publish("0.1.0").await;
    let index = lab.serve_registry();
    lab.sh(&format!("cargo install -q --debug --root root --index sparse+{index} hello")).await;
    let installed = lab.cargo.installed().unwrap();
    assert_eq!((installed.source, installed.requirement), (Source::Sparse(index.clone()), None));

    lab.publish("0.2.0").await;
    lab.publish("0.3.0").await;
    assert_eq!(lab.cargo.releases(&index, "Hello").await.unwrap().len(), 3);
    assert!(lab.cargo.rust_version().await.unwrap().starts_with("1."));
    assert_eq!(lab.update(Some(">0.1.0, <=0.2.0")).await.unwrap().answer.unwrap(), "hello 0.2.0 false");
    let installed = lab.cargo.installed().unwrap();
    assert_eq!((installed.source, installed.requirement), (Source::Sparse(index), Some(">0.1.0, <=0.2.0".into())));
}

#[test]
fn another_packages_record_is_not_ours() {
    let root = tempfile::tempdir().unwrap();
    let crates_io = "(registry+https://github.com/rust-lang/crates.io-index)";
    let record = format!(
        r#"{{"installs": {{"magi 1.0.0 {crates_io}": {{"bins": ["other"]}}, "ours 1.0.0 {crates_io}": {{"bins": ["magi"], "new": 1}}}}}}"#
    );
    fs_err::write(root.path().join(".crates2.json"), record).unwrap();
    assert_eq!(
        record::of(&root.path().join("bin/magi")).map(|found| (found.package, found.source)),
        Some(("ours".into(), Source::CratesIo))
    );
    assert_eq!([record::of(&root.path().join("bin/copy")), record::of(&root.path().join("debug/magi"))], [None, None]);
}

proptest! {
    #[test]
    fn a_git_source_is_read_whatever_its_reference_is_called(key in "branch|tag|rev", name in "\\PC+", noise in ".*") {
        let query = url::form_urlencoded::Serializer::new(String::new()).append_pair(&key, &name).finish();
        let (branch, pin) = if key == "branch" { (Some(name), None) } else { (None, Some(name)) };
        let source = Source::Git { url: "ssh://git@host/a.git".into(), branch, pin, commit: "abc".into() };
        prop_assert_eq!(record::parse_id(&format!("p 1.0.0+b (git+ssh://git@host/a.git?{query}#abc)")), Some(("p".into(), "1.0.0+b".into(), source)));
        prop_assert_eq!(record::parse_id(&noise), None);
    }
}
