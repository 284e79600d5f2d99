//! What is being chosen from, kept current as the query and the history change.

use std::time::Duration;

use cliplog_protocol::Folders;
use cliplog_protocol::model::{EntryId, Mode, Search};

use crate::commands::Menu;
use crate::completion::{Completion, Sources};
use crate::fetching::{Fetcher, Job, Tab, Wake};
use crate::filters::Query;
use crate::forgetting::Forgetting;
use crate::link::{Link, Problem};
use crate::rows::Rows;

/// Enough for a screen, and quick for each key.
const FIRST_ROWS: usize = 12;
const FURTHER_ROWS: usize = 120;

/// A line that tells how a command went.
#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_problem: bool,
}

/// Why rows are being fetched, which says whether a command may act on those that are there.
#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    /// They belong to another query, or to the time before a command. The next command must wait.
    ForOtherRows,
    /// They are only out of date, or too few.
    ForBetterRows,
}

/// The state of one list of entries: its query, rows, menu and notice.
pub struct Chooser {
    pub link: Link,
    pub rows: Rows,
    pub menu: Option<Menu>,
    pub notice: Option<Notice>,
    /// Why there are no rows.
    pub problem: Option<Problem>,
    /// Whether its front end pastes a choice, or only copies it.
    pub pastes: bool,
    pub(crate) tab: Tab,
    pub(crate) mode: Mode,
    pub(crate) is_revealed: bool,
    pub(crate) forgetting: Forgetting,
    /// The snippet that the user was just warned of, since unpinning would take its name away.
    pub(crate) warned_of_unpinning: Option<EntryId>,
    typed: String,
    query: Query,
    completions: Vec<Completion>,
    sources: Sources,
    fetcher: Fetcher,
    waiting: Option<Waiting>,
    /// The history changed while rows were on their way.
    is_stale: bool,
    /// How much of each entry's text a row holds.
    characters: usize,
}

impl Chooser {
    /// It holds nothing until [`Self::open`].
    pub fn new(folders: &Folders, characters: usize, wake: &Wake) -> Self {
        Self {
            link: Link::new(folders.clone()),
            rows: Rows::default(),
            menu: None,
            notice: None,
            problem: None,
            pastes: false,
            tab: Tab::default(),
            mode: Mode::default(),
            is_revealed: false,
            forgetting: Forgetting::default(),
            warned_of_unpinning: None,
            typed: String::new(),
            query: Query::default(),
            completions: Vec::new(),
            sources: Sources::default(),
            fetcher: Fetcher::start(folders, wake),
            waiting: None,
            is_stale: false,
            characters,
        }
    }

    pub fn open(&mut self, is_revealed: bool) {
        self.is_revealed = is_revealed;
        self.restart_search();
    }

    /// Lets go of all that was typed and shown. What is being forgotten can still be taken back.
    pub fn close(&mut self) {
        self.fetcher.cancel();
        self.waiting = None;
        self.rows = Rows::default();
        self.menu = None;
        self.notice = None;
        self.problem = None;
        self.warned_of_unpinning = None;
        self.tab = Tab::default();
        self.mode = Mode::default();
        self.is_revealed = false;
        self.typed = String::new();
        self.query = Query::default();
        self.completions = Vec::new();
        self.sources = Sources::default();
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn tab(&self) -> Tab {
        self.tab
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn is_revealed(&self) -> bool {
        self.is_revealed
    }

    /// How the rows were found, where no entry holds the query as it stands: by words or by meaning.
    pub fn looser_mode(&self) -> Option<&'static str> {
        match (self.mode, self.rows.search.mode?) {
            (Mode::Substring, Mode::Words) => Some("words"),
            (Mode::Substring, Mode::Meaning) => Some("meaning"),
            _ => None,
        }
    }

    /// Whether the rows are not yet those of the query.
    pub fn is_searching(&self) -> bool {
        self.waiting == Some(Waiting::ForOtherRows)
    }

    pub(crate) fn is_fetching(&self) -> bool {
        self.waiting.is_some()
    }

    pub fn completions(&self) -> &[Completion] {
        &self.completions
    }

    pub fn set_query(&mut self, typed: &str) {
        if typed == self.typed {
            return;
        }
        let query = Query::parse(typed);
        // Where no entry holds a text, none holds a longer one.
        let had_no_exact_match = self.looser_mode().is_some() && !self.is_fetching();
        let skips_exact_search = had_no_exact_match && self.is_only_extended_by(typed, &query);
        self.typed = typed.to_owned();
        self.query = query;
        self.completions = self.sources.complete(typed);
        self.notice = None;
        let mode = if skips_exact_search { Mode::Words } else { self.mode };
        self.rows.select(0);
        self.fetch(Search { mode: Some(mode), ..self.search() }, FIRST_ROWS, Waiting::ForOtherRows);
    }

    /// Beyond ASCII, an added accent could change the last letter.
    fn is_only_extended_by(&self, typed: &str, query: &Query) -> bool {
        query.filters == self.query.filters
            && typed.starts_with(&self.typed)
            && query.text().starts_with(self.query.text())
            && typed.is_ascii()
    }

    /// Takes the completion at this place, where there is one.
    pub fn complete(&mut self, place: usize) -> bool {
        if !self.query.filters.is_empty() {
            self.finish_search();
        }
        let Some(query) = self.completions.get(place).map(|offer| offer.query.clone()) else { return false };
        self.set_query(&query);
        true
    }

    pub fn set_tab(&mut self, tab: Tab) {
        self.tab = tab;
        self.restart_search();
    }

    /// Moves in the menu where that is open, and else among the rows.
    pub fn step(&mut self, by: isize) {
        match &mut self.menu {
            Some(menu) => menu.step(by),
            None => self.select(self.rows.wanted_row().saturating_add_signed(by)),
        }
    }

    pub fn select(&mut self, row: usize) {
        self.completions.clear();
        self.rows.select(row);
        let has_all_rows = !self.is_searching() && !self.rows.has_more();
        if has_all_rows {
            self.rows.select(self.rows.selected_row());
        }
        self.prefetch_near(row);
    }

    /// Selects a row by its number, and nothing else with it. Says whether there is such a row.
    pub fn pick(&mut self, row: usize) -> bool {
        self.finish_search();
        let exists = row < self.rows.entries().len() && self.menu.is_none();
        if exists {
            self.rows.marked.clear();
            self.select(row);
        }
        exists
    }

    /// Fetches further rows in good time, as this one comes into sight.
    pub fn prefetch_near(&mut self, row: usize) {
        let is_near_the_end = row + FURTHER_ROWS / 2 > self.rows.entries().len() && row > 0;
        if is_near_the_end && self.rows.has_more() && !self.is_fetching() {
            self.fetch(self.rows.search.clone(), FURTHER_ROWS, Waiting::ForBetterRows);
        }
    }

    pub(crate) fn restart_search(&mut self) {
        self.rows.select(0);
        self.fetch(self.search(), FIRST_ROWS, Waiting::ForOtherRows);
    }

    /// For when the history has changed. The selection stays on its entry, unless it is at the top.
    pub fn refresh(&mut self) {
        if self.is_fetching() {
            self.is_stale = true;
            return;
        }
        if self.rows.selected_row() > 0 {
            self.follow_selected();
        }
        self.fetch_again(Waiting::ForBetterRows);
    }

    /// For after a command, so that the next one sees its result.
    pub fn reload(&mut self) {
        self.follow_selected();
        self.fetch_again(Waiting::ForOtherRows);
    }

    fn follow_selected(&mut self) {
        self.rows.followed = self.rows.followed.or(self.rows.selected().map(|entry| entry.id));
    }

    fn fetch_again(&mut self, waiting: Waiting) {
        let count = self.rows.entries().len().max(FIRST_ROWS);
        self.fetch(self.search(), count, waiting);
    }

    fn search(&self) -> Search {
        Search { mode: Some(self.mode), ..self.query.search.clone() }
    }

    fn fetch(&mut self, search: Search, count: usize, waiting: Waiting) {
        // A search from the top sees every change so far.
        if search.cursor.is_none() {
            self.is_stale = false;
        }
        self.waiting = Some(waiting);
        self.fetcher.ask(Job {
            tab: self.tab,
            search,
            // Those that are being forgotten are left out when they come.
            count: count + self.forgetting.count(),
            characters: self.characters,
            is_revealed: self.is_revealed,
            may_loosen: self.mode == Mode::Substring,
        });
    }

    /// Takes in the rows that have come, or come within `timeout`. Says whether any did.
    pub fn receive(&mut self, timeout: Duration) -> bool {
        if !self.is_fetching() {
            return false;
        }
        let Some(answer) = self.fetcher.answer_within(timeout) else { return false };
        let was_new_query = self.is_searching() && self.rows.wanted_row() == 0;
        self.waiting = None;
        self.problem = answer.as_ref().err().cloned();
        match answer {
            Ok(mut fetched) => {
                fetched.entries.retain(|entry| !self.forgetting.holds(entry));
                for entry in &fetched.entries {
                    self.sources.learn(entry);
                }
                self.rows.take_in(fetched);
            }
            Err(_) => self.rows.clear(),
        }
        if was_new_query {
            self.completions = self.sources.complete(&self.typed);
        }
        if self.is_stale {
            self.refresh();
        } else {
            self.prefetch_near(self.rows.wanted_row());
        }
        true
    }

    /// A command is meant for the results of all that was typed before it.
    pub fn finish_search(&mut self) {
        while self.is_searching() || self.awaits_selected_row() {
            self.receive(Duration::from_secs(1));
        }
    }

    fn awaits_selected_row(&self) -> bool {
        self.is_fetching() && self.rows.wanted_row() > self.rows.selected_row()
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_problem: false });
    }

    pub fn complain(&mut self, problem: impl ToString) {
        self.notice = Some(Notice { text: problem.to_string(), is_problem: true });
    }
}
