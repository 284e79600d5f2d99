//! Pairing by a short code, on a network of two namespaces that leads nowhere else.

use std::process::{Command, Stdio};

use crate::common::*;

struct Namespace(Process);

impl Namespace {
    fn held_by(mut unshare: Command) -> Self {
        let mut holder =
            Process::spawn(unshare.args(["sh", "-c", "echo; exec sleep 600"]).stdout(Stdio::piped()));
        holder.first_line();
        Self(holder)
    }

    fn pid(&self) -> String {
        self.0.0.id().to_string()
    }

    fn enter(&self, mut nsenter: Command) -> Command {
        nsenter.args(["-t", &self.pid(), "-U", "-n", "--preserve-credentials"]);
        nsenter
    }

    fn run(&self, script: &str) {
        assert!(self.enter(Command::new("nsenter")).args(["sh", "-ec", script]).status().unwrap().success());
    }

    fn take_address(&self, link: &str, number: u8) {
        self.run(&format!(
            "ip link set lo up; ip address flush dev {link}; ip address add 10.9.0.{number}/24 dev {link}; \
             ip link set {link} up; ip route replace default dev {link}"
        ));
    }

    fn start(&self, cliplog: &Cliplog) {
        assert!(
            self.enter(cliplog.beside("nsenter")).args([PROGRAM, "start"]).output().unwrap().status.success()
        );
    }
}

#[test]
#[ignore = "needs user namespaces and Xvfb"]
fn a_short_code_has_one_attempt_and_devices_find_each_other_at_new_addresses() {
    let mut unshare = Command::new("unshare");
    unshare.arg("-Urn");
    let left = Namespace::held_by(unshare);
    let mut unshare = left.enter(Command::new("nsenter"));
    unshare.args(["unshare", "-n"]);
    let right = Namespace::held_by(unshare);
    left.run(&format!("ip link add name left type veth peer name right netns {}", right.pid()));
    left.take_address("left", 1);
    right.take_address("right", 2);
    let screens = [Screen::x11(), Screen::x11()];
    let [desktop, laptop] = [0, 1].map(|place| unstarted().on(&screens[place]));
    left.start(&desktop);
    right.start(&laptop);
    desktop.copy("for the right code only");

    let invitation = desktop.invite("desktop");
    let code = invitation.code.clone();
    let wrong = format!("{}{}", &code[..11], if code.ends_with('0') { 1 } else { 0 });
    assert_holds(&laptop.fails(2, &["sync", "join", &wrong]), "The code is wrong");
    assert_holds(&invitation.outcome().unwrap_err(), "tried a wrong code");
    laptop.fails(2, &["sync", "join", &code]);
    assert!(laptop.texts().is_empty());

    let invitation = desktop.invite("desktop");
    let typed = Vec::from_iter(invitation.code.split('-'));
    assert_holds(
        &laptop.run(&[&["sync", "join", "--name", "laptop"], &typed[..]].concat()),
        "Paired with desktop",
    );
    assert_eq!(invitation.outcome().unwrap(), "laptop");
    assert_eq!(laptop.texts(), ["for the right code only"]);

    for (namespace, cliplog, link, number) in [(&left, &desktop, "left", 11), (&right, &laptop, "right", 12)]
    {
        cliplog.run(&["stop"]);
        namespace.take_address(link, number);
    }
    left.start(&desktop);
    right.start(&laptop);
    eventually("they have found each other", || desktop.device("laptop")["connected"] == true);
    let _application = screens[0].copy("across the network");
    eventually("it pastes", || screens[1].paste_text().as_deref() == Some("across the network"));
}
