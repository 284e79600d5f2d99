use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::Process;

static RESULT_SCHEMAS: LazyLock<Value> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schema/results.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
});

#[track_caller]
pub fn check_result(tool: &str, fields: &Value) {
    if let Err(error) = jsonschema::validate(&RESULT_SCHEMAS[tool], fields) {
        panic!("{tool}: {error}");
    }
}

/// An MCP client on standard input and output.
pub struct Mcp {
    pub process: Process,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

impl Mcp {
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        Self { output: BufReader::new(process.0.stdout.take().unwrap()), process, last_id: 0 }
    }

    pub fn connect(command: &mut Command) -> Self {
        let mut mcp = Self::spawn(command);
        mcp.initialize("2025-11-25");
        mcp
    }

    pub fn initialize(&mut self, revision: &str) -> Value {
        let client = json!({"name": "test-client", "version": "1"});
        let reply = self.request(
            "initialize",
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client}),
        );
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        reply["result"].clone()
    }

    pub fn send(&mut self, message: impl std::fmt::Display) {
        self.process.0.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        assert!(self.output.read_line(&mut line).unwrap() > 0, "the server ended");
        serde_json::from_str(&line).unwrap()
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        std::iter::repeat_with(|| self.receive()).find(|reply| reply["id"] == id).unwrap()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        let reply = self.request("tools/list", json!({}));
        reply["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().into())
            .collect()
    }

    /// The whole JSON-RPC reply.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The fields of a result that succeeded, checked against the tool's schema.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        let result = &reply["result"];
        assert!(result.is_object() && result["isError"] != true, "{tool}: {reply}");
        let blocks = result["content"].as_array().unwrap();
        let fields: Value = serde_json::from_str(blocks.last().unwrap()["text"].as_str().unwrap()).unwrap();
        assert!(blocks.len() > 1 || fields == result["structuredContent"], "{tool}: the text differs");
        check_result(tool, &fields);
        fields
    }

    /// The `data` of a result that failed for `reason`.
    #[track_caller]
    pub fn fails(&mut self, reason: &str, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        let error = &reply["result"]["structuredContent"]["error"];
        assert!(reply["result"]["isError"] == true && error["data"]["reason"] == reason, "{tool}: {reply}");
        let codes = json!({
            "clipboard_unavailable": -32000, "format_unavailable": -32001, "not_found": -32001,
            "representation_changed": -32002, "content_withheld": -32005, "content_too_large": -32007,
            "inspect_unreadable": -32070, "invalid_arguments": -32602,
        });
        assert_eq!(error["code"], codes[reason]);
        let text = reply["result"]["content"][0]["text"].as_str().unwrap();
        assert!(
            [&error["message"], &error["data"]["recovery"]["hint"]]
                .iter()
                .all(|part| text.contains(part.as_str().unwrap()))
        );
        error["data"].clone()
    }

    #[track_caller]
    pub fn read(&mut self, format: &str) -> String {
        self.ok("clipboard_read", json!({"format": format}))["content"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn search(&mut self, arguments: Value) -> Value {
        self.ok("search_clipboard_history", arguments)
    }

    #[track_caller]
    pub fn texts(&mut self, arguments: Value) -> Vec<String> {
        let page = self.search(arguments);
        page["entries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["text"].as_str().unwrap().into())
            .collect()
    }
}
