//! magi as cargo would have installed it. The cargo adapter's own tests use real cargo; here scripts stand in.

use serde_json::json;

use super::Bench;

/// Each install waits at `gate-trial` or `gate-real`, and prints `build-log`. It installs a wrapper that logs its arguments.
const CARGO: &str = r#"#!/bin/bash
root=$5; step=trial; [[ $* == *--offline* ]] && step=real
[ -e "$HOME/build-log" ] && cat "$HOME/build-log" >&2
echo "   Compiling at $step" >&2
exec 9> "$HOME/cargo-runs"; flock 9; flock "$HOME/gate-$step" true
[ -e "$HOME/broken" ] && { echo "error: it does not compile" >&2; exit 101; }
mkdir -p "$root/bin"; [ $step = real ] || cp "$HOME/root/.crates2.json" "$root"
printf '#!/bin/sh\necho "$*" >> "$HOME/started"; exec "$MAGI" "$@"\n' > "$root/bin/new"
chmod +x "$root/bin/new"; mv "$root/bin/new" "$root/bin/magi"
"#;

impl Bench {
    /// From a repository that has since moved on.
    pub fn install_from_git(&mut self) {
        self.sh("cd; git init -q source; git -C source commit -qm m --allow-empty").success();
        self.install_from(&format!("git+file://{}/source#old", self.user.display()));
    }

    /// From here on it is the installed executable that runs, though `$MAGI` is still the built one.
    pub fn install_from(&mut self, source: &str) {
        let id = format!("magi-agent {} ({source})", env!("CARGO_PKG_VERSION"));
        self.put("../root/.crates2.json", json!({"installs": {id: {"bins": ["magi"]}}}).to_string());
        self.put("../tools/cargo", CARGO);
        self.put("../tools/rustc", "#!/bin/sh\necho rustc 1.95.0");
        self.sh("cd; chmod +x tools/*; mkdir root/bin; ln $MAGI root/bin/magi").success();
        self.executable = self.user.join("root/bin/magi");
        self.search_path = format!("{}/tools:{}", self.user.display(), self.search_path);
    }
}
