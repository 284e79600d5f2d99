//! `var` and `secret`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use cliplog_protocol::call;
use cliplog_protocol::model::{Holding, Variable, VariableKind};

use super::clipboard::{argument_or_stdin, finish};
use crate::arguments::{Assignment, Secret, Var};
use crate::client::Link;
use crate::terminal::{one_line, print, print_json, print_value};

pub fn variable(command: Var, json: bool, masks: bool) -> Result<()> {
    let mut link = Link::open()?;
    match command {
        Var::Set(Assignment { name, value }) => {
            link.call(call::SetVariable(name, argument_or_stdin(value)?))?
        }
        Var::Add(Assignment { name, value }) => {
            link.call(call::AppendToVariable(name, argument_or_stdin(value)?))?
        }
        Var::Get { name } => match link.call(call::Variable(name))? {
            variable if json => print_json(&variable)?,
            Variable { holding: Holding::Value(text), .. } => print_value(text.as_bytes())?,
            Variable { holding, .. } => print_value((holding.joined() + "\n").as_bytes())?,
        },
        Var::List => {
            for variable in link.list(call::Variables, masks)? {
                let kind = if variable.kind == VariableKind::List { "list" } else { "text" };
                let line = format!("{:<16} {kind}  {}", variable.name, one_line(&variable.preview));
                if json { print_json(&variable)? } else { print(line)? }
            }
        }
        Var::Rm { name } => link.call(call::RemoveVariable(name))?,
        Var::Copy { name } => finish(link.call(call::CopyVariable(name))?, json)?,
    }
    Ok(())
}

pub fn secret(command: Secret, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    match command {
        Secret::Set { name } => {
            let value = if io::stdin().is_terminal() {
                rpassword::prompt_password("Value: ")?.into()
            } else {
                argument_or_stdin(None)?
            };
            // `echo` and editors add a newline that is no part of the secret.
            let line = value.strip_suffix(b"\r\n").or(value.strip_suffix(b"\n")).unwrap_or(&value);
            link.call(call::SetSecret(name, line.to_vec()))
        }
        Secret::List => {
            for name in link.call(call::Secrets)? {
                if json { print_json(&serde_json::json!({"name": name}))? } else { print(name)? }
            }
            Ok(())
        }
        Secret::Rm { name } => link.call(call::RemoveSecret(name)),
        Secret::Copy { name } => link.call(call::CopySecret(name)),
    }
}
