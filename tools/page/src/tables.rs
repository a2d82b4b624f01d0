//! Tables as lists of row objects.

use mpp_dom::{Event, Node, Tag, Walk};
use mpp_sdk::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};

use crate::grid::{Grid, is_presentation};
use crate::text::{Line, attribute, next_inside};
use crate::{Allowance, Json, Page};

impl Page<'_> {
    /// The visible tables that hold data, each as rows of `{heading: text}`. A nested table is listed on its own.
    pub fn tables(&self) -> Result<Vec<Vec<Json>>> {
        let (mut tables, mut layout, mut output) =
            (Vec::new(), Allowance::default(), Allowance::default());
        for event in self.document().root().walk() {
            let Event::Open(table) = event else { continue };
            if table.tag() != Tag::Table || is_presentation(table) {
                continue;
            }
            let (mut walk, mut has_tables) = (table.walk(), false);
            walk.next();
            let grid = Grid::read(&mut walk, table, &mut layout, |walk, cell| {
                Ok(text(walk, cell, &mut has_tables))
            })?;
            if has_tables && grid.heading_rows == 0 {
                continue;
            }
            let names = column_names(&grid, &mut layout)?;
            let mut rows = Vec::new();
            for row in grid.data_rows() {
                output.spend(
                    (0..grid.width).map(|at| names[at].len() + grid.text(row, at).len() + 6).sum(),
                )?;
                rows.push(Json::new(&Row { names: &names, grid: &grid, row }));
            }
            tables.extend(Some(rows).filter(|rows| !rows.is_empty()));
        }
        Ok(tables)
    }
}

struct Row<'a> {
    names: &'a [String],
    grid: &'a Grid,
    row: usize,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.names.iter().enumerate().map(|(at, name)| (name, self.grid.text(self.row, at))),
        )
    }
}

/// A cell's text or, as with a tick or a flag, the `alt` of its image.
fn text<'d>(walk: &mut Walk<'d>, cell: Node<'d>, has_tables: &mut bool) -> String {
    let (mut line, mut alt) = (Line::default(), None);
    while let Some(event) = next_inside(walk, cell) {
        match event {
            Event::Open(node) if node.tag() == Tag::Table => {
                *has_tables = true;
                walk.skip_children();
            }
            Event::Open(node) if node.tag() == Tag::Img && alt.is_none() => {
                alt = attribute(node, "alt")
            }
            _ => line.add(event),
        }
    }
    Some(line.finish()).filter(|text| !text.is_empty()).or(alt).unwrap_or_default()
}

/// A different name for each column: a repeated heading becomes `Fare_2`, and a missing one `column_3`.
fn column_names(grid: &Grid, allowance: &mut Allowance) -> Result<Vec<String>> {
    let mut headings = Vec::new();
    for column in 0..grid.width {
        let heading = Some(grid.heading(column)).filter(|heading| !heading.is_empty());
        headings.push(heading.unwrap_or_else(|| format!("column_{}", column + 1)));
        // Each name is held three times over, with the cost of its allocation.
        allowance.spend(3 * (headings[column].len() + 32))?;
    }
    let written: FxHashSet<_> = headings.iter().collect();
    let mut uses = FxHashMap::default();
    let name = |heading| {
        let count = uses.entry(heading).or_insert(0);
        loop {
            *count += 1;
            let numbered = format!("{heading}_{count}");
            match count {
                1 => return String::clone(heading),
                _ if !written.contains(&numbered) => return numbered,
                _ => {}
            }
        }
    };
    Ok(headings.iter().map(name).collect())
}
