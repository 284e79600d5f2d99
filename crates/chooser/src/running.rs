//! What each command does.

use cliplog_protocol::call;
use cliplog_protocol::model::{Amendment, Arrangement, EntryId, Mode, QueueChange, Summary, Written};

use crate::chooser::Chooser;
use crate::commands::Command;
use crate::fetching::Tab;
use crate::link::Problem;
use crate::text::plural;

type Result<T> = std::result::Result<T, Problem>;

/// What is left for the front end to do.
pub enum Next {
    Stay,
    /// [`Chooser::copy`] puts it on the clipboard.
    Chosen {
        choice: Choice,
        pastes: bool,
    },
    /// It asks for a name, and gives that to [`Chooser::name`].
    Name {
        id: EntryId,
        name: String,
    },
    Edit(EntryId),
    /// It gives them to [`Chooser::forget`], where it need not ask first.
    Forget(Vec<Summary>),
    /// Where it has a page for them.
    Settings,
}

/// What the user wants on the clipboard.
#[derive(Debug, PartialEq)]
pub enum Choice {
    /// In all its formats.
    Entry(EntryId),
    /// Their plain texts, one a line.
    Texts(Vec<EntryId>),
    Action {
        name: String,
        id: EntryId,
    },
}

fn refusal(why: &str) -> Problem {
    Problem::Failed(why.to_owned())
}

impl Chooser {
    /// A failure becomes the notice.
    pub fn run(&mut self, command: Command) -> Next {
        self.notice = None;
        self.menu = None;
        // The second unpinning may come through the menu.
        if !matches!(command, Command::Pin | Command::Menu) {
            self.warned_of_unpinning = None;
        }
        self.try_to_run(command).unwrap_or_else(|problem| {
            self.complain(problem);
            Next::Stay
        })
    }

    fn try_to_run(&mut self, command: Command) -> Result<Next> {
        match command {
            Command::Snippets => {
                self.set_tab(if self.tab == Tab::Snippets { Tab::History } else { Tab::Snippets })
            }
            Command::NextMode => {
                self.mode = match self.mode {
                    Mode::Substring => Mode::Words,
                    Mode::Words => Mode::Regex,
                    Mode::Regex => Mode::Meaning,
                    Mode::Meaning => Mode::Substring,
                };
                self.restart_search();
            }
            Command::Reveal => {
                self.finish_search();
                self.is_revealed = !self.is_revealed;
                self.reload();
            }
            Command::Undo => {
                let id = self.forgetting.take_back().ok_or(refusal("There is nothing to take back."))?;
                self.rows.followed = Some(id);
                self.reload();
            }
            Command::Settings => return Ok(Next::Settings),
            Command::ToggleQueue => self.toggle_queue()?,
            Command::Menu | Command::ActionMenu => {
                self.finish_search();
                self.open_menu(command == Command::ActionMenu)?;
            }
            _ => {
                self.finish_search();
                return self.run_on_rows(command);
            }
        }
        Ok(Next::Stay)
    }

    fn run_on_rows(&mut self, command: Command) -> Result<Next> {
        let ids = self.rows.ids_to_paste();
        let Some(&first) = ids.first() else { return Ok(Next::Stay) };
        let whole = if ids.len() == 1 { Choice::Entry(first) } else { Choice::Texts(ids.clone()) };
        let chosen = |choice, pastes| Ok(Next::Chosen { choice, pastes });
        match command {
            Command::Paste => return chosen(whole, true),
            Command::Copy => return chosen(whole, false),
            Command::PastePlain => return chosen(Choice::Texts(ids), true),
            Command::Forget => return Ok(Next::Forget(self.rows.entries_to_change())),
            Command::Enqueue => return self.enqueue(ids).map(|()| Next::Stay),
            _ => {}
        }
        let Some(Summary { id, name, .. }) = self.rows.selected().cloned() else { return Ok(Next::Stay) };
        match command {
            Command::Run(name) => return chosen(Choice::Action { name, id }, true),
            Command::Name => return Ok(Next::Name { id, name: name.unwrap_or_default() }),
            Command::Edit => return Ok(Next::Edit(id)),
            Command::Mark => {
                self.rows.toggle_mark(id);
                self.step(1);
                return Ok(Next::Stay);
            }
            Command::Pin => self.toggle_pins()?,
            Command::Hide => self.toggle_hiding()?,
            Command::MoveUp => self.move_pin(id, -1)?,
            Command::MoveDown => self.move_pin(id, 1)?,
            _ => {}
        }
        self.reload();
        Ok(Next::Stay)
    }

    /// It unpins only where all are pinned, and a name is lost only at the second press.
    fn toggle_pins(&mut self) -> Result<()> {
        let entries = self.rows.entries_to_change();
        let pinned = !entries.iter().all(|entry| entry.pinned);
        let loses_name = entries.iter().find(|entry| !pinned && entry.name.is_some()).map(|entry| entry.id);
        if loses_name.is_some() && loses_name != self.warned_of_unpinning {
            self.warned_of_unpinning = loses_name;
            return Err(refusal("Unpinning takes a snippet's name away. Do it once more to go on."));
        }
        self.warned_of_unpinning = None;
        for entry in entries {
            self.link.call(call::Amend(entry.id, Amendment { pinned: Some(pinned), text: None }))?;
        }
        self.rows.marked.clear();
        Ok(())
    }

    /// It unhides only where all are hidden.
    fn toggle_hiding(&mut self) -> Result<()> {
        let entries = self.rows.entries_to_change();
        let hidden = !entries.iter().all(|entry| entry.hidden);
        for entry in entries {
            self.link.call(call::Hide(entry.id, hidden))?;
        }
        self.rows.marked.clear();
        Ok(())
    }

    fn move_pin(&mut self, id: EntryId, by: isize) -> Result<()> {
        if !self.lists_pins_in_order() {
            return Err(refusal("Only snippets have an order of their own. Show them to move one."));
        }
        let row = self.rows.selected_row().checked_add_signed(by);
        let Some(neighbour) = row.and_then(|row| self.rows.entries().get(row)) else { return Ok(()) };
        let arrangement = Arrangement { in_place_of: Some(neighbour.id), ..Arrangement::default() };
        self.link.call(call::Arrange(id, arrangement))
    }

    fn enqueue(&mut self, ids: Vec<EntryId>) -> Result<()> {
        let change = if self.tab == Tab::Queue { QueueChange::Remove(ids) } else { QueueChange::Add(ids) };
        let queue = self.link.call(call::Queue(change))?;
        self.tell(format!("The paste queue has {}.", plural(queue.ids.len(), "entry", "entries")));
        self.rows.marked.clear();
        self.reload();
        Ok(())
    }

    fn toggle_queue(&mut self) -> Result<()> {
        if self.is_queue_in_use()? {
            self.link.call(call::Queue(QueueChange::Clear))?;
            self.tell("The paste queue has ended.");
        } else {
            self.link.call(call::Queue(QueueChange::Start))?;
            self.tell("From now on, each copy joins the paste queue.");
        }
        self.refresh();
        Ok(())
    }

    /// An empty name takes the one that it has away.
    pub fn name(&mut self, id: EntryId, name: &str) -> Result<()> {
        let arrangement = Arrangement { name: Some(name.to_owned()), ..Arrangement::default() };
        self.link.call(call::Arrange(id, arrangement))?;
        self.reload();
        Ok(())
    }

    pub fn edit(&mut self, id: EntryId, text: String) -> Result<()> {
        self.link.call(call::Amend(id, Amendment { text: Some(text), pinned: None }))?;
        self.reload();
        Ok(())
    }

    /// An entry that is chosen in the queue's tab has had its turn.
    pub fn copy(&mut self, choice: Choice) -> Result<Written> {
        let ids = self.rows.ids_to_paste();
        let written = match choice {
            Choice::Entry(id) => self.link.call(call::Restore(id)),
            Choice::Texts(ids) => self.link.call(call::Merge(ids)),
            Choice::Action { name, id } => self.link.call(call::Run(name, Some(id))),
        }?;
        if self.tab == Tab::Queue {
            self.link.call(call::Queue(QueueChange::Remove(ids)))?;
        }
        Ok(written)
    }
}
