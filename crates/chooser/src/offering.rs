//! Which commands are on offer now, and what each is called.

use cliplog_formats::Kind;
use cliplog_protocol::call;
use cliplog_protocol::model::{Mode, QueueChange, RuleKind, Summary};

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
        self.menu = Some(Menu { items, selected: 0 });
        Ok(())
    }

    /// What Enter does.
    pub fn main_label(&self) -> String {
        let verb = if self.pastes { "Paste" } else { "Copy" };
        match self.rows.marked.len() {
            0 | 1 if self.rows.chosen().first() == self.rows.selected().map(|entry| &entry.id) => {
                verb.to_owned()
            }
            0 | 1 => format!("{verb} the marked one"),
            count => format!("{verb} {count} merged"),
        }
    }

    fn entry_commands(&self) -> Vec<(Command, String)> {
        let Some(entry) = self.rows.selected() else { return Vec::new() };
        let either = |condition, yes: &'static str, no| Some(if condition { yes } else { no });
        let all_are = |has_it: fn(&Summary) -> bool| self.rows.chosen_in_sight().iter().all(has_it);
        let has_text = entry.kind != Kind::Image;
        let can_move = self.lists_pins_in_order();
        let main_label = self.main_label();
        let labels = [
            (Command::Paste, Some(main_label.as_str())),
            (Command::PastePlain, either(self.pastes, "Paste as plain text", "Copy as plain text")),
            (Command::Copy, self.pastes.then_some("Copy only")),
            (Command::Mark, either(self.rows.marked.contains(&entry.id), "Unmark", "Mark, to merge")),
            (Command::Pin, either(all_are(|entry| entry.pinned), "Unpin", "Pin as a snippet")),
            (Command::Name, either(entry.name.is_some(), "Rename…", "Name…")),
            (Command::MoveUp, can_move.then_some("Move up")),
            (Command::MoveDown, can_move.then_some("Move down")),
            (Command::Edit, has_text.then_some("Edit…")),
            (
                Command::Hide,
                either(all_are(|entry| entry.hidden), "Show to assistants", "Hide from assistants"),
            ),
            (
                Command::Enqueue,
                either(self.tab == Tab::Queue, "Take out of the queue", "Add to the paste queue"),
            ),
            (Command::Forget, Some("Forget")),
        ];
        labels.into_iter().filter_map(|(command, label)| Some((command, label?.to_owned()))).collect()
    }

    fn list_commands(&mut self) -> Result<Vec<(Command, String)>, Problem> {
        let next_mode = match self.mode {
            Mode::Substring => "Search by words",
            Mode::Words => "Search by regular expression",
            Mode::Regex => "Search by meaning",
            Mode::Meaning => "Search by substring",
        };
        let labels = [
            (Command::Reveal, if self.is_revealed { "Mask credentials" } else { "Reveal credentials" }),
            (Command::NextMode, next_mode),
            (
                Command::Snippets,
                if self.tab == Tab::Snippets { "Show the history" } else { "Show the snippets" },
            ),
            (
                Command::Collect,
                if self.is_queue_in_use()? { "End the paste queue" } else { "Start a paste queue" },
            ),
        ];
        Ok(labels.map(|(command, label)| (command, label.to_owned())).into())
    }
}
