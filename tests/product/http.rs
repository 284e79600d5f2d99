//! The keyed listener: its guard, `/mcp` and `/v1`.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use crate::common::*;

#[test]
fn the_guard_wants_the_key_and_no_page() {
    let cliplog = in_memory();
    let (http, key) = (cliplog.api(), cliplog.run(&["api", "key"]));
    let stranger = Http::at(&http.url);
    for path in ["/v1/status", "/mcp", "/other"] {
        let refusal = stranger.get(path);
        assert!(refusal.status == 401 && refusal.json()["detail"].as_str().unwrap().contains("x-api-key"));
    }
    assert_eq!(stranger.with("x-api-key", "wrong").get("/v1/status").status, 401);
    assert_eq!(
        stranger.with("authorization", &format!("Bearer {}", key.trim())).get("/v1/status").status,
        200
    );
    for page in
        [http.with("origin", &http.url), http.with("origin", "null"), http.with("host", "example.com")]
    {
        let refusal = page.get("/v1/status");
        assert!(refusal.status == 403 && !refusal.headers.contains_key("access-control-allow-origin"));
    }
    assert_eq!(http.send("POST", "/mcp", " ".repeat((7 << 20) + 1)).status, 413);
}

#[test]
fn mcp_is_one_json_message_for_each_post() {
    let cliplog = in_memory();
    let http = cliplog.api();
    let reply = http.call("set_clipboard", json!({"text": "\u{1}".repeat(1 << 20)}));
    assert_eq!(reply.json()["result"]["structuredContent"]["length"], 1 << 20);
    assert!(
        reply.headers["content-type"] == "application/json" && !reply.headers.contains_key("mcp-session-id")
    );
    assert_eq!(http.send("PUT", "/v1/clipboard", json!({"content": "\u{2}".repeat(1 << 20)})).status, 200);
    let refusal = http.get("/mcp");
    assert!(refusal.status == 405 && refusal.headers["allow"] == "POST");
    assert_eq!(
        http.send("POST", "/mcp", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).status,
        202
    );
    assert_eq!(http.send("POST", "/mcp", "[]").json()["error"]["code"], -32600);
    assert_eq!(http.rpc("prompts/list", json!({})).json()["error"]["code"], -32601);
    cliplog.configure("[api]\ntools = 'history'");
    assert_eq!(http.rpc("tools/list", json!({})).json()["result"]["tools"][5]["name"], "pastedaemon_status");
}

#[test]
fn changes_hold_at_once_and_after_a_restart() {
    let cliplog = in_memory();
    let old = cliplog.api();
    let mut stream = old.events();
    cliplog.run(&["api", "rotate"]);
    cliplog.copy("after the rotation");
    assert!(stream.next().is_none() && old.get("/v1/status").status == 401);
    cliplog.restart();
    let new = Http::at(&old.url).with("x-api-key", cliplog.run(&["api", "key"]).trim());
    let mut stream = new.events();
    cliplog.run(&["api", "disable"]);
    assert!(stream.next().is_none() && cliplog.status()["api"].is_null());
}

#[test]
fn the_key_never_enters_the_history() {
    let cliplog = in_memory();
    let (http, key) = (cliplog.api(), cliplog.run(&["api", "key"]));
    cliplog.run(&["api", "connect"]);
    assert_holds(&cliplog.run(&["paste"]), "claude mcp add --transport http");
    assert_eq!(http.get("/v1/clipboard").json()["reason"], "content_withheld");
    cliplog.run(&["copy", &format!("my key is {key}")]);
    assert!(http.get("/v1/clipboard").status == 403 && !cliplog.keeps(key.trim()));
}

#[test]
fn a_busy_port_does_not_stop_recording() {
    let cliplog = in_memory();
    let address = cliplog.api().url.replace("http://", "");
    cliplog.run(&["stop"]);
    let rival = TcpListener::bind(address).unwrap();
    cliplog.run(&["start"]);
    assert_holds(&cliplog.run(&["status"]), "cannot be used");
    assert_holds(
        &cliplog.fails(2, &["api", "enable", "--port", &rival.local_addr().unwrap().port().to_string()]),
        "--port",
    );
    assert_eq!(cliplog.copy("recorded"), 1);
}

#[test]
fn the_history_routes_read_and_change_entries() {
    let cliplog = in_memory();
    let (http, long) = (cliplog.api(), "x".repeat(30_000));
    http.send("PUT", "/v1/clipboard", json!({"content": "<script>1</script>page", "format": "html"}));
    let id = http.get("/v1/clipboard").json()["representationId"].as_str().unwrap().to_owned();
    let part = http.with("range", "bytes=1-6").get(&format!("/v1/representations/{id}"));
    assert!(
        part.status == 206 && part.body == b"script" && part.headers["content-disposition"] == "attachment"
    );

    assert_eq!(
        http.send("PATCH", "/v1/history/1", json!({"text": long, "pinned": true})).json()["text"],
        long
    );
    let refusal = http.send("DELETE", "/v1/history/1", "");
    assert!(refusal.status == 403 && refusal.headers["content-type"] == "application/problem+json");
    cliplog.feed(&["import", "-"], lines((0..250).map(|number| json!({"text": format!("n {number}")}))));
    let page = http.get("/v1/history?query=n+&limit=999").json();
    let rest = http
        .get(&format!("/v1/history?query=n+&limit=999&cursor={}", page["nextCursor"].as_str().unwrap()))
        .json();
    assert_eq!([ids(&page).len(), ids(&rest).len()], [200, 50]);
    assert_eq!([(); 2].map(|()| http.send("DELETE", "/v1/history/2", "").status), [204, 404]);
    assert_eq!(http.send("DELETE", "/v1/clipboard", "").json()["cleared"], true);
}

#[test]
fn a_guest_edits_only_shared_rules() {
    let cliplog = in_memory();
    let http = cliplog.api();
    let bodies = [
        ("variables/v", json!({"items": ["a"]})),
        ("actions/up", json!({"steps": [{"step": "upper"}]})),
        ("triggers/t", json!({"regex": "shout", "effect": "run", "action": "up"})),
        ("abbreviations/;v", json!({"template": "{{var.v}}"})),
    ];
    for (path, body) in &bodies {
        assert_eq!(http.send("PUT", &format!("/v1/{path}"), body).status, 200);
        assert_has(&http.get(&format!("/v1/{path}")).json(), body.clone());
    }
    cliplog.copy("shout");
    assert_eq!(cliplog.run(&["paste"]), "SHOUT");
    assert_eq!(http.send("PUT", "/v1/triggers/f", json!({"effect": "forget"})).status, 403);
    assert_eq!(http.send("PUT", "/v1/abbreviations/s", json!({"template": "{{secret.s}}"})).status, 403);
    assert!(
        bodies.iter().rev().all(|(path, _)| http.send("DELETE", &format!("/v1/{path}"), "").status == 204)
    );
}

#[test]
fn events_resume_from_the_last_id() {
    let cliplog = in_memory();
    let http = cliplog.api();
    let mut stream = http.events();
    ["one", "two"].into_iter().for_each(|text| _ = cliplog.copy(text));
    let first = stream.next().unwrap();
    assert_has(&first, json!({"type": "written", "entryIds": [1]}));
    assert_eq!(
        http.with("last-event-id", first["id"].as_str().unwrap()).events().next().unwrap()["entryIds"],
        json!([2])
    );
}

#[test]
fn idle_and_waiting_callers_cannot_starve_recording() {
    let cliplog = in_memory();
    let http = cliplog.api();
    let connect = || TcpStream::connect(http.url.replace("http://", "")).unwrap();
    let key = http.headers["x-api-key"].to_str().unwrap();
    let request = format!(
        "GET /v1/history?query=never&waitSeconds=50 HTTP/1.1\r\nhost: localhost\r\nx-api-key: {key}\r\n\r\n"
    );
    let mut callers = Vec::from_iter((0..100).map(|_| connect()));
    callers[..80].iter_mut().for_each(|caller| caller.write_all(request.as_bytes()).unwrap());
    eventually("waiting is refused", || {
        // The question before may have held a place while the others arrived.
        callers.push(connect());
        callers.last().unwrap().write_all(request.as_bytes()).unwrap();
        http.get("/v1/history?query=never&waitSeconds=0.05").status == 429
    });
    assert_eq!((cliplog.copy("recorded"), http.get("/v1/status").status), (1, 200));
    drop(callers);
    eventually("their places are free", || {
        http.get("/v1/history?query=never&waitSeconds=0.05").status == 200
    });
}
