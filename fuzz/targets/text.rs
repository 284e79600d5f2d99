//! Short texts from people, clients and pages, the settings, the frames between processes, and a model's files.

#![no_main]

use cliplog_chooser::{Query, colour_of};
use cliplog_fuzz::{Parser, fields, joined, literals_in, target, texts};
use cliplog_protocol::embedding::{Answer, Manifest, Vector};
use cliplog_protocol::time::{self, Span};
use cliplog_protocol::{Request, frame};
use cliplog_service::Config;
use serde_json::{Value, json};

target!(&[
    Parser { check: credentials, seeds: credentials_seeds },
    Parser {
        check: filters,
        seeds: || texts(&[r#"a app:"b c" kind:url since:2d is:pinned "site:x" until:"#])
    },
    Parser { check: colour, seeds: || texts(&["#f80", "rgb(255, 136, 0);", "hsl(32 100% 50% / .5)"]) },
    Parser { check: hotkey, seeds: || texts(&["Ctrl + Alt + H", "super+shift+f12", "control+`"]) },
    Parser { check: times, seeds: times_seeds },
    Parser { check: address, seeds: address_seeds },
    Parser { check: frames, seeds: frames_seeds },
    Parser { check: surrogates, seeds: || texts(&[r#"["\ud83d\ude00\\ud83d", "\ud83d", "\ude00\n"]"#]) },
    Parser { check: model, seeds: model_seeds },
    Parser { check: settings, seeds: settings_seeds },
]);

fn credentials(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for found in cliplog_secrets::find(&text) {
        assert!(text.get(found.span).is_some_and(|credential| !credential.is_empty()), "{}", found.name);
    }
    cliplog_secrets::is_possible_password(&text);
}

fn credentials_seeds() -> Vec<Vec<u8>> {
    let mut seeds = literals_in("crates/secrets/tests");
    // A row of these tables starts with a token's name and its prefix.
    for row in literals_in("crates/secrets/src/shapes") {
        let prefix = row.split(|&byte| byte == b'"').nth(2).unwrap_or_default();
        seeds.push([prefix, "q7Lm2Xv9Tb4Rk8Wd".repeat(4).as_bytes()].concat());
    }
    seeds
}

fn filters(input: &[u8]) {
    let typed = String::from_utf8_lossy(input);
    let query = Query::parse(&typed);
    assert!(query.text().len() <= typed.len());
    assert!(query.filters.iter().all(|filter| typed.get(filter.clone()).is_some()));
    assert!(query.filters.is_sorted_by(|one, next| one.end <= next.start));
}

fn colour(input: &[u8]) {
    if let Some(colour @ [red, green, blue, alpha]) = colour_of(&String::from_utf8_lossy(input)) {
        assert_eq!(colour_of(&format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}")), Some(colour));
    }
}

fn hotkey(input: &[u8]) {
    cliplog_window::fuzzing::hotkey(&String::from_utf8_lossy(input));
}

fn times(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(span) = text.parse::<Span>() {
        assert!(span.micros() >= 0 && !span.duration().is_zero());
        assert_eq!(span.to_string().parse().as_ref(), Ok(&span));
        drop((span.in_words(), span.may_mean_months()));
    }
    let now = "2026-03-10T12:00:00+02:00[+02:00]".parse().unwrap();
    if let Ok((first, last)) = time::period(&text, &now) {
        assert!(first <= last);
    }
}

fn times_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "90s",
        "1y 2mo 3d",
        "P1DT2.5H",
        "2 hours ago",
        "yesterday",
        "2026-03-01",
        "2026-03-01T14:30:00Z",
        "14:30",
    ])
}

/// An error names a line that the file has.
fn settings(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Err((line, _)) = Config::parse(&text) {
        assert!((1..=text.split('\n').count()).contains(&line));
    }
}

fn settings_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "max_size = '4GiB'\nmax_entries = 5\nmax_age = '90d'\nignored_apps = ['a b']\n[patterns]\nown = 'a\\d+'",
        "[sync]\nmax_entry = 1024\nlisten = '127.0.0.1:0'\nrelay = 'https://relay.example'",
        "\u{feff}recognition_timeout = '30s'\r\n[api]\r\ntools = 'all'\r\n[window]\r\nhotkey = 'Ctrl+Alt+H'",
    ])
}

fn address(input: &[u8]) {
    cliplog_service::fuzzing::address(&String::from_utf8_lossy(input));
}

fn address_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "https://me:pw@a.example:8/reset/0123456789abcdef0123;s=1?code=a&to=b%3Fkey%3D1#token=c&d",
        "file:///a/b%20c",
        "http://[::1]",
    ])
}

/// As the owner's socket and the embedding model's pipe carry them.
fn frames(mut input: &[u8]) {
    let limit = input.len();
    while let Ok(frame) = frame::read_within(&mut input, limit) {
        if let Ok(request) = serde_json::from_slice::<Request>(&frame.header) {
            let mut written = Vec::new();
            frame::write(&mut written, &request, &frame.payload).unwrap();
            let again = frame::read(&mut &written[..]).unwrap();
            assert_eq!(again.payload, frame.payload);
            assert!(serde_json::from_slice::<Request>(&again.header).is_ok());
        }
        _ = serde_json::from_slice::<Answer>(&frame.header);
        if let Some(vector) = Vector::from_bytes(frame.payload) {
            vector.probe().similarity(vector.as_bytes());
        }
    }
}

fn frames_seeds() -> Vec<Vec<u8>> {
    let headers = [
        json!("status"),
        json!({"pause": "10m"}),
        json!({"onScreen": {"search": [{"query": "a", "since": "2h"}, {"entries": 1, "characters": 9}]}}),
        json!({"setRule": ["r", {"trigger": {"regex": "^a", "effect": "hide"}}]}),
        json!({"sync": {"join": {"code": "12-3456-7890"}}}),
        json!({"Ok": 1}),
    ];
    let framed = |header: Value| {
        let mut bytes = Vec::new();
        frame::write(&mut bytes, &header, Vector::of(&[0.5; 40]).as_bytes()).unwrap();
        bytes
    };
    headers.map(framed).into()
}

/// Valid JSON stays as it is, and no half of a pair is left.
fn surrogates(input: &[u8]) {
    let mut mended = input.to_vec();
    cliplog_api::fuzzing::replace_lone_surrogates(&mut mended);
    match serde_json::from_slice::<Value>(&mended) {
        Ok(_) if serde_json::from_slice::<Value>(input).is_ok() => assert_eq!(mended, input),
        Ok(_) => {}
        Err(error) => assert!(!error.to_string().contains("surrogate"), "{error}"),
    }
}

/// The input is a config or a manifest, the header of the weights, and their numbers.
fn model(input: &[u8]) {
    let [config, header, numbers] = fields(input)[..] else { return };
    if let Ok(manifest) = serde_json::from_slice::<Manifest>(config) {
        manifest.edition();
    }
    let weights = [&(header.len() as u64).to_le_bytes(), header, numbers].concat();
    cliplog_meaning::fuzzing::model(config, &weights);
}

fn model_seeds() -> Vec<Vec<u8>> {
    let tables =
        ["word", "position", "token_type"].map(|name| format!("embeddings.{name}_embeddings.weight"));
    let mut tensors = Vec::from(tables.map(|name| (name, vec![4, 2])));
    for part in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        tensors.extend(["weight", "bias"].map(|name| (format!("{part}.LayerNorm.{name}"), vec![2])));
    }
    let attention =
        ["self.query", "self.key", "self.value", "output.dense"].map(|part| format!("attention.{part}"));
    for part in attention.iter().map(String::as_str).chain(["intermediate.dense", "output.dense"]) {
        tensors.push((format!("encoder.layer.0.{part}.weight"), vec![2, 2]));
        tensors.push((format!("encoder.layer.0.{part}.bias"), vec![2]));
    }
    let (mut header, mut numbers) = (json!({}), Vec::new());
    for (name, shape) in tensors {
        let start = numbers.len();
        numbers.extend((0..shape.iter().product::<u8>()).flat_map(|number| f32::from(number).to_le_bytes()));
        header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, numbers.len()]});
    }
    let config = |kind| {
        json!({
            "model_type": kind, "hidden_act": "gelu", "hidden_size": 2, "intermediate_size": 2, "pad_token_id": 1,
            "num_attention_heads": 1, "num_hidden_layers": 1, "layer_norm_eps": 1e-12,
            "pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true,
            "name": "a", "files": {"a": {"size": 1, "blake3": "0123456789abcdef"}},
        })
    };
    let seed = |kind| joined([config(kind).to_string().as_bytes(), header.to_string().as_bytes(), &numbers]);
    ["bert", "roberta"].map(seed).into()
}
