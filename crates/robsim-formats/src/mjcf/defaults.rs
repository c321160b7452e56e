//! Default classes, and elements whose attributes fall back on them.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Vec3, limits, suggest};

use super::actuator;
use super::outline::Outline;
use crate::draft::Named;
use crate::element::Element;

/// The class of whatever names no other.
pub(super) const MAIN: usize = 0;

#[derive(Default)]
struct Class<'a> {
    parent: Option<usize>,
    /// By what they are defaults for. All kinds of actuator share theirs.
    defaults: HashMap<&'a str, Vec<Element<'a>>>,
}

pub(super) struct Classes<'a> {
    classes: Vec<Class<'a>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Classes<'a> {
    pub fn new(outline: &Outline<'a>) -> Self {
        let mut classes = Self { classes: vec![Class::default()], by_name: HashMap::from([("main", MAIN)]) };
        outline.sections("default").for_each(|section| classes.fill(outline, section, MAIN, 0));
        classes
    }

    fn fill(&mut self, outline: &Outline<'a>, element: Element<'a>, class: usize, depth: usize) {
        let (nested, own): (Vec<_>, Vec<_>) =
            outline.elements(element).into_iter().partition(|child| child.tag() == "default");
        for default in own {
            let kind = if actuator::KINDS.contains(&default.tag()) { "actuator" } else { default.tag() };
            if !["actuator", "equality", "geom", "joint", "material", "mesh", "site"].contains(&kind) {
                continue;
            }
            let layers = self.classes[class].defaults.entry(kind).or_default();
            if default.may_nest(layers.len()) {
                layers.push(default);
            }
        }
        for child in nested.into_iter().filter(|child| child.may_nest(depth + 1)) {
            let (Some(_), Some(name)) = (child.require("class"), child.node.attribute("class")) else { continue };
            if self.by_name.insert(name, self.classes.len()).is_some() {
                child.note(Diagnostic::error(format!("two classes are named `{name}`")).remedy("rename one of them"));
            }
            // A later top-level section changes the main class, but not the classes already made from it.
            let inherited = (class == MAIN).then(|| self.classes[MAIN].defaults.clone());
            self.classes.push(match inherited {
                Some(defaults) => Class { parent: None, defaults },
                None => Class { parent: Some(class), defaults: HashMap::new() },
            });
            self.fill(outline, child, self.classes.len() - 1, depth + 1);
        }
    }

    /// The class that `attribute` of `element` names, or else `inherited`.
    pub fn named_by(&self, element: Element, attribute: &str, inherited: usize) -> usize {
        let Some(Named { text, location }) = element.attribute(attribute) else { return inherited };
        self.by_name.get(text.as_str()).copied().unwrap_or_else(|| {
            if !element.context.faults.is_full() {
                let mut known: Vec<&str> = self.by_name.keys().copied().take(2000).collect();
                known.sort_unstable();
                let fault = Diagnostic::error(format!("no default class is named `{text}`"));
                element.context.faults.push(fault.at(&location).remedy(suggest(&text, known)));
            }
            inherited
        })
    }

    pub fn style(&self, element: Element<'a>, kind: &str, inherited: usize) -> Styled<'a> {
        let lineage = std::iter::successors(Some(self.named_by(element, "class", inherited)), |&class| {
            self.classes[class].parent
        });
        let defaults = lineage.filter_map(|class| self.classes[class].defaults.get(kind));
        let defaults = defaults.flat_map(|own| own.iter().rev().copied()).take(limits::MODEL_NESTING + 2);
        let layers: Vec<_> = [element].into_iter().chain(defaults).collect();
        // The element itself and the main class are no levels of nesting.
        if element.may_nest(layers.len().saturating_sub(2)) { Styled { layers } } else { Styled::bare(element) }
    }
}

/// An element, followed by its defaults from the nearest to the farthest.
pub(super) struct Styled<'a> {
    pub layers: Vec<Element<'a>>,
}

impl<'a> Styled<'a> {
    pub fn bare(element: Element<'a>) -> Self {
        Self { layers: vec![element] }
    }

    pub fn element(&self) -> Element<'a> {
        self.layers[0]
    }

    pub fn text(&self, name: &str) -> Option<Named> {
        self.layers.iter().find_map(|layer| layer.attribute(name))
    }

    pub fn numbers<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        self.element().list(&self.text(name)?, N..=N)?.try_into().ok()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).map(|[number]| number)
    }

    pub fn vector(&self, name: &str) -> Option<Vec3> {
        self.numbers(name).map(Vec3::from)
    }

    /// For an attribute that may give only its first numbers, and leave the rest to the defaults.
    pub fn leading<const N: usize>(&self, name: &str, mut numbers: [f64; N]) -> [f64; N] {
        for stated in self.layers.iter().rev().filter_map(|layer| layer.list(&layer.attribute(name)?, 0..=N)) {
            numbers[..stated.len()].copy_from_slice(&stated);
        }
        numbers
    }

    pub fn is_nonzero(&self, name: &str) -> bool {
        self.leading(name, [0.0; 3]) != [0.0; 3]
    }

    /// `value`, which the attribute `name` gave, or zero and a fault if it is negative.
    pub fn not_negative(&self, name: &str, value: f64) -> f64 {
        if let Some(stated) = self.text(name).filter(|_| value < 0.0) {
            let fault = Diagnostic::error(format!("`{name}` is negative")).remedy("give zero or more");
            self.element().context.faults.push(fault.at(&stated.location));
        }
        value.max(0.0)
    }

    pub fn size(&self, name: &str) -> Option<f64> {
        self.number(name).map(|value| self.not_negative(name, value))
    }

    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Option<&'static str> {
        let Named { text, location } = self.text(name)?;
        choices.iter().copied().find(|choice| *choice == text).or_else(|| {
            let fault = Diagnostic::error(format!("`{name}` cannot be `{text}`")).at(&location);
            self.element().context.faults.refuse(fault.remedy(suggest(&text, choices.iter().copied())))
        })
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.choice(name, &["true", "false"]).map(|word| word == "true")
    }

    /// The range `name`, if it is in force by the attribute `switch` or by the compiler's `autolimits`.
    pub fn range(&self, name: &str, switch: &str, autolimits: bool) -> Option<[f64; 2]> {
        let range = self.numbers(name).filter(|range| *range != [0.0; 2]);
        let refuse = |cause, remedy| self.element().note(Diagnostic::error(cause).remedy(remedy));
        match (self.choice(switch, &["true", "false", "auto"]).unwrap_or("auto"), range) {
            ("false", _) | ("auto", None) => {}
            ("auto", Some(_)) if !autolimits => refuse(
                format!("`{name}` is given, but `{switch}` is not"),
                "give it, or set the compiler's `autolimits`",
            ),
            (_, Some([lower, upper])) if lower < upper => return range,
            _ => {
                let fault = Diagnostic::warning(format!("`{name}` is empty or reversed, so it is taken as not stated"));
                self.element().note(fault.remedy("give a lower end and then a higher one"));
            }
        }
        None
    }
}
