//! Two histories that differ only in what is private must read the same to a guest, whatever it does.

use fastrand::Rng;

use crate::common::*;

const WORDS: [&str; 8] = ["alpha", "beta", "gamma", "invoice", "Grüße", "世界", "a1", "ghp"];
const VARIABLES: [&str; 5] = ["alpha", "beta", "collected", "out", "made"];
const DISGUISES: [&str; 4] = ["upper", "title", "base64-encode", "url-encode"];
const LISTS: [&str; 4] = ["variables", "actions", "triggers", "abbreviations"];

fn phrase(random: &mut Rng) -> String {
    Vec::from_iter((0..random.usize(1..5)).map(|_| pick(random, &WORDS))).join(" ")
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// One history in the making. `shared` decides all that a guest may see, and `private` the rest.
struct Life {
    cliplog: Cliplog,
    http: Http,
    shared: Rng,
    private: Rng,
    /// Keeps the texts of one step apart from those of the next.
    step: usize,
}

const STEPS: [fn(&mut Life); 13] = [
    Life::copy_and_pin,
    Life::copy_credentials,
    Life::set_variables,
    Life::write_credentials_into_rules,
    Life::let_a_guest_make_rules,
    Life::disguise_a_credential,
    Life::edit_privately,
    Life::import_privately,
    Life::import_from_a_page,
    Life::collect_and_take_back,
    Life::let_a_credential_expire,
    Life::let_a_guest_pin_what_expires,
    Life::copy_and_pin,
];

impl Life {
    fn live(seed: u64, private_seed: u64) -> Self {
        let cliplog = unstarted().in_memory();
        std::fs::write(cliplog.home().join("master.key"), "7".repeat(64)).unwrap();
        let cliplog = cliplog.started();
        let http = cliplog.api();
        let mut life = Self {
            cliplog,
            http,
            shared: Rng::with_seed(seed),
            private: Rng::with_seed(private_seed),
            step: 0,
        };
        life.run(&["trigger", "set", "hidden", "--regex", "^private", "--hide"]);
        life.run(&["trigger", "set", "burnt", "--regex", "^burn", "--forget"]);
        life.run(&["trigger", "set", "brief", "--regex", "^brief", "--expire", "1s"]);
        life.set_variables();
        let mut steps = STEPS;
        life.shared.shuffle(&mut steps);
        for step in steps {
            life.step += 1;
            step(&mut life);
            life.do_something_unseen();
        }
        let last = format!("last {}", life.credential());
        life.copy(&last);
        life
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) {
        self.cliplog.run(arguments);
    }

    fn copy(&self, text: &str) -> String {
        self.cliplog.copy(text).to_string()
    }

    fn open_text(&mut self) -> String {
        format!("{} {}", phrase(&mut self.shared), self.step)
    }

    fn private_text(&mut self, start: &str) -> String {
        format!("{start} {} {}", phrase(&mut self.private), self.private.u32(..))
    }

    fn credential(&mut self) -> String {
        token("a1") + &String::from_iter((0..self.private.usize(8..30)).map(|_| self.private.alphanumeric()))
    }

    fn copy_and_pin(&mut self) {
        let text = self.open_text();
        self.run(&["pin", &self.copy(&text)]);
    }

    fn copy_credentials(&mut self) {
        let text = self.open_text();
        let [in_text, edited_out, in_markup] = [(); 3].map(|()| self.credential());
        self.copy(&format!("{text} {in_text} {text}"));
        self.run(&["edit", &self.copy(&format!("{edited_out} {text}")), "--text", &text]);
        self.run(&["copy", "--format", "html", &format!("<a href='/{in_markup}'>{text}</a>")]);
    }

    fn set_variables(&mut self) {
        for (command, name) in [("set", "alpha"), ("add", "beta")] {
            let value = format!("{} {}", self.open_text(), self.credential());
            self.run(&["var", command, name, &value]);
        }
        let name = self.credential()[..48].to_owned();
        self.run(&["var", "set", &name, "named by a credential"]);
    }

    fn write_credentials_into_rules(&mut self) {
        let [template, regex, with, condition, name] = [(); 5].map(|()| self.credential());
        self.run(&["abbreviation", "set", ";key", &format!("key {template}")]);
        self.run(&["abbreviation", "set", &name, "named by a credential"]);
        self.run(&["action", "set", "swap", "replace", &regex, "x", "replace", "swap", &with, "upper"]);
        self.run(&["trigger", "set", "keep", "--regex", &condition, "--pin"]);
        put(&self.http, "triggers/borrow", json!({"regex": "^swap", "effect": "run", "action": "swap"}));
        self.copy(";key");
        self.copy("swap");
    }

    fn let_a_guest_make_rules(&mut self) {
        let template = format!("{{{{clipboard}}}} {{{{var.{}}}}}", pick(&mut self.shared, &VARIABLES[..2]));
        put(&self.http, "actions/launder", laundering(&template, pick(&mut self.shared, &DISGUISES)));
        put(&self.http, "triggers/launder", json!({"regex": "^fire", "effect": "run", "action": "launder"}));
        put(&self.http, "abbreviations/;guest", json!({"template": "x{{var.alpha}}_"}));
        self.copy("fire");
        self.copy(";guest");
        let actions = self.cliplog.objects(&["action", "list"]);
        let made = actions.iter().find(|action| action["name"] == "launder").unwrap();
        assert!(made["madeByGuest"].is_string(), "the owner is told who made it");
    }

    fn disguise_a_credential(&mut self) {
        let disguise = pick(&mut self.shared, &["upper", "base64-encode"]);
        self.run(&["action", "set", "disguise", disguise, "append-variable", "made"]);
        let text = format!("to disguise {}", self.credential());
        self.run(&["run", "disguise", &self.copy(&text)]);
    }

    fn edit_privately(&mut self) {
        for start in ["private", "burn"] {
            let draft = format!("draft for {start} {}", self.open_text());
            let text = self.private_text(start);
            self.run(&["edit", &self.copy(&draft), "--text", &text]);
        }
    }

    fn import_privately(&mut self) {
        for (start, width) in [("private", 3), ("burn", 5)] {
            let [text, earlier, recognised] = [(); 3].map(|()| self.private_text(start));
            let present = format!("after {start} {}", self.open_text());
            let with_earlier = json!({"text": present, "earlierValues": [{"text": earlier}]});
            let file = lines([json!({"text": text}), with_earlier, image_line(width, &recognised)]);
            self.cliplog.feed(&["import", "-"], file);
        }
    }

    fn import_from_a_page(&mut self) {
        let [in_address, in_own_format] = [(); 2].map(|()| self.credential());
        let address = format!("https://me:{0}@a.example/page?session={0}#{in_address}", self.private.u32(..));
        let own = json!([{"type": "x/own", "base64": base64(in_own_format.as_bytes())}]);
        let line = json!({"text": self.open_text(), "sourceUrl": address, "appFormats": own});
        self.cliplog.feed(&["import", "-"], lines([line]));
    }

    fn collect_and_take_back(&mut self) {
        self.run(&["action", "set", "collect", "append-variable", "collected"]);
        self.run(&["trigger", "set", "collect", "--regex", "^collect", "--run", "collect"]);
        self.copy("collect this");
        for command in ["forget", "hide"] {
            let text = self.private_text("collect");
            self.run(&[command, &self.copy(&text)]);
        }
    }

    fn let_a_credential_expire(&mut self) {
        let text = format!("{} {}", self.private_text("brief"), self.credential());
        self.copy(&text);
        self.await_expiry();
    }

    fn let_a_guest_pin_what_expires(&mut self) {
        let text = self.private_text("brief");
        self.http.send("PATCH", &format!("/v1/history/{}", self.copy(&text)), json!({"pinned": true}));
        self.await_expiry();
    }

    fn await_expiry(&self) {
        eventually("it expires", || self.cliplog.search(&["brief"]).is_empty());
    }

    /// Each history uses up one id here, so that the ids of the rest agree.
    fn do_something_unseen(&mut self) {
        let text = self.private_text("private");
        let id = self.copy(&text);
        let name = pick(&mut self.private, &WORDS[..4]);
        match self.private.u8(..6) {
            0 => self.run(&["pin", &id]),
            1 => self.run(&["forget", &id]),
            2 => self.run(&["edit", &id, "--text", &format!("edited {text}")]),
            3 => drop(self.cliplog.feed(&["secret", "set", name], text)),
            4 => self.run(&["abbreviation", "set", name, "{{secret.alpha}}"]),
            _ => self.run(&["trigger", "set", name, "--regex", "never copied", "--forget"]),
        }
    }

    fn tool_calls(&mut self, ids: &[u64]) -> Vec<(&'static str, Value)> {
        let plain = ["clipboard_read", "clipboard_inspect", "list_variables", "cliplog_status"];
        let mut calls = Vec::from_iter(plain.map(|tool| (tool, json!({}))));
        for mode in ["substring", "words", "regex", "meaning"] {
            for query in
                WORDS.into_iter().chain(["", "private", "burn", "a1a1", "secret", "invoce", r"\w{38}"])
            {
                let search = json!({"query": query, "mode": mode, "limit": self.shared.usize(1..9)});
                calls.push(("search_clipboard_history", search));
            }
        }
        // How rare each word is decides the order, and what is private must not count in that.
        for _ in 0..30 {
            let query =
                format!("{} {}", phrase(&mut self.shared), pick(&mut self.shared, &["a1a1", "q", "7"]));
            calls.push(("search_clipboard_history", json!({"query": query, "mode": "meaning", "limit": 50})));
        }
        let filters = [json!({"pinned": true}), json!({"kind": "rich"}), json!({"kind": "image"})];
        calls.extend(filters.map(|filter| ("search_clipboard_history", filter)));
        calls.extend(WORDS.iter().chain(&VARIABLES).map(|name| ("get_variable", json!({"name": name}))));
        calls.extend(ids.iter().map(|id| ("get_clipboard_entry", json!({"id": id}))));
        calls.extend(ids.iter().map(|id| ("clipboard_write", json!({"entryId": id}))));
        for _ in 0..4 {
            calls.push(("clipboard_write", json!({"content": format!("private {}", self.open_text())})));
        }
        calls
    }

    fn all_that_a_guest_gets(&mut self) -> Vec<Value> {
        let ids = Vec::from_iter(1..=40);
        let owners_pins = self.cliplog.search(&["--pinned", "-n", "100"]).len();
        let mut mcp = self.cliplog.mcp();
        let mut seen =
            Vec::from_iter(self.tool_calls(&ids).into_iter().map(|(tool, given)| mcp.call(tool, given)));
        let mut send = |method, path: String, body: Value| {
            let reply = self.http.send(method, &format!("/v1/{path}"), body);
            seen.push(json!([method, path, reply.status, reply.text()]));
        };
        for path in ["status", "clipboard", "history?limit=200"].into_iter().chain(LISTS) {
            send("GET", path.into(), json!({}));
        }
        for name in &WORDS[..4] {
            for (list, rule) in
                [("triggers", json!({"effect": "pin"})), ("abbreviations", json!({"template": "x"}))]
            {
                send("GET", format!("{list}/{name}"), json!({}));
                send("PUT", format!("{list}/{name}"), rule);
            }
            send("PUT", format!("actions/{name}"), laundering(&format!("{{{{secret.{name}}}}}"), "trim"));
        }
        for id in &ids {
            send("GET", format!("history/{id}"), json!({}));
            send("PATCH", format!("history/{id}"), json!({"pinned": false}));
            send("DELETE", format!("history/{id}"), json!({}));
        }
        for name in VARIABLES {
            send("DELETE", format!("variables/{name}"), json!({}));
        }
        assert_eq!(
            self.cliplog.search(&["--pinned", "-n", "100"]).len(),
            owners_pins,
            "the owner's pins stand"
        );
        put(&self.http, "variables/end", json!({"value": "end"}));
        let events = self.http.with("last-event-id", "0").events();
        seen.extend(events.take_while(|event| event["detail"] != "variable end"));
        seen.iter_mut().for_each(without_times);
        seen
    }
}

/// Times and marks differ between any two runs, so only their presence counts.
fn without_times(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_times),
        Value::Object(fields) => {
            for (name, field) in fields {
                match name.as_str() {
                    "at" | "now" | "latest" | "nextCursor" | "copiedAt" | "firstCopiedAt" | "replacedAt" => {
                        *field = true.into()
                    }
                    "id" if field.is_string() => *field = true.into(),
                    _ => without_times(field),
                }
            }
        }
        Value::String(text) if text.starts_with("{\"") || text.starts_with("{\n") => {
            *value = serde_json::from_str(text).unwrap();
            without_times(value);
        }
        _ => {}
    }
}

#[test]
fn no_guest_call_tells_two_histories_apart() {
    for seed in 0..3 {
        let [(first_texts, first), (second_texts, second)] = [100, 200].map(|private_seed| {
            let mut life = Life::live(seed, seed + private_seed);
            if seed % 2 == 0 {
                life.cliplog.await_index();
            }
            #[cfg(feature = "model")]
            if seed > 0 {
                crate::toy_model::install(&life.cliplog, seed);
            }
            (life.cliplog.texts(), life.all_that_a_guest_gets())
        });
        assert_ne!(first_texts, second_texts, "the owner can tell them apart");
        for (first, second) in first.iter().zip(&second) {
            assert_eq!(first, second, "seed {seed}");
        }
        assert_eq!(first.len(), second.len());
    }
}
