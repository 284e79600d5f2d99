//! HTTP: the daemon's keyed listener, and `cliplog mcp --http`.

mod problem;

mod guard;

mod connections;

mod issuer;

mod tokens;

mod public_address;

mod transport;

mod queries;

mod openapi;

mod call;

pub(crate) mod rest;

mod keyed;

mod standalone;

pub use keyed::KeyedListener;
pub use openapi::document as openapi_document;
pub use standalone::Standalone;
