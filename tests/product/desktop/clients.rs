//! Other people's clients and checkers, which `scripts/install-tools` puts on the path.

use std::process::Stdio;

use crate::common::*;

#[track_caller]
fn succeeds(cliplog: &Cliplog, words: &[&str]) -> String {
    let output = output_of(cliplog.beside(words[0]).args(&words[1..]).current_dir(cliplog.folder()), b"");
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{printed}");
    printed
}

fn calls_every_tool(runner: &str, script: &str) {
    let cliplog = in_memory();
    cliplog.run(&["var", "set", "town", "Lund"]);
    let http = cliplog.api();
    let [script, calls, schemas] =
        [script, "tests/clients/calls.json", "schema/results.json"].map(in_project);
    let (url, key) = (format!("{}/mcp", http.url), http.headers["x-api-key"].to_str().unwrap());
    let printed =
        succeeds(&cliplog, &[runner, script.to_str().unwrap(), PROGRAM, &url, key, calls.to_str().unwrap()]);

    let [calls, schemas] =
        [calls, schemas].map(|path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap());
    let results =
        Vec::from_iter(printed.lines().map(|line| serde_json::from_str::<Value>(line).expect(line)));
    assert_eq!(results.len(), 2 * schemas.as_object().unwrap().len(), "each tool, over two transports");
    for (call, result) in calls.as_array().unwrap().iter().cycle().zip(&results) {
        assert_has(result, call["expected"].clone());
        check_result(call["name"].as_str().unwrap(), result);
    }
}

#[test]
#[ignore = "needs the Python SDK"]
fn the_python_sdk_calls_every_tool() {
    calls_every_tool("python3", "tests/clients/sdk.py");
}

#[test]
#[ignore = "needs the TypeScript SDK"]
fn the_typescript_sdk_calls_every_tool() {
    calls_every_tool("node", "tests/clients/sdk.ts");
}

#[test]
#[ignore = "needs the MCP conformance suite"]
fn conformance_fails_only_where_it_is_expected_to() {
    let cliplog = in_memory();
    let mut server =
        Process::spawn(cliplog.command(&["mcp", "--http"]).env("MCP_HTTP_PORT", "0").stderr(Stdio::piped()));
    let (line, expected) = (server.first_error_line(), in_project("tests/clients/expected-failures.yml"));
    let url = line.split(' ').next_back().unwrap();
    let report = succeeds(
        &cliplog,
        &["conformance", "server", "--url", url, "--expected-failures", expected.to_str().unwrap()],
    );
    assert_holds(&report, "✓ tools-list");
}

#[test]
#[ignore = "needs schemathesis"]
fn schemathesis_finds_no_fault() {
    let cliplog = in_memory();
    cliplog.run(&["copy", "--format", "html", "<b>rich</b>"]);
    cliplog.feed(&["copy", "--format", "image"], png());
    let (http, config) = (cliplog.api(), in_project("tests/clients/schemathesis.toml"));
    let (url, key) = (
        format!("{}/v1/openapi.json", http.url),
        format!("x-api-key: {}", cliplog.run(&["api", "key"]).trim()),
    );
    let checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth";
    let run = [
        "run",
        &url,
        "-H",
        &key,
        "--checks",
        checks,
        "--seed",
        "1",
        "--max-examples",
        "30",
        "--exclude-path",
        "/v1/events",
    ];
    succeeds(&cliplog, &[&["schemathesis", "--config-file", config.to_str().unwrap()], &run[..]].concat());
    cliplog.run(&["verify"]);
}
