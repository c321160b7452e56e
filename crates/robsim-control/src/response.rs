//! The poles and the frequency response of a closed loop, and of each loop in it with the others closed.

use std::f64::consts::PI;
use std::ops::Range;

use crate::spectrum::eigenvalues;
use crate::{Complex, Matrix, Sampling, System};

type Port = (Sampling, Range<usize>);

/// A system over one period of all its blocks. Its A has no entries below the subdiagonal, so a frequency costs O(n²).
#[derive(Clone, Debug)]
pub struct Lifted {
    system: System,
    step: f64,
    period: f64,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    /// As rates: ln z over the period. Those of pure delays are left out.
    pub poles: Vec<Complex>,
}

/// What remains of z − A once it is triangular, and what made it so.
pub struct Resolvent {
    omega: f64,
    /// Real and imaginary parts, row by row.
    upper: [Vec<f64>; 2],
    /// For each row: whether it changed places with the one above, and how much of that was taken from it.
    steps: Vec<(bool, Complex)>,
}

fn rates(a: &Matrix, period: f64) -> Option<Vec<Complex>> {
    /// Rounding scatters the poles of a delay, which belong at zero, about this far.
    const DELAY: f64 = 0.05;
    Some(eigenvalues(a)?.into_iter().filter(|z| z.norm() > DELAY).map(|z| z.ln() / period).collect())
}

impl Lifted {
    pub(crate) fn new(system: System, (step, ticks): (f64, usize), [inputs, outputs]: [Vec<Port>; 2]) -> Option<Self> {
        let mut system = system.pruned().0.balanced();
        let period = step * ticks as f64;
        let poles = rates(&system.a, period)?;
        if !system.a.is_empty() {
            let (turn, a) = system.a.hessenberg().unpack();
            system = System { a, b: turn.tr_mul(&system.b), c: &system.c * turn, d: system.d };
        }
        Some(Self { system, step, period, inputs, outputs, poles })
    }

    /// A pole that is this near to standing still is a drift, such as a free base has, and its error is as large.
    pub fn is_drift(&self, pole: Complex) -> bool {
        pole.norm() * self.period < 2e-6
    }

    /// The pole that grows fastest or dies slowest, drifts aside.
    pub fn least_stable(&self) -> Option<Complex> {
        let own = self.poles.iter().copied().filter(|&pole| pole.im >= 0.0 && !self.is_drift(pole));
        own.max_by(|a, b| a.re.total_cmp(&b.re))
    }

    /// A vibration with no damping at all does not count as growing.
    pub fn is_stable(&self) -> bool {
        self.least_stable().is_none_or(|pole| pole.re * self.period < 1e-10)
    }

    /// How many states it has.
    pub fn order(&self) -> usize {
        self.system.a.nrows()
    }

    /// Half the rate at which `input` is sampled, in rad/s.
    pub fn nyquist(&self, input: usize) -> f64 {
        PI / (self.step * self.inputs[input].0.every as f64)
    }

    /// 2π over the period: the distance between the frequencies at which one pole shows.
    pub(crate) fn alias(&self) -> f64 {
        2.0 * PI / self.period
    }

    pub fn at(&self, omega: f64) -> Resolvent {
        let (a, z) = (&self.system.a, Complex::cis(omega * self.period));
        let n = a.nrows();
        let (mut re, mut im, mut steps) = (vec![0.0; n * n], vec![0.0; n * n], vec![(false, Complex::ZERO); n]);
        for row in 0..n {
            (row.saturating_sub(1)..n).for_each(|column| re[row * n + column] = -a[(row, column)]);
            (re[row * (n + 1)], im[row * (n + 1)]) = (z.re - a[(row, row)], z.im);
            let Some(above) = row.checked_sub(1) else { continue };
            let [(re_above, re), (im_above, im)] = [&mut re, &mut im].map(|all| {
                let (first, second) = all[above * n + above..(row + 1) * n].split_at_mut(n);
                (&mut first[..n - above], second)
            });
            let swaps = re[0].abs() + im[0].abs() > re_above[0].abs() + im_above[0].abs();
            if swaps {
                re_above.swap_with_slice(re);
                im_above.swap_with_slice(im);
            }
            let share = Complex::new(re[0], im[0]) / Complex::new(re_above[0], im_above[0]);
            for ((re, im), (&above_re, &above_im)) in re.iter_mut().zip(im).zip(re_above.iter().zip(&*im_above)) {
                *re -= share.re * above_re - share.im * above_im;
                *im -= share.re * above_im + share.im * above_re;
            }
            steps[row] = (swaps, share);
        }
        Resolvent { omega, upper: [re, im], steps }
    }

    /// Of each of `outputs` to `input`, at the input's own frequency.
    pub fn responses<const N: usize>(&self, at: &Resolvent, input: usize, outputs: [usize; N]) -> [Complex; N] {
        let (System { b, c, d, .. }, [re, im], n) = (&self.system, &at.upper, self.system.a.nrows());
        let samples = |(Sampling { every, phase }, places): &Port| {
            let (first, apart) = (at.omega * self.step * *phase as f64, at.omega * self.step * *every as f64);
            places.clone().enumerate().map(move |(index, place)| (place, Complex::cis(first + apart * index as f64)))
        };
        let mut state = vec![Complex::ZERO; n];
        for (place, wave) in samples(&self.inputs[input]) {
            state.iter_mut().zip(b.column(place).iter()).for_each(|(sum, entry)| *sum += wave * entry);
        }
        for (row, &(swaps, share)) in at.steps.iter().enumerate().skip(1) {
            state.swap(row - 1, row - usize::from(!swaps));
            state[row] = state[row] - share * state[row - 1];
        }
        for row in (0..n).rev() {
            let entries = re[row * (n + 1)..(row + 1) * n].iter().zip(&im[row * (n + 1)..]);
            let known: Complex =
                entries.zip(&state[row..]).skip(1).map(|((&re, &im), own)| Complex::new(re, im) * own).sum();
            state[row] = (state[row] - known) / Complex::new(re[row * (n + 1)], im[row * (n + 1)]);
        }
        outputs.map(|output| {
            let read = |(row, wave): (usize, Complex)| {
                let direct: Complex = samples(&self.inputs[input]).map(|(place, own)| own * d[(row, place)]).sum();
                (direct + c.row(row).iter().zip(&state).map(|(entry, own)| own * entry).sum::<Complex>()) * wave.conj()
            };
            samples(&self.outputs[output]).map(read).sum::<Complex>() / self.outputs[output].1.len() as f64
        })
    }

    /// Where input `own` is added to output `own`: the gain around that loop, with the sign of negative feedback.
    pub fn loop_gain(&self, at: &Resolvent, own: usize) -> Complex {
        let [returned] = self.responses(at, own, [own]);
        -returned / (1.0 + returned)
    }

    /// The poles with that loop's gain multiplied by `factor`.
    pub fn poles_with(&self, own: usize, factor: f64) -> Option<Vec<Complex>> {
        let (System { a, b, c, d }, from, to) = (&self.system, self.inputs[own].1.clone(), self.outputs[own].1.clone());
        let more = Matrix::identity(to.len(), to.len()) - d.view_range(to.clone(), from.clone()) * (factor - 1.0);
        rates(&(a + b.columns_range(from) * more.lu().solve(&(c.rows_range(to) * (factor - 1.0)))?), self.period)
    }
}
