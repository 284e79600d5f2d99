//! Which commands are on offer now, and what each is called.

use cliplog_formats::Kind;
use cliplog_protocol::call;
use cliplog_protocol::model::{Mode, QueueChange, RuleKind};

use crate::chooser::Chooser;
use crate::commands::{Command, Menu};
use crate::fetching::Tab;
use crate::link::Problem;

impl Chooser {
    pub(crate) fn lists_pins_in_order(&self) -> bool {
        self.tab == Tab::Snippets || (self.tab == Tab::History && self.query().search.pinned == Some(true))
    }

    pub(crate) fn is_queue_in_use(&mut self) -> Result<bool, Problem> {
        let queue = self.link.call(call::Queue(QueueChange::None))?;
        Ok(queue.is_collecting || !queue.ids.is_empty())
    }

    pub(crate) fn open_menu(&mut self, only_actions: bool) -> Result<(), Problem> {
        let mut items = Vec::new();
        if !only_actions {
            items = self.entry_commands();
        }
        if self.rows.selected().is_some() {
            let actions = self.link.call(call::Rules(RuleKind::Action))?;
            let names = actions.into_iter().map(|action| action.named.name);
            items.extend(names.map(|name| (Command::Run(name.clone()), format!("Run {name}"))));
        }
        if !only_actions {
            items.extend(self.list_commands()?);
        }
        if items.is_empty() {
            return Err(Problem::Failed("There are no actions; see `cliplog action set --help`.".into()));
        }
        self.menu = Some(Menu::new(items));
        Ok(())
    }

    /// What Enter does.
    pub fn enter_label(&self) -> String {
        let verb = if self.pastes { "Paste" } else { "Copy" };
        let selected = self.rows.selected().map(|entry| entry.id);
        let takes_selected = self.rows.ids_to_paste().first().copied() == selected;
        match self.rows.marked.len() {
            0 | 1 if takes_selected => verb.to_owned(),
            0 | 1 => format!("{verb} the marked one"),
            count => format!("{verb} {count} merged"),
        }
    }

    fn entry_commands(&self) -> Vec<(Command, String)> {
        let Some(entry) = self.rows.selected() else { return Vec::new() };
        let to_change = self.rows.entries_to_change();
        let are_pinned = to_change.iter().all(|entry| entry.pinned);
        let are_hidden = to_change.iter().all(|entry| entry.hidden);
        let is_marked = self.rows.marked.contains(&entry.id);
        let is_in_queue = self.tab == Tab::Queue;

        let mut items = Vec::new();
        let mut add = |command, label: &str| items.push((command, label.to_owned()));
        add(Command::Paste, &self.enter_label());
        if self.pastes {
            add(Command::PastePlain, "Paste as plain text");
            add(Command::Copy, "Copy only");
        } else {
            add(Command::PastePlain, "Copy as plain text");
        }
        add(Command::Mark, if is_marked { "Unmark" } else { "Mark, to merge" });
        add(Command::Pin, if are_pinned { "Unpin" } else { "Pin as a snippet" });
        add(Command::Name, if entry.name.is_some() { "Rename…" } else { "Name…" });
        if self.lists_pins_in_order() {
            add(Command::MoveUp, "Move up");
            add(Command::MoveDown, "Move down");
        }
        if entry.kind != Kind::Image {
            add(Command::Edit, "Edit…");
        }
        add(Command::Hide, if are_hidden { "Show to assistants" } else { "Hide from assistants" });
        add(Command::Enqueue, if is_in_queue { "Take out of the queue" } else { "Add to the paste queue" });
        add(Command::Forget, "Forget");
        items
    }

    fn list_commands(&mut self) -> Result<Vec<(Command, String)>, Problem> {
        let next_mode = match self.mode {
            Mode::Substring => "Search by words",
            Mode::Words => "Search by regular expression",
            Mode::Regex => "Search by meaning",
            Mode::Meaning => "Search by substring",
        };
        let reveal = if self.is_revealed { "Mask credentials" } else { "Reveal credentials" };
        let other_tab = if self.tab == Tab::Snippets { "Show the history" } else { "Show the snippets" };
        let queue = if self.is_queue_in_use()? { "End the paste queue" } else { "Start a paste queue" };
        let labels = [
            (Command::Reveal, reveal),
            (Command::NextMode, next_mode),
            (Command::Snippets, other_tab),
            (Command::ToggleQueue, queue),
        ];
        Ok(labels.map(|(command, label)| (command, label.to_owned())).into())
    }
}
