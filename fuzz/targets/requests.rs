//! What a guest sends: tool calls and REST requests, several in a row.

#![no_main]

use std::fs;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use cliplog_api::fuzzing as api;
use cliplog_fuzz::{Parser, fields, joined, scratch_folder, target};
use cliplog_protocol::guest::Tool;
use cliplog_service::{Backend, Folders, Guests, Options, Service, Session};
use serde_json::json;

target!(&[Parser { check: requests, seeds }]);

const PASSWORD: &str = "q7Lm2Xv9Tb4Rk8Wd";
const HIDDEN_TEXT: &str = "wombat quokka numbat";
const SECRET: &str = "narwhal axolotl";
const ADDRESS_TOKEN: &str = "Zp3Hs6Nc1Yf5Gj0E";
const PRIVATE: [&str; 4] = [PASSWORD, HIDDEN_TEXT, SECRET, ADDRESS_TOKEN];
/// A slice or an excerpt would give away only a part.
const TELLING_LENGTH: usize = 6;

static FOLDERS: LazyLock<Folders> = LazyLock::new(|| {
    let folder = scratch_folder();
    let folders = Folders { config: folder.clone(), data: folder.clone(), state: folder, is_isolated: true };
    fs::write(folders.config_file(), "recognise_text = false").unwrap();
    folders
});

/// Whatever a guest asks, it gets no part of what is private, and the history stays sound.
fn requests(input: &[u8]) {
    let service = start();
    let guests = service.guests();
    for request in fields(input) {
        let Some(answer) = answer(&guests, &String::from_utf8_lossy(request)) else { continue };
        for part in PRIVATE.iter().flat_map(|text| text.as_bytes().windows(TELLING_LENGTH)) {
            let is_given_away = holds(&answer, part) && !holds(input, part);
            assert!(!is_given_away, "{}", String::from_utf8_lossy(&answer));
        }
    }
    assert_eq!(service.owner().verify().unwrap().mismatches, 0);
    service.stop();
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

fn start() -> Service {
    let backend = Some(Backend::Memory);
    let options = Options { folders: FOLDERS.clone(), ephemeral: true, backend, session: Session::default() };
    let service = Service::start(options).unwrap();
    let bold = json!({"encoding": "html", "base64": "PGI+Ym9sZDwvYj4="});
    let lines = [
        json!({"representations": [bold], "app": "editor", "pinned": true}),
        json!({"text": format!("password = {PASSWORD}")}),
        json!({"text": HIDDEN_TEXT, "hidden": true}),
        json!({"text": "a naïve page, 東京 🙂", "sourceUrl": format!("https://www.a.example/b?token={ADDRESS_TOKEN}")}),
        json!({"text": format!("https://me:{PASSWORD}@b.example/")}),
    ];
    let owner = service.owner();
    let imported = owner.import(lines.each_ref().map(ToString::to_string).join("\n").as_bytes(), 1).unwrap();
    assert_eq!(imported.added as usize, lines.len());
    owner.set_secret("s", SECRET).unwrap();
    service
}

/// A head, a blank line and a body. A tool call's head is the tool's name and its most characters.
fn answer(guests: &Guests, request: &str) -> Option<Vec<u8>> {
    let (head, body) = request.split_once("\n\n").unwrap_or((request, ""));
    let (name, max_chars) = head.split_once(' ')?;
    let Some(tool) = Tool::ALL.into_iter().find(|tool| tool.name() == name) else {
        return api::request(guests, head, body.as_bytes());
    };
    let arguments = serde_json::from_str(body).ok()?;
    Some(api::call_tool(guests, tool, arguments, max_chars.parse::<NonZeroUsize>().ok()))
}

fn seeds() -> Vec<Vec<u8>> {
    let call = |name: &str, arguments| format!("{name} 40\n\n{arguments}");
    let search = |arguments| call("search_clipboard_history", arguments);
    let send = |head: &str, body| format!("{head}\n\n{body}");
    let get = |path: &str| format!("GET /v1/{path}");
    let restore = |id: u8| call("clipboard_write", json!({"entryId": id}));
    let read = || call("clipboard_read", json!({"format": "text", "offset": 1, "limit": 12.0}));
    let steps = json!([
        {"step": "replace", "regex": "(.)", "with": "$1 "},
        {"step": "template", "template": "{{clipboard}} {{var.v}} {{date}}"},
        {"step": "append-variable", "name": "v"},
    ]);
    let scripts = [
        vec![search(json!({"query": "pass", "limit": 0, "kind": "", "wait_for_previous": true}))],
        vec![search(json!({"query": "naive", "mode": "words", "app": "edit", "pinned": true, "limit": 1}))],
        vec![search(json!({"query": "a page", "mode": "meaning", "since": "2h", "until": "today"}))],
        vec![search(json!({"site": "https://www.a.example:1/", "after": "1", "cursor": "AAAA"}))],
        vec![call("get_clipboard_entry", json!({"id": 1, "offset": 2, "format": "markdown"}))],
        vec![call("get_clipboard_entry", json!({"id": 2, "offset": 11})), get("history/3"), get("history/4")],
        vec![restore(2), read(), call("clipboard_inspect", json!({})), restore(3), read()],
        vec![call("clipboard_write", json!({"content": "# a", "format": "markdown", "pin": true})), read()],
        vec![restore(5), call("set_clipboard", json!({"text": "a"})), call("cliplog_status", json!({}))],
        vec![call("clipboard_read", json!({"representationId": "0".repeat(32), "fromHistory": true}))],
        vec![get("history?query=%5Ep.%2A&mode=regex&limit=2&device=a&site=b"), get("status")],
        vec![send("PUT /v1/clipboard", json!({"entryId": 2})), get("clipboard?format=text")],
        vec![
            send("PATCH /v1/history/2", json!({"text": "b", "pinned": true})),
            "DELETE /v1/history/1".into(),
        ],
        vec![restore(2), "DELETE /v1/clipboard".into(), get("events\nlast-event-id: 0")],
        vec![get(&format!("representations/{}\nrange: bytes=1-4", "0".repeat(32)))],
        vec![
            send("PUT /v1/variables/v", json!({"items": ["a", "b"]})),
            send("PUT /v1/actions/a", json!({"steps": steps})),
            send("PUT /v1/triggers/t", json!({"regex": ".", "effect": "run", "action": "a"})),
            restore(2),
            call("set_clipboard", json!({"text": "a"})),
            call("get_variable", json!({"name": "v", "offset": 0})),
            get("variables?limit=1&cursor=a"),
        ],
        vec![
            send("PUT /v1/abbreviations/;s", json!({"template": "{{secret.s}}"})),
            call("set_clipboard", json!({"text": ";s"})),
            read(),
            call("list_variables", json!({})),
        ],
    ];
    scripts.map(joined).into()
}
