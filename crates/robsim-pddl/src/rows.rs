//! Many short lists in one allocation.

use std::ops::Index;

pub struct Rows<T> {
    items: Vec<T>,
    /// Where each row starts, and where the last ends.
    starts: Vec<u32>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: vec![0] }
    }
}

impl<T> Rows<T> {
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.starts.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Of all rows together.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// Each item after the number of its row.
    pub fn numbered(&self) -> impl Iterator<Item = (u32, &T)> + Clone {
        (0..).zip(self.iter()).flat_map(|(number, row)| row.iter().map(move |item| (number, item)))
    }
}

impl Rows<u32> {
    /// `count` rows, from pairs of a row and an item for it.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(row, _)| starts[row as usize + 1] += 1);
        (0..count).for_each(|row| starts[row + 1] += starts[row]);
        let (mut items, mut next) = (vec![0; starts[count] as usize], starts.clone());
        pairs.for_each(|(row, item)| {
            items[next[row as usize] as usize] = item;
            next[row as usize] += 1;
        });
        Self { items, starts }
    }

    /// For each number below `count`, the rows that hold it.
    pub fn inverted(&self, count: usize) -> Self {
        Self::grouped(count, self.numbered().map(|(row, &item)| (item, row)))
    }
}

impl<T> Index<u32> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: u32) -> &[T] {
        &self.items[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize]
    }
}
