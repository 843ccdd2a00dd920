//! Runs magi as other users and on lesser kernels would. A filter refuses the calls that such a kernel lacks, as Docker's does.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::harness::{Bench, Ran};

const NOBODY: u32 = 65534;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    Whole,
    NoLandlock,
    NoNamespaces,
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum User {
    Ourselves,
    /// Only root can be these two.
    Ordinary,
    RootInAnothersProject,
}

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub kernel: Kernel,
    user: User,
}

impl Kernel {
    /// The filter holds for a new thread and what that starts.
    pub fn imitate<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        let refused: &[_] = match self {
            Self::Whole => return work(),
            Self::NoLandlock => &[libc::SYS_landlock_create_ruleset],
            Self::NoNamespaces => &[libc::SYS_unshare],
            Self::Neither => &[libc::SYS_landlock_create_ruleset, libc::SYS_unshare],
        };
        let (rules, refuse) =
            (refused.iter().map(|call| (*call, Vec::new())).collect(), SeccompAction::Errno(libc::ENOSYS as u32));
        let filter =
            SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into().unwrap());
        let program: BpfProgram = filter.unwrap().try_into().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| seccompiler::apply_filter(&program).map(|()| work()).unwrap()).join().unwrap()
        })
    }
}

impl Machine {
    pub fn each(kernels: &[Kernel], test: impl Fn(Self)) {
        let mut users = vec![User::Ourselves];
        if rustix::process::geteuid().is_root() {
            users.push(User::RootInAnothersProject);
            // A checkout in root's home is closed to others.
            let can_run = Command::new(env!("CARGO_BIN_EXE_magi")).arg("--version").uid(NOBODY).output().is_ok();
            users.extend(can_run.then_some(User::Ordinary));
        }
        for machine in kernels.iter().flat_map(|&kernel| users.iter().map(move |&user| Self { kernel, user })) {
            println!("{machine:?}");
            test(machine);
        }
    }

    pub fn hand_over(self, folder: &Path) {
        if self.user != User::Ourselves {
            assert!(
                Command::new("chown")
                    .args(["-R", &format!("{NOBODY}:{NOBODY}")])
                    .arg(folder)
                    .status()
                    .unwrap()
                    .success()
            );
        }
    }

    pub fn run(self, bench: &Bench, flags: &[&str]) -> Ran {
        bench.put(&bench.user.join(".gitconfig").display().to_string(), "[safe]\ndirectory = *\n");
        self.hand_over(if self.user == User::Ordinary { &bench.user } else { &bench.project });
        let mut command = bench.magi(&[&["run", "go"], flags].concat());
        if self.user == User::Ordinary {
            command.uid(NOBODY).gid(NOBODY);
        }
        let ran = Ran::from(self.kernel.imitate(|| command.output().unwrap()));
        let is_strong = matches!(self.kernel, Kernel::Whole | Kernel::NoLandlock);
        assert_eq!(
            is_strong,
            !ran.stderr.contains("Landlock alone") && !ran.stderr.contains("no sandbox here"),
            "these tests need user namespaces: {ran:?}"
        );
        ran
    }

    pub fn results(self, bench: &Bench, flags: &[&str]) -> Vec<String> {
        self.run(bench, flags).success();
        bench.server.results()
    }
}
