//! Where the lights of one colour are in a picture.

use robsim_base::Vec3;

use crate::Lens;

/// Of each of red, green and blue, in levels from the light's own.
const TOLERANCE: u8 = 36;
/// With more, it is no target that shows.
const MOST: usize = 12;

/// The pixels of one light: their count, and the least and the greatest column and row.
type Patch = (usize, [usize; 2], [usize; 2]);

/// The middle of each of the largest four. One that the edge of the picture cuts is left out.
pub(crate) fn find(lens: &Lens, colors: &[[u8; 3]], color: Vec3) -> Option<[[f64; 2]; 4]> {
    let wanted = color.to_array().map(|own| (255.0 * own) as u8);
    let mut patches: Vec<Patch> = Vec::new();
    for (index, _) in
        colors.iter().enumerate().filter(|(_, own)| (0..3).all(|part| own[part].abs_diff(wanted[part]) <= TOLERANCE))
    {
        let spot = [index % lens.width, index / lens.width];
        let mut new = (1, spot, spot);
        patches.retain(|&(count, least, most)| {
            let touches = (0..2).all(|axis| least[axis] <= spot[axis] + 1 && spot[axis] <= most[axis] + 1);
            if touches {
                new = (
                    new.0 + count,
                    [0, 1].map(|own| new.1[own].min(least[own])),
                    [0, 1].map(|own| new.2[own].max(most[own])),
                );
            }
            !touches
        });
        patches.push(new);
        (patches.len() <= MOST).then_some(())?;
    }
    patches.retain(|(_, least, most)| {
        least[0].min(least[1]) >= 2 && most[0] + 2 < lens.width && most[1] + 2 < lens.height
    });
    patches.sort_by_key(|own| std::cmp::Reverse(own.0));
    Some(<[Patch; 4]>::try_from(patches.get(..4)?).ok()?.map(|own| middle(lens, colors, color, own)))
}

/// Each pixel counts by how far it is from the colour behind the light towards the light's own.
fn middle(lens: &Lens, colors: &[[u8; 3]], color: Vec3, (_, least, most): Patch) -> [f64; 2] {
    let at =
        |column: usize, row: usize| Vec3::from(colors[row * lens.width + column].map(|own| f64::from(own) / 255.0));
    let ([left, top], [right, bottom]) = (least.map(|own| own - 2), most.map(|own| own + 2));
    let (mut sum, mut weight) = ([0.0; 2], 0.0);
    for (column, row) in (top + 1..bottom).flat_map(|row| (left + 1..right).map(move |own| (own, row))) {
        // It may stand before several things, so the nearest pixel of the rim counts for what is behind.
        let rim = [
            (column - left, left, row),
            (right - column, right, row),
            (row - top, column, top),
            (bottom - row, column, bottom),
        ];
        let behind = rim.into_iter().min().map_or(Vec3::zero(), |own| at(own.1, own.2));
        let (way, own) = (color - behind, at(column, row) - behind);
        let share = (own.dot(way) / way.dot(way).max(1e-6)).min(1.0);
        let share = if (own - way * share).norm() < 0.1 || share > 0.5 { share } else { 0.0 };
        (sum, weight) = ([sum[0] + share * column as f64, sum[1] + share * row as f64], weight + share);
    }
    sum.map(|own| own / weight)
}
