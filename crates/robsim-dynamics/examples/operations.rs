//! For `benchmarks/operations.py`: the arithmetic that each kernel needs for the URDF files that are named, and how
//! fast this processor can multiply.

use std::cell::RefCell;
use std::hint::black_box;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};
use std::path::Path;
use std::time::Instant;

use robsim_base::{Faults, LaneJob, Real, Source, Vec3, on_lanes};
use robsim_dynamics::{Drives, State, Tree, Workspace, forward_dynamics, inverse_dynamics};
use robsim_formats::{Lookup, Settings, read_robot};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    /// With or without an addition.
    Multiply,
    Add,
    Divide,
    /// A constant, a sign, a rounding or a selection.
    Other,
}

thread_local! {
    /// Each number so far: what has made it, and from which.
    static TAPE: RefCell<Vec<(Operation, Vec<usize>)>> = RefCell::default();
}

/// A value, and its place on the tape.
#[derive(Clone, Copy, Debug)]
struct Traced(f64, usize);

fn traced(value: f64, operation: Operation, from: &[Traced]) -> Traced {
    TAPE.with_borrow_mut(|tape| {
        tape.push((operation, from.iter().map(|own| own.1).collect()));
        Traced(value, tape.len() - 1)
    })
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident),*) => {$(
        impl $trait for Traced {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                traced(self.0.$method(other.0), Operation::$operation, &[self, other])
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Add, Mul mul Multiply, Div div Divide);

impl Neg for Traced {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, self.1)
    }
}

impl AddAssign for Traced {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Traced {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Real for Traced {
    type Mask = bool;
    const LANES: usize = 1;

    fn of(value: f64) -> Self {
        traced(value, Operation::Other, &[])
    }
    fn from_lanes(mut value_of: impl FnMut(usize) -> f64) -> Self {
        Self::of(value_of(0))
    }
    fn lane(self, _: usize) -> f64 {
        self.0
    }
    fn mul_add(self, factor: Self, term: Self) -> Self {
        traced(self.0.mul_add(factor.0, term.0), Operation::Multiply, &[self, factor, term])
    }
    fn sqrt(self) -> Self {
        traced(self.0.sqrt(), Operation::Divide, &[self])
    }
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1)
    }
    fn round_ties_even(self) -> Self {
        traced(self.0.round_ties_even(), Operation::Other, &[self])
    }
    fn below(self, other: Self) -> bool {
        self.0 < other.0
    }
    fn at_most(self, other: Self) -> bool {
        self.0 <= other.0
    }
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        traced(if mask { if_true.0 } else { if_false.0 }, Operation::Other, &[if_true, if_false])
    }
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// Only what `results` depend on, since the compiler drops the rest.
fn count(results: &[Traced]) -> [usize; 3] {
    TAPE.with_borrow(|tape| {
        let mut is_needed = vec![false; tape.len()];
        results.iter().for_each(|own| is_needed[own.1] = true);
        for place in (0..tape.len()).rev() {
            let needs = is_needed[place];
            tape[place].1.iter().for_each(|&own| is_needed[own] |= needs);
        }
        [Operation::Multiply, Operation::Add, Operation::Divide]
            .map(|kind| tape.iter().zip(&is_needed).filter(|own| *own.1 && own.0.0 == kind).count())
    })
}

/// Multiplications a second, of all lanes together, when none waits for another.
struct Peak;

impl LaneJob for Peak {
    type Output = f64;

    fn run<T: Real>(self) -> f64 {
        const ROUNDS: usize = 100_000;
        const CHAINS: usize = 12;
        let turn = |_| {
            let (start, factor) = (Instant::now(), black_box(T::of(0.5)));
            let mut sums = black_box([T::one(); CHAINS]);
            T::accelerated(
                #[inline(always)]
                || {
                    let mut own = sums;
                    for _ in 0..ROUNDS {
                        for chain in 0..CHAINS {
                            own[chain] = own[chain].mul_add(factor, factor);
                        }
                    }
                    sums = own;
                },
            );
            black_box(sums);
            (ROUNDS * CHAINS * T::LANES) as f64 / start.elapsed().as_secs_f64()
        };
        (0..200).map(turn).fold(0.0, f64::max)
    }
}

fn main() {
    println!("{}", on_lanes(Peak));
    for file in std::env::args().skip(1) {
        let (source, settings) = (Source::read(Path::new(&file)).expect("a file"), Settings::default());
        let robot = read_robot(&source, &Lookup::new(Path::new(""), &settings), &Faults::default()).expect("a robot");
        let tree = Tree::<Traced>::of(&Tree::new(&robot.links, Vec3::new(0.0, 0.0, -9.81), Drives::Ignored));
        let (given, mut ws) = (vec![Traced::of(0.5); tree.nv()], Workspace::new(&tree));
        let (mut tau, mut a) = (given.clone(), given.clone());
        inverse_dynamics(&tree, &mut ws, State::new(&given, &given), &given, &mut tau);
        forward_dynamics(&tree, &mut ws, State::new(&given, &given), &given, &mut a);
        println!("{:?}", [count(&tau), count(&a)]);
    }
}
