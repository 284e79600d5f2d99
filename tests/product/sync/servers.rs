//! The mailbox on real servers, and in a folder that the real Syncthing carries. All stay on loopback.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use super::devices::*;
use crate::common::*;

const USER: &str = "mailbox-user";
const PASSWORD: &str = "mailbox pass/word";

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn serve(command: &mut Command, address: &str) -> Process {
    let server = Process::spawn(command.stdout(Stdio::null()).stderr(Stdio::null()));
    eventually("it listens", || TcpStream::connect(address).is_ok());
    server
}

fn pass_both_ways(desktop: &Cliplog, laptop: &Cliplog) {
    laptop.run(&["stop"]);
    in_turn(desktop, |desktop| {
        desktop.feed(&["import", "-"], notes(30));
        desktop.feed(&["copy", "--format", "image"], noise(900, 900, image::ImageFormat::Png));
    });
    in_turn(laptop, |laptop| {
        eventually("all have come", || laptop.status()["entries"] == 31);
        on_entry(laptop, "forget", "note 7", &[]);
        laptop.copy("an answer");
    });
    in_turn(desktop, |desktop| {
        eventually("the answer has come", || !desktop.search(&["an answer"]).is_empty());
        assert_eq!(count_notes(desktop), 29);
    });
}

fn check_that_the_login_is_nowhere(cliplog: &Cliplog) {
    cliplog.run(&["start"]);
    let shown = cliplog.run(&["status"]) + &cliplog.status().to_string() + &cliplog.run(&["sync", "devices"]);
    assert!(
        !cliplog.keeps(PASSWORD)
            && !cliplog.keeps(USER)
            && !shown.contains(PASSWORD)
            && !shown.contains(USER)
    );
}

#[test]
#[ignore = "needs MinIO"]
fn a_mailbox_in_s3() {
    let (mut desktop, mut laptop) = paired();
    let (address, host) = (free_address(), unstarted());
    fs::create_dir_all(host.folder().join("s3/bucket")).unwrap();
    let mut minio = host.beside("minio");
    minio.envs([
        ("MINIO_ROOT_USER", USER),
        ("MINIO_ROOT_PASSWORD", PASSWORD),
        ("MINIO_UPDATE", "off"),
        ("MINIO_BROWSER", "off"),
    ]);
    let _server =
        serve(minio.args(["server", "--address", &address]).arg(host.folder().join("s3")), &address);
    for cliplog in [&mut desktop, &mut laptop] {
        cliplog.set("AWS_ENDPOINT_URL", format!("http://{address}"));
        cliplog.set("AWS_ACCESS_KEY_ID", USER);
    }
    let set = ["sync", "mailbox", "s3://bucket/clip log"];
    eventually("it is ready", || desktop.output(&set, PASSWORD.as_bytes()).status.success());
    let refused = laptop.output(&set, b"wrong");
    assert_holds(&String::from_utf8_lossy(&refused.stderr), "it refuses the login");
    laptop.set("AWS_SECRET_ACCESS_KEY", PASSWORD);
    laptop.run(&set);
    pass_both_ways(&desktop, &laptop);
    check_that_the_login_is_nowhere(&laptop);
}

#[test]
#[ignore = "needs rclone"]
fn a_mailbox_on_webdav() {
    let (desktop, laptop) = paired();
    let (address, host) = (free_address(), unstarted());
    fs::create_dir_all(host.folder().join("dav/clip log")).unwrap();
    let mut rclone = host.beside("rclone");
    rclone.envs([("RCLONE_USER", USER), ("RCLONE_PASS", PASSWORD)]);
    let server =
        serve(rclone.args(["serve", "webdav", "--addr", &address]).arg(host.folder().join("dav")), &address);
    let url = format!("http://{address}/clip log");
    assert_holds(&desktop.fails(2, &["sync", "mailbox", &url]), "it refuses the login");
    desktop.feed(&["sync", "mailbox", &url], format!("\u{feff}{USER}\r\n{PASSWORD}\r\n"));
    laptop.feed(&["sync", "mailbox", &url.replace("http://", &format!("dav://{USER}@"))], PASSWORD);
    pass_both_ways(&desktop, &laptop);
    drop(server);
    check_that_the_login_is_nowhere(&laptop);
    assert_holds(&laptop.fails(2, &["sync", "now"]), "The mailbox cannot be listed");
}

/// `devices` has each Syncthing's id and address, and `own` is the place of this one.
fn syncthing_config(folder: &Path, devices: &[(String, String)], own: usize) -> String {
    let shared = String::from_iter(devices.iter().map(|(id, _)| format!("<device id='{id}'/>")));
    let known = devices
        .iter()
        .map(|(id, address)| format!("<device id='{id}'><address>tcp://{address}</address></device>"));
    let off = [
        "globalAnnounceEnabled",
        "localAnnounceEnabled",
        "relaysEnabled",
        "natEnabled",
        "crashReportingEnabled",
    ];
    format!(
        "<configuration version='51'>\
         <folder id='mailbox' path='{}' rescanIntervalS='1' fsWatcherEnabled='false'>\
         <minDiskFree unit='%'>0</minDiskFree>{shared}</folder>{}<gui enabled='false'/>\
         <options><listenAddress>tcp://{}</listenAddress>{}<urAccepted>-1</urAccepted>\
         <autoUpgradeIntervalH>0</autoUpgradeIntervalH><stunKeepaliveStartS>0</stunKeepaliveStartS>\
         <reconnectionIntervalS>5</reconnectionIntervalS></options></configuration>",
        folder.display(),
        String::from_iter(known),
        devices[own].1,
        off.map(|option| format!("<{option}>false</{option}>")).concat(),
    )
}

#[test]
#[ignore = "needs Syncthing"]
fn a_mailbox_in_a_folder_that_syncthing_carries() {
    let (desktop, laptop) = paired();
    let syncthing = |cliplog: &Cliplog, verb: &str| {
        let mut command = cliplog.beside("syncthing");
        command.arg(verb).arg("--home").arg(cliplog.folder().join("syncthing"));
        command
    };
    let devices = [&desktop, &laptop].map(|cliplog| {
        assert!(syncthing(cliplog, "generate").arg("--no-port-probing").output().unwrap().status.success());
        let id = syncthing(cliplog, "device-id").output().unwrap().stdout;
        (String::from_utf8(id).unwrap().trim().to_owned(), free_address())
    });
    let _carriers = [(0, &desktop), (1, &laptop)].map(|(own, cliplog)| {
        let folder = cliplog.folder().join("Sync");
        cliplog.run(&["sync", "mailbox", folder.to_str().unwrap()]);
        fs::write(cliplog.folder().join("syncthing/config.xml"), syncthing_config(&folder, &devices, own))
            .unwrap();
        serve(
            syncthing(cliplog, "serve").args(["--no-browser", "--no-upgrade", "--no-restart"]),
            &devices[own].1,
        )
    });
    pass_both_ways(&desktop, &laptop);
}
