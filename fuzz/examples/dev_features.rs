//! `scripts/fuzz` builds this too. Only beside an example or a test does Cargo turn on the features that
//! dev-dependencies ask for, and without them it would compile the dependencies again.

fn main() {}
