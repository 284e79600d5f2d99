//! Firing the rules on one copy, so that none tells a guest more than the view does.
//!
//! A guest's rule runs on the guest's view. An owner's rule that reads something private runs twice,
//! once on each view, and what it makes is hidden unless masking gives what the guest's run made.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use cliplog_formats::{Content, Kind};
use cliplog_protocol::model::{Effect, EntryId, ListedRule, NamedRule, Rule, RuleKind, Step};
use cliplog_protocol::time::timestamp;
use cliplog_store::Actor;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::in_force::Policy;
use super::screening::Privacy;
use super::verdict::{Arrival, Effects, Facts};
use super::view::View;
use crate::rules::{Assignment, Inputs, Output, StoredVariable, Subject, Text, fired_trigger, label};
use crate::timing::earliest;

/// Gathers the effects of the rules on one copy, as they fire in turn.
pub(super) struct Firing<'f> {
    policy: &'f Policy,
    guest_view: View,
    facts: &'f dyn Facts,
    arrival: &'f Arrival,
    /// Of the copy itself.
    privacy: Privacy,
    /// The entries behind the variables that went into the result so far.
    entries: BTreeSet<EntryId>,
    pub effects: Effects,
}

fn author_of(rule: &ListedRule) -> Actor {
    if rule.made_by_guest.is_some() { Actor::Guest } else { Actor::Owner }
}

impl<'f> Firing<'f> {
    pub fn new(
        policy: &'f Arc<Policy>,
        facts: &'f dyn Facts,
        arrival: &'f Arrival,
        privacy: Privacy,
        effects: Effects,
    ) -> Self {
        let guest_view = View::guest(policy.clone());
        Self { policy, guest_view, facts, arrival, privacy, entries: BTreeSet::new(), effects }
    }

    /// The shortest time wins.
    pub fn fire_expiry(&mut self, subject: &Subject) {
        for (rule, trigger) in self.policy.rules.matching(subject, &[Effect::Expire]) {
            self.effects.fired.push(fired_trigger(rule, trigger.effect));
            let at = trigger.after.as_ref().map(|span| self.facts.now().saturating_add(span.micros()));
            self.effects.expires_at = earliest(at, self.effects.expires_at);
        }
    }

    /// Conditions are tested on the copy as it was made, so no rule fires on another's output.
    /// Returns how private the copy itself then is.
    pub fn fire_the_rest(&mut self, subject: &Subject) -> Privacy {
        // An earlier result of this copy may be hidden. The owner's rules still work on it, unseen by guests.
        let is_hidden_from_guests = self.facts.repeats_hidden(&self.arrival.content);
        if is_hidden_from_guests {
            self.privacy = Privacy::Hidden;
        }
        let may_fire = |rule: &ListedRule| !is_hidden_from_guests || author_of(rule) == Actor::Owner;
        if let Some(rule) = self.policy.rules.find(RuleKind::Abbreviation, &subject.text, true)
            && may_fire(rule)
            && let Rule::Abbreviation(abbreviation) = &rule.named.rule
        {
            let steps = [Step::Template { template: abbreviation.template.clone() }];
            self.apply(label(RuleKind::Abbreviation, &rule.named.name), &steps, author_of(rule));
            // The abbreviation alone is not worth keeping, so it is as private as its expansion.
            return self.effects.result_privacy;
        }
        let matching = self.policy.rules.matching(subject, &[Effect::Pin, Effect::Run]);
        for (rule, trigger) in matching.filter(|(rule, _)| may_fire(rule)) {
            self.effects.fired.push(fired_trigger(rule, trigger.effect));
            match &trigger.action {
                Some(action) => self.run_action(action, rule.named.private, author_of(rule)),
                None if self.effects.pin == Some(Actor::Owner) => {}
                None => self.effects.pin = Some(author_of(rule)),
            }
        }
        Privacy::Open
    }

    /// It runs as a guest where a guest made either the action or what sets it off.
    pub fn run_action(&mut self, name: &str, with_private: bool, set_off_by: Actor) {
        let label = label(RuleKind::Action, name);
        let found = self.policy.rules.find(RuleKind::Action, name, with_private);
        let Some(rule @ ListedRule { named: NamedRule { rule: Rule::Action(action), .. }, .. }) = found
        else {
            self.effects.failures.push(format!("{label}: it does not exist"));
            return;
        };
        let actor = if set_off_by == Actor::Guest { Actor::Guest } else { author_of(rule) };
        self.apply(label, &action.steps, actor);
    }

    fn apply(&mut self, label: String, steps: &[Step], actor: Actor) {
        match self.try_to_apply(steps, actor) {
            Ok(()) => self.effects.fired.push(label),
            Err(problem) => self.effects.failures.push(format!("{label}: {problem}")),
        }
    }

    /// Runs the steps on the result so far, or else on the copy.
    fn try_to_apply(&mut self, steps: &[Step], actor: Actor) -> Result<(), String> {
        let input = self.effects.result.as_ref().unwrap_or(&self.arrival.content);
        let is_closed_to_guests = self.privacy.max(self.effects.result_privacy) != Privacy::Open;
        let has_credential = self.policy.credentials.are_in_content(input);
        if actor == Actor::Guest && (is_closed_to_guests || has_credential) {
            return Err("a guest made it, and the text is one that guests may not read".into());
        }
        let original = input.text().into_owned();
        let inputs = self.inputs(actor);
        let mut output = self.policy.rules.run(steps, self.start(original.clone()), &inputs)?;
        let is_changed = output.text.text != original || steps.contains(&Step::Plain);
        // Text recognition reads no earlier value, so the image would never be screened.
        if is_changed && actor == Actor::Guest && input.kind() == Kind::Image {
            return Err("a guest made it, so it cannot replace an image".into());
        }
        if is_changed && output.text.text.is_empty() {
            return Err("the result is empty".into());
        }
        if self.effects.result_privacy == Privacy::Withheld && !output.assignments.is_empty() {
            return Err("a text that is withheld never enters a variable".into());
        }
        let mut leaks = is_closed_to_guests;
        if is_closed_to_guests {
            for assignment in &mut output.assignments {
                assignment.item.origin.is_private = true;
            }
        } else if has_credential || inputs.has_read_private.get() {
            leaks = self.compare_with_guests_run(steps, &original, &mut output);
        }
        self.screen_assignments(output.assignments);
        if is_changed {
            let privacy = if output.used_secret {
                Privacy::Withheld
            } else if leaks {
                Privacy::Hidden
            } else {
                Privacy::Open
            };
            self.effects.is_result_by_guest |= actor == Actor::Guest;
            self.set_result(output.text, privacy);
        }
        Ok(())
    }

    fn start(&self, text: String) -> Text {
        Text { text, is_from_copy: true, entries: self.entries.clone() }
    }

    fn inputs(&self, actor: Actor) -> RunInputs<'_> {
        RunInputs { firing: self, actor, has_read_private: Cell::new(false) }
    }

    /// Marks the assignments that tell guests too much, and says whether the result does.
    fn compare_with_guests_run(&self, steps: &[Step], input: &str, output: &mut Output) -> bool {
        let input = self.start(self.guest_view.text(input).into_owned());
        let theirs = self.policy.rules.run(steps, input, &self.inputs(Actor::Guest)).ok();
        let leaks = |ours: &str, theirs: Option<&str>| {
            let masked = self.guest_view.text(ours);
            // Two results that only look like passwords have the same mask, and nothing else in common.
            !theirs.is_some_and(|theirs| ours == theirs || masked == self.guest_view.name(theirs))
        };
        for (place, Assignment { item, .. }) in output.assignments.iter_mut().enumerate() {
            let their_item = theirs.as_ref().and_then(|theirs| theirs.assignments.get(place));
            item.origin.is_private = leaks(&item.text, their_item.map(|theirs| &*theirs.item.text));
        }
        leaks(&output.text.text, theirs.as_ref().map(|theirs| &*theirs.text.text))
    }

    fn screen_assignments(&mut self, assignments: Vec<Assignment>) {
        for mut assignment in assignments {
            let content = Content::from_text(assignment.item.text.clone());
            let privacy = self.policy.screen(&content, self.arrival.app_names().as_deref()).privacy;
            assignment.item.origin.is_private |= privacy == Privacy::Hidden;
            if privacy != Privacy::Withheld {
                self.effects.assignments.push(assignment);
            }
        }
    }

    fn set_result(&mut self, text: Text, privacy: Privacy) {
        let result = Content::from_text(text.text);
        let finding = self.policy.screen(&result, self.arrival.app_names().as_deref());
        let mut privacy = privacy.max(finding.privacy);
        if !self.effects.is_result_by_guest && self.facts.repeats_hidden(&result) {
            privacy = privacy.max(Privacy::Hidden);
        }
        self.effects.result_privacy = self.effects.result_privacy.max(privacy);
        self.effects.fired.extend(finding.cause);
        self.effects.result = Some(result).filter(|result| *result != self.arrival.content);
        self.entries = text.entries;
    }
}

/// What one run can read.
struct RunInputs<'s> {
    firing: &'s Firing<'s>,
    actor: Actor,
    /// Whether the owner's run has read something that a guest's would have read differently.
    has_read_private: Cell<bool>,
}

impl RunInputs<'_> {
    fn choose<T: PartialEq>(&self, for_owner: T, for_guests: T) -> T {
        if self.actor == Actor::Guest {
            return for_guests;
        }
        if for_owner != for_guests {
            self.has_read_private.set(true);
        }
        for_owner
    }
}

impl Inputs for RunInputs<'_> {
    fn variable(&self, name: &str) -> Option<StoredVariable> {
        let Firing { facts, effects, guest_view, .. } = self.firing;
        let whole = Assignment::apply_all(&effects.assignments, name, facts.variable(name))?;
        let for_guests = guest_view.variable(name, whole.clone(), &|id| facts.is_hidden(id));
        self.choose(Some(whole), for_guests)
    }

    fn secret(&self, name: &str) -> Option<String> {
        self.choose(self.firing.facts.secret(name), None)
    }

    fn literal<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.choose(text.into(), self.firing.guest_view.rule_text(text))
    }

    fn may_match(&self, regex: &str) -> bool {
        self.choose(true, self.firing.guest_view.rule_pattern(regex) == regex)
    }

    fn today(&self) -> Date {
        timestamp(self.firing.facts.now()).to_zoned_datetime(TimeZone::system()).date()
    }

    fn assignments_made(&self) -> usize {
        self.firing.effects.assignments.len()
    }
}
