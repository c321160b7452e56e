//! An extended Kalman filter of a rigid arm. Its states are the positions, the speeds and the unexplained loads of the
//! joints that move of their own accord.

use std::sync::Arc;

use robsim_base::Real;
use robsim_control::{Matrix, kalman};
use robsim_dynamics::{Derivatives, State, Tree, Workspace, add_friction, hybrid_dynamics};
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use super::{EstimateSignals, Sensed};
use crate::CommandSignals;
use crate::laws::ArmModel;

#[derive(Clone, Debug)]
pub enum FilteredJoint {
    /// It is taken to be where it is commanded.
    Following(CommandSignals),
    Estimated {
        /// What drives it, the effort for a unit of that, and what a unit of speed takes from the effort.
        input: (Signal, [f64; 2]),
        /// What is added to its effort in each step, and to its load, in variance.
        noise: [f64; 2],
        /// Each with what it reads for a unit of position, and for a unit of speed.
        sensors: Vec<(Sensed, [f64; 2])>,
        outputs: EstimateSignals,
    },
}

/// The covariance, which follows from the values alone.
#[derive(Clone)]
struct Doubt {
    covariance: Matrix,
    derivatives: Derivatives,
    slopes: Vec<f64>,
    /// `q`, `v`, and the efforts or accelerations.
    at: [Vec<f64>; 3],
    /// The step's derivative, the noise that it adds, and scratch.
    matrices: [Matrix; 3],
}

#[derive(Clone)]
pub struct ArmFilter<T: Real = f64> {
    joints: Arc<[FilteredJoint]>,
    /// Those that are estimated, and for all whether they are not.
    moving: Arc<[usize]>,
    held: Arc<[bool]>,
    tree: Arc<Tree<T>>,
    step: Time,
    state: Vec<T>,
    surprises: Vec<T>,
    /// One for each lane.
    doubts: Vec<Doubt>,
    ws: Workspace<T>,
    prescribed: Vec<T::Mask>,
    /// `q`, `v`, the efforts before and after friction, and the accelerations.
    spare: [Vec<T>; 5],
}

impl Doubt {
    /// The derivative of a step at `self.at`, and the noise that the step adds.
    fn linearize(&mut self, joints: &[FilteredJoint], (moving, held): (&[usize], &[bool]), h: f64) {
        self.derivatives.find([&self.at[0], &self.at[1], &self.at[2]], held, &mut self.slopes);
        let (n, m, [step, added, _]) = (joints.len(), moving.len(), &mut self.matrices);
        let slope = |by: usize, row: usize, column: usize| self.slopes[(by * n + moving[row % m]) * n + moving[column]];
        let reach = |row: usize| [0.5 * h * h, h, 0.0][row / m];
        step.fill_with_identity();
        added.fill(0.0);
        for own in 0..m {
            let FilteredJoint::Estimated { input: (_, [_, drag]), noise, .. } = joints[moving[own]] else { continue };
            for row in 0..2 * m {
                let by_effort = slope(2, row, own);
                let slopes = [slope(0, row, own), slope(1, row, own) - drag * by_effort, by_effort];
                (0..3).for_each(|by| step[(row, by * m + own)] += reach(row) * slopes[by]);
                (0..2 * m).for_each(|other| {
                    added[(row, other)] += reach(row) * by_effort * noise[0] * reach(other) * slope(2, other, own)
                });
            }
            step[(own, m + own)] += h;
            added[(2 * m + own, 2 * m + own)] = noise[1];
        }
    }

    fn predict(&mut self) {
        let [step, added, spare] = &mut self.matrices;
        // Column by column, since the routines for whole products allocate.
        (0..step.nrows())
            .for_each(|column| spare.column_mut(column).gemv(1.0, step, &self.covariance.column(column), 0.0));
        for (row, column) in (0..step.nrows()).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            let entry = spare.row(row).dot(&step.row(column)) + added[(row, column)];
            (self.covariance[(row, column)], self.covariance[(column, row)]) = (entry, entry);
        }
    }

    /// For a reading of these shares of two states. It leaves the gain in a spare column, and gives the innovation's variance.
    fn correct(&mut self, shares: [(usize, f64); 2], variance: f64) -> f64 {
        let (size, gains) = (self.covariance.nrows(), &mut self.matrices[2]);
        (0..size)
            .for_each(|row| gains[row] = shares.iter().map(|&(own, share)| self.covariance[(row, own)] * share).sum());
        let spread = variance + shares.iter().map(|&(own, share)| gains[own] * share).sum::<f64>();
        for (row, column) in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
            self.covariance[(row, column)] -= gains[row] * gains[column] / spread;
        }
        (0..size).for_each(|row| gains[row] /= spread);
        spread
    }
}

/// A reading that is late is that of where the joint was then, at its present speed.
fn shares(&(sensed, [position, speed]): &(Sensed, [f64; 2]), own: usize, m: usize) -> [(usize, f64); 2] {
    [(own, position), (m + own, speed - position * sensed.delay.seconds())]
}

impl<T: Real> ArmFilter<T> {
    /// It starts at `q` and `v` under the efforts that hold those, as sure as it would become there.
    pub fn new(model: &ArmModel, joints: Vec<FilteredJoint>, [q, v]: [Vec<f64>; 2], step: Time) -> Self {
        let held: Vec<bool> = joints.iter().map(|own| matches!(own, FilteredJoint::Following(_))).collect();
        let (n, moving): (_, Vec<usize>) = (joints.len(), (0..joints.len()).filter(|&own| !held[own]).collect());
        let (m, zeros, mut given) = (moving.len(), vec![0.0; n], vec![0.0; n]);
        robsim_dynamics::inverse_dynamics(
            &model.tree,
            &mut Workspace::new(&model.tree),
            State::new(&q, &v),
            &zeros,
            &mut given,
        );
        (0..n).filter(|&own| held[own]).for_each(|own| given[own] = 0.0);
        let state = [&q, &v, &zeros].into_iter().flat_map(|all| moving.iter().map(|&own| T::of(all[own]))).collect();
        let (square, derivatives) = (Matrix::zeros(3 * m, 3 * m), Derivatives::new(&model.tree));
        let matrices = [square.clone(), square.clone(), square.clone()];
        let mut doubt =
            Doubt { covariance: square, derivatives, slopes: vec![0.0; 3 * n * n], at: [q, v, given], matrices };
        doubt.linearize(&joints, (&moving, &held), step.seconds());
        let sensors: Vec<_> =
            (0..m).flat_map(|own| sensors_of(&joints[moving[own]]).iter().map(move |sensor| (own, sensor))).collect();
        let (mut read, mut noise) = (Matrix::zeros(sensors.len(), 3 * m), Matrix::zeros(sensors.len(), sensors.len()));
        for (row, &(own, sensor)) in sensors.iter().enumerate() {
            shares(sensor, own, m).into_iter().for_each(|(column, share)| read[(row, column)] = share);
            noise[(row, row)] = sensor.0.variance * sensor.0.period.seconds() / step.seconds();
        }
        let [ahead, added, _] = &doubt.matrices;
        doubt.covariance = kalman(ahead, &read, added, &noise)
            .map_or(doubt.covariance, |own| ahead * own.covariance * ahead.transpose() + added);
        let tree = Tree::of(&model.tree);
        Self {
            joints: joints.into(),
            moving: moving.into(),
            prescribed: held.iter().copied().map(T::everywhere).collect(),
            held: held.into(),
            ws: Workspace::new(&tree),
            tree: Arc::new(tree),
            step,
            state,
            surprises: vec![T::zero(); m],
            doubts: vec![doubt; T::LANES],
            spare: std::array::from_fn(|_| vec![T::zero(); n]),
        }
    }

    /// At `elapsed` into the step, going by the accelerations that were last found.
    fn accelerate(&mut self, row: &[T], elapsed: f64) {
        let (m, h, [q, v, given, tau, a]) = (self.moving.len(), T::of(elapsed), &mut self.spare);
        let mut estimated = 0..;
        for (index, joint) in self.joints.iter().enumerate() {
            let start = match joint {
                FilteredJoint::Following(command) => command.read(row),
                FilteredJoint::Estimated { input: (input, [gain, drag]), .. } => {
                    let own = estimated.next().unwrap_or(0);
                    let speed = self.state[m + own] + h * a[index];
                    given[index] = row[input.start] * T::of(*gain) - speed * T::of(*drag) + self.state[2 * m + own];
                    [self.state[own], self.state[m + own], a[index]]
                }
            };
            (q[index], v[index], a[index]) = (start[0] + h * start[1], start[1] + h * start[2], start[2]);
        }
        tau.copy_from_slice(given);
        T::accelerated(
            #[inline(always)]
            || {
                add_friction(&self.tree, v, -1.0, tau);
                hybrid_dynamics(&self.tree, &mut self.ws, State::new(q, v), &self.prescribed, tau, a);
            },
        );
    }
}

fn sensors_of(joint: &FilteredJoint) -> &[(Sensed, [f64; 2])] {
    if let FilteredJoint::Estimated { sensors, .. } = joint { sensors } else { &[] }
}

impl<T: Real> Block<T> for ArmFilter<T> {
    fn name(&self) -> &str {
        "the extended Kalman filter"
    }

    fn ports(&self) -> Ports {
        let outputs = self.joints.iter().filter_map(|own| {
            if let FilteredJoint::Estimated { outputs, .. } = own { Some(outputs.all()) } else { None }
        });
        let inputs = self.joints.iter().flat_map(sensors_of).map(|own| own.0.reading).collect();
        Ports { inputs, outputs: outputs.flatten().collect(), ..Ports::default() }
    }

    fn is_observer(&self) -> bool {
        true
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    /// By the midpoint rule.
    fn advance(&mut self, _: Time, row: &[T]) -> Result<(), Stop> {
        let (m, h) = (self.moving.len(), self.step.seconds());
        self.accelerate(row, 0.0);
        self.accelerate(row, 0.5 * h);
        let [q, v, given, _, a] = &self.spare;
        for (lane, doubt) in self.doubts.iter_mut().enumerate() {
            for index in 0..q.len() {
                let values = [q[index], v[index], if self.held[index] { a[index] } else { given[index] }];
                doubt.at.iter_mut().zip(values).for_each(|(all, value)| all[index] = value.lane(lane));
            }
            doubt.linearize(&self.joints, (&self.moving, &self.held), h);
            doubt.predict();
        }
        for (own, &index) in self.moving.iter().enumerate() {
            let gained = T::of(h) * a[index];
            self.state[own] = self.state[own] + T::of(h) * (self.state[m + own] + T::of(0.5) * gained);
            self.state[m + own] += gained;
        }
        Ok(())
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        for (index, own) in self.state.iter_mut().enumerate() {
            if let FilteredJoint::Estimated { outputs, .. } = &self.joints[self.moving[index % self.moving.len()]] {
                visit(
                    StateName(
                        [outputs.position, outputs.velocity, outputs.load][index / self.moving.len()].start,
                        "",
                        None,
                    ),
                    own,
                );
            }
        }
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        let m = self.moving.len();
        for own in 0..m {
            let (mut sum, mut count) = (T::zero(), 0.0);
            for sensor in sensors_of(&self.joints[self.moving[own]]).iter().filter(|sensor| sensor.0.has_news(now)) {
                let shares = shares(sensor, own, m);
                let innovation = shares
                    .iter()
                    .fold(row[sensor.0.reading.start], |left, &(own, share)| left - self.state[own] * T::of(share));
                let spread = T::from_lanes(|lane| self.doubts[lane].correct(shares, sensor.0.variance));
                for (index, state) in self.state.iter_mut().enumerate() {
                    *state += innovation * T::from_lanes(|lane| self.doubts[lane].matrices[2][index]);
                }
                (sum, count) = (sum + innovation * innovation / spread, count + 1.0);
                self.surprises[own] = sum / T::of(count);
            }
        }
        for own in 0..m {
            let FilteredJoint::Estimated { outputs, .. } = &self.joints[self.moving[own]] else { continue };
            let deviation =
                |index: usize| T::from_lanes(|lane| self.doubts[lane].covariance[(index, index)].max(0.0).sqrt());
            let values = [
                self.state[own],
                self.state[m + own],
                deviation(own),
                deviation(m + own),
                self.state[2 * m + own],
                self.surprises[own],
            ];
            outputs.all().into_iter().zip(values).for_each(|(signal, value)| row[signal.start] = value);
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
