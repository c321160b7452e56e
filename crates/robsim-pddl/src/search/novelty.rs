//! Whether a state holds a fact that no state with the same scores has held. After Lipovetzky and Geffner.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Novelty {
    seen: FxHashMap<(u32, u32), Vec<u64>>,
    width: usize,
}

impl Novelty {
    /// Notes `state`, and says whether it is novel.
    pub fn record(&mut self, state: &[u64], scores: (u32, u32)) -> bool {
        self.width = state.len();
        let seen = self.seen.entry(scores).or_insert_with(|| vec![0; state.len()]);
        let is_novel = state.iter().zip(&*seen).any(|(own, seen)| own & !seen != 0);
        seen.iter_mut().zip(state).for_each(|(seen, own)| *seen |= own);
        is_novel
    }

    pub fn bytes(&self) -> usize {
        self.seen.len() * self.width * size_of::<u64>()
    }
}
