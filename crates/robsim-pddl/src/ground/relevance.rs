//! Works back from the goal, and drops the operators and facts that no plan needs.

use crate::rows::Rows;
use crate::task::{Change, Derived, Fact, Task};

/// A fact with the value that it is wanted to have, as one number.
fn wish(fact: Fact, value: bool) -> u32 {
    2 * fact + u32::from(value)
}

pub fn pruned(task: &Task) -> Task {
    let changes = task.changes.numbered().map(|(operator, change)| (wish(change.atom, change.adds), operator));
    let granting = Rows::grouped(2 * task.atom_count, changes);
    let (mut is_wished, mut is_useful) = (vec![false; 2 * task.fact_count()], vec![false; task.costs.len()]);
    let mut waiting: Vec<(Fact, bool)> = task.goal.iter().map(|&fact| (fact, true)).collect();
    while let Some((fact, value)) = waiting.pop() {
        if std::mem::replace(&mut is_wished[wish(fact, value) as usize], true) {
            continue;
        }
        if let Some(derived) = (fact as usize).checked_sub(task.atom_count).map(|index| &task.derived[index]) {
            waiting.extend(derived.parts().iter().map(|&part| (part, value != matches!(derived, Derived::Not(_)))));
            continue;
        }
        for &operator in &granting[wish(fact, value)] {
            if !std::mem::replace(&mut is_useful[operator as usize], true) {
                let required = task.preconditions[operator].iter().filter(|&&own| !is_wished[wish(own, true) as usize]);
                waiting.extend(required.map(|&own| (own, true)));
                // An effect may have to be brought about, or avoided.
                let conditions = task.changes[operator].iter().filter_map(|change| change.condition);
                waiting.extend(conditions.flat_map(|own| [(own, true), (own, false)]));
            }
        }
    }
    restricted(task, &is_wished.chunks(2).map(|both| both[0] || both[1]).collect::<Vec<_>>(), &is_useful)
}

fn restricted(task: &Task, keeps_fact: &[bool], keeps_operator: &[bool]) -> Task {
    let count_before = |count: &mut Fact, &is_kept: &bool| Some(std::mem::replace(count, *count + Fact::from(is_kept)));
    let numbers: Vec<Fact> = keeps_fact.iter().scan(0, count_before).collect();
    let (is_kept, number) = (|fact: Fact| keeps_fact[fact as usize], |fact: Fact| numbers[fact as usize]);
    let renumbered = |facts: &[Fact]| facts.iter().copied().filter(|&own| is_kept(own)).map(number).collect();
    let derived = task.derived_facts().filter(|(fact, _)| is_kept(*fact)).map(|(_, derived)| match derived {
        Derived::Not(atom) => Derived::Not(number(*atom)),
        Derived::All(parts) => Derived::All(renumbered(parts)),
        Derived::Any(parts) => Derived::Any(renumbered(parts)),
    });
    let mut kept = Task {
        atom_count: keeps_fact[..task.atom_count].iter().filter(|&&own| own).count(),
        derived: derived.collect(),
        start: renumbered(&task.start),
        goal: renumbered(&task.goal),
        ..Task::default()
    };
    for operator in task.operators().filter(|&own| keeps_operator[own as usize]) {
        kept.preconditions.push(task.preconditions[operator].iter().copied().map(number));
        let changes = task.changes[operator].iter().filter(|change| is_kept(change.atom));
        kept.changes.push(changes.map(|own| Change {
            atom: number(own.atom),
            condition: own.condition.map(number),
            ..*own
        }));
        kept.costs.push(task.costs[operator as usize]);
        kept.calls.push(task.calls[operator].iter().copied());
    }
    kept
}
