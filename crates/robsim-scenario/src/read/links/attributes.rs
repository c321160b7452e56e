//! `[federation.objects.NAME]`: attributes as signals, by input, output and through nodes.

use robsim_base::Diagnostic;
use robsim_base::display::count;
use robsim_base::units::{self, Kind};
use robsim_formats::toml_file::Field;
use robsim_hla::Node;
use robsim_hla::fom::{Content, Encoding, Fom};
use robsim_sim::{Shape, Signal};

use super::{Context, declare};
use crate::links::{Feed, LinkTerms, Sent, Shared, Taken};
use crate::read::blocks::signal;
use crate::read::{check_name, one_or_several};

/// The objects that a scenario has to do with, while they are read.
pub(super) struct Objects<'a, 'c> {
    pub fom: &'a Fom,
    pub context: &'a mut Context<'c>,
    pub links: &'a mut LinkTerms,
    pub all: Vec<Shared>,
}

impl Objects<'_, '_> {
    pub fn declare(&mut self, field: &Field, path: &str, shape: Shape) -> Signal {
        declare(field, &mut self.context.wiring.table, format!("federation/{path}"), shape)
    }

    /// Its place among all, where it is added if it is new.
    pub fn named(&mut self, field: &Field, name: &str, class: &str) -> Option<usize> {
        let (class, known) =
            (field.take(self.fom.find_class(class))?, self.all.iter().position(|own| own.name == name));
        if let Some(other) = known.map(|own| self.all[own].class).filter(|own| *own != class) {
            return field.refuse(Diagnostic::error(format!(
                "`{name}` is of the class `{}` elsewhere",
                self.fom.classes[other].name
            )));
        } else if known.is_none() {
            let is_there = self.declare(field, &format!("{name}/is_there"), Shape::Scalar(Kind::Number));
            self.all.push(Shared {
                name: name.into(),
                class,
                is_own: None,
                is_drawn: false,
                is_there,
                sent: Vec::new(),
                taken: Vec::new(),
            });
        }
        known.or(Some(self.all.len() - 1))
    }

    pub fn attribute(&self, field: &Field, object: usize, name: &str) -> Option<usize> {
        field.take(self.fom.find_attribute(self.all[object].class, name))
    }

    fn kinds(&self, field: &Field, attribute: usize) -> Option<Vec<Kind>> {
        match self.fom.encoding(attribute) {
            Encoding::Numbers(all) => {
                if let Some(unit) = all.iter().find_map(|own| own.unknown_unit.as_ref()) {
                    let doubt = Diagnostic::warning(format!(
                        "the FOM's unit `{unit}` is not known, so numbers pass as they are"
                    ));
                    field.note(
                        doubt.remedy("to have them converted, add its symbol in brackets, as in `turn rate (deg/s)`"),
                    );
                }
                Some(all.iter().map(|own| own.kind).collect())
            }
            _ => field.refuse(
                Diagnostic::error(format!(
                    "`{}` is no fixed set of numbers, so no signal can hold it",
                    self.fom.attributes[attribute].name
                ))
                .remedy("`robsim.Federate` in Python takes texts and bytes too"),
            ),
        }
    }

    /// `federation/OBJECT/ATTRIBUTE`.
    pub fn own_signal(&mut self, field: &Field, object: usize, attribute: usize) -> Option<Signal> {
        let path = format!("{}/{}", self.all[object].name, self.fom.attributes[attribute].name);
        let kinds = self.kinds(field, attribute)?;
        let shape = match (kinds.len(), if kinds.iter().all(|own| *own == kinds[0]) { kinds[0] } else { Kind::Number })
        {
            (1, kind) => Shape::Scalar(kind),
            (3, kind) => Shape::Vector(kind),
            (count, kind) => Shape::List(kind, count),
        };
        let known = self.context.wiring.table.find(&format!("federation/{path}")).map(|own| own.signal()).ok();
        Some(known.unwrap_or_else(|| self.declare(field, &path, shape)))
    }

    /// The attribute's own signal, as an input.
    pub fn input(&mut self, field: &Field, object: usize, name: &str) -> Option<Signal> {
        let attribute = self.attribute(field, object, name)?;
        let signal = self.own_signal(field, object, attribute)?;
        if self.all[object].taken.iter().all(|own| own.signals != [signal]) {
            self.take(field, object, Taken { attribute, signals: vec![signal], is_owned: None });
        }
        Some(signal)
    }

    fn take(&mut self, field: &Field, object: usize, taken: Taken) {
        self.links.fed.extend(taken.signals.iter().map(|&own| (own, field.location().clone())));
        self.all[object].taken.push(taken);
    }

    pub fn send(&mut self, field: &Field, object: usize, sent: Sent) {
        let Shared { name, sent: all, .. } = &mut self.all[object];
        if all.iter().any(|own| own.attribute == sent.attribute) {
            field.note(Diagnostic::error(format!(
                "`{}` of `{name}` is sent twice",
                self.fom.attributes[sent.attribute].name
            )));
        }
        all.push(sent);
    }

    /// The signal that says whether this federate owns the attribute.
    pub fn ownership(&mut self, field: &Field, object: usize, attribute: usize) -> Option<Signal> {
        let path = format!("{}/owns/{}", self.all[object].name, self.fom.attributes[attribute].name);
        Some(self.declare(field, &path, Shape::Scalar(Kind::Number)))
    }

    pub fn read(&mut self, field: &Field) -> Option<()> {
        check_name(field, field.location())?;
        let table = field.table(&["class", "own", "input", "output", "through"])?;
        let class = table.require("class", "\"UGV\"")?;
        let object = self.named(&class, field.key(), class.text()?)?;
        self.all[object].is_own = table.read("own", Field::flag).or(self.all[object].is_own);
        for (key, node) in [("input", Node::Input), ("output", Node::Output), ("through", Node::Through)] {
            match table.get(key) {
                Some(all) if all.is_table() => {
                    all.entries()?.iter().for_each(|(own, _)| _ = self.map(own, (object, node), own.key(), Some(own)));
                }
                all => one_or_several(all)
                    .iter()
                    .for_each(|own| _ = own.text().map(|name| self.map(own, (object, node), name, None))),
            }
        }
        Some(())
    }

    /// With nothing `given`, the attribute has a signal of its own.
    fn map(&mut self, field: &Field, (object, node): (usize, Node), name: &str, given: Option<&Field>) -> Option<()> {
        let attribute = self.attribute(field, object, name)?;
        let feed = match given {
            Some(own) => self.feed(own, attribute, node == Node::Output)?,
            None if node == Node::Input => return self.input(field, object, name).map(drop),
            None => Feed::Signals(vec![self.own_signal(field, object, attribute)?]),
        };
        if let (Feed::Signals(signals), false) = (&feed, node == Node::Output) {
            let is_owned = (node == Node::Through).then(|| self.ownership(field, object, attribute)).flatten();
            self.take(field, object, Taken { attribute, signals: signals.clone(), is_owned });
        }
        _ = (node != Node::Input).then(|| self.send(field, object, Sent { attribute, node, feed }));
        Some(())
    }

    fn feed(&self, field: &Field, attribute: usize, may_be_constant: bool) -> Option<Feed> {
        if may_be_constant && matches!(self.fom.encoding(attribute), Encoding::Text(_)) {
            return Some(Feed::Constant(Content::Text(field.text()?.into())));
        }
        let (kinds, items, table) =
            (self.kinds(field, attribute)?, one_or_several(Some(*field)), &self.context.wiring.table);
        let is_constant = |own: &Field| {
            !own.is_text()
                || own.text().is_some_and(|own| signal(own, table).is_err() && units::number_and_unit(own).is_ok())
        };
        let check = |given: usize| {
            let fault = || {
                Diagnostic::error(format!(
                    "`{}` has {}, and this gives {given}",
                    field.key(),
                    count(kinds.len(), "number")
                ))
            };
            field.take((given == kinds.len()).then_some(()).ok_or_else(fault))
        };
        if may_be_constant && items.iter().all(is_constant) {
            check(items.len())?;
            let numbers = items.iter().zip(&kinds).map(|(own, &kind)| own.quantity(kind));
            return Some(Feed::Constant(Content::Numbers(numbers.collect::<Option<_>>()?)));
        }
        let signals: Vec<Signal> =
            items.iter().map(|own| own.take(signal(own.text()?, table))).collect::<Option<_>>()?;
        check(signals.iter().map(|own| own.width).sum())?;
        let channels = signals.iter().flat_map(|own| own.range()).map(|own| table.channel_at(own));
        let mut pairs = channels.zip(&kinds).filter_map(|(own, kind)| Some((own?, kind.unit())));
        match pairs.find(|(own, unit)| ![own.kind.unit(), *unit].contains(&"") && own.kind.unit() != *unit) {
            Some((own, unit)) => field.refuse(Diagnostic::error(format!(
                "`{}` is in {}, and `{}` in {unit}",
                own.path,
                own.kind.unit(),
                field.key()
            ))),
            None => Some(Feed::Signals(signals)),
        }
    }
}
