//! The history as sync's merge rules read and change it.

mod values;

mod reading;

mod storing;

mod variables;

mod merging;

mod access;

pub(crate) use storing::MergeEffects;
