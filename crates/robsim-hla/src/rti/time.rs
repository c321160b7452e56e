//! Conservative time management. A federate is granted a time only once nobody can send it anything for that time.

use std::collections::BTreeMap;

use robsim_base::limits;

use super::execution::Execution;
use super::{Id, Outcome, require};
use crate::protocol::{Callback, Exception, FLOAT_TIME, Handle, MaybeTime};

#[derive(Clone, Copy, Default, PartialEq)]
enum Constraint {
    #[default]
    Off,
    /// Until nobody can send it anything from its past.
    Pending,
    On,
}

#[derive(Default)]
pub(super) struct Clock {
    pub time: f64,
    requested: Option<f64>,
    /// Of one that regulates.
    lookahead: Option<f64>,
    constraint: Constraint,
    is_asynchronous: bool,
    /// By the bits of their stamps, which are not negative, and then as they were sent.
    timed: BTreeMap<(u64, usize), Callback>,
    /// Messages with no stamp wait for its next request, unless it takes them asynchronously.
    held: Vec<Callback>,
}

impl Clock {
    pub fn regulates(&self) -> bool {
        self.lookahead.is_some()
    }

    pub fn is_managed(&self) -> bool {
        self.regulates() || self.constraint != Constraint::Off
    }

    pub fn has_room(&self) -> bool {
        self.timed.len() + self.held.len() < limits::HLA_QUEUE
    }

    /// The earliest stamp that it may yet use.
    fn earliest(&self) -> Option<f64> {
        let from = self.requested.unwrap_or(self.time);
        self.lookahead.map(|own| (from + own).max(from.next_up()))
    }

    pub fn forget(&mut self, gone: &Handle) {
        self.timed.retain(|_, own| !matches!(own, Callback::ReflectWithTime { object, .. } if object == gone));
    }

    fn require_idle(&self) -> Outcome<()> {
        require(self.requested.is_none(), "InTimeAdvancingState", "")
    }
}

impl Execution {
    pub fn encode_time(&self, time: f64) -> Handle {
        if self.time_type == FLOAT_TIME {
            Handle::of_time(time)
        } else {
            Handle { data: (time.ceil() as i64).to_be_bytes().into() }
        }
    }

    /// Whole numbers are taken as far as a float holds them exactly.
    pub fn decode_time(&self, time: &Handle, exception: &str) -> Outcome<f64> {
        let value = match self.time_type {
            FLOAT_TIME => time.as_time(),
            _ => {
                time.data[..].try_into().ok().map(i64::from_be_bytes).filter(|own| *own < 1 << 52).map(|own| own as f64)
            }
        };
        value.filter(|own| own.is_finite() && *own >= 0.0).map(f64::abs).ok_or_else(|| Exception::new(exception, ""))
    }

    pub fn require_ahead(&self, member: Id, stamp: f64) -> Outcome<()> {
        match self.members[&member].clock.earliest().filter(|own| stamp < *own) {
            Some(own) => Err(Exception::new(
                "InvalidLogicalTime",
                format!("{stamp} is before {own}, the federate's time and lookahead"),
            )),
            None => Ok(()),
        }
    }

    /// The earliest stamp that any other may yet use.
    fn horizon(&self, member: Id) -> Option<f64> {
        self.members.iter().filter(|own| *own.0 != member).filter_map(|own| own.1.clock.earliest()).reduce(f64::min)
    }

    pub fn galt(&self, member: Id) -> MaybeTime {
        let time = self.horizon(member);
        MaybeTime { is_valid: time.is_some().into(), time: self.encode_time(time.unwrap_or(0.0)) }
    }

    /// A message, with its stamp if it is to be delivered in their order.
    pub fn post(&mut self, member: Id, mut message: Callback, stamp: Option<f64>) {
        self.counts[1] += 1;
        let (count, clock) = (self.counts[1], &mut self.member(member).clock);
        match (stamp, &mut message) {
            (Some(stamp), Callback::ReflectWithTime { is_received_timed, .. })
                if clock.constraint == Constraint::On =>
            {
                *is_received_timed = 1;
                clock.timed.insert((stamp.to_bits(), count), message);
            }
            _ if clock.constraint == Constraint::On && !clock.is_asynchronous && clock.requested.is_none() => {
                clock.held.push(message)
            }
            _ => self.tell(member, message),
        }
    }

    fn deliver_held(&mut self, member: Id) {
        std::mem::take(&mut self.member(member).clock.held).into_iter().for_each(|own| self.tell(member, own));
    }

    /// With no lookahead it ends. One who begins is moved on to where it can send nobody anything from their past.
    pub fn regulate(&mut self, member: Id, lookahead: Option<&Handle>) -> Outcome<()> {
        let lookahead = lookahead.map(|own| self.decode_time(own, "InvalidLookahead")).transpose()?;
        let constrained = self.members.values().filter(|own| own.clock.constraint == Constraint::On);
        // All who are constrained are short of everybody's earliest stamp, so this leap passes nothing that may yet come.
        let latest = constrained.fold(0.0, |latest, own| own.clock.time.max(latest));
        let clock = &mut self.member(member).clock;
        if lookahead.is_none() {
            require(clock.lookahead.take().is_some(), "TimeRegulationIsNotEnabled", "")?;
        } else {
            require(!clock.regulates(), "TimeRegulationAlreadyEnabled", "").and(clock.require_idle())?;
            let time = clock.time.max(latest);
            (clock.lookahead, clock.time) = (lookahead, time);
            self.deliver_timed(member, time);
            self.tell(member, Callback::RegulationEnabled { time: self.encode_time(time) });
        }
        self.grant();
        Ok(())
    }

    pub fn constrain(&mut self, member: Id) -> Outcome<()> {
        let clock = &mut self.member(member).clock;
        require(clock.constraint != Constraint::On, "TimeConstrainedAlreadyEnabled", "")?;
        require(clock.constraint == Constraint::Off, "RequestForTimeConstrainedPending", "")
            .and(clock.require_idle())?;
        clock.constraint = Constraint::Pending;
        self.grant();
        Ok(())
    }

    pub fn unconstrain(&mut self, member: Id) -> Outcome<()> {
        let clock = &mut self.member(member).clock;
        require(clock.constraint == Constraint::On, "TimeConstrainedIsNotEnabled", "")?;
        clock.constraint = Constraint::Off;
        for mut message in std::mem::take(&mut clock.timed).into_values() {
            if let Callback::ReflectWithTime { is_received_timed, .. } = &mut message {
                *is_received_timed = 0;
            }
            clock.held.push(message);
        }
        self.deliver_held(member);
        self.grant();
        Ok(())
    }

    pub fn deliver_asynchronously(&mut self, member: Id) -> Outcome<()> {
        let was = std::mem::replace(&mut self.member(member).clock.is_asynchronous, true);
        require(!was, "AsynchronousDeliveryAlreadyEnabled", "").map(|()| self.deliver_held(member))
    }

    pub fn request_advance(&mut self, member: Id, time: &Handle) -> Outcome<()> {
        let (time, clock) = (self.decode_time(time, "InvalidLogicalTime")?, &mut self.member(member).clock);
        clock.require_idle().and(require(
            clock.constraint != Constraint::Pending,
            "RequestForTimeConstrainedPending",
            "",
        ))?;
        require(time >= clock.time, "LogicalTimeAlreadyPassed", "")?;
        clock.requested = Some(time);
        self.deliver_held(member);
        self.grant();
        Ok(())
    }

    fn deliver_timed(&mut self, member: Id, until: f64) {
        let timed = &mut self.member(member).clock.timed;
        let later = timed.split_off(&(until.to_bits(), usize::MAX));
        std::mem::replace(timed, later).into_values().for_each(|own| self.tell(member, own));
    }

    /// Lets all go on who can. That moves nobody's earliest stamp, so one round does.
    pub fn grant(&mut self) {
        // Each one's own earliest stamp lies beyond the time that it waits for, so it does not matter that it counts too.
        let horizon = self.members.values().filter_map(|own| own.clock.earliest()).fold(f64::INFINITY, f64::min);
        let is_due = |own: &Clock| match (own.constraint, own.requested) {
            (Constraint::Pending, _) => own.time < horizon,
            (Constraint::On, Some(time)) => time < horizon,
            (_, requested) => requested.is_some(),
        };
        for member in self.members.iter().filter(|own| is_due(&own.1.clock)).map(|own| *own.0).collect::<Vec<_>>() {
            let clock = &mut self.member(member).clock;
            let (was_pending, time) =
                (clock.constraint == Constraint::Pending, clock.requested.take().unwrap_or(clock.time));
            (clock.time, clock.constraint) = (time, if was_pending { Constraint::On } else { clock.constraint });
            self.deliver_timed(member, time);
            let time = self.encode_time(time);
            self.tell(
                member,
                if was_pending { Callback::ConstrainedEnabled { time } } else { Callback::Grant { time } },
            );
        }
    }
}
