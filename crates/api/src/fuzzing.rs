//! What the fuzz targets need of this crate.

pub fn replace_lone_surrogates(json: &mut [u8]) {
    crate::mcp::surrogates::replace_lone(json);
}
