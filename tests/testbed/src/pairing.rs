use std::process::Stdio;

use serde_json::Value;

use crate::{Cliplog, Process};

/// Settings under which sync reaches nothing but loopback.
pub const ON_LOOPBACK: &str = "[sync]\ndiscovery = false\nlisten = '127.0.0.1:0'\n";

/// A `sync invite` that waits.
pub struct Invitation {
    pub code: String,
    pub ticket: String,
    process: Process,
}

impl Invitation {
    /// The name of the device that joined, or else the command's message.
    pub fn outcome(mut self) -> Result<String, String> {
        if !self.process.0.wait().unwrap().success() {
            return Err(self.process.first_error_line());
        }
        let paired: Value = serde_json::from_str(&self.process.first_line()).unwrap();
        Ok(paired["pairedWith"].as_str().unwrap().to_owned())
    }
}

impl Cliplog {
    pub fn invite(&self, name: &str) -> Invitation {
        let mut command = self.command(&["sync", "invite", "--json", "--name", name]);
        let mut process = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
        let shown: Value = serde_json::from_str(&process.first_line()).unwrap();
        let [code, ticket] = ["code", "ticket"].map(|field| shown[field].as_str().unwrap().to_owned());
        Invitation { code, ticket, process }
    }

    /// Returns once the two histories are merged.
    #[track_caller]
    pub fn pair(&self, name: &str, other: &Self, others_name: &str) {
        let invitation = self.invite(name);
        other.run(&["sync", "join", &invitation.ticket, "--name", others_name]);
        assert_eq!(invitation.outcome().as_deref(), Ok(others_name));
    }

    #[track_caller]
    pub fn sync(&self) {
        self.run(&["sync", "now"]);
    }

    /// What `sync devices` says of one. Null where it is not listed.
    pub fn device(&self, name: &str) -> Value {
        self.objects(&["sync", "devices"])
            .into_iter()
            .find(|device| device["name"] == name)
            .unwrap_or_default()
    }
}
