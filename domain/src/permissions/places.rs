//! Which paths are writable, protected or secret. The file tools and the sandbox go by the same lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ports::{Environment, Fence, Files, Mode, normalize};

use super::rules::Rule;
use crate::project::Project;
use crate::settings::Settings;

/// What is written there runs later, outside the sandbox.
pub const PROTECTED: &[&str] = &[".git", ".magi", ".agents", ".mcp.json"];
/// In the user's home. `docs/safety.md` lists them too.
const SECRETS: &str = ".ssh .gnupg .password-store .netrc .git-credentials .config/git/credentials .config/gh .config/glab-cli \
    .aws .azure .config/gcloud .kube .docker .config/containers/auth.json .terraform.d/credentials.tfrc.json .vault-token \
    .npmrc .yarnrc.yml .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml \
    .gradle/gradle.properties .pgpass .my.cnf .cache/huggingface/token .local/share/keyrings Library/Keychains .Xauthority \
    .mozilla .config/google-chrome .config/chromium .bash_history .zsh_history .local/share/fish/fish_history .magi .codex .claude/.credentials.json .claude.json .gemini .local/share/opencode/auth.json \
    .pi/agent/auth.json";
/// Variables that move one of those, each with the path below what it names.
const MOVED_SECRETS: &[(&str, &str)] = &[
    ("CARGO_HOME", "credentials.toml"),
    ("GH_CONFIG_DIR", ""),
    ("GNUPGHOME", ""),
    ("KUBECONFIG", ""),
    ("DOCKER_CONFIG", ""),
    ("AWS_SHARED_CREDENTIALS_FILE", ""),
    ("GOOGLE_APPLICATION_CREDENTIALS", ""),
];
/// Where package managers keep downloads. None of these is on the `PATH`.
const CACHES: &str = ".cargo/registry .cargo/git .npm .cache/pip .cache/uv .cache/pypoetry .cache/yarn .yarn/berry/cache \
    .cache/pnpm .local/share/pnpm/store .bun/install/cache go/pkg .m2/repository .gradle/caches";
const SOCKET_FOLDERS: &[&str] = &["/run", "/var/tmp", "/mnt/wslg"];
/// What programs need from inside those: the resolver's settings, and all of NixOS.
const BESIDE_SOCKETS: &[&str] = &["/run/current-system", "/run/wrappers", "/run/opengl-driver"];

pub struct Places {
    root: PathBuf,
    user_home: Option<PathBuf>,
    workspace: Arc<Fence>,
    read_only: Arc<Fence>,
    temp: Option<PathBuf>,
}

pub fn is_dotenv(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_sample = ["example", "sample", "template", "dist"].iter().any(|word| name.ends_with(word));
    (name == ".env" || name.starts_with(".env.")) && !is_sample
}

impl Places {
    pub fn find(
        files: &dyn Files,
        project: &Project,
        settings: &Settings,
        environment: &Environment,
        temp: Option<PathBuf>,
    ) -> Self {
        let Project { root, home, user_home, .. } = project;
        let mut places = Self {
            root: root.clone(),
            user_home: user_home.clone(),
            workspace: Arc::default(),
            read_only: Arc::default(),
            temp,
        };
        let resolved = |paths: &mut dyn Iterator<Item = PathBuf>| {
            paths.filter_map(|path| files.resolve(&path).ok()).collect::<Vec<_>>()
        };
        let in_home =
            |list: &'static str| user_home.iter().flat_map(move |home| list.split(' ').map(|name| home.join(name)));
        let listed = |paths: &[PathBuf]| resolved(&mut paths.iter().map(|path| places.locate(path)));
        let denied = |pick: fn(&Rule) -> Option<&PathBuf>| {
            listed(&settings.permissions.deny.iter().filter_map(pick).cloned().collect::<Vec<_>>())
        };
        let in_variable = |name: &str, rest: &str| {
            environment.get(name).map(|value| normalize(&Path::new(value).join(rest))).filter(|path| path.is_absolute())
        };

        let unmasked = listed(&settings.permissions.unmask);
        let in_xdg = |variable, start| {
            SECRETS.split(' ').filter_map(move |name| in_variable(variable, name.strip_prefix(start)?))
        };
        let moved = MOVED_SECRETS.iter().flat_map(|(name, rest)| {
            let paths = environment.get(name).unwrap_or_default().split(':').map(Path::new);
            paths
                .filter(|path| path.is_absolute() && *path != Path::new("/tmp"))
                .map(move |path| normalize(&path.join(rest)))
        });
        let moved = moved.chain(in_xdg("XDG_CONFIG_HOME", ".config/")).chain(in_xdg("XDG_DATA_HOME", ".local/share/"));
        // What a variable names inside the project is there for the project's own programs.
        let moved = moved.filter(|path| !root.starts_with(path) && (project.holds_home() || !path.starts_with(root)));
        let mut hidden = resolved(&mut in_home(SECRETS).chain(moved));
        hidden.retain(|path| !unmasked.contains(path));
        hidden.extend(
            [home.clone()]
                .into_iter()
                .chain(denied(|rule| if let Rule::Read(path) = rule { Some(path) } else { None })),
        );

        let writable = [vec![root.clone()], listed(&settings.permissions.writable)].concat();
        let is_secret = |path: &PathBuf| hidden.iter().any(|secret| path.starts_with(secret));
        // The project says where these lead, so they never uncover anything.
        let mut git = project.git_folders(files);
        git.retain(|path| !is_secret(path));
        let named = PROTECTED.iter().map(|name| root.join(name));
        let mut protected = [named.clone().collect(), resolved(&mut named.clone()), git.clone()].concat();
        protected.extend(denied(|rule| if let Rule::Edit(path) = rule { Some(path) } else { None }));
        protected.retain(|path| writable.iter().any(|folder| path.starts_with(folder)));

        let skill_roots = settings.skills.roots.iter().map(|root| root.0.clone()).chain(in_home(".agents/skills"));
        let ours = ["skills", "hooks", "output", "AGENTS.md"].map(|name| home.join(name));
        let mut shown = resolved(&mut ours.into_iter().chain(skill_roots).chain(["/etc/resolv.conf".into()]));
        shown.extend([unmasked, git, BESIDE_SOCKETS.iter().map(PathBuf::from).collect()].concat());

        let caches = resolved(
            &mut in_home(CACHES)
                .chain(["registry", "git"].into_iter().filter_map(|name| in_variable("CARGO_HOME", name))),
        );
        let sockets = SOCKET_FOLDERS
            .iter()
            .map(PathBuf::from)
            .chain(in_variable("SSH_AUTH_SOCK", ""))
            .chain(in_variable("XDG_RUNTIME_DIR", ""));
        let mut fence =
            Fence { writable, protected, hidden, shown, caches, sockets: resolved(&mut sockets.into_iter()) };
        for paths in [&mut fence.protected, &mut fence.hidden, &mut fence.shown, &mut fence.caches] {
            paths.sort();
            paths.dedup();
        }
        let shown = [&fence.shown[..], &fence.writable].concat();
        places.read_only = Arc::new(Fence { writable: Vec::new(), protected: Vec::new(), shown, ..fence.clone() });
        places.workspace = Arc::new(fence);
        places
    }

    pub fn fence(&self, mode: Mode) -> Arc<Fence> {
        if mode == Mode::ReadOnly { self.read_only.clone() } else { self.workspace.clone() }
    }

    /// What a search is not to enter.
    pub fn secrets(&self) -> Vec<PathBuf> {
        self.workspace.hidden.iter().cloned().chain(["/proc".into()]).collect()
    }

    pub fn is_secret(&self, path: &Path) -> bool {
        let innermost = |paths: &[PathBuf]| {
            paths.iter().filter(|outer| path.starts_with(outer)).map(|outer| outer.as_os_str().len()).max()
        };
        // Our own process's environment is there.
        let hidden = innermost(&self.workspace.hidden).or(path.starts_with("/proc").then_some(0));
        hidden.is_some() && hidden >= innermost(&self.read_only.shown)
    }

    /// In any letter case, since some disks ignore it. A repository nested in the project has hooks too.
    pub fn is_protected(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.root).unwrap_or(Path::new(""));
        let is_named = |name: &std::ffi::OsStr| PROTECTED.iter().any(|protected| name.eq_ignore_ascii_case(protected));
        inside.iter().any(is_named) || self.workspace.protected.iter().any(|outer| path.starts_with(outer))
    }

    pub fn is_writable(&self, path: &Path) -> bool {
        self.workspace.writable.iter().chain(&self.temp).any(|folder| path.starts_with(folder))
    }

    pub fn is_temporary(&self, path: &Path) -> bool {
        self.temp.as_ref().is_some_and(|temp| path.starts_with(temp))
    }

    /// Where a command with a private `/tmp` would find `path`, if that is somewhere else.
    pub fn in_private_tmp(&self, path: &Path) -> Option<PathBuf> {
        let is_mounted = self.is_writable(path)
            || self.workspace.shown.iter().chain(&self.workspace.hidden).any(|outer| path.starts_with(outer));
        Some(self.temp.as_ref()?.join(path.strip_prefix("/tmp").ok().filter(|_| !is_mounted)?))
    }

    /// Where a path in the settings or in a rule points.
    pub(super) fn locate(&self, written: &Path) -> PathBuf {
        let written = written.parent().filter(|_| written.ends_with("**")).unwrap_or(written);
        normalize(&match (written.strip_prefix("~"), &self.user_home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.root.join(written),
        })
    }

    /// A link in the project is not followed: a command could point it anywhere.
    pub(super) fn named_by_rule(&self, files: &dyn Files, written: &Path) -> Option<PathBuf> {
        let path = self.locate(written);
        if path.starts_with(&self.root) { Some(path) } else { files.resolve(&path).ok() }
    }
}
