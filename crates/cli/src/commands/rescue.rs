//! `rescue`.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cliplog_protocol::Folders;
use cliplog_protocol::model::Rescued;
use cliplog_service::Rescue;

use crate::terminal::{plural, print, print_json};

pub fn run(output: &Path, secrets: bool, json: bool) -> Result<()> {
    let folders = Folders::find()?;
    let rescue = Rescue::begin(&folders)?;
    let cannot_write = || format!("cannot write {}", output.display());
    // It may be an earlier rescue, a backup, or a file of the history itself.
    let holds_something = fs::metadata(output).is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(!holds_something, "{} is there already; give another file", output.display());
    let mut file = BufWriter::new(Folders::private_file().open(output).with_context(cannot_write)?);
    let report = rescue.write(&mut file, secrets)?;
    file.flush().with_context(cannot_write)?;
    // The user may delete the history next. A pipe cannot be synced.
    if file.get_ref().metadata()?.is_file() {
        file.get_ref().sync_all().with_context(cannot_write)?;
    }
    if json {
        return Ok(print_json(&report)?);
    }
    print_report(&report)?;
    if report.entries == 0 && report.definitions == 0 {
        return Ok(print("Nothing could be read. Restore the data folder from a backup, if you have one.")?);
    }
    Ok(print(format_args!(
        "To go on with it, move {} away, then run `cliplog start` and `cliplog import {}`. That file is not \
         encrypted.",
        folders.data.display(),
        output.display()
    ))?)
}

fn print_report(report: &Rescued) -> Result<()> {
    let entries = |count| plural(count, "entry", "entries");
    let about = if report.lost_is_estimate { "about " } else { "" };
    print(format_args!("Rescued {}; {about}{} lost.", entries(report.entries), report.lost))?;
    if report.may_be_outdated {
        print("The latest changes may be missing, so check that what you hid is still hidden.")?;
    }
    if report.incomplete > 0 {
        print(format_args!("{} lost a format or an earlier value.", entries(report.incomplete)))?;
    }
    if report.definitions > 0 || report.definitions_lost > 0 {
        let Rescued { definitions, definitions_lost, .. } = report;
        print(format_args!("Variables, secrets and rules: {definitions} rescued, {definitions_lost} lost."))?;
    }
    if report.secrets_left_out > 0 {
        let secrets = plural(report.secrets_left_out, "secret is", "secrets are");
        print(format_args!("{secrets} left out; run it again with --secrets to keep those too."))?;
    }
    Ok(())
}
