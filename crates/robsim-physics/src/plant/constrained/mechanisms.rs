//! The parts of a tree that no inertia couples. Each is a node of the solver.

use robsim_base::Sets;
use robsim_model::{JointKind, Link, coordinate_starts};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub node: usize,
    /// Among the solver's freedoms, and among the velocities of its tiles.
    pub freedom: usize,
    pub velocity: usize,
    /// Their sum, for any two of a node, is the place of their mass among the numbers of the solver's blocks.
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Mechanisms {
    pub sizes: Vec<usize>,
    /// `None` for a link that is fixed to the world.
    pub of_link: Vec<Option<usize>>,
    /// For each entry of `v`, and of `q`.
    pub of_coordinate: Vec<Place>,
    pub of_position: Vec<usize>,
}

impl Mechanisms {
    pub fn new(links: &[Link]) -> Self {
        let (mut sets, mut moves, starts) =
            (Sets::new(links.len()), vec![false; links.len()], coordinate_starts(links));
        for (index, Link { parent, joint, .. }) in links.iter().enumerate() {
            let carrier = parent.filter(|&parent| moves[parent]);
            moves[index] = carrier.is_some() || joint.kind != JointKind::Fixed;
            carrier.into_iter().chain(joint.mimic.map(|own| own.source)).for_each(|other| sets.join(index, other));
        }
        let leaders: Vec<usize> = (0..links.len()).filter(|&link| moves[link] && sets.leader(link) == link).collect();
        let of_link: Vec<_> = (0..links.len()).map(|link| leaders.binary_search(&sets.leader(link)).ok()).collect();
        let (mut sizes, mut of_coordinate, mut of_position) = (vec![0; leaders.len()], Vec::new(), Vec::new());
        for (index, node) in of_link.iter().enumerate().filter(|(index, _)| links[*index].joint.is_coordinate()) {
            let (node, (nq, nv)) = (node.unwrap_or(0), links[index].joint.kind.sizes());
            of_position.resize(starts[index].0 + nq, node);
            of_coordinate.extend((sizes[node]..sizes[node] + nv).map(|column| Place {
                node,
                column,
                ..Place::default()
            }));
            sizes[node] += nv;
        }
        let (mut firsts, mut sum) = (Vec::new(), [0; 3]);
        for size in &sizes {
            firsts.push(sum);
            sum = [sum[0] + size, sum[1] + size.div_ceil(6), sum[2] + size.div_ceil(6).pow(2)];
        }
        for own in &mut of_coordinate {
            let ([freedom, tile, block], index) = (firsts[own.node], own.column);
            (own.freedom, own.velocity) = (freedom + index, 6 * tile + index);
            own.row = 36 * (block + index / 6 * sizes[own.node].div_ceil(6)) + 6 * (index % 6);
            own.column = 36 * (index / 6) + index % 6;
        }
        Self { sizes, of_link, of_coordinate, of_position }
    }
}
