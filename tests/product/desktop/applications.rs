//! What is restored pastes in real applications as the copy itself would.

use std::fs;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use crate::common::*;

fn restores_in_libreoffice(program: &str) -> String {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    let pipe = format!("cliplog-{program}-{}", std::process::id());
    let mut office = screen.command("soffice");
    office.args(["--norestore", "--nologo", "--nodefault", &format!("--accept=pipe,name={pipe};urp;")]);
    // As root, two first starts both make the machine's cache of extensions, and the later one aborts.
    let extensions = screen.folder().join("extensions");
    office.arg(format!("-env:UNO_SHARED_PACKAGES_CACHE=file://{}", extensions.display()));
    let _office = Process::spawn(office.env("SAL_USE_VCLPLUGIN", "gen").stderr(Stdio::null()));
    let mut driver = screen.command("timeout");
    driver
        .args(["120", "/usr/bin/python3"])
        .arg(in_project("tests/clients/office.py"))
        .args([&pipe, program]);
    let mut driver = Process::spawn(driver.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let mut tell = |command: &str| {
        writeln!(driver.0.stdin.as_ref().unwrap(), "{command}").unwrap();
        driver.first_line()
    };
    tell("copy");
    eventually("it is recorded", || cliplog.run(&["export"]).contains("embed-source"));
    let id = cliplog.json(&["search", "-n", "1"])["id"].to_string();
    cliplog.copy("something else");
    cliplog.run(&["copy", "--id", &id]);
    // Without GTK, LibreOffice goes by the last list of types that it saw for two seconds.
    std::thread::sleep(Duration::from_secs(2));
    tell("paste")
}

#[test]
#[ignore = "needs Xvfb and LibreOffice"]
fn a_cell_keeps_its_formula() {
    assert_eq!(restores_in_libreoffice("calc"), "=6*7");
}

#[test]
#[ignore = "needs Xvfb and LibreOffice"]
fn a_shape_stays_a_shape() {
    assert_eq!(restores_in_libreoffice("draw"), "com.sun.star.drawing.EllipseShape");
}

#[test]
#[ignore = "needs Xvfb, Openbox, Thunar and Caja"]
fn an_old_cut_pastes_as_a_copy_in_file_managers() {
    let bus = Bus::start();
    let screen = Screen::x11().with_bus(&bus);
    let _manager = screen.window_manager();
    let cliplog = on(&screen);
    let file = screen.folder().join("a b.txt");
    fs::write(&file, "kept").unwrap();
    let uri = format!("file://{}", file.display()).replace(' ', "%20");
    let _cut = screen.offer([offer("x-special/gnome-copied-files", format!("cut\n{uri}"))]);
    cliplog.copy("something else");
    cliplog.run(&["copy", "--id", "1"]);
    for words in [&["thunar"][..], &["caja", "--no-desktop"]] {
        let target = screen.folder().join(words[0]);
        fs::create_dir(&target).unwrap();
        let mut program = screen.command(words[0]);
        let _program = Process::spawn(program.args(&words[1..]).arg(&target).stderr(Stdio::null()));
        eventually("it has the focus", || screen.focused_application().eq_ignore_ascii_case(words[0]));
        // A key that comes before the folder has loaded is lost.
        eventually("it pastes", || {
            assert!(screen.command("xdotool").args(["key", "ctrl+v"]).status().unwrap().success());
            std::thread::sleep(Duration::from_secs(1));
            target.join("a b.txt").exists()
        });
        assert!(file.exists(), "{words:?} moved it");
    }
}
