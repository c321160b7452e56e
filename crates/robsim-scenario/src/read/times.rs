//! Times, rates and windows, which come to whole steps.

use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{Time, Window};

pub(super) struct Clock {
    pub step: Time,
    pub recording_period: Time,
    pub stated_duration: Option<Time>,
}

impl Clock {
    /// A scenario `is_driving` if it has vehicles and no other robots.
    pub fn read(top: &Table, is_driving: bool, is_live: bool) -> Self {
        // A live run may be long, and so keeps fewer rows.
        let [usual_step, usual_period] = match (is_driving, is_live) {
            (true, _) => [10, 100],
            (_, true) => [1, 10],
            _ => [1, 0],
        }
        .map(|milliseconds| Time(milliseconds * 1_000_000));
        let step = top.read("step", time_step).unwrap_or(usual_step);
        let period = top.read("recording", |field| field.table(&["period"])?.read("period", time));
        Self {
            step,
            recording_period: period.unwrap_or(usual_period).max(step).rounded_up_to(step),
            stated_duration: top.read("duration", time).map(|own| own.rounded_up_to(step)),
        }
    }
}

fn time_step(field: &Field) -> Option<Time> {
    let step = field.positive(Kind::Time)?;
    if !(limits::SHORTEST_STEP..=limits::LONGEST_STEP).contains(&step) {
        let cause =
            format!("`step` must be from {} to {}", seconds(limits::SHORTEST_STEP), seconds(limits::LONGEST_STEP));
        return field.refuse(Diagnostic::error(cause).remedy("the default, \"1 ms\", suits most arms"));
    }
    Some(Time::from_seconds(step))
}

/// A time or a length of time.
pub(super) fn time(field: &Field) -> Option<Time> {
    let time = field.non_negative(Kind::Time)?;
    if time > limits::DURATION {
        return field.refuse(Diagnostic::error(format!(
            "`{}` is beyond the limit of {}",
            field.key(),
            seconds(limits::DURATION)
        )));
    }
    Some(Time::from_seconds(time))
}

/// From the keys `from` and `until`.
pub(super) fn window(table: &Table) -> Window {
    let (from, until) = (table.read("from", time).unwrap_or(Time::ZERO), table.read("until", time));
    if let Some(field) = table.get("until").filter(|_| until.is_some_and(|until| until <= from)) {
        field.note(Diagnostic::error("`until` must be after `from`"));
    }
    Window { from, until }
}

/// The whole steps that come nearest to `length` seconds, with a warning if that is not near.
pub(super) fn whole_steps(field: &Field, length: f64, step: Time) -> Time {
    let whole = Time::from_seconds(length).nearest_whole(step);
    if (whole.seconds() - length).abs() > 1e-3 * length {
        let cause = format!(
            "{} is no whole number of time steps, so {} is used",
            Kind::Time.show(length),
            seconds(whole.seconds())
        );
        field.note(Diagnostic::warning(cause).remedy("set `step` to a time that divides it"));
    }
    whole
}

/// The time between samples.
pub(super) fn period(field: &Field, rate: f64, step: Time) -> Option<Time> {
    if rate * step.seconds() > 1.001 {
        let fault =
            Diagnostic::error(format!("a rate of {} is more than one sample a step", Kind::Frequency.show(rate)));
        return field.refuse(fault.remedy(format!("set `step` to {}", Kind::Time.show(rate.recip()))));
    }
    Some(whole_steps(field, rate.recip().min(limits::DURATION), step))
}

/// The same, from the key `rate`.
pub(super) fn sampling(table: &Table, step: Time) -> Option<Time> {
    table.read("rate", |own| period(own, own.positive(Kind::Frequency)?, step))
}

pub(super) fn check_duration(top: &Table, duration: Time, task_end: Time, step: Time) {
    let field = top.get("duration").or(top.get("task")).unwrap_or(top.whole());
    if duration.0 / step.0 > limits::STEPS || duration.seconds() > limits::DURATION {
        let cause = format!("a run is limited to {:e} steps and {}", limits::STEPS, seconds(limits::DURATION));
        field.note(Diagnostic::error(cause).remedy("shorten the run, or lengthen `step`"));
    } else if duration < task_end {
        let cause = format!(
            "the run ends at {}, but its task goes on to {}",
            seconds(duration.seconds()),
            seconds(task_end.seconds())
        );
        field.note(Diagnostic::warning(cause).remedy("leave `duration` out to run the whole task"));
    }
}
