//! How variables, secrets, rules and preferences stand in the store.

use cliplog_protocol::model::{ListedRule, NamedRule, Rule};
use cliplog_protocol::{Error, Result};
use cliplog_store::{Batch, Mode, Reader, Shelf};
use serde::{Deserialize, Serialize};

use crate::rules::{RuleSet, StoredVariable, check_name, label};
use crate::settings::Preferences;

const PREFERENCES: &str = "preferences";
/// For variables, and for secrets.
const NAME_LIMIT: usize = 1000;

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a definition is plain data")
}

pub(super) fn names_on(reader: &Reader<impl Mode>, shelf: Shelf) -> Result<Vec<String>> {
    Ok(reader.definitions(shelf)?.into_iter().map(|(name, _)| name).collect())
}

fn define_within_limit(batch: &mut Batch, shelf: Shelf, name: &str, body: &[u8]) -> Result<()> {
    check_name(name)?;
    let is_new = !batch.undefine(shelf, name)?;
    if is_new && batch.definition_count(shelf)? >= NAME_LIMIT {
        return Err(Error::invalid("name", format!("{NAME_LIMIT} names are in use, which is the limit")));
    }
    Ok(batch.define(shelf, name, body)?)
}

pub(super) fn load_variable(reader: &Reader<impl Mode>, name: &str) -> Result<Option<StoredVariable>> {
    let Some(body) = reader.definition(Shelf::Variables, name)? else { return Ok(None) };
    serde_json::from_slice(&body).map_err(|_| Error::storage("a variable is damaged"))
}

/// In the order of their names. A damaged one is left out.
pub(super) fn load_variables(
    reader: &Reader<impl Mode>,
) -> cliplog_store::Result<impl Iterator<Item = (String, StoredVariable)>> {
    let bodies = reader.definitions(Shelf::Variables)?.into_iter();
    Ok(bodies.filter_map(|(name, body)| {
        let variable = serde_json::from_slice(&reader.blob(body).ok()?).ok()?;
        Some((name, variable))
    }))
}

pub(super) fn save_variable(batch: &mut Batch, name: &str, variable: &StoredVariable) -> Result<()> {
    variable.check_size()?;
    define_within_limit(batch, Shelf::Variables, name, &json(variable))
}

pub(super) fn load_secret(reader: &Reader<impl Mode>, name: &str) -> Option<String> {
    let body = reader.definition(Shelf::Secrets, name).ok()??;
    String::from_utf8(body.into()).ok()
}

pub(super) fn save_secret(batch: &mut Batch, name: &str, value: &str) -> Result<()> {
    define_within_limit(batch, Shelf::Secrets, name, value.as_bytes())
}

/// Format 1 has the rule alone.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RuleBody {
    #[serde(flatten)]
    rule: Rule,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    made_by_guest: Option<String>,
}

pub(super) fn rule_shelf(private: bool) -> Shelf {
    if private { Shelf::OwnerRules } else { Shelf::SharedRules }
}

pub(super) fn decode_rule(label: &str, body: &[u8], private: bool) -> Option<ListedRule> {
    let (_, name) = label.split_once(' ')?;
    let RuleBody { rule, made_by_guest } = serde_json::from_slice(body).ok()?;
    Some(ListedRule { named: NamedRule { name: name.to_owned(), rule, private }, made_by_guest })
}

/// Takes over the regexes that `before` has compiled.
pub(super) fn load_rules(reader: &Reader<impl Mode>, before: &RuleSet) -> Result<RuleSet> {
    let mut rules = Vec::new();
    for private in [true, false] {
        for (label, body) in reader.definitions(rule_shelf(private))? {
            match reader.blob(body).ok().and_then(|body| decode_rule(&label, &body, private)) {
                Some(rule) => rules.push(rule),
                None => tracing::error!("a rule is damaged and does not fire; run `cliplog verify`"),
            }
        }
    }
    Ok(RuleSet::new(rules, before))
}

pub(super) fn save_rule(batch: &mut Batch, ListedRule { named, made_by_guest }: ListedRule) -> Result<()> {
    let label = label(named.rule.kind(), &named.name);
    let body = json(&RuleBody { rule: named.rule, made_by_guest });
    Ok(batch.define(rule_shelf(named.private), &label, &body)?)
}

pub(super) fn load_preferences(reader: &Reader<impl Mode>) -> Result<Preferences> {
    match reader.definition(Shelf::Settings, PREFERENCES)? {
        Some(body) => serde_json::from_slice(&body).map_err(Error::storage),
        None => Ok(Preferences::default()),
    }
}

pub(super) fn save_preferences(batch: &mut Batch, preferences: &Preferences) -> Result<()> {
    Ok(batch.define(Shelf::Settings, PREFERENCES, &json(preferences))?)
}
