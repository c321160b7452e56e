//! The kernels against each other on random trees, and against closed forms. `tests/test_pinocchio.py` adds a peer.

mod batches;
mod closed_forms;
mod identities;
mod random;
