//! Lays a `<table>` out in rows and columns, by the HTML standard's table model.

use mpp_dom::{Event, Node, Tag, Walk};
use mpp_sdk::Result;

use crate::Allowance;
use crate::text::{has_word, next_inside};

/// The standard's limits on spans.
const MAX_COLSPAN: u32 = 1000;
const MAX_ROWSPAN: u32 = 65_534;

/// What a slot takes in memory here, and at least in any output.
const SLOT_BYTES: usize = 4;

const NO_CELL: u32 = u32::MAX;

/// A table's text by row and column. A spanning cell fills each of its slots.
pub(crate) struct Grid {
    cells: Vec<Cell>,
    slots: Vec<u32>,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// How many rows at the top are headings.
    pub(crate) heading_rows: usize,
    pub(crate) caption: String,
}

struct Cell {
    text: Box<str>,
    row: u32,
    column: u32,
    colspan: u16,
    rowspan: u16,
}

/// The state of the row and the row group being read.
#[derive(Default)]
struct Cursor {
    column: usize,
    /// For each column, the first row that no cell above reaches into.
    free_from: Vec<u32>,
    group_start: usize,
    in_head: bool,
    has_heading: bool,
    has_data: bool,
}

impl Grid {
    /// Reads the table that `walk` has just opened. `render` must walk to the end of the cell that it is given.
    pub(crate) fn read<'d>(
        walk: &mut Walk<'d>,
        table: Node<'d>,
        allowance: &mut Allowance,
        mut render: impl FnMut(&mut Walk<'d>, Node<'d>) -> Result<String>,
    ) -> Result<Self> {
        // A table can have a million cells, and a sandbox has no room for a list of them to double.
        let (cells, (caption, slots)) = (Vec::with_capacity(cell_count(table)), Default::default());
        let mut grid = Self { cells, slots, width: 0, height: 0, heading_rows: 0, caption };
        let mut cursor = Cursor::default();
        while let Some(event) = next_inside(walk, table) {
            match event {
                Event::Open(node) if matches!(node.tag(), Tag::Td | Tag::Th) => {
                    let text = render(walk, node)?;
                    allowance.spend(text.len())?;
                    grid.add_cell(node, text.as_str().into(), &mut cursor, allowance)?;
                }
                Event::Open(node) if node.tag() == Tag::Caption => {
                    grid.caption = render(walk, node)?
                }
                Event::Open(node) if node.tag() == Tag::Thead => cursor.in_head = true,
                Event::Close(node) if node.tag() == Tag::Tr => grid.end_row(&mut cursor),
                Event::Close(node)
                    if matches!(node.tag(), Tag::Thead | Tag::Tbody | Tag::Tfoot) =>
                {
                    grid.end_group(&mut cursor);
                }
                _ => {}
            }
        }
        grid.end_group(&mut cursor);
        if grid.heading_rows == grid.height {
            // Headings need something to head.
            grid.heading_rows = usize::from(grid.height > 1);
        }
        grid.fill(allowance)?;
        Ok(grid)
    }

    fn add_cell(
        &mut self,
        node: Node<'_>,
        text: Box<str>,
        cursor: &mut Cursor,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let row = self.height as u32;
        let colspan = span(node, "colspan").unwrap_or(1).clamp(1, MAX_COLSPAN) as usize;
        // Zero reaches to the end of the row group.
        let rowspan = span(node, "rowspan")
            .map_or(1, |span| if span == 0 { MAX_ROWSPAN } else { span.min(MAX_ROWSPAN) });
        let taken =
            cursor.free_from.iter().skip(cursor.column).take_while(|free| **free > row).count();
        let (column, end) = (cursor.column + taken, cursor.column + taken + colspan);
        // Columns in which no cell starts have no width, so a huge span at the right edge adds none.
        self.width = self.width.max(column + 1);
        allowance.check(self.width.saturating_mul(self.height + 1).saturating_mul(SLOT_BYTES))?;
        if rowspan > 1 {
            allowance.spend(colspan)?;
            cursor.free_from.resize(cursor.free_from.len().max(end), 0);
            cursor.free_from[column..end].fill(row + rowspan);
        }
        cursor.column = end;

        let is_heading = cursor.in_head || node.tag() == Tag::Th || (row == 0 && is_all_bold(node));
        cursor.has_heading |= is_heading;
        cursor.has_data |= !is_heading && !text.is_empty();
        let (column, colspan, rowspan) = (column as u32, colspan as u16, rowspan as u16);
        self.cells.push(Cell { text, row, column, colspan, rowspan });
        Ok(())
    }

    fn end_row(&mut self, cursor: &mut Cursor) {
        if self.heading_rows == self.height && cursor.has_heading && !cursor.has_data {
            self.heading_rows += 1;
        }
        if self.height > 0 || cursor.column > 0 {
            self.height += 1;
        }
        (cursor.column, cursor.has_heading, cursor.has_data) = (0, false, false);
    }

    /// No cell reaches out of its row group.
    fn end_group(&mut self, cursor: &mut Cursor) {
        for cell in &mut self.cells[cursor.group_start..] {
            cell.rowspan = u32::from(cell.rowspan).min(self.height as u32 - cell.row) as u16;
        }
        *cursor = Cursor { group_start: self.cells.len(), ..Cursor::default() };
    }

    fn fill(&mut self, allowance: &mut Allowance) -> Result<()> {
        allowance.check(self.width.saturating_mul(self.height).saturating_mul(SLOT_BYTES))?;
        self.slots = vec![NO_CELL; self.width * self.height];
        allowance.spend(self.slots.len())?;
        for (index, cell) in self.cells.iter().enumerate() {
            let columns = cell.column as usize
                ..self.width.min(cell.column as usize + usize::from(cell.colspan));
            allowance.spend(columns.len() * usize::from(cell.rowspan))?;
            for row in
                self.slots.chunks_mut(self.width).skip(cell.row as usize).take(cell.rowspan.into())
            {
                row[columns.clone()].fill(index as u32);
            }
        }
        Ok(())
    }

    /// The text in a slot, which is empty if no cell is there.
    pub(crate) fn text(&self, row: usize, column: usize) -> &str {
        let index = self.slots[row * self.width + column] as usize;
        self.cells.get(index).map_or("", |cell| &cell.text)
    }

    /// The length of the cells' text, with `gap` more for each.
    pub(crate) fn bytes(&self, gap: usize) -> usize {
        self.cells.iter().map(|cell| cell.text.len() + gap).sum()
    }

    /// Whether the slot holds the same cell as the one to its left.
    pub(crate) fn continues(&self, row: usize, column: usize) -> bool {
        let at = row * self.width + column;
        column > 0 && self.slots[at] == self.slots[at - 1]
    }

    /// The rows below the headings that have some text.
    pub(crate) fn data_rows(&self) -> impl Iterator<Item = usize> {
        let has_text =
            |row: &usize| (0..self.width).any(|column| !self.text(*row, column).is_empty());
        (self.heading_rows..self.height).filter(has_text)
    }

    /// A column's headings from the top down, joined with spaces.
    pub(crate) fn heading(&self, column: usize) -> String {
        let mut parts: Vec<_> = (0..self.heading_rows).map(|row| self.text(row, column)).collect();
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join(" ")
    }
}

fn cell_count(table: Node<'_>) -> usize {
    let rows = table.children().flat_map(Node::children);
    rows.flat_map(Node::children).filter(|cell| cell.is_element()).count()
}

/// Whether the page says that the table is only there for layout.
pub(crate) fn is_presentation(table: Node<'_>) -> bool {
    has_word(table, "role", "presentation") || has_word(table, "role", "none")
}

/// The leading digits of an attribute, as browsers read it.
fn span(cell: Node<'_>, name: &str) -> Option<u32> {
    let value = cell.attr(name)?.trim_ascii_start().trim_start_matches('+');
    let digits =
        value.split(|c: char| !c.is_ascii_digit()).next().filter(|digits| !digits.is_empty())?;
    Some(digits.parse().unwrap_or(u32::MAX))
}

/// Editors that have no heading cells make the first row bold.
fn is_all_bold(cell: Node<'_>) -> bool {
    let only_child = |node: &Node<'_>| {
        let document = cell.document();
        let mut children =
            node.children().filter(|child| child.text().is_none_or(|text| !text.trim().is_empty()));
        children.next().filter(|_| children.next().is_none()).map(|child| document.node(child.id()))
    };
    std::iter::successors(Some(cell), only_child)
        .take(4)
        .any(|node| matches!(node.tag(), Tag::B | Tag::Strong))
}
