//! Joint paths that move a tool: along a straight line, or at given rates.

use robsim_base::{Mat3, Vec3};
use robsim_dynamics::Twist;

use crate::flow::trace;
use crate::{Chain, Path, Setpoint};

/// A rate that is a polynomial of the second order in time: c₀ + c₁ t + c₂ t².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RateProfile(pub [f64; 3]);

impl RateProfile {
    /// The motion at `time` of something that started at `start`.
    pub fn from_start(self, start: f64, time: f64) -> Setpoint {
        let [c0, c1, c2] = self.0;
        Setpoint {
            position: start + time * (c0 + time * (c1 / 2.0 + time * c2 / 3.0)),
            velocity: c0 + time * (c1 + time * c2),
            acceleration: c1 + 2.0 * time * c2,
        }
    }
}

/// How near a straight move came.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    /// Of the way, from 0 to 1.
    pub fraction: f64,
    pub distance: f64,
    pub angle: f64,
}

/// The path, over 0 to 1, that moves the tool by `shift` and by the rotation vector `turn`, both in world axes.
///
/// The joints stay on the branch that they start on. Where the line leaves their reach, or crosses a singularity that
/// they cannot pass, the error says how far it got.
pub fn straight_line(mut chain: Chain, shift: Vec3, turn: Vec3) -> Result<Path, Shortfall> {
    const NEAR_SINGULAR: f64 = 1e-3;
    /// What the tool may stray while it brushes a singularity, and what may be left at the end.
    const STRAY: f64 = 1e-3;
    const LEFT: f64 = 1e-7;
    /// Pulls the tool back onto the line, by a factor e in each 1/40 of the way.
    const PULL: f64 = 40.0;
    let start = chain.positions();
    let origin = chain.move_to(&start);
    let off_line = move |chain: &mut Chain, s: f64, q: &[f64]| {
        let (linear, angular) = chain.move_to(q).offset_to(&origin.offset_by(shift * s, turn * s));
        Twist { linear, angular }
    };
    let mut watcher = chain.clone();
    let mut reached = (0.0, start.clone());
    let path = trace(
        &start,
        1.0,
        |s, q| {
            let error = off_line(&mut chain, s, q);
            chain
                .rates(
                    Twist { linear: shift + error.linear * PULL, angular: turn + error.angular * PULL },
                    NEAR_SINGULAR,
                )
                .0
        },
        |s, q| {
            let error = off_line(&mut watcher, s, q);
            let is_on_line = watcher.scaled(error).norm() <= if s == 1.0 { LEFT } else { STRAY };
            if is_on_line {
                reached = (s, q.to_vec());
            }
            is_on_line
        },
    );
    if path.end() == 1.0 {
        return Ok(path);
    }
    let left = off_line(&mut chain, 1.0, &reached.1);
    let angle = chain.scaled(Twist { linear: Vec3::zero(), ..left }).norm();
    Err(Shortfall { fraction: reached.0, distance: left.linear.norm(), angle })
}

/// The path, over `duration` seconds, on which the tool has the six `rates`: along, then about x, y and z.
///
/// `axes` gives their axes in the world; with `None` they are the tool's own. Near a singularity the joints' rates
/// stay bounded and the tool gives way: the second result is the time at which it first does. An error gives the time
/// at which the motion became too violent to follow.
pub fn tool_rates(
    mut chain: Chain,
    rates: &[RateProfile; 6],
    axes: Option<Mat3>,
    duration: f64,
) -> Result<(Path, Option<f64>), f64> {
    const NEAR_SINGULAR: f64 = 0.03;
    const NOTICEABLE: f64 = 1e-3;
    let solve = |chain: &mut Chain, time: f64, q: &[f64]| {
        let (tool, parts) = (chain.move_to(q), rates.map(|rate| rate.from_start(0.0, time).velocity));
        let to_world = axes.unwrap_or(tool.rotation);
        chain.rates(
            Twist { linear: to_world * Vec3::from_slice(&parts), angular: to_world * Vec3::from_slice(&parts[3..]) },
            NEAR_SINGULAR,
        )
    };
    let (start, mut watcher, mut gave_way) = (chain.positions(), chain.clone(), None);
    let watch = |time, q: &[f64]| {
        gave_way = gave_way.or_else(|| (solve(&mut watcher, time, q).1 > NOTICEABLE).then_some(time));
        true
    };
    let path = trace(&start, duration, |time, q| solve(&mut chain, time, q).0, watch);
    if path.end() == duration { Ok((path, gave_way)) } else { Err(path.end()) }
}
