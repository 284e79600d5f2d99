//! Running an action's steps on one text. A run sees only what its [`Inputs`] give it.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use cliplog_protocol::model::{EntryId, Step};
use jiff::civil::Date;

use super::limits::{ASSIGNMENT_LIMIT, TEXT_LIMIT, TOO_LONG};
use super::rule_set::RuleSet;
use super::steps;
use super::template::{self, Piece};
use super::variable::{Assignment, Item, Origin, StoredVariable};

/// All that a run can read beside its text.
pub(crate) trait Inputs {
    fn variable(&self, name: &str) -> Option<StoredVariable>;
    fn secret(&self, name: &str) -> Option<String>;
    /// A text that stands in the rule itself, as this run may read it.
    fn literal<'t>(&self, text: &'t str) -> Cow<'t, str>;
    /// Whether this run may read a regex of the rule in full.
    fn may_match(&self, regex: &str) -> bool;
    fn today(&self) -> Date;
    /// How often this copy has changed variables already.
    fn assignments_made(&self) -> usize;
}

/// A text between two steps, and what it is made from.
#[derive(Clone, Default)]
pub(crate) struct Text {
    pub text: String,
    pub is_from_copy: bool,
    /// The entries behind the variables that went into it.
    pub entries: BTreeSet<EntryId>,
}

pub(crate) struct Output {
    pub text: Text,
    pub assignments: Vec<Assignment>,
    pub used_secret: bool,
}

/// One run of an action's steps, with what it has made so far.
struct Run<'r> {
    rules: &'r RuleSet,
    inputs: &'r dyn Inputs,
    output: Output,
}

impl RuleSet {
    /// All of the steps take effect, or none. No failure quotes the text.
    pub fn run(&self, steps: &[Step], text: Text, inputs: &dyn Inputs) -> Result<Output, String> {
        let output = Output { text, assignments: Vec::new(), used_secret: false };
        let mut run = Run { rules: self, inputs, output };
        for step in steps {
            run.take(step).map_err(|problem| format!("step {}: {problem}", step.words()[0]))?;
        }
        Ok(run.output)
    }
}

impl Run<'_> {
    fn take(&mut self, step: &Step) -> Result<(), String> {
        self.check_length()?;
        match step {
            Step::Replace { regex, with } => self.replace(regex, with)?,
            Step::Template { template } => self.fill(template)?,
            Step::SetVariable { name } => self.assign(name, false)?,
            Step::AppendVariable { name } => self.assign(name, true)?,
            _ => self.output.text.text = steps::transform(step, &self.output.text.text)?,
        }
        self.check_length()
    }

    fn check_length(&self) -> Result<(), String> {
        if self.output.text.text.len() > TEXT_LIMIT { Err(TOO_LONG.into()) } else { Ok(()) }
    }

    fn variable(&self, name: &str) -> Option<StoredVariable> {
        Assignment::apply_all(&self.output.assignments, name, self.inputs.variable(name))
    }

    fn replace(&mut self, source: &str, with: &str) -> Result<(), String> {
        // What a regex matches tells of the regex, so one that this run may not read matches nothing.
        if !self.inputs.may_match(source) {
            return Ok(());
        }
        let regex = self.rules.regex(source).ok_or("the regex does not compile")?;
        let text = &mut self.output.text.text;
        *text = steps::replace(regex, &self.inputs.literal(with), text)?;
        Ok(())
    }

    fn fill(&mut self, template: &str) -> Result<(), String> {
        let mut filled = Text::default();
        let mut used_secret = false;
        // Masking can shrink a large variable, so the limit on the result does not bound the loading.
        let mut loaded = HashMap::new();
        filled.text = template::fill(&self.inputs.literal(template), |piece| match piece {
            Piece::Literal(literal) => Ok(literal.to_owned()),
            Piece::Date => Ok(self.inputs.today().to_string()),
            Piece::Clipboard => {
                let before = &self.output.text;
                filled.is_from_copy |= before.is_from_copy;
                filled.entries.extend(&before.entries);
                Ok(before.text.clone())
            }
            Piece::Variable(name) => {
                if let Some(text) = loaded.get(name) {
                    return Ok(String::clone(text));
                }
                let variable = self.variable(name).ok_or(format!("there is no variable {name}"))?;
                for item in &variable.items {
                    filled.is_from_copy |= item.origin.is_from_copy;
                    filled.entries.extend(&item.origin.entries);
                }
                let text = variable.holding().joined();
                loaded.insert(name.to_owned(), text.clone());
                Ok(text)
            }
            Piece::Secret(name) => {
                used_secret = true;
                self.inputs.secret(name).ok_or(format!("there is no secret {name}"))
            }
        })?;
        self.output.text = filled;
        self.output.used_secret |= used_secret;
        Ok(())
    }

    fn assign(&mut self, name: &str, appends: bool) -> Result<(), String> {
        if self.output.used_secret {
            return Err("a text that used a secret never enters a variable".into());
        }
        if self.inputs.assignments_made() + self.output.assignments.len() >= ASSIGNMENT_LIMIT {
            return Err(format!("one copy changes variables at most {ASSIGNMENT_LIMIT} times"));
        }
        let Text { text, is_from_copy, entries } = self.output.text.clone();
        let item = Item { text, origin: Origin { entries, is_from_copy, is_private: false } };
        let assignment = Assignment { name: name.to_owned(), item, appends };
        if appends && assignment.apply(self.variable(name)).check_size().is_err() {
            return Err("the variable would pass its limit of 1 MiB".into());
        }
        self.output.assignments.push(assignment);
        Ok(())
    }
}
