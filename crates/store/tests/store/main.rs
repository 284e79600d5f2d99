//! The store's promises, on seeded histories and an unreliable disk.

mod common;
mod forgetting;
mod power_loss;
mod search;
