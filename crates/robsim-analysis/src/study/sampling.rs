//! The cases of a sample or a grid. Each follows from its number alone, so that no list of them is ever kept.

use robsim_base::Rng;
use robsim_base::display::brief;
use robsim_scenario::quoted;
use robsim_scenario::study::{Factor, Method, Spread};

use super::{Case, Study};

/// Where a normal distribution is cut off, in standard deviations. So it has ends that can be tried beforehand.
const CUT: f64 = 4.0;

pub(super) struct Value {
    pub toml: String,
    pub number: Option<f64>,
}

impl Value {
    /// As TOML, but for a text, which has no quotes.
    pub fn text(&self) -> String {
        serde_json::from_str(&self.toml).unwrap_or_else(|_| self.toml.clone())
    }

    pub fn words(&self, factor: &Factor) -> String {
        self.number.map_or_else(
            || self.text(),
            |own| format!("{} {}", precise(own, &factor.spread), factor.unit).trim_end().into(),
        )
    }
}

/// With enough digits to tell it from the factor's other values.
fn precise(number: f64, spread: &Spread) -> String {
    let width = match *spread {
        Spread::Even { ends, is_logarithmic: false, .. } => ends[1] - ends[0],
        Spread::Normal { deviation, .. } => 2.0 * CUT * deviation,
        Spread::Listed(_) => return format!("{number:.11e}").parse().unwrap_or(number).to_string(),
        Spread::Even { .. } => return brief(number),
    };
    let decimals = (3.0 - width.log10().floor()).clamp(0.0, 17.0) as usize;
    format!("{number:.decimals$}").parse().unwrap_or(number).to_string()
}

fn below(deviations: f64) -> f64 {
    0.5 * libm::erfc(-deviations * std::f64::consts::FRAC_1_SQRT_2)
}

/// By Newton's method from the middle, from where it never overshoots.
fn deviations(share: f64) -> f64 {
    let (wanted, mut z) = (below(-CUT) + share * (1.0 - 2.0 * below(-CUT)), 0.0);
    for _ in 0..16 {
        z += (wanted - below(z)) * std::f64::consts::TAU.sqrt() * libm::exp(0.5 * z * z);
    }
    z
}

fn level(share: f64, count: usize) -> usize {
    ((share * count as f64) as usize).min(count - 1)
}

pub(super) fn value(factor: &Factor, share: f64) -> Value {
    let number = match factor.spread {
        Spread::Listed(ref all) => {
            let (toml, number) = all[level(share, all.len())].clone();
            return Value { toml, number };
        }
        Spread::Even { ends: [lower, upper], count, is_logarithmic } => {
            let share = count.map_or(share, |own| level(share, own) as f64 / (own - 1) as f64);
            if is_logarithmic { lower * libm::pow(upper / lower, share) } else { lower * (1.0 - share) + upper * share }
        }
        Spread::Normal { mean, deviation } => mean + deviation * deviations(share),
    };
    // So a grid's values are round, and a spreadsheet holds each value whole.
    let number: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    let toml = if factor.unit.is_empty() { number.to_string() } else { quoted(&format!("{number} {}", factor.unit)) };
    Value { toml, number: Some(number) }
}

/// Where a plot has it: at its number, or else at its place in its list.
pub(super) fn place(factor: &Factor, share: f64) -> f64 {
    value(factor, share).number.unwrap_or_else(|| level(share, factor.spread.count().unwrap_or(1)) as f64)
}

/// Which of `bins` a value falls in, where they are equally wide. A factor with few values has a bin for each.
pub(super) fn bin(factor: &Factor, share: f64, bins: usize) -> usize {
    match factor.spread {
        Spread::Normal { .. } => level(0.5 + 0.5 * deviations(share) / CUT, bins),
        _ => level(share, bins),
    }
}

/// Where `index` goes when `count` things are shuffled: by a Feistel network, walked until it lands within them.
pub(super) fn shuffled(mut index: usize, count: usize, key: &Rng) -> usize {
    let half = count.next_power_of_two().ilog2().div_ceil(2).max(1);
    let mask = (1 << half) - 1;
    loop {
        let (mut left, mut right) = (index >> half, index & mask);
        for round in 0..6 {
            (left, right) = (right, left ^ (key.branch((right * 8 + round) as u64).bits() as usize & mask));
        }
        index = left << half | right;
        if index < count {
            return index;
        }
    }
}

impl Study {
    pub(super) fn stream(&self, purpose: &str) -> Rng {
        Rng::new(self.nominal.seed, &format!("study/{purpose}"))
    }

    /// `number` is below [`Study::count`]. Those after the sample itself repeat one of it, with one factor drawn anew.
    pub fn case(&self, number: usize) -> Case {
        let (cases, factors) = (self.terms.cases, self.terms.factors.len());
        let (original, redrawn) =
            number.checked_sub(cases).map_or((number, None), |own| (own / factors, Some(own % factors)));
        let dimension = |own: usize| if redrawn == Some(own) { factors + own } else { own };
        let shares = (0..factors).map(|own| Some(self.share(original, dimension(own)))).collect();
        // A spreadsheet keeps 15 digits.
        Case { number, seed: self.stream("seeds").branch(original as u64).bits() >> 16, shares }
    }

    fn share(&self, number: usize, dimension: usize) -> f64 {
        /// The length of the Sobol sequence. Each further stretch is scrambled anew.
        const STRETCH: usize = 1 << 16;
        let (cases, own) = (self.terms.cases, self.stream("values").branch(dimension as u64));
        let random = own.branch(number as u64).between(0.0, 1.0);
        match self.terms.method {
            Method::Grid => {
                let counts = || self.terms.factors.iter().filter_map(|own| own.spread.count());
                let (stride, count) =
                    (cases / counts().take(dimension + 1).product::<usize>(), counts().nth(dimension).unwrap_or(1));
                ((number / stride % count) as f64 + 0.5) / count as f64
            }
            Method::Sobol => {
                let seed = self.stream("scrambling").branch((number / STRETCH) as u64).bits() as u32;
                sobol_burley::sample((number % STRETCH) as u32, dimension as u32, seed).into()
            }
            Method::Random => random,
            _ => (shuffled(number, cases, &own.branch(u64::MAX)) as f64 + random) / cases as f64,
        }
    }

    /// Whether the case is among `most` that stand for the sample.
    pub(super) fn is_picked(&self, number: usize, most: usize) -> bool {
        let cases = self.terms.cases;
        self.count().is_some()
            && number < cases
            && (cases <= most || shuffled(number, cases, &self.stream("picks")) < most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_gives_each_place_once() {
        for count in [1, 2, 3, 17, 1000, 4097] {
            let mut all: Vec<usize> = (0..count).map(|own| shuffled(own, count, &Rng::new(3, ""))).collect();
            all.sort_unstable();
            assert!(all.into_iter().eq(0..count));
        }
    }

    #[test]
    fn normal_quantiles_are_the_tables() {
        for (share, expected) in [(0.0, -CUT), (0.5, 0.0), (0.975, 1.9595), (1.0, CUT)] {
            assert!((deviations(share) - expected).abs() < 1e-4, "{share}");
        }
    }
}
