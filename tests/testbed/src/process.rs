use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

/// A child that is ended when this is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program())))
    }

    /// The first line of standard output, which must be piped.
    pub fn first_line(&mut self) -> String {
        line_of(self.0.stdout.as_mut().unwrap())
    }

    pub fn first_error_line(&mut self) -> String {
        line_of(self.0.stderr.as_mut().unwrap())
    }
}

fn line_of(pipe: impl Read) -> String {
    BufReader::with_capacity(1, pipe).lines().next().expect("it ended without a line").unwrap()
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        if self.0.try_wait().is_ok_and(|status| status.is_none()) {
            use rustix::process::{Pid, Signal, kill_process};
            // Servers remove their sockets and end their children on this signal.
            _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
            let deadline = Instant::now() + Duration::from_secs(5);
            while self.0.try_wait().is_ok_and(|status| status.is_none()) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        drop((self.0.kill(), self.0.wait()));
    }
}

pub fn output_of(command: &mut Command, input: &[u8]) -> Output {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let mut pipe = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().unwrap()
    })
}

#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    eventually_within(Duration::from_secs(30), what, holds);
}

#[track_caller]
pub fn eventually_within(timeout: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + timeout;
    while !holds() {
        assert!(Instant::now() < deadline, "it never came true: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A figure of a process's `/proc` status, such as `VmRSS` in KiB.
#[cfg(target_os = "linux")]
pub fn process_figure(pid: u32, name: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}
