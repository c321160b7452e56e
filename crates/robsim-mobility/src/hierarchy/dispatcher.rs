//! Chooses whom a node obeys: its superior, or the last command from the task or from outside.
//!
//! Such a command holds until it is over and the superior has a new one. A stop or a bare sweep holds until the next.
//! A command of the task's that one from outside has put aside is then given again.

use robsim_sim::{Block, Ports, Signal, Stop, Time};

use super::commands::Inbox;
use super::errand::{Errand, Outcome};
use super::{Command, Course, Level, NodeSignals, State};
use crate::{Spot, Unit, periodic};

#[derive(Clone, Copy, PartialEq)]
enum Charge {
    Superior,
    /// With the number of the task's letter, if it is one.
    Outside(Option<f64>),
    Held,
}

#[derive(Clone)]
pub(super) struct Dispatcher {
    name: String,
    period: Time,
    node: NodeSignals,
    superior: Option<Signal>,
    /// Whether the vehicle is on, and for the primitive level its pose.
    is_on: Option<Signal>,
    pose: Option<Signal>,
    orders: Inbox,
    /// The numbers of the last letters in the two mailboxes.
    letters: [f64; 2],
    /// Commands that are not the superior's have negative numbers.
    count: f64,
    charge: Charge,
    /// Where its vehicle truly is.
    position: Option<Signal>,
    errand: Option<Errand>,
    put_aside: Option<f64>,
}

impl Dispatcher {
    pub fn new(unit: Option<&Unit>, node: &NodeSignals, superior: Option<Signal>, step: Time) -> Self {
        let pose = unit.and_then(|own| Some(own.signals.hierarchy.as_ref()?.primitive.pose));
        Self {
            name: format!("the mailbox of {}", super::title(node.level, unit)),
            period: step,
            node: node.clone(),
            superior,
            is_on: unit.map(|own| own.signals.is_on),
            pose: pose.filter(|_| node.level == Level::Primitive),
            orders: Inbox::default(),
            letters: [0.0; 2],
            count: 0.0,
            charge: Charge::Superior,
            position: unit.map(|own| own.signals.pose[0]),
            errand: None,
            put_aside: None,
        }
    }

    fn answer(&mut self, outcome: Outcome, next: Charge, row: &mut [f64]) {
        if let Charge::Outside(Some(letter)) = std::mem::replace(&mut self.charge, next) {
            self.node.answer.write(row, &[letter, outcome as u8 as f64]);
        }
    }

    /// With no `source` it is a stop.
    fn issue(&mut self, source: Option<Signal>, row: &mut [f64]) {
        let command = self.node.command;
        row[command.range()].fill(0.0);
        source.into_iter().for_each(|own| row.copy_within(own.range(), command.start));
        self.count -= 1.0;
        row[command.start] = self.count;
        self.pose.into_iter().for_each(|own| row.copy_within(own.range(), command.start + Course::START));
    }

    fn open(&mut self, mailbox: Signal, letter: Option<f64>, now: Time, row: &mut [f64]) {
        match (self.charge, letter) {
            // Arcs start where the vehicle is, so they cannot be taken up again.
            (Charge::Outside(Some(own)), None) if self.pose.is_none() => {
                (self.put_aside, self.charge) = (Some(own), Charge::Superior)
            }
            (_, Some(_)) => self.put_aside = None,
            _ => {}
        }
        self.answer(Outcome::Replaced, Charge::Outside(letter), row);
        if row[mailbox.start + 1] == Command::RESUME {
            self.issue(None, row);
            self.superior.into_iter().for_each(|own| row.copy_within(own.range(), self.node.command.start));
            return self.answer(Outcome::Done, Charge::Superior, row);
        }
        self.issue(Some(mailbox), row);
        let command = Command::decode(self.node.level, &row[self.node.command.range()]);
        if matches!(&command, Command::Stop) || matches!(&command, Command::Route(own) if own.points.is_empty()) {
            self.answer(Outcome::Done, Charge::Held, row);
        }
        self.errand = Some(Errand::new(command, now));
    }
}

impl Block for Dispatcher {
    periodic!();

    fn ports(&self) -> Ports {
        Ports {
            inputs: self.node.mailboxes.into_iter().chain(self.superior).chain(self.is_on).collect(),
            glances: self.pose.into_iter().chain(self.position).chain([self.node.status]).collect(),
            outputs: vec![self.node.command, self.node.answer],
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        // Before the first step, the vehicle does not yet know where it is.
        for (index, mailbox) in self.node.mailboxes.into_iter().enumerate().filter(|_| now > Time::ZERO) {
            let number = row[mailbox.start];
            if std::mem::replace(&mut self.letters[index], number) != number {
                self.open(mailbox, (index == 0).then_some(number), now, row);
            }
        }
        let (command, status, is_on) =
            (self.node.command, self.node.status, self.is_on.is_none_or(|own| row[own.start] > 0.0));
        if let (Charge::Outside(_), Some(errand)) = (self.charge, &mut self.errand) {
            let at = self.position.map(|own| Spot::from_slice(&row[own.range()]));
            let outcome = errand.judge(State::of(&row[status.range()], row[command.start]), at, now);
            outcome
                .or((!is_on).then_some(Outcome::Off))
                .into_iter()
                .for_each(|own| self.answer(own, Charge::Superior, row));
        }
        if let Some(letter) = self.put_aside.filter(|_| self.charge == Charge::Superior) {
            self.open(self.node.mailboxes[0], Some(letter), now, row);
        }
        if !is_on {
            self.orders = Inbox::default();
            _ = (row[command.start + 1] != 0.0).then(|| self.issue(None, row));
        } else if let Some(superior) = self
            .superior
            .filter(|own| self.orders.fresh(&row[own.range()]).is_some() && self.charge == Charge::Superior)
        {
            row.copy_within(superior.range(), command.start);
        }
        Ok(())
    }
}
