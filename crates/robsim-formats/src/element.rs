//! An XML element, with its attributes read as numbers and its faults placed in the file.

mod files;
mod unused;

use std::cell::RefCell;
use std::ops::RangeInclusive;

use robsim_base::display::names;
use robsim_base::{Diagnostic, Faults, Location, Pose, Source, Vec3, units};
use roxmltree::Node;

use crate::draft::Named;

pub(crate) use files::{Files, with_files};
pub(crate) use unused::Unused;

/// What all elements of a file share.
pub(crate) struct Context<'a> {
    pub source: &'a Source,
    pub faults: &'a Faults,
    /// Where a decimal comma was first seen.
    pub decimal_comma: RefCell<Option<Location>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub context: &'a Context<'a>,
}

impl<'a> Element<'a> {
    pub fn tag(&self) -> &'a str {
        self.node.tag_name().name()
    }

    /// The element's name in its opening tag.
    pub fn location(&self) -> Location {
        let start = self.node.range().start;
        self.context.source.locate(start..start + 1 + self.tag().len())
    }

    pub fn note(&self, fault: Diagnostic) {
        self.context.faults.push(fault.at(&self.location()));
    }

    pub fn elements(&self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let context = self.context;
        self.node.children().filter(Node::is_element).map(move |node| Element { node, context })
    }

    pub fn children(&self, tag: &'static str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.elements().filter(move |child| child.tag() == tag)
    }

    /// The first such child. Others are dropped, as every reader of URDF drops them, but not silently.
    pub fn child(&self, tag: &'static str) -> Option<Element<'a>> {
        let mut all = self.children(tag);
        let first = all.next();
        if let Some(second) = all.next() {
            second.note(Diagnostic::warning(format!("<{}> has a second <{tag}>, which is not used", self.tag())));
        }
        first
    }

    pub fn require_child(&self, tag: &'static str) -> Option<Element<'a>> {
        self.child(tag).or_else(|| self.lacks(format!("<{tag}>")))
    }

    fn lacks<T>(&self, what: String) -> Option<T> {
        self.note(Diagnostic::error(format!("<{}> has no {what}", self.tag())));
        None
    }

    /// Warns of a child or an attribute that would else be ignored: a slip for a known one, or physics out of place.
    pub fn check_spelling(&self, known: &[&str]) {
        const PHYSICAL: &str = "origin pose xyz rpy axis limit dynamics mimic mass inertia lower upper effort velocity \
            damping friction";
        let is_sdf = self.node.document().root_element().has_tag_name("sdf");
        let attributes = self
            .node
            .attributes()
            .map(|attribute| (attribute.name(), self.context.source.locate(attribute.range_qname()), true));
        let children = self.elements().map(|child| (child.tag(), child.location(), false));
        for (name, location, is_attribute) in children.chain(attributes) {
            let is_physical = PHYSICAL.split(' ').any(|word| word == name);
            let remedy = match (robsim_base::slip_for(name, known), name) {
                (Some(_), "iyx" | "izx" | "izy") => format!("did you mean `i{}{}`?", &name[2..], &name[1..2]),
                (Some(meant), _) => format!("did you mean `{meant}`?"),
                (_, "origin") if is_sdf => "SDFormat has <pose>x y z roll pitch yaw</pose>".into(),
                (_, "pose") if !is_sdf => "URDF has <origin xyz=\"...\" rpy=\"...\"/>".into(),
                _ if is_physical && !known.contains(&name) => format!("<{}> takes {}", self.tag(), names(known)),
                _ if is_physical && is_sdf && is_attribute && self.tag() != "mimic" => {
                    format!("SDFormat gives it as an element: <{name}>...</{name}>")
                }
                _ => continue,
            };
            let fault = Diagnostic::warning(format!("`{name}` means nothing in <{}>, and is not used", self.tag()));
            self.context.faults.push(fault.at(&location).remedy(remedy));
        }
    }

    /// Warns if one of `angles`, which are taken for radians, was more likely meant as degrees.
    pub fn check_radians(&self, angles: &[f64]) {
        if let Some(angle) = angles.iter().find(|&&angle| units::looks_like_degrees(angle)) {
            let fault = Diagnostic::warning(format!("<{}> has an angle of {angle} radians", self.tag()));
            self.note(fault.remedy("if degrees are meant, convert them"));
        }
    }

    pub fn attribute(&self, name: &str) -> Option<Named> {
        let attribute = self.node.attribute_node(name)?;
        Some(Named::new(attribute.value(), &self.context.source.locate(attribute.range_value())))
    }

    pub fn require(&self, name: &str) -> Option<Named> {
        self.attribute(name).filter(|value| !value.text.trim().is_empty()).or_else(|| self.lacks(format!("`{name}`")))
    }

    pub fn numbers<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        let Named { text, location } = self.attribute(name).filter(|value| !value.text.trim().is_empty())?;
        self.context.faults.take(self.parse(name, &text, &location).map_err(|fault| fault.at(&location)))
    }

    fn parse<const N: usize>(&self, name: &str, text: &str, location: &Location) -> Result<[f64; N], Diagnostic> {
        if text.contains("${") || text.contains("$(") {
            return Err(Diagnostic::error(format!("`{name}` holds a xacro expression"))
                .remedy("declare it with <xacro:property> or <xacro:arg>, or write its value"));
        }
        let words: Vec<&str> =
            text.split_whitespace().map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty()).collect();
        let words = if N > 1 && words.len() == 1 { words[0].split(',').collect() } else { words };
        if words.len() != N {
            let cause = format!("`{name}` needs {}, but has {}", robsim_base::display::count(N, "number"), words.len());
            return Err(Diagnostic::error(cause).remedy("separate numbers by spaces, and write no units"));
        }
        let mut numbers = [0.0; N];
        for (number, word) in numbers.iter_mut().zip(words) {
            let parsed = word.replace(',', ".").replace('−', "-").parse().map_err(|_| {
                Diagnostic::error(format!("`{word}` is not a number"))
                    .remedy("URDF takes bare numbers in metres, kilograms and radians")
            })?;
            // Limits are often written as the largest number there is, or as `inf`, to mean none.
            *number = if self.tag() == "limit" && !f64::is_nan(parsed) { parsed } else { units::sound(parsed)? };
            if word.contains(',') {
                self.context.decimal_comma.borrow_mut().get_or_insert_with(|| location.clone());
            }
        }
        Ok(numbers)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).map(|[number]| number)
    }

    pub fn require_number(&self, name: &str) -> Option<f64> {
        self.require(name).and_then(|_| self.number(name))
    }

    /// The text between the element's tags.
    pub fn content(&self) -> Named {
        let text: String = self.node.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        Named::new(text.trim(), &self.location())
    }

    /// The numbers in `value`, which is an attribute or the content. `counts` says how many there may be.
    pub fn list(&self, value: &Named, counts: RangeInclusive<usize>) -> Option<Vec<f64>> {
        let number = |word: &str| match word.parse() {
            Ok(number) => units::sound(number),
            Err(_) => Err(Diagnostic::error(format!("`{word}` is not a number"))
                .remedy("write bare numbers with decimal points, and spaces between them")),
        };
        let (least, most, found) = (*counts.start(), *counts.end(), value.text.split_whitespace().count());
        let numbers = if counts.contains(&found) {
            value.text.split_whitespace().map(number).collect()
        } else {
            let from = if least == most { String::new() } else { format!("{least} to ") };
            let needed = robsim_base::display::count(most, "number");
            Err(Diagnostic::error(format!("<{}> needs {from}{needed} here, but has {found}", self.tag()))
                .remedy("separate numbers by spaces, and write no units"))
        };
        self.context.faults.take(numbers.map_err(|fault| fault.at(&value.location)))
    }

    /// The pose that the child `<origin>` gives.
    pub fn origin(&self) -> Pose {
        let Some(origin) = self.child("origin") else { return Pose::identity() };
        origin.check_spelling(&["xyz", "rpy"]);
        let [position, rpy] = ["xyz", "rpy"].map(|name| origin.numbers(name).map_or(Vec3::zero(), Vec3::from));
        match origin.numbers::<4>("quat_xyzw").map(|parts| robsim_base::Quat::from_slice(&parts)) {
            Some(quaternion) if quaternion.norm_squared() > 0.0 => Pose { rotation: quaternion.to_matrix(), position },
            _ => Pose::from_rpy(position, rpy),
        }
    }
}

/// The name of the first element in `text`, found without parsing it.
pub(crate) fn root_tag(mut text: &str) -> Option<&str> {
    loop {
        text = text.split_once('<')?.1;
        if let Some(comment) = text.strip_prefix("!--") {
            text = comment.split_once("-->")?.1;
        } else if !text.starts_with(['!', '?']) {
            return text.split(|letter: char| letter.is_whitespace() || letter == '>' || letter == '/').next();
        }
    }
}
