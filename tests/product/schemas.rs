//! The files in `schema/` are what the code gives. `UPDATE_SCHEMAS=1` writes them anew.

use cliplog_api::mcp::Offering;
use cliplog_service::model::Toolset;

use crate::common::*;

#[test]
fn the_kept_schemas_are_current() {
    let schemas = [
        ("tools", Offering { toolset: Toolset::All, read_only: false }.list()),
        ("results", cliplog_api::mcp::result_schemas()),
        ("openapi", cliplog_api::http::openapi_document()),
        ("export", cliplog_service::export_schema().to_value()),
        ("config", schemars::schema_for!(cliplog_service::Config).to_value()),
    ];
    for (name, schema) in schemas {
        let path = in_project(&format!("schema/{name}.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let kept: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(kept == schema, "schema/{name}.json is out of date");
    }
}
