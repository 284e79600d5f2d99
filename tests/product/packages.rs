//! The packages, each installed as its users do, with no Rust on the path and no network.
//!
//! They wrap the tests' own build, unless `CLIPLOG_PACKAGES` names the folder that `scripts/package` has filled.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::common::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

static PACKAGES: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(folder) = env::var_os("CLIPLOG_PACKAGES") {
        return fs::canonicalize(folder).unwrap();
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages");
    let program = folder.with_extension("program");
    drop(fs::remove_dir_all(&folder));
    // Both only save time.
    succeed(Command::new("strip").arg(PROGRAM).arg("-o").arg(&program));
    let mut wrap = Command::new("python3");
    wrap.env("DPKG_DEB_COMPRESSOR_TYPE", "none");
    succeed(wrap.arg("-B").arg(in_project("packaging/wrap")).arg(&folder).arg(program));
    folder
});

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = output_of(command, b"");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}: {printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

fn packages(suffix: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(&*PACKAGES).unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.to_string_lossy().ends_with(suffix)).collect()
}

fn package(suffix: &str) -> PathBuf {
    let [path] = packages(suffix).try_into().unwrap();
    path
}

/// A user who has nothing but the system's programs, Node and uv. Dropping it stops the daemon.
fn user_on(screen: &Screen) -> Cliplog {
    let has_tool = |folder: &PathBuf| ["node", "uvx"].iter().any(|tool| folder.join(tool).exists());
    let mut folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap()).filter(has_tool));
    folders.extend(["/usr/bin", "/bin"].map(PathBuf::from));
    unconfigured().on(screen).with("CLIPLOG_HOME", "").with("PATH", env::join_paths(folders).unwrap())
}

/// Runs a program in the user's home folder.
fn at_home(user: &Cliplog, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = user.beside(program);
    command.current_dir(user.folder());
    command
}

/// An assistant starts it, finds a copy and replaces it.
fn assert_serves(screen: &Screen, mcp: &mut Command) {
    let mut assistant = Mcp::connect(mcp);
    assert_has(&assistant.ok("cliplog_status", json!({})), json!({"version": VERSION, "recording": true}));
    let _application = screen.copy("invoice 4711");
    eventually("it is found", || assistant.texts(json!({"query": "4711"})) == ["invoice 4711"]);
    assistant.ok("clipboard_write", json!({"content": "paid"}));
    assert_eq!(screen.paste_text().unwrap(), "paid");
}

fn assert_works(screen: &Screen, cliplog: impl Fn() -> Command) {
    assert_serves(screen, cliplog().arg("mcp"));
    assert_holds(&succeed(cliplog().args(["search", "invoice"])), "invoice 4711");
    assert_eq!(output_of(cliplog().args(["search", "no such copy"]), b"").status.code(), Some(1));
}

/// What `setup` and `service install` have saved still runs once the cache is gone.
fn assert_outlives(user: &Cliplog, cache: &str, cliplog: impl Fn() -> Command) {
    succeed(cliplog().args(["setup", "cursor"]));
    succeed(cliplog().args(["service", "install"]));
    user.run(&["stop"]);
    fs::remove_dir_all(user.folder().join(cache)).unwrap();

    let settings: Value =
        serde_json::from_slice(&fs::read(user.folder().join(".cursor/mcp.json")).unwrap()).unwrap();
    let saved = settings["mcpServers"]["cliplog"]["command"].as_str().unwrap();
    let mut assistant = Mcp::connect(at_home(user, saved).arg("mcp"));
    assert_eq!(assistant.texts(json!({"query": "4711"})), ["invoice 4711"]);
    assert_holds(
        &fs::read_to_string(user.folder().join(".config/autostart/cliplog.desktop")).unwrap(),
        saved,
    );
}

#[test]
#[ignore = "needs Xvfb and Python"]
fn the_wheel_runs_from_pip() {
    let screen = Screen::x11();
    let user = user_on(&screen);
    succeed(at_home(&user, "python3").args(["-m", "venv", "venv"]));
    let programs = user.folder().join("venv/bin");
    succeed(at_home(&user, programs.join("pip")).args(["install", "--no-index"]).arg(package(".whl")));
    assert_works(&screen, || at_home(&user, programs.join("cliplog")));
}

#[test]
#[ignore = "needs Xvfb and uv"]
fn the_wheel_runs_from_uvx() {
    let screen = Screen::x11();
    let user = user_on(&screen);
    let uvx = || {
        let mut uvx = at_home(&user, "uvx");
        uvx.env("UV_CACHE_DIR", user.folder().join("uv"));
        uvx.args(["--quiet", "--offline", "--from"]).arg(package(".whl")).arg("cliplog");
        uvx
    };
    assert_works(&screen, uvx);
    assert_outlives(&user, "uv", uvx);
}

#[test]
#[ignore = "needs Xvfb and Node"]
fn the_npm_packages_run_from_npx() {
    let screen = Screen::x11();
    let user = user_on(&screen);
    let npx = || {
        let mut npx = at_home(&user, "npx");
        npx.args(["--yes", "--offline", "--ignore-scripts"]);
        for package in packages(".tgz") {
            npx.arg("--package").arg(package);
        }
        npx.arg("cliplog");
        npx
    };
    assert_works(&screen, npx);
    assert_outlives(&user, ".npm", npx);
}

#[test]
#[ignore = "needs Xvfb and dpkg"]
fn the_deb_and_the_archive_run() {
    let archived = format!("cliplog-{VERSION}-{}-unknown-linux-gnu/cliplog", env::consts::ARCH);
    for (tool, suffix, place, program) in
        [(["dpkg-deb", "-x"], ".deb", ".", "usr/bin/cliplog"), (["tar", "-xf"], ".tar.gz", "-C.", &archived)]
    {
        let screen = Screen::x11();
        let user = user_on(&screen);
        succeed(at_home(&user, tool[0]).arg(tool[1]).arg(package(suffix)).arg(place));
        assert_works(&screen, || at_home(&user, user.folder().join(program)));
    }
}

#[test]
#[ignore = "needs Xvfb and the MCPB tool"]
fn the_bundle_is_valid_and_runs_without_its_executable_bit() {
    let screen = Screen::x11();
    let user = user_on(&screen);
    let folder = user.folder().join("Claude Extensions/it's $HOME");
    succeed(Command::new("mcpb").arg("unpack").arg(package(".mcpb")).arg(&folder));
    succeed(Command::new("mcpb").arg("validate").arg(folder.join("manifest.json")));
    fs::set_permissions(folder.join("server/cliplog"), fs::Permissions::from_mode(0o644)).unwrap();

    let manifest: Value = serde_json::from_slice(&fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    let config = &manifest["server"]["mcp_config"];
    let fill = |word: &Value| word.as_str().unwrap().replace("${__dirname}", folder.to_str().unwrap());
    let arguments = Vec::from_iter(config["args"].as_array().unwrap().iter().map(fill));
    assert_eq!(arguments[arguments.len() - 3..], ["mcp", "--max-chars", "40000"]);
    assert_serves(&screen, at_home(&user, fill(&config["command"])).args(arguments));
}

#[test]
#[ignore = "needs Python and dpkg"]
fn the_lists_match_the_packages() {
    let checked = succeed(Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&*PACKAGES));
    assert_eq!(checked.lines().count(), packages("").len() - 1);

    let server: Value = serde_json::from_slice(&fs::read(package("server.json")).unwrap()).unwrap();
    let [npm, pypi, bundle] = &server["packages"].as_array().unwrap()[..] else { panic!("{server}") };
    for listed in [npm, pypi] {
        let words = listed["packageArguments"].as_array().unwrap().iter().map(|argument| &argument["value"]);
        assert!(words.eq(["mcp", "--max-chars", "40000"]));
        assert_eq!(listed["version"], VERSION);
    }
    let name = bundle["identifier"].as_str().unwrap().rsplit('/').next().unwrap();
    let line = format!("{}  {name}", bundle["fileSha256"].as_str().unwrap());
    assert_holds(&fs::read_to_string(package("SHA256SUMS")).unwrap(), &line);
}
