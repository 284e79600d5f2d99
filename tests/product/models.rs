//! Models that are missing, cut or wrong, and downloads that fail.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::mpsc;

use crate::common::*;
use crate::meaning::best;
use crate::toy_model;

const WEIGHTS: &str = "model.safetensors";

fn with_model() -> Cliplog {
    let cliplog = in_memory();
    cliplog.copy("automobile");
    cliplog.copy("hound");
    toy_model::install(&cliplog, 1);
    cliplog
}

fn change(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn replace(file: &Path, old: &str, new: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

type Damage = fn(&Path);

#[test]
fn a_damaged_model_is_named_and_search_goes_on_by_words() {
    let damages: [(Damage, &str); 5] = [
        (|model| fs::remove_file(model.join(WEIGHTS)).unwrap(), "model.safetensors is missing"),
        (|model| change(&model.join(WEIGHTS), |bytes| bytes.truncate(999)), "has 999 bytes, and should have"),
        (|model| change(&model.join(WEIGHTS), |bytes| bytes[5000] ^= 1), "model.safetensors has changed"),
        (|model| replace(&model.join("tokenizer.json"), "hound", "mound"), "tokenizer.json has changed"),
        (|model| fs::write(model.join("manifest.json"), "{").unwrap(), "manifest.json is damaged"),
    ];
    let cliplog = with_model();
    for (damage, message) in damages {
        cliplog.run(&["stop"]);
        damage(&cliplog.home().join("model"));
        cliplog.run(&["start"]);
        let output = cliplog.output(&["search", "--meaning", "a car or hounds"], b"");
        assert_holds(&String::from_utf8_lossy(&output.stdout), "hound");
        assert_holds(&String::from_utf8_lossy(&output.stderr), message);
        assert_holds(&cliplog.run(&["status"]), message);
        assert_holds(&String::from_utf8_lossy(&cliplog.output(&["doctor"], b"").stdout), message);
        let page = cliplog.mcp().search(json!({"query": "a car or hounds", "mode": "meaning"}));
        assert_eq!(ids(&page), [2]);
        assert_holds(page["hint"].as_str().unwrap(), "only the words counted");

        toy_model::install(&cliplog, 1);
        assert_eq!(best(&cliplog, "car"), "automobile");
    }
}

#[test]
fn a_wrong_folder_is_refused_and_the_model_before_stays() {
    let damages: [(Damage, &str); 9] = [
        (|model| fs::remove_file(model.join(WEIGHTS)).unwrap(), "model.safetensors is missing"),
        (|model| change(&model.join(WEIGHTS), |bytes| bytes.truncate(9000)), "cut short or damaged"),
        (|model| fs::write(model.join(WEIGHTS), "version https://git-lfs").unwrap(), "cut short or damaged"),
        (
            |model| change(&model.join(WEIGHTS), |bytes| bytes.last_chunk_mut::<4>().unwrap().fill(255)),
            "not finite",
        ),
        (|model| fs::write(model.join("tokenizer.json"), "<html>").unwrap(), "tokenizer.json cannot be used"),
        (|model| replace(&model.join("config.json"), "bert", "gpt2"), "model_type is \"gpt2\""),
        (|model| replace(&model.join("config.json"), "32", "64"), "does not fit config.json"),
        (
            |model| replace(&model.join("config.json"), "heads\": 2", "heads\": 0"),
            "config.json cannot be used",
        ),
        (|model| replace(&model.join("1_Pooling/config.json"), "true", "false"), "must pool by"),
    ];
    let cliplog = with_model();
    for (damage, message) in damages {
        let folder = toy_model::make(&cliplog, 2);
        damage(&folder);
        assert_holds(&cliplog.fails(2, &["model", "install", folder.to_str().unwrap()]), message);
    }
    assert_holds(&cliplog.fails(2, &["model", "install", "englsh"]), "english, multilingual");
    assert_eq!(cliplog.status()["model"], json!({"name": "toy-1"}));
    assert_eq!(best(&cliplog, "car"), "automobile");
    assert!(!cliplog.home().join("model.partial").exists());

    let folder = toy_model::make(&cliplog, 2);
    for file in ["config.json", "tokenizer.json"].map(|file| folder.join(file)) {
        replace(&file, "\n", "\r\n\r\n");
        change(&file, |bytes| drop(bytes.splice(..0, "\u{feff}".bytes())));
    }
    assert_holds(&cliplog.run(&["model", "install", folder.to_str().unwrap()]), "Installed toy-2");
}

#[test]
fn a_failed_download_changes_nothing_and_nothing_else_downloads() {
    let sized = |body: usize| format!("200 OK\r\nContent-Length: 683\r\n\r\n{}", "x".repeat(body));
    let answers = [
        (sized(100), "broke off after 100 of 683 bytes"),
        (sized(683), "its hash differs"),
        ("200 OK\r\nContent-Length: 6\r\n\r\n<html>".into(), "not the file that was expected"),
        ("404 Not Found\r\nContent-Length: 0\r\n\r\n".into(), "404"),
    ];
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let cliplog =
        unstarted().in_memory().with("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap()));
    let (asked, requests) = mpsc::channel();
    let served = answers.clone();
    let server = std::thread::spawn(move || {
        for ((answer, _), stream) in served.into_iter().zip(hub.incoming()) {
            let mut stream = stream.unwrap();
            let head =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            asked.send(Vec::from_iter(head).remove(0)).unwrap();
            write!(stream, "HTTP/1.1 {answer}").unwrap();
        }
    });
    let cliplog = cliplog.started();
    cliplog.copy("automobile");
    assert_eq!(best(&cliplog, "automobiles"), "automobile");
    toy_model::install(&cliplog, 1);
    cliplog.run(&["doctor"]);
    assert!(requests.try_recv().is_err());

    for (_, message) in answers {
        assert_holds(&cliplog.fails(2, &["model", "install"]), message);
        assert_holds(&requests.recv().unwrap(), "GET /ibm-granite/granite-embedding-30m-english/resolve/");
    }
    server.join().unwrap();
    assert_holds(&cliplog.fails(2, &["model", "install"]), "cannot be downloaded");
    fs::rename(toy_model::make(&cliplog, 2), cliplog.folder().join("english")).unwrap();
    let beside_a_namesake = cliplog.command(&["model", "install"]).current_dir(cliplog.folder()).output();
    assert_holds(&String::from_utf8_lossy(&beside_a_namesake.unwrap().stderr), "cannot be downloaded");
    assert_eq!(best(&cliplog, "car"), "automobile");
    assert!(!cliplog.home().join("model.partial").exists());
}
