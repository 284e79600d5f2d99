//! The commands, each a few requests to the daemon.

mod access;

mod menu;

mod output;

mod clipboard;

mod mailbox;

mod sync;

mod doctor;

mod entries;

mod erasing;

mod lifecycle;

mod variables;

mod rules;

mod search;

mod queue;

mod setup;

mod uninstall;

mod transfer;

mod rescue;

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use clap::CommandFactory;
use cliplog_protocol::call;
use cliplog_protocol::model::RuleKind;

use crate::arguments::{Cli, Command, Pick};
use crate::client::Link;
use crate::daemon::{self, launch};
use crate::{mcp, model, picker, window};

pub fn run(Cli { command, json, reveal }: Cli) -> Result<()> {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let Some(command) = command.or(has_terminal.then(|| Command::Pick(Pick::default()))) else {
        return Ok(Cli::command().print_help()?);
    };
    // A pipe gets exact texts, since a program reads it.
    let masks = io::stdout().is_terminal() && !reveal;
    match command {
        Command::Start => lifecycle::start(),
        Command::Stop => lifecycle::stop(),
        Command::Daemon { detach: true, .. } => launch::detach(),
        Command::Daemon { ephemeral, .. } => {
            daemon::run(ephemeral, model::program(), window::replace_all_older)
        }
        Command::Status => lifecycle::status(json),
        Command::Pause { span } => Link::open()?.call(call::Pause(span)),
        Command::Resume => Link::open()?.call(call::Resume),
        Command::Mcp(arguments) => mcp::run(arguments),
        Command::Copy(arguments) => clipboard::copy(arguments, json),
        Command::Paste { format, output } => clipboard::paste(format, output, json),
        Command::Pick(arguments) => picker::run(arguments, reveal),
        Command::Window(arguments) => window::run(arguments),
        Command::Queue(command) => queue::run(command, json, masks),
        Command::Search(arguments) => {
            let masks = masks || (arguments.menu && !reveal);
            search::search(arguments, json, masks)
        }
        Command::Show { id, format, output } => entries::show(id, format, output, json),
        Command::Edit { id, text } => entries::edit(id, text),
        Command::Pin(arguments) => entries::pin(arguments),
        Command::Unpin(ids) => entries::unpin(ids),
        Command::Hide(ids) => entries::hide(ids, true),
        Command::Unhide(ids) => entries::hide(ids, false),
        Command::Allow(ids) => entries::allow(ids, true),
        Command::Disallow(ids) => entries::allow(ids, false),
        Command::Forget(arguments) => erasing::forget(arguments, json, masks),
        Command::Prune { yes } => erasing::prune(yes, json),
        Command::Watch => search::watch(json, masks),
        Command::Log { reads, count } => search::log(reads, count, json),
        Command::Var(command) => variables::variable(command, json, masks),
        Command::Secret(command) => variables::secret(command, json),
        Command::Action(command) => rules::manage(RuleKind::Action, command, rules::action, json, masks),
        Command::Trigger(command) => rules::manage(RuleKind::Trigger, command, rules::trigger, json, masks),
        Command::Abbreviation(command) => {
            rules::manage(RuleKind::Abbreviation, command, rules::abbreviation, json, masks)
        }
        Command::Run { action, id } => clipboard::finish(Link::open()?.call(call::Run(action, id))?, json),
        Command::Try { text, app } => rules::try_rules(&text, app, json),
        Command::Api(command) => access::api(command),
        Command::Sync(command) => sync::run(command, json),
        Command::Import { file, from } => transfer::import(file, from, json),
        Command::Export { secrets, output } => transfer::export(secrets, output),
        Command::Rescue { output, secrets } => rescue::run(&output, secrets, json),
        Command::Model(command) => model::run(command),
        Command::Key(command) => access::key(command),
        Command::Verify => lifecycle::verify(json),
        Command::Reindex => lifecycle::reindex(),
        Command::Doctor { self_test } => doctor::run(self_test, json),
        Command::Setup { client, dry_run } => setup::run(client, dry_run),
        Command::Service(command) => setup::service(command),
        Command::Uninstall { history, yes } => uninstall::run(history, yes),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cliplog", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Man => Ok(clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?),
    }
}
