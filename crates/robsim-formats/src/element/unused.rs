//! What bears on the physics and is not used, with one warning for each kind.

use std::cell::RefCell;
use std::collections::BTreeMap;

use robsim_base::display::count;
use robsim_base::{Diagnostic, Faults, Location};

use super::Element;

#[derive(Default)]
pub(crate) struct Unused(RefCell<BTreeMap<&'static str, (Location, usize)>>);

impl Unused {
    /// `kind` is a plural, such as "tendons".
    pub fn add(&self, kind: &'static str, element: Element) {
        self.0.borrow_mut().entry(kind).or_insert_with(|| (element.location(), 0)).1 += 1;
    }

    pub fn report(&self, faults: &Faults) {
        for (kind, (location, places)) in self.0.take() {
            let more =
                if places > 1 { format!(", here and in {}", count(places - 1, "other place")) } else { "".into() };
            let fault = Diagnostic::warning(format!("{kind} are not used{more}"));
            faults.push(fault.at(&location).remedy("results are those of the model without them"));
        }
    }
}
