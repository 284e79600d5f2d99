//! The one gate: what becomes of anything that comes in.

use std::cell::LazyCell;
use std::sync::Arc;

use cliplog_protocol::model::Effect;
use cliplog_store::Actor;

use super::firing::Firing;
use super::in_force::Policy;
use super::screening::{Finding, Privacy};
use super::verdict::{Arrival, Decision, Effects, Facts, Source, Verdict};
use crate::rules::Subject;

/// The same policy, arrival and facts give the same verdict. Nothing is changed here.
pub(crate) fn admit(policy: &Arc<Policy>, mut arrival: Arrival, facts: &dyn Facts) -> Verdict {
    arrival.address = arrival.address.and_then(|address| policy.address_to_keep(&address));
    policy.screen_app_formats(&mut arrival.app_formats);
    let finding = screen(policy, &arrival);
    let mut privacy = finding.privacy.max(arrival.known_as);
    let mut effects = Effects { fired: Vec::from_iter(finding.cause), ..Effects::default() };
    if !policy.rules.is_empty() {
        let mut firing = Firing::new(policy, facts, &arrival, privacy, effects);
        // A forget or hide trigger that matches stops every other rule.
        let is_stopped = !firing.effects.fired.is_empty() || privacy == Privacy::Withheld;
        let subject = LazyCell::new(|| subject(policy, &arrival));
        if !is_stopped && can_expire(&arrival) {
            firing.fire_expiry(&subject);
        }
        if let Source::Action(name) = &arrival.source {
            firing.run_action(name, true, Actor::Owner);
        } else if !is_stopped && privacy == Privacy::Open && takes_all_rules(policy, &arrival, facts) {
            privacy = firing.fire_the_rest(&subject);
        }
        effects = firing.effects;
    }
    let is_paused = can_be_paused(&arrival.source) && policy.preferences.pause_at(facts.now()).is_some();
    Verdict(Decision { arrival, privacy, holds_api_key: finding.holds_api_key, is_paused, effects })
}

fn subject<'a>(policy: &Policy, arrival: &'a Arrival) -> Subject<'a> {
    let app = arrival.app_names();
    match arrival.source {
        Source::Recognised(size) => {
            policy.subject_in_image(&arrival.content, size, app.as_deref(), &[Effect::Expire])
        }
        _ => policy.subject(&arrival.content, app.as_deref(), &[Effect::Expire]),
    }
}

fn screen(policy: &Policy, arrival: &Arrival) -> Finding {
    match arrival.source {
        // It was judged when it came, and the owner may have unhidden it since.
        Source::Restored(_) | Source::Completed => Finding::default(),
        Source::Recognised(size) => {
            policy.screen_recognised(&arrival.content, size, arrival.app_names().as_deref())
        }
        _ => policy.screen(&arrival.content, arrival.app_names().as_deref()),
    }
}

/// A guest must not be able to give one of the owner's entries an expiry, nor must using an old entry.
fn can_expire(arrival: &Arrival) -> bool {
    let was_judged = matches!(arrival.source, Source::Completed | Source::Synced(_));
    arrival.source.actor() == Actor::Owner && arrival.entry.is_none() && !was_judged
}

/// Pins, actions and abbreviations are for copies that the owner is making, with nothing private in them.
fn takes_all_rules(policy: &Policy, arrival: &Arrival, facts: &dyn Facts) -> bool {
    matches!(arrival.source, Source::Copied | Source::Written(Actor::Owner))
        && policy.rules.may_act_on_copies()
        && !policy.credentials.are_in_content(&arrival.content)
        && !facts.repeats_hidden_present_value(&arrival.content)
}

/// A pause stops the recording of the clipboard, and no other change.
fn can_be_paused(source: &Source) -> bool {
    !matches!(source, Source::Edited(_) | Source::Imported | Source::Synced(_) | Source::Recognised(_))
}
