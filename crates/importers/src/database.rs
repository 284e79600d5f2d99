//! Reading a manager's SQLite database, through a snapshot of it.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use cliplog_formats::{Platform, REPRESENTATION_LIMIT};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Row};

use crate::host::Host;
use crate::places::{check_file, read_error};
use crate::snapshot::{Problem, Snapshot};
use crate::values::Values;

/// Where a manager keeps its items, and their raw values.
pub struct Schema {
    pub manager: &'static str,
    /// Which file to give, for messages.
    pub wanted: &'static str,
    pub platform: Platform,
    pub items: &'static str,
    pub values: &'static str,
    /// The columns of `values`.
    pub item_column: &'static str,
    pub type_column: &'static str,
    pub bytes_column: &'static str,
}

pub struct Database {
    // It closes before the snapshot is removed.
    connection: Connection,
    _snapshot: Snapshot,
    schema: &'static Schema,
}

impl Database {
    /// Calls `read` on the database, and gives SQLite's errors in the user's terms.
    pub fn read(
        host: &dyn Host,
        path: &Path,
        schema: &'static Schema,
        read: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        check_file(path, schema.wanted)?;
        let snapshot = Snapshot::take(host, path).map_err(|problem| explain(problem, path, schema))?;
        let outcome = Self::open(snapshot, path, schema).and_then(|database| read(&database));
        outcome.map_err(|error| match error.downcast_ref::<rusqlite::Error>() {
            Some(error) => explain_sqlite_error(error, path, schema),
            None => error,
        })
    }

    fn open(snapshot: Snapshot, path: &Path, schema: &'static Schema) -> Result<Self> {
        let connection = Connection::open(snapshot.path())?;
        let database = Self { connection, _snapshot: snapshot, schema };
        let Schema { manager, wanted, items, values, item_column, .. } = schema;
        database.connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF")?;
        // Damage should show before anything is imported.
        let check: String = database.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        ensure!(check == "ok", explain(Problem::Truncated, path, schema));
        let is_its_own = database.has_table(items)? && database.has_table(values)?;
        ensure!(
            is_its_own,
            "{} holds no history of {manager}; check --from, or give {wanted}, with any -wal file beside it",
            path.display()
        );
        // Without it each item would cost a pass over all values, where the manager has no such index.
        database
            .connection
            .execute_batch(&format!("CREATE INDEX cliplog_item ON {values} ({item_column})"))?;
        Ok(database)
    }

    pub fn has_table(&self, name: &str) -> Result<bool> {
        let query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE";
        Ok(self.connection.prepare(query)?.exists([name])?)
    }

    pub fn has_rows(&self, query: &str) -> Result<bool> {
        Ok(self.connection.prepare(query)?.exists([])?)
    }

    pub fn each(&self, query: &str, mut visit: impl FnMut(Columns) -> Result<()>) -> Result<()> {
        let mut statement = self.connection.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(Columns(row))?;
        }
        Ok(())
    }

    /// A value that is too large is never loaded.
    pub fn values(&self, item: Option<i64>) -> Result<Values> {
        let Schema { platform, values, item_column, type_column, bytes_column, .. } = self.schema;
        let query = format!(
            "SELECT {type_column} AS name, length({bytes_column}) > {REPRESENTATION_LIMIT} AS is_large,
                CASE WHEN length({bytes_column}) <= {REPRESENTATION_LIMIT} THEN {bytes_column} END AS bytes
            FROM {values} INDEXED BY cliplog_item WHERE {item_column} = ?1 ORDER BY rowid"
        );
        let mut statement = self.connection.prepare_cached(&query)?;
        let mut rows = statement.query([item])?;
        let mut values = Values::new(*platform);
        while let Some(row) = rows.next()? {
            let row = Columns(row);
            let bytes = (!row.is_set("is_large")).then(|| row.bytes("bytes").unwrap_or_default().to_vec());
            values.add(row.text("name").unwrap_or_default(), bytes);
        }
        Ok(values)
    }
}

/// A row. A column that an older schema lacks reads as NULL, and so does one of another type.
pub struct Columns<'a>(pub &'a Row<'a>);

impl Columns<'_> {
    pub fn integer(&self, name: &str) -> Option<i64> {
        self.0.get(name).ok()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name).ok()
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.integer(name).is_some_and(|value| value != 0)
    }

    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        match self.0.get_ref(name) {
            Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => Some(bytes),
            _ => None,
        }
    }

    /// `None` where it is blank.
    pub fn text(&self, name: &str) -> Option<String> {
        let text = String::from_utf8_lossy(self.bytes(name)?);
        (!text.trim().is_empty()).then(|| text.into_owned())
    }
}

fn explain(problem: Problem, path: &Path, schema: &Schema) -> anyhow::Error {
    let Schema { manager, wanted, .. } = schema;
    let shown = path.display();
    match problem {
        Problem::NotDatabase => anyhow!("{shown} is not a SQLite database; give {wanted}"),
        Problem::Truncated => anyhow!("{shown} is cut short or damaged; copy it again, or use a backup"),
        Problem::Locked => anyhow!("{shown} is locked; quit {manager}, and import again"),
        Problem::Changing => anyhow!("{shown} keeps changing; quit {manager}, and import again"),
        Problem::Reading(error) => read_error(path, error),
        Problem::Copying(folder, error) => {
            anyhow!("cannot copy {shown} to {}, to read it there: {error}", folder.display())
        }
    }
}

fn explain_sqlite_error(error: &rusqlite::Error, path: &Path, schema: &Schema) -> anyhow::Error {
    let Schema { manager, wanted, .. } = schema;
    let shown = path.display();
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            explain(Problem::Truncated, path, schema)
        }
        // Such as a missing column.
        None | Some(ErrorCode::Unknown) => {
            anyhow!("{shown} is not laid out as a history of {manager} that cliplog knows; give {wanted}")
        }
        Some(_) => anyhow!("cannot read a copy of {shown}: {error}"),
    }
}
