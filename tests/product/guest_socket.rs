//! The socket that takes guests' calls only.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::common::*;

fn socket_of(cliplog: &Cliplog) -> PathBuf {
    cliplog.run(&["api", "socket"]).trim_end().into()
}

/// An assistant that has the socket and nothing else, as in a container.
fn through(socket: &Path, stranger: &Cliplog) -> Mcp {
    Mcp::connect(stranger.command(&["mcp", "--socket"]).arg(socket).env_clear().stderr(Stdio::null()))
}

fn exchange(stream: &mut UnixStream, header: &[u8], claimed_length: u32) -> Value {
    stream.write_all(&[&claimed_length.to_le_bytes()[..], &[0; 4], header].concat()).unwrap();
    let mut lengths = [0; 8];
    stream.read_exact(&mut lengths).unwrap();
    let mut answer = vec![0; u32::from_le_bytes(lengths[..4].try_into().unwrap()) as usize];
    stream.read_exact(&mut answer).unwrap();
    serde_json::from_slice(&answer).unwrap()
}

#[test]
fn it_gives_the_guest_view_and_outlasts_a_restart() {
    let cliplog = unstarted().in_memory();
    let socket = socket_of(&cliplog);
    let mut mcp = through(&socket, &cliplog);
    assert_holds(&mcp.call("cliplog_status", json!({})).to_string(), "cliplog start");
    cliplog.fails(1, &["status"]);

    cliplog.run(&["start"]);
    let folder = socket.parent().unwrap();
    let made = folder.metadata().unwrap();
    assert_eq!((fs::read_dir(folder).unwrap().count(), made.mode() & 0o077), (1, 0));
    cliplog.copy(&token("a1"));
    assert_eq!(mcp.read("text"), "[secret: github-token]");
    cliplog.restart();
    assert_eq!(folder.metadata().unwrap().ino(), made.ino(), "a mount of the folder would go stale");
    mcp.ok("set_clipboard", json!({"text": "from afar"}));
    assert_eq!(cliplog.run(&["paste"]), "from afar");
}

#[test]
fn it_has_no_call_of_the_owners() {
    let cliplog = in_memory();
    cliplog.copy(&token("a1"));
    let mut stream = UnixStream::connect(socket_of(&cliplog)).unwrap();
    let requests = [
        json!("stop"),
        json!("status"),
        json!({"read": null}),
        json!({"hello": {}}),
        json!({"export": {"cursor": null, "secrets": true}}),
        json!({"api": "None"}),
        json!({"subscribe": "0"}),
        json!([1, 2]),
    ];
    for request in requests.map(|request| request.to_string()) {
        let answer = exchange(&mut stream, request.as_bytes(), request.len() as u32);
        assert_eq!(answer["Err"]["reason"], "not_allowed", "{request}");
    }
    assert_eq!(exchange(&mut stream, b"", u32::MAX)["Err"]["reason"], "content_too_large");
    assert_eq!(cliplog.status()["entries"], 1);
}

#[test]
fn mcp_speaks_to_no_other_socket() {
    let cliplog = in_memory();
    let owners = cliplog.home().join("socket");
    assert_holds(
        &through(&owners, &cliplog).call("cliplog_status", json!({})).to_string(),
        "not a guest socket",
    );
    let aside = cliplog.home().join("aside");
    fs::rename(&owners, &aside).unwrap();
    cliplog.mcp().ok("set_clipboard", json!({"text": "needs only its own"}));
    fs::rename(&aside, &owners).unwrap();

    // A daemon that could not make its guest socket.
    let cliplog = unstarted().in_memory();
    std::os::unix::fs::symlink("nowhere/at/all", cliplog.home().join("guest")).unwrap();
    let cliplog = cliplog.started();
    let mut mcp = Mcp::connect(cliplog.command(&["mcp"]).stderr(Stdio::null()));
    assert_holds(
        &mcp.call("cliplog_status", json!({})).to_string(),
        "run `cliplog stop`, then `cliplog start`",
    );
}
