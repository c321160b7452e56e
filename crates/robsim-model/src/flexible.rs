//! A link that bends and twists, as rigid pieces between springs.
//!
//! The springs stand at the Gauss points of the beam, each as soft as the length that its weight stands for. So the
//! deflection of the tip is exact under forces and moments there and under an even load, and the lowest frequencies
//! converge fast.

use robsim_base::{Mat3, Pose, Sym3, Vec3};

use crate::drive::figures::figures;
use crate::{Closure, Geometry, Internal, Joint, JointKind, Link, MassProperties, Robot, Shape};

/// Of Gauss and Legendre on 0 to 1: each place, with its weight.
const SPRINGS: [(f64, f64); 4] = [
    (0.069_431_844_202_973_71, 0.173_927_422_568_726_93),
    (0.330_009_478_207_571_87, 0.326_072_577_431_273_07),
    (0.669_990_521_792_428_1, 0.326_072_577_431_273_07),
    (0.930_568_155_797_026_3, 0.173_927_422_568_726_93),
];

figures! {
    /// A straight and even beam.
    Flexible {
        /// EI about the beam's own two cross axes.
        bending: [f64; 2],
        /// Its ends in the link's frame, where they are not its joint and the next.
        from: Option<[f64; 3]>,
        to: Option<[f64; 3]>,
    }
    gj: Rigidity, Positive, "Against twisting. With none, it does not twist.";
    damping: Number, Fraction, "The damping ratio of its first mode. The default is 1 %.";
}

/// A flexible link, once it is in pieces. All of them have the link's frame while it is straight.
#[derive(Clone, Debug)]
pub struct Beam {
    /// The first piece. It is the link itself.
    pub link: usize,
    /// The other pieces, from the root.
    pub pieces: Vec<usize>,
    pub ends: [Vec3; 2],
}

impl Beam {
    /// The piece that holds `point`, which is in the link's frame.
    pub fn piece_at(&self, point: Vec3) -> usize {
        let along = self.ends[1] - self.ends[0];
        let passed = SPRINGS.iter().filter(|(at, _)| at * along.dot(along) < (point - self.ends[0]).dot(along)).count();
        passed.checked_sub(1).map_or(self.link, |piece| self.pieces[piece])
    }
}

impl Robot {
    /// Where the beam of `link` starts and ends. `None` if it has no length.
    pub fn beam_ends(&self, link: usize, flexible: &Flexible) -> Option<[Vec3; 2]> {
        let own = &self.links[link];
        let from = flexible.from.map_or(own.joint.x_joint_link.inverse().position, Vec3::from);
        let children = self.links.iter().filter(|other| other.parent == Some(link));
        let next = children.map(|child| child.joint.x_parent_joint.position).chain([Vec3::zero()]);
        let farthest = || next.max_by(|a, b| (*a - from).norm().total_cmp(&(*b - from).norm()));
        let to = flexible.to.map(Vec3::from).or_else(farthest)?;
        ((to - from).norm() > 1e-6).then_some([from, to])
    }

    /// The robot with each flexible link in pieces. The springs' damping is still a ratio.
    pub fn in_pieces(&self) -> (Robot, Vec<Beam>) {
        let (mut links, mut places, mut beams) = (Vec::<Link>::new(), Vec::new(), Vec::<Beam>::new());
        for (index, link) in self.links.iter().enumerate() {
            let parent = link.parent.map(|parent| places[parent]);
            let carrier = beams.iter().find(|beam| Some(beam.link) == parent);
            let parent = carrier.map(|beam| beam.piece_at(link.joint.x_parent_joint.position)).or(parent);
            places.push(links.len());
            links.push(Link { parent, flexible: None, ..link.clone() });
            if let Some((flexible, ends)) =
                link.flexible.as_ref().and_then(|own| Some((own, self.beam_ends(index, own)?)))
            {
                beams.push(divide(&mut links, flexible, ends));
            }
        }
        links.iter_mut().flat_map(|link| &mut link.joint.mimic).for_each(|mimic| mimic.source = places[mimic.source]);
        let whole = |link: usize| {
            let others = beams.iter().filter(|beam| beam.link == places[link]).flat_map(|beam| &beam.pieces);
            [places[link]].into_iter().chain(others.copied()).collect::<Vec<_>>()
        };
        let pairs =
            |&[a, b]: &[usize; 2]| whole(a).into_iter().flat_map(move |a| whole(b).into_iter().map(move |b| [a, b]));
        let exclusions = self.exclusions.iter().flat_map(pairs).collect();
        let piece = |link: usize, at: Option<Vec3>| {
            let beam = beams.iter().find(|beam| beam.link == places[link]).zip(at);
            beam.map_or(places[link], |(beam, at)| beam.piece_at(at))
        };
        let closures = self.closures.iter().map(|own| Closure {
            links: [piece(own.links[0], Some(own.x_first_joint.position)), piece(own.links[1], own.second_point)],
            ..own.clone()
        });
        let (closures, tool) = (closures.collect(), self.tool.map(|tool| places[tool]));
        (Robot { name: self.name.clone(), links, tool, exclusions, closures }, beams)
    }
}

/// Divides the last of `links`, and adds its pieces after it.
fn divide(links: &mut Vec<Link>, flexible: &Flexible, ends: [Vec3; 2]) -> Beam {
    let (first, length) = (links.len() - 1, (ends[1] - ends[0]).norm());
    let x_link_beam = Pose { rotation: beam_axes((ends[1] - ends[0]) * (1.0 / length)), position: ends[0] };
    let cuts: Vec<f64> = [0.0].into_iter().chain(SPRINGS.map(|(at, _)| at)).chain([1.0]).collect();
    let (whole, mut beam) = (links[first].clone(), Beam { link: first, pieces: Vec::new(), ends });
    let rigidities = [Some(flexible.bending[0]), Some(flexible.bending[1]), flexible.gj];
    for (number, (at, weight)) in (1..).zip(SPRINGS) {
        let place = Pose::at(x_link_beam * Vec3::new(0.0, 0.0, at * length));
        for (axis, rigidity) in rigidities.into_iter().enumerate().filter_map(|(axis, own)| Some((axis, own?))) {
            let name = format!("{}/{}/{number}", whole.name, ["bend1", "bend2", "twist"][axis]);
            let (stiffness, damping) = (rigidity / (weight * length), flexible.damping.unwrap_or(0.01));
            let mut joint = Joint::new(&name, JointKind::Revolute, place);
            (joint.axis, joint.x_joint_link) = (x_link_beam.rotation.column(axis), place.inverse());
            (joint.internal, joint.drive.actuated) = (Some(Internal::Spring { stiffness, damping }), false);
            links.push(Link { joint, ..Link::frame(name, Some(links.len() - 1), Pose::identity()) });
        }
        beam.pieces.push(links.len() - 1);
    }
    let masses = share_mass(&whole.mass.placed(&x_link_beam.inverse()), length, &cuts);
    (links[first].visuals, links[first].collisions) = Default::default();
    let pieces: Vec<usize> = [first].into_iter().chain(beam.pieces.iter().copied()).collect();
    pieces.iter().zip(masses).for_each(|(&piece, mass)| links[piece].mass = mass.placed(&x_link_beam));
    for (shapes, are_drawn) in [(&whole.visuals, true), (&whole.collisions, false)] {
        for part in shapes.iter().flat_map(|geometry| sliced(geometry, &x_link_beam, length)) {
            let piece = &mut links[beam.piece_at(part.x_link_shape.position)];
            if are_drawn { piece.visuals.push(part) } else { piece.collisions.push(part) }
        }
    }
    beam
}

/// z runs along the beam. x is the first of the link's axes that the beam does not mostly run along, made square to it.
fn beam_axes(along: Vec3) -> Mat3 {
    let is_mostly_x = along.x.abs() >= along.y.abs().max(along.z.abs());
    let y = along.cross(Vec3::unit(usize::from(is_mostly_x))).normalized().unwrap_or_default();
    Mat3::from_columns(y.cross(along), y, along)
}

/// The masses between `cuts` of a body that lies along z. Together they have its mass, centre and inertia exactly.
///
/// The body is taken for an even rod with lumps at its ends or, if it is too compact for that, with one lump between.
fn share_mass(whole: &MassProperties, length: f64, cuts: &[f64]) -> Vec<MassProperties> {
    let Sym3 { xx, yy, zz, xz, yz, .. } = whole.inertia;
    if !(whole.mass > 0.0) {
        return vec![*whole];
    }
    let spread = (0.5 * (xx + yy - zz)).max(0.0);
    let (mean, variance) = (whole.center.z / length, spread / (whole.mass * length * length));
    let even = 6.0 * (mean - mean * mean - variance);
    let (even, lumps) = if (0.0..=2.0 * mean.min(1.0 - mean)).contains(&even) {
        (even, vec![(0.0, 1.0 - mean - 0.5 * even), (1.0, mean - 0.5 * even)])
    } else if even < 0.0 && (0.0..=1.0).contains(&mean) {
        (0.0, vec![(0.0, 1.0 - mean), (1.0, mean)])
    } else {
        let half = 6.0 * (variance + mean * mean - mean + 1.0 / 3.0);
        let even = (half - (half * half - 12.0 * variance).max(0.0).sqrt()).clamp(0.0, 1.0 - 1e-12);
        (even, vec![((mean - 0.5 * even) / (1.0 - even), 1.0 - even)])
    };
    // Along the line that fits the mass best, what is left of the inertia is that of a real cross-section.
    let slope = if spread > 1e-9 * (xx + yy) { Vec3::new(-xz / spread, -yz / spread, 1.0) } else { Vec3::unit(2) };
    let point = |at: f64, share: f64| MassProperties {
        mass: share * whole.mass,
        center: whole.center + slope * ((at - mean) * length),
        inertia: Sym3::default(),
    };
    let mut pieces: Vec<MassProperties> = (cuts.windows(2))
        .map(|pair| {
            let (middle, width) = (0.5 * (pair[0] + pair[1]), pair[1] - pair[0]);
            let [a, b] = [-1.0, 1.0].map(|side| point(middle + side * width / 12f64.sqrt(), 0.5 * even * width));
            a.joined(&b)
        })
        .collect();
    for (at, share) in lumps {
        let piece = SPRINGS.iter().filter(|spring| spring.0 < at).count();
        pieces[piece] = pieces[piece].joined(&point(at, share));
    }
    let so_far = pieces.iter().fold(MassProperties::default(), |sum, piece| sum.joined(piece));
    let left = whole.inertia + so_far.inertia.scaled(-1.0);
    pieces.iter_mut().for_each(|piece| piece.inertia = piece.inertia + left.scaled(piece.mass / whole.mass));
    pieces
}

/// A box or a cylinder that lies along the beam is cut at the springs. Any other shape stays whole.
fn sliced(geometry: &Geometry, x_link_beam: &Pose, length: f64) -> Vec<Geometry> {
    let x_beam_shape = x_link_beam.inverse() * geometry.x_link_shape;
    let along = x_beam_shape.rotation.row(2);
    let axis = (0..3).find(|&axis| along.to_array()[axis].abs() > 0.9999);
    let resized = |new: f64| match (&geometry.shape, axis?) {
        (&Shape::Cylinder { radius, .. }, 2) => Some(Shape::Cylinder { radius, length: new }),
        (&Shape::Box { size }, axis) => {
            Some(Shape::Box { size: size + Vec3::unit(axis) * (new - size.to_array()[axis]) })
        }
        _ => None,
    };
    if resized(1.0).is_none() {
        return vec![geometry.clone()];
    }
    let (middle, half) = (x_beam_shape.position.z, geometry.shape.extent(along));
    let inner = SPRINGS.iter().map(|(at, _)| at * length - middle).filter(|cut| cut.abs() < half);
    let cuts: Vec<f64> = [-half].into_iter().chain(inner).chain([half]).collect();
    let slice = |pair: &[f64]| {
        let x_link_shape = geometry.x_link_shape * Pose::at(along * (0.5 * (pair[0] + pair[1])));
        Some(Geometry { shape: resized(pair[1] - pair[0])?, x_link_shape, ..*geometry })
    };
    cuts.windows(2).filter_map(slice).collect()
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;

    use super::*;

    #[test]
    fn the_pieces_of_any_body_are_real_and_add_up_to_it() {
        let mut rng = Rng::new(0, "pieces");
        for _ in 0..500 {
            let mut lump = || {
                let (size, mass) = (rng.vector(0.2) + Vec3::from([0.2; 3]), rng.between(0.1, 5.0));
                let place = rng.vector(0.1) + Vec3::unit(0) * rng.between(-0.2, 1.2);
                Shape::Box { size }.solid(mass).placed(&Pose::from_rpy(place, rng.vector(3.0)))
            };
            let mass = lump().joined(&lump());
            let mut links = vec![Link { mass, ..Link::frame("beam", None, Pose::identity()) }];
            divide(&mut links, &Flexible { bending: [1.0; 2], ..Flexible::default() }, [Vec3::zero(), Vec3::unit(0)]);
            let sum = links.iter().fold(MassProperties::default(), |sum, link| sum.joined(&link.mass));
            let error = (sum.inertia + mass.inertia.scaled(-1.0)).to_matrix();
            assert!((sum.mass - mass.mass).abs() + (sum.center - mass.center).norm() < 1e-11, "{mass:?}");
            assert!((0..3).all(|row| error.row(row).norm() < 1e-11), "{mass:?}");
            assert!(links.iter().all(|link| link.mass.mass >= 0.0 && link.mass.impossibility().is_none()), "{mass:?}");
        }
    }
}
