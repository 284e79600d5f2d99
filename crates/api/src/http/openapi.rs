//! The OpenAPI document of `/v1`, made from the types that the routes use.

use cliplog_service::VERSION;
use cliplog_service::model::{
    Abbreviation, Action, Amendment, Detail, Happening, Holding, Page, Search, Status, Trigger, Variable,
    VariableSummary, Written,
};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::queries::{Paging, Reading};
use crate::mcp::catalogue::flat;
use crate::mcp::live::{Slice, Write};

fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn content(media_type: &str, schema: Value) -> Value {
    json!({media_type: {"schema": schema}})
}

fn operation(summary: &str, result: Option<Value>) -> Value {
    let status = if result.is_some() { "200" } else { "204" };
    let mut response = json!({"description": "Done."});
    if let Some(result) = result {
        response["content"] = content("application/json", result);
    }
    json!({"summary": summary, "responses": {status: response, "default": {"$ref": "#/components/responses/Problem"}}})
}

fn with_body(mut operation: Value, body: Value) -> Value {
    operation["requestBody"] = json!({"required": true, "content": content("application/json", body)});
    operation
}

fn with_query<T: JsonSchema>(mut operation: Value) -> Value {
    let properties = flat::<T>()["properties"].as_object().cloned().unwrap_or_default();
    operation["parameters"] = properties
        .into_iter()
        .map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema}))
        .collect();
    operation
}

fn in_path(name: &str, schema: Value) -> Value {
    json!([{"name": name, "in": "path", "required": true, "schema": schema}])
}

fn add_collection(paths: &mut Value, what: &str, [summary, item, body]: [Value; 3]) {
    let field = format!("{what}s");
    let page = json!({"type": "object", "required": [field], "properties": {&field: {"type": "array", "items": summary}, "nextCursor": {"type": "string"}}});
    paths[format!("/v1/{field}")] =
        json!({"get": with_query::<Paging>(operation(&format!("List the {field}"), Some(page)))});
    paths[format!("/v1/{field}/{{name}}")] = json!({
        "parameters": in_path("name", json!({"type": "string", "minLength": 1, "maxLength": 100})),
        "get": operation(&format!("Get one {what}"), Some(item.clone())),
        "put": with_body(operation(&format!("Set one {what}"), Some(item)), body),
        "delete": operation(&format!("Remove one {what}"), None),
    });
}

pub fn document() -> Value {
    let mut download = operation("Download a value; one Range is honoured", Some(Value::Null));
    download["responses"]["200"]["content"] = content("application/octet-stream", json!({}));
    download["responses"]["206"] = download["responses"]["200"].clone();
    let mut events =
        operation("Follow changes as server-sent events; Last-Event-ID resumes", Some(Value::Null));
    events["responses"]["200"]["content"] = content("text/event-stream", schema::<Happening>());
    let mut paths = json!({
        "/v1/status": {"get": operation("Get the recording state and the counts", Some(schema::<Status>()))},
        "/v1/clipboard": {
            "get": with_query::<Reading>(operation("Read the clipboard", Some(schema::<Slice>()))),
            "put": with_body(operation("Write the clipboard", Some(schema::<Written>())), schema::<Write>()),
            "delete": operation("Clear the clipboard", Some(schema::<Written>())),
        },
        "/v1/history": {"get": with_query::<Search>(operation("Search the history", Some(schema::<Page>())))},
        "/v1/history/{id}": {
            "parameters": in_path("id", json!({"type": "integer", "minimum": 0})),
            "get": operation("Get an entry", Some(schema::<Detail>())),
            "patch": with_body(operation("Edit or pin an entry", Some(schema::<Detail>())), schema::<Amendment>()),
            "delete": operation("Erase an entry that is not pinned", None),
        },
        "/v1/representations/{representationId}": {
            "parameters": in_path("representationId", json!({"type": "string", "minLength": 1})),
            "get": download,
        },
        "/v1/events": {"get": events},
        "/v1/openapi.json": {"get": operation("Get this document", Some(json!({"type": "object"})))},
    });
    add_collection(
        &mut paths,
        "variable",
        [schema::<VariableSummary>(), schema::<Variable>(), schema::<Holding>()],
    );
    for (what, mut rule) in [
        ("action", schema::<Action>()),
        ("trigger", schema::<Trigger>()),
        ("abbreviation", schema::<Abbreviation>()),
    ] {
        rule["properties"]["name"] = json!({"type": "string"});
        add_collection(&mut paths, what, [rule.clone(), rule.clone(), rule]);
    }
    let fields = json!({"title": {"type": "string"}, "status": {"type": "integer"}, "detail": {"type": "string"}, "reason": {"type": "string"}});
    let problem =
        json!({"type": "object", "required": ["title", "status", "detail", "reason"], "properties": fields});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "cliplog", "version": VERSION},
        "security": [{"key": []}, {"bearer": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "x-api-key"}, "bearer": {"type": "http", "scheme": "bearer"}},
            "responses": {"Problem": {"description": "Not done.", "content": content("application/problem+json", problem)}},
        },
    })
}
