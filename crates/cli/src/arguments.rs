//! The command line. Its doc comments are the help and the man page.

use std::ffi::OsString;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use cliplog_formats::{Format, Kind};
use cliplog_protocol::model::EntryId;
use cliplog_protocol::time::Span;

const EXAMPLES: &str = "Examples:
  cliplog start                       record every copy from now on
  cliplog window                      open the pop-up; from then on its hotkey does
  cliplog                             pick from the history in the terminal
  cliplog search invoice --since 2d   find an earlier copy
  cliplog copy --id 42                put it back on the clipboard
  cliplog forget --last 10m           erase what you just copied
  cliplog setup claude-code           connect an assistant

Exit status: 0 done, 1 nothing found, 2 error.";

const STEPS: &str = "Steps:
  trim  upper  lower  title  plain  strip-tracking  format-json  minify-json
  url-encode  url-decode  base64-encode  base64-decode  sort-lines  dedupe-lines
  replace REGEX WITH  template TEMPLATE  set-variable NAME  append-variable NAME

Example:
  cliplog action set slug trim lower replace '\\W+' -";

const LOGINS: &str =
    "A login is asked for, or read from standard input or from these variables, and is stored encrypted:
  S3      AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY; also AWS_SESSION_TOKEN, AWS_REGION, AWS_ENDPOINT_URL
  WebDAV  CLIPLOG_MAILBOX_USER, CLIPLOG_MAILBOX_PASSWORD";

const FORGET_CHOICES: [&str; 8] = ["ids", "matching", "last", "all", "kind", "app", "until", "unpinned"];

/// The clipboard's memory, for people and their AI assistants.
#[derive(Parser)]
#[command(name = "cliplog", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print JSON, one object a line.
    #[arg(long, global = true)]
    pub json: bool,
    /// Show credentials, which lists on a terminal mask.
    #[arg(long, global = true)]
    pub reveal: bool,
}

// Only the chosen command's arguments are set up, which saves every start some time.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Start the daemon in the background.
    Start,
    /// Stop the daemon.
    Stop,
    /// Run the daemon in the foreground.
    Daemon {
        /// Keep the history in memory only.
        #[arg(long)]
        ephemeral: bool,
        #[arg(long, hide = true)]
        detach: bool,
    },
    /// Say whether copies are recorded, and how much is stored.
    Status,
    /// Stop recording, until `resume` or for a time such as 10m.
    Pause { span: Option<Span> },
    /// Record again.
    Resume,
    /// Serve an assistant over MCP, on standard input and output.
    Mcp(Mcp),
    /// Put text, standard input or an entry on the clipboard.
    Copy(CopyArguments),
    /// Print the clipboard's exact bytes.
    Paste {
        /// text, markdown, html, rtf, image or files.
        #[arg(long)]
        format: Option<Format>,
        /// Write them to this file, where PowerShell's > would re-encode them.
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Pick from the history in the terminal.
    Pick(Pick),
    /// Show the pop-up window, or hide it where it shows.
    Window(Window),
    /// Copy several things, then paste them in order.
    #[command(subcommand)]
    Queue(Queue),
    /// Find entries, newest first.
    #[command(aliases = ["list", "history"])]
    Search(Search),
    /// Manage the embedding model, which makes `search --meaning` better.
    #[command(subcommand)]
    Model(Model),
    /// Print an entry.
    Show {
        id: EntryId,
        /// Print only this format's exact bytes.
        #[arg(long)]
        format: Option<Format>,
        /// Write them to this file, where PowerShell's > would re-encode them.
        #[arg(long, value_name = "FILE", requires = "format")]
        output: Option<PathBuf>,
    },
    /// Change an entry's text in $EDITOR. The old text stays as an earlier value.
    Edit {
        id: EntryId,
        /// The new text, in place of an editor.
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Keep entries as snippets, whatever the limits on the history.
    Pin(Pin),
    /// Let entries age again.
    Unpin(Ids),
    /// Hide entries from assistants.
    Hide(Ids),
    /// Let assistants see entries again.
    Unhide(Ids),
    /// Let assistants read entries in full, with their credentials.
    Allow(Ids),
    /// Mask the credentials in entries again.
    Disallow(Ids),
    /// Erase entries for good.
    Forget(Forget),
    /// Show what the limits in config.toml would erase, and erase it.
    Prune {
        /// Do not ask.
        #[arg(long, short)]
        yes: bool,
    },
    /// Print each new copy.
    Watch,
    /// Print the latest events.
    Log {
        /// Print what assistants were given instead.
        #[arg(long)]
        reads: bool,
        /// How many.
        #[arg(short = 'n', default_value_t = 100)]
        count: usize,
    },
    /// Keep named texts and lists, which assistants can read.
    #[command(subcommand)]
    Var(Var),
    /// Keep named secrets, which assistants cannot detect.
    #[command(subcommand)]
    Secret(Secret),
    /// Define lists of steps that change a text.
    #[command(subcommand)]
    Action(Rules<Action>),
    /// Define what happens to each later copy that matches.
    #[command(subcommand)]
    Trigger(Rules<Trigger>),
    /// Define short texts that expand when they are copied.
    #[command(subcommand)]
    Abbreviation(Rules<Abbreviation>),
    /// Run an action on the clipboard, or on an entry.
    Run { action: String, id: Option<EntryId> },
    /// Show what the rules would do to a text.
    Try {
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// As if it were copied in this application.
        #[arg(long)]
        app: Option<String>,
    },
    /// Serve /mcp and /v1 on loopback, under a key.
    #[command(subcommand)]
    Api(Api),
    /// Share one history among your computers.
    #[command(subcommand)]
    Sync(Sync),
    /// Add entries from JSON Lines, or from another clipboard manager.
    Import {
        /// A file, or - for standard input. With --from, the history, where it is not in its usual place.
        #[arg(required_unless_present = "from", value_name = "PATH")]
        file: Option<PathBuf>,
        /// The manager to read; its history is left as it is.
        #[arg(long)]
        from: Option<Manager>,
    },
    /// Print the history, variables and rules as JSON Lines, not encrypted.
    Export {
        /// Include secrets.
        #[arg(long)]
        secrets: bool,
        /// Write to this file, where PowerShell's > would re-encode the text.
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// With no daemon, write all that can be read of a damaged history as an export.
    Rescue {
        /// A new file, which is not encrypted.
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        /// Include secrets.
        #[arg(long)]
        secrets: bool,
    },
    /// Show or move the master key.
    #[command(subcommand)]
    Key(Key),
    /// Check every hash, and the log against what is made from it.
    Verify,
    /// Make the entries and the search index again from the log.
    Reindex,
    /// Check the set-up, and say how to fix it.
    Doctor {
        /// Also write and read each format on the clipboard, and then put back what it held.
        #[arg(long)]
        self_test: bool,
    },
    /// Add cliplog to an assistant's settings.
    Setup {
        client: Assistant,
        /// Show the change, and make none.
        #[arg(long)]
        dry_run: bool,
    },
    /// Start the daemon and the window at login.
    #[command(subcommand)]
    Service(Service),
    /// Stop cliplog, and undo `service install` and `setup`. The history and the settings stay.
    Uninstall {
        /// Also erase the history, its key and the settings.
        #[arg(long)]
        history: bool,
        /// Erase them without asking.
        #[arg(long, short, requires = "history")]
        yes: bool,
    },
    /// Print a shell's completions.
    Completions { shell: clap_complete::Shell },
    /// Print the man page.
    Man,
}

#[derive(Args)]
pub struct Mcp {
    /// Which tools to serve [default: all].
    #[arg(long)]
    pub tools: Option<Tools>,
    /// Leave out the tools that write.
    #[arg(long)]
    pub read_only: bool,
    /// The most characters of copied text in one result; a longer read comes in slices.
    #[arg(long, value_name = "N")]
    pub max_chars: Option<std::num::NonZeroUsize>,
    /// Serve over HTTP, as the MCP_HTTP_* and MCP_AUTH_* variables say.
    #[arg(long)]
    pub http: bool,
    /// Use the guest socket at this path, as one that is mounted or forwarded, and start no daemon.
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Tools {
    All,
    Live,
    History,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").args(["text", "id", "name", "menu"])))]
pub struct CopyArguments {
    pub text: Option<OsString>,
    /// Put this entry back, in all its formats; with --format text, as plain text.
    #[arg(long)]
    pub id: Option<EntryId>,
    /// As --id, for the pin with this name.
    #[arg(long, allow_hyphen_values = true)]
    pub name: Option<String>,
    /// Set the terminal's clipboard instead, as over SSH.
    #[arg(long)]
    pub osc52: bool,
    /// Read a line of `search --menu` from standard input.
    #[arg(long)]
    pub menu: bool,
    /// text, markdown, html, rtf, image or files.
    #[arg(long)]
    pub format: Option<Format>,
}

#[derive(Args, Default)]
pub struct Pick {
    /// Print the choice, and leave the clipboard as it is.
    #[arg(long)]
    pub print: bool,
    /// Set the terminal's clipboard instead, as over SSH.
    #[arg(long)]
    pub osc52: bool,
}

#[derive(Args)]
pub struct Window {
    /// Only start it, so that its hotkeys work.
    #[arg(long)]
    pub hidden: bool,
    /// Stay in the foreground, as under a service manager.
    #[arg(long)]
    pub foreground: bool,
    /// End it, with its hotkeys and its tray icon. Recording goes on.
    #[arg(long, conflicts_with_all = ["hidden", "foreground"])]
    pub quit: bool,
    #[arg(long, hide = true)]
    pub detach: bool,
}

#[derive(Subcommand)]
pub enum Queue {
    /// From now on, each copy joins the queue.
    Start,
    /// Put entries at its end.
    Add(Ids),
    /// Put the first on the clipboard, and drop it from the queue.
    Next {
        /// Have the window paste it too, as its second hotkey does.
        #[arg(long)]
        paste: bool,
    },
    /// List it, the next first.
    List,
    /// Empty it, and let no more copies join.
    Clear,
}

#[derive(Args)]
pub struct Pin {
    #[command(flatten)]
    pub ids: Ids,
    /// What to call it. Names are searched, and an empty one takes the name away.
    #[arg(long, allow_hyphen_values = true)]
    pub name: Option<String>,
    /// Its place among the pins, from 1.
    #[arg(long, value_name = "N")]
    pub position: Option<std::num::NonZeroUsize>,
}

#[derive(Subcommand)]
pub enum Model {
    /// Download a model, or copy one from a folder. It replaces the one before.
    Install {
        /// english (62 MB, the default), multilingual (223 MB), minilm (91 MB), or a folder.
        model: Option<PathBuf>,
    },
    /// Delete the model, and the vectors that it made.
    Remove,
    /// What the daemon runs.
    #[command(hide = true)]
    Serve {
        folder: PathBuf,
        #[arg(long)]
        background: bool,
    },
}

#[derive(Args)]
pub struct Search {
    pub query: Option<String>,
    /// Match words in any order, with typos; best first.
    #[arg(long, conflicts_with = "regex")]
    pub words: bool,
    /// Take the query as a description of the copy; best first.
    #[arg(long, conflicts_with_all = ["words", "regex"])]
    pub meaning: bool,
    /// Match a regular expression.
    #[arg(long)]
    pub regex: bool,
    /// text, url, rich, image or files.
    #[arg(long)]
    pub kind: Option<Kind>,
    /// Part of the source application's name.
    #[arg(long)]
    pub app: Option<String>,
    /// The site that it was copied from or links to, such as example.org.
    #[arg(long)]
    pub site: Option<String>,
    /// Part of the name of the device that it was copied on.
    #[arg(long)]
    pub device: Option<String>,
    /// A date, a time, or a span such as 2h.
    #[arg(long)]
    pub since: Option<String>,
    /// As --since; a date includes its whole day.
    #[arg(long)]
    pub until: Option<String>,
    /// Only pinned entries.
    #[arg(long)]
    pub pinned: bool,
    /// How many [default: 20, or 500 with --menu].
    #[arg(short = 'n', long = "limit")]
    pub count: Option<std::num::NonZeroUsize>,
    /// Print lines for rofi, fuzzel, dmenu or fzf: the pins first, and credentials masked.
    #[arg(long)]
    pub menu: bool,
}

#[derive(Args)]
pub struct Ids {
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<EntryId>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("which").args(["ids", "matching", "last", "all"])))]
#[command(group(ArgGroup::new("filter").multiple(true).args(["kind", "app", "until", "unpinned"])))]
#[command(group(ArgGroup::new("any").required(true).multiple(true).args(FORGET_CHOICES)))]
#[command(after_help = "--last and the filters spare pinned entries. An id, --match and --all take them.")]
pub struct Forget {
    #[arg(value_name = "ID", conflicts_with = "filter")]
    pub ids: Vec<EntryId>,
    /// Every entry that holds this text.
    #[arg(long = "match", value_name = "TEXT", allow_hyphen_values = true)]
    pub matching: Option<String>,
    /// Every entry copied within a span such as 10m.
    #[arg(long)]
    pub last: Option<Span>,
    /// Every entry, pinned ones too.
    #[arg(long)]
    pub all: bool,
    /// Only text, url, rich, image or files.
    #[arg(long)]
    pub kind: Option<Kind>,
    /// Only from applications whose name holds this.
    #[arg(long)]
    pub app: Option<String>,
    /// Only what was last copied by a date, a time, or a span ago such as 30d.
    #[arg(long)]
    pub until: Option<String>,
    /// Only entries that are not pinned.
    #[arg(long)]
    pub unpinned: bool,
    /// Take pinned entries as well.
    #[arg(long, conflicts_with = "unpinned")]
    pub pinned_too: bool,
    /// List what would be erased, and erase nothing.
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask.
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Assignment {
    pub name: String,
    /// Standard input, where none is given.
    #[arg(allow_hyphen_values = true)]
    pub value: Option<OsString>,
}

#[derive(Subcommand)]
pub enum Var {
    /// Set a text.
    Set(Assignment),
    /// Append to a list.
    Add(Assignment),
    /// Print one; a list's items stand one a line.
    Get { name: String },
    /// List them.
    List,
    /// Erase one.
    Rm { name: String },
    /// Put one on the clipboard.
    Copy { name: String },
}

#[derive(Subcommand)]
pub enum Secret {
    /// Set one from standard input or a prompt.
    Set { name: String },
    /// List their names.
    List,
    /// Erase one.
    Rm { name: String },
    /// Put one on the clipboard, marked as a password and unrecorded.
    Copy { name: String },
}

#[derive(Subcommand)]
pub enum Rules<T: Args> {
    /// Define or replace one.
    Set(T),
    /// List them.
    List,
    /// Remove one.
    Rm { name: String },
}

#[derive(Args)]
#[command(after_help = STEPS)]
pub struct Action {
    pub name: String,
    #[arg(required = true, allow_hyphen_values = true, value_name = "STEP")]
    pub steps: Vec<String>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("effect").required(true).args(["forget", "hide", "pin", "expire", "run"])))]
pub struct Trigger {
    pub name: String,
    /// When the text matches.
    #[arg(long, allow_hyphen_values = true)]
    pub regex: Option<String>,
    /// When the application's name holds this.
    #[arg(long)]
    pub app: Option<String>,
    /// When it holds a credential, or may be a password.
    #[arg(long, conflicts_with_all = ["pin", "run"])]
    pub credential: bool,
    /// When it is text, url, rich, image or files.
    #[arg(long)]
    pub kind: Option<Kind>,
    /// When it is at least this large.
    #[arg(long)]
    pub min_size: Option<ByteSize>,
    /// When it is at most this large.
    #[arg(long)]
    pub max_size: Option<ByteSize>,
    /// Never store it.
    #[arg(long)]
    pub forget: bool,
    /// Hide it from assistants.
    #[arg(long)]
    pub hide: bool,
    /// Pin it.
    #[arg(long)]
    pub pin: bool,
    /// Erase it after a span such as 10m.
    #[arg(long, value_name = "SPAN")]
    pub expire: Option<Span>,
    /// Replace it with an action's result.
    #[arg(long, value_name = "ACTION")]
    pub run: Option<String>,
}

#[derive(Args)]
pub struct Abbreviation {
    /// The text to copy, such as ';addr'.
    pub text: String,
    /// May hold {{date}}, {{var.NAME}} and {{secret.NAME}}.
    #[arg(allow_hyphen_values = true)]
    pub template: String,
}

#[derive(Subcommand)]
pub enum Api {
    /// Start listening, now and after restarts.
    Enable {
        /// 0 picks a free one [default: 28787].
        #[arg(long)]
        port: Option<u16>,
    },
    /// Stop listening.
    Disable,
    /// Print the key.
    Key,
    /// Make a new key, and cut off everyone who uses the old one.
    Rotate,
    /// Copy the `claude mcp add` line, concealed.
    Connect,
    /// Print the path of the socket that takes guests' calls only, for `mcp --socket`.
    Socket,
}

#[derive(Subcommand)]
pub enum Key {
    /// Print where it is kept.
    Path,
    /// Move it to the system keyring.
    ToKeyring,
    /// Move it back to a private file.
    ToFile,
}

#[derive(Subcommand)]
pub enum Sync {
    /// Show a code and a ticket, and wait up to ten minutes for one attempt to join.
    Invite {
        /// What to call this device [default: its host name].
        #[arg(long)]
        name: Option<String>,
    },
    /// Pair with the device that shows a code or a ticket, and merge the two histories.
    Join {
        #[arg(required = true, value_name = "CODE or TICKET")]
        code: Vec<String>,
        /// What to call this device [default: its host name].
        #[arg(long)]
        name: Option<String>,
    },
    /// Show each device, when it was last heard, and what it has yet to confirm.
    Devices,
    /// Set a third place, for devices that are never on together.
    #[command(after_help = LOGINS)]
    Mailbox {
        /// A folder, s3://BUCKET/FOLDER, or the https:// address of a WebDAV folder.
        #[arg(value_name = "FOLDER or URL")]
        place: Option<String>,
        /// Use no mailbox, and delete this device's files from it.
        #[arg(long, conflicts_with = "place")]
        off: bool,
    },
    /// Exchange with every device and the mailbox that can be reached, and wait until that is done.
    Now,
    /// Revoke a device. It keeps what it has.
    Remove { name: String },
    /// Stop syncing, and keep the history here.
    Leave,
}

#[derive(Subcommand)]
pub enum Service {
    /// Start the daemon and the window at each login, and put the window in the launcher.
    Install,
    /// Undo `install`.
    Uninstall,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Manager {
    Cliphist,
    Copyq,
    Ditto,
    Gpaste,
    Maccy,
    Ringboard,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Assistant {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
}
