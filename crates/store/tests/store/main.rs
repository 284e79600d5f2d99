//! The store's promises, on seeded histories and an unreliable disk.

mod common;
mod forgetting;
mod migration;
mod power_loss;
mod records;
mod search;
mod unreliable;
mod vectors;
