//! `action`, `trigger`, `abbreviation` and `try`.

use anyhow::{Context, Result};
use cliplog_protocol::call;
use cliplog_protocol::model::{Abbreviation, Action, Effect, ListedRule, Rule, RuleKind, Step, Trigger};
use serde_json::json;

use crate::arguments::{self, Rules};
use crate::client::Link;
use crate::terminal::{block, one_line, print, print_json};

pub fn manage<T: clap::Args>(
    kind: RuleKind,
    command: Rules<T>,
    make: fn(T) -> Result<(String, Rule)>,
    json: bool,
    masks: bool,
) -> Result<()> {
    match command {
        Rules::Set(arguments) => {
            let (name, rule) = make(arguments)?;
            Link::open()?.call(call::SetRule(name, rule))?;
        }
        Rules::Rm { name } => Link::open()?.call(call::RemoveRule(kind, name))?,
        Rules::List => {
            for listed in Link::open()?.list(call::Rules(kind), masks)? {
                if json { print_json(&listed.to_object())? } else { print(one_line(&as_arguments(&listed)))? }
            }
        }
    }
    Ok(())
}

/// A rule as the arguments of its `set` command, and its maker where that is a guest.
fn as_arguments(ListedRule { named, made_by_guest }: &ListedRule) -> String {
    let words = match &named.rule {
        Rule::Action(action) => action.steps.iter().flat_map(Step::words).collect(),
        Rule::Abbreviation(abbreviation) => vec![abbreviation.template.clone()],
        Rule::Trigger(trigger) => trigger_words(trigger),
    };
    let maker = made_by_guest.as_ref().map(|client| format!("  # made by the guest {client}"));
    format!(
        "{:<16} {}{}",
        shell_words::quote(&named.name),
        shell_words::join(words),
        maker.unwrap_or_default()
    )
}

fn trigger_words(trigger: &Trigger) -> Vec<String> {
    let conditions = [
        ("--regex", trigger.regex.clone()),
        ("--app", trigger.app.clone()),
        ("--kind", trigger.kind.map(|kind| kind.to_string())),
        ("--min-size", trigger.min_size.map(|size| size.to_string())),
        ("--max-size", trigger.max_size.map(|size| size.to_string())),
    ];
    let mut words = Vec::new();
    for (flag, value) in conditions {
        if let Some(value) = value {
            words.extend([flag.to_owned(), value]);
        }
    }
    if trigger.credential {
        words.push("--credential".to_owned());
    }
    words.push(format!("--{}", trigger.effect));
    let argument = trigger.after.as_ref().map(ToString::to_string).or(trigger.action.clone());
    words.extend(argument);
    words
}

pub fn action(arguments::Action { name, steps: words }: arguments::Action) -> Result<(String, Rule)> {
    let mut words = words.into_iter();
    let mut steps = Vec::new();
    while let Some(word) = words.next() {
        let fields: &[&str] = match word.as_str() {
            "replace" => &["regex", "with"],
            "template" => &["template"],
            "set-variable" | "append-variable" => &["name"],
            _ => &[],
        };
        let mut step = json!({"step": word});
        for field in fields {
            let missing = || format!("`{word}` takes {}", fields.join(" ").to_uppercase());
            step[field] = words.next().with_context(missing)?.into();
        }
        let unknown = || format!("there is no step `{word}`; see `cliplog action set --help`");
        steps.push(serde_json::from_value(step).ok().with_context(unknown)?);
    }
    Ok((name, Rule::Action(Action { steps })))
}

pub fn trigger(given: arguments::Trigger) -> Result<(String, Rule)> {
    let arguments::Trigger {
        name,
        regex,
        app,
        credential,
        kind,
        min_size,
        max_size,
        forget,
        hide,
        pin,
        expire,
        run,
    } = given;
    let effect = if forget {
        Effect::Forget
    } else if hide {
        Effect::Hide
    } else if pin {
        Effect::Pin
    } else if expire.is_some() {
        Effect::Expire
    } else {
        Effect::Run
    };
    let min_size = min_size.map(|size| size.0);
    let max_size = max_size.map(|size| size.0);
    Ok((
        name,
        Rule::Trigger(Trigger {
            regex,
            app,
            credential,
            kind,
            min_size,
            max_size,
            effect,
            after: expire,
            action: run,
        }),
    ))
}

pub fn abbreviation(
    arguments::Abbreviation { text, template }: arguments::Abbreviation,
) -> Result<(String, Rule)> {
    Ok((text, Rule::Abbreviation(Abbreviation { template })))
}

/// `cliplog try`: what the rules would make of a text.
pub fn try_rules(text: &str, app: Option<String>, json: bool) -> Result<()> {
    let trial = Link::open()?.call(call::Try(app, text.into()))?;
    if json {
        return Ok(print_json(&trial)?);
    }
    let row = |label: &str, value: &str| print(format_args!("{label:<10} {}", block(value)));
    row("fired", &if trial.fired.is_empty() { "nothing".into() } else { trial.fired.join(", ") })?;
    for failure in &trial.failures {
        row("failed", failure)?;
    }
    for name in &trial.variables {
        row("variable", name)?;
    }
    row("stored", if trial.stored { "yes" } else { "no" })?;
    row("clipboard", trial.result.as_deref().unwrap_or(text))?;
    Ok(row("guests see", trial.guest_sees.as_deref().unwrap_or("nothing"))?)
}
