//! Covers cells of a grid with few rectangles.

/// Together they are the `cells` that are true, of rows that are `columns` wide. Each is its first column and the one
/// after its last, and the same of its rows.
pub fn rectangles(mut cells: Vec<bool>, columns: usize) -> impl Iterator<Item = [usize; 4]> {
    (0..cells.len()).filter_map(move |first| {
        let (column, row, mut rows) = (first % columns, first / columns, 0);
        let width = cells[first..].iter().take(columns - column).take_while(|own| **own).count();
        while width > 0
            && let Some(run) = cells.get_mut(first + rows * columns..).and_then(|own| own.get_mut(..width))
            && !run.contains(&false)
        {
            run.fill(false);
            rows += 1;
        }
        (rows > 0).then_some([column, column + width, row, row + rows])
    })
}
