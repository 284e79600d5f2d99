//! Actions, triggers and abbreviations, and the variables that they use. Nothing here does any I/O.

mod limits;

mod tracking;

mod steps;

mod template;

mod variable;

mod checking;

mod rule_set;

mod conditions;

mod running;

pub(crate) use checking::{check_name, check_rule};
pub(crate) use conditions::{Subject, reads_text};
pub(crate) use rule_set::{RuleSet, fired_trigger, label};
pub(crate) use running::{Inputs, Output, Text};
pub(crate) use variable::{Assignment, Item, Origin, StoredVariable};
