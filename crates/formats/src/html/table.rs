//! A table's cells, lined up under their columns.

use super::flavour::Flavour;
use super::page::Page;

/// Merged cells are padded within this many columns, which bounds what a hostile span can add.
const PADDED_COLUMNS: usize = 64;

pub(super) struct Table {
    flavour: Flavour,
    rows: Vec<Row>,
    /// For each column, how many more rows a cell from above covers.
    covered: [usize; PADDED_COLUMNS],
    cell: Option<Cell>,
    has_columns: bool,
}

#[derive(Default)]
struct Row {
    text: String,
    cells: usize,
}

struct Cell {
    page: Page,
    columns: usize,
    rows: usize,
}

impl Table {
    pub fn new(flavour: Flavour) -> Self {
        Self { flavour, rows: Vec::new(), covered: [0; PADDED_COLUMNS], cell: None, has_columns: false }
    }

    pub fn start_row(&mut self) {
        self.end_cell();
        for rows in &mut self.covered {
            *rows = rows.saturating_sub(1);
        }
        self.rows.push(Row::default());
    }

    pub fn start_cell(&mut self, columns: usize, rows: usize) {
        self.end_cell();
        self.cell = Some(Cell { page: Page::default(), columns, rows });
    }

    /// What the open cell holds.
    pub fn cell(&mut self) -> Option<&mut Page> {
        self.cell.as_mut().map(|cell| &mut cell.page)
    }

    pub fn in_first_row(&self) -> bool {
        self.rows.len() <= 1
    }

    /// Whether it has had only one column so far, as a table has that lays a page out.
    pub fn is_one_column(&self) -> bool {
        !self.has_columns && self.rows.last().is_none_or(|row| row.cells == 0)
    }

    /// The texts of a table that has one column.
    pub fn into_blocks(self) -> impl Iterator<Item = String> {
        self.rows.into_iter().map(|row| row.text).chain(self.cell.map(|cell| cell.page.finish()))
    }

    fn end_cell(&mut self) {
        let Some(cell) = self.cell.take() else { return };
        let mut row = self.rows.pop().unwrap_or_default();
        let text = cell.page.finish().replace("\n\n", "\n");
        let (text, separator) = match self.flavour {
            Flavour::Plain | Flavour::PlainWithLinks => (text, "\t"),
            Flavour::Markdown => (text.replace('|', "\\|").replace('\n', "<br>"), " | "),
        };
        let push = |row: &mut Row, text: &str| {
            if row.cells > 0 {
                row.text.push_str(separator);
            }
            row.text.push_str(text);
            row.cells += 1;
        };
        while self.covered.get(row.cells).is_some_and(|&rows| rows > 0) {
            push(&mut row, "");
        }
        let first = row.cells;
        push(&mut row, &text);
        while row.cells < first.saturating_add(cell.columns).min(PADDED_COLUMNS) {
            push(&mut row, "");
        }
        for rows in self.covered.iter_mut().take(row.cells).skip(first) {
            *rows = cell.rows;
        }
        self.has_columns |= row.cells > 1;
        self.rows.push(row);
    }

    pub fn finish(mut self) -> String {
        self.end_cell();
        self.rows.retain(|row| row.cells > 0);
        let width = self.rows.iter().map(|row| row.cells).max().unwrap_or(0);
        if !self.flavour.is_markdown() || (self.rows.len() <= 1 && width <= 1) {
            return self.rows.into_iter().map(|row| row.text).collect::<Vec<_>>().join("\n");
        }
        let mut lines: Vec<_> = self.rows.iter().map(|row| format!("| {} |", row.text)).collect();
        lines[0].push_str(&"  |".repeat(width - self.rows[0].cells));
        lines.insert(1, format!("|{}", " --- |".repeat(width)));
        lines.join("\n")
    }
}
