//! Tables in GitHub's Markdown.

use mpp_dom::{Node, Tag};
use mpp_sdk::Result;

use super::writer::{Gap, Writer};
use crate::Allowance;
use crate::grid::{Grid, is_presentation};

/// A cell that spans columns is repeated in each if it is a value, and written once if it is a note.
const REPEATED_BYTES: usize = 40;

/// A cell with more text than this holds a part of the page, not a value.
const CELL_BYTES: usize = 2000;

/// Whether the table holds data that fits on one line a row. Any other is written as its blocks.
pub(super) fn holds_data(table: Node<'_>) -> bool {
    let (mut rows, mut columns, mut widest, mut cell_bytes) = (0, 0, 0, 0);
    for node in table.descendants() {
        match node.tag() {
            Tag::Table | Tag::Pre | Tag::Blockquote | Tag::H1 => return false,
            Tag::Tr => (rows, columns) = (rows + 1, 0),
            Tag::Td | Tag::Th => (columns, cell_bytes) = (columns + 1, 0),
            _ if node.is_hidden() => {}
            _ => cell_bytes += node.text().map_or(0, |text| text.trim_ascii().len()),
        }
        widest = widest.max(columns);
        if cell_bytes > CELL_BYTES {
            return false;
        }
    }
    rows > 1 && widest > 1 && !is_presentation(table)
}

pub(super) fn write(writer: &mut Writer, grid: &Grid, allowance: &Allowance) -> Result<()> {
    if !grid.caption.is_empty() {
        // It was escaped as a cell, which cannot start a block, so it must not start the line.
        writer.line(&format!("Table: {}", grid.caption));
        writer.separate(Gap::Paragraph);
    }
    let has_text = |column: &usize| (0..grid.height).any(|row| !grid.text(row, *column).is_empty());
    let columns: Vec<_> = (0..grid.width).filter(has_text).collect();
    if columns.is_empty() {
        return Ok(());
    }
    writer.reserve(grid.bytes(" |  ".len()));
    let mut line = String::new();
    let mut write_row = |write_cell: &dyn Fn(&mut String, usize)| {
        line.clear();
        for &column in &columns {
            line.push_str("| ");
            write_cell(&mut line, column);
            line.push(' ');
            allowance.check(writer.len() + line.len())?;
        }
        line.push('|');
        writer.line(&line);
        Ok(())
    };
    write_row(&|line, column| line.push_str(&grid.heading(column)))?;
    write_row(&|line, _| line.push_str("---"))?;
    grid.data_rows().try_for_each(|row| {
        write_row(&|line, column| {
            let text = grid.text(row, column);
            if text.len() <= REPEATED_BYTES || !grid.continues(row, column) {
                line.push_str(text);
            }
        })
    })
}
