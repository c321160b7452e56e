//! Rules that can hold at once, and whose conclusions rule each other out.

use robsim_base::Diagnostic;

use super::{Auditor, Verdict, denied, stands_alone, when};
use crate::Term;
use crate::statement::Statement;

fn same(first: &[Term], second: &[Term]) -> Term {
    Term::new("=", [Term::list(first.to_vec()), Term::list(second.to_vec())])
}

/// What an action asserts, or retracts.
fn subject<'a>(action: &'a Term, verb: &str) -> Option<&'a Term> {
    action.arguments().first().filter(|_| action.parts().0.starts_with(verb))
}

/// A rule that takes out a fact of the kind that it has matched is moving on, and contradicts nothing by that.
fn moves_on(rule: &Statement, fact: &Term) -> bool {
    let mut retracted = rule.actions.iter().filter_map(|own| subject(own, "retract"));
    retracted.any(|own| own.key() == fact.key()) && fact.key().is_some_and(|own| rule.asked().contains(&own))
}

impl Auditor {
    pub(super) fn find_contradictions(&mut self) {
        let rules: Vec<Statement> = self.rules.iter().map(|own| own.0.clone()).filter(stands_alone).collect();
        for (index, rule) in rules.iter().enumerate() {
            for goal in rule.actions.iter().filter_map(denied) {
                let both = Term::all_of([rule.body(), goal.clone()]);
                let Verdict::Witness(situation, found) = self.search(false, &mut |own| own.first(&goal, &both)) else {
                    continue;
                };
                let what = match found.as_atom() {
                    Some("true") => "is broken".into(),
                    _ => format!("denies `{}`, which holds", situation.describe(&found).0),
                };
                let cause = format!("a contradiction: {} {what} {}", rule.title(), when(&situation));
                self.findings.faults.push(rule.place(Diagnostic::error(cause)));
            }
            rules[..index].iter().for_each(|earlier| self.compare([earlier, rule]));
        }
    }

    fn compare(&mut self, rules @ [earlier, later]: [&Statement; 2]) {
        let width = earlier.clause.width;
        for first in earlier.heads.iter().chain(&earlier.actions) {
            for second in later.heads.iter().chain(&later.actions) {
                let Some([before, after]) = self.clash(rules, [first, second]) else { continue };
                let goal = Term::all_of([before, earlier.body(), later.body().shifted(width), after]);
                let pair = Term::new("pair", [first.clone(), second.shifted(width)]);
                let Verdict::Witness(situation, found) = self.search(false, &mut |own| own.first(&pair, &goal)) else {
                    continue;
                };
                let [first, second] = [0, 1].map(|own| situation.describe(&found.arguments()[own]).0);
                let (ours, theirs, when) = (later.title(), earlier.title_with_line(), when(&situation));
                let cause = format!("a contradiction: {ours} gives `{second}`, and {theirs} gives `{first}`, {when}");
                return self.findings.faults.push(later.place(Diagnostic::error(cause)));
            }
        }
    }

    /// If two conclusions may rule each other out, what must hold for that, before their rules' conditions and after.
    /// The variables of the second rule come after those of the first.
    fn clash(&self, rules: [&Statement; 2], [first, second]: [&Term; 2]) -> Option<[Term; 2]> {
        let (width, names) = (rules[0].clause.width, [first, second].map(|own| own.parts().0));
        let undoes = |a: &str, b: &str| {
            (a.starts_with("assert") && b.starts_with("retract")) || (a, b) == ("enabled", "disabled")
        };
        let is_moving_on = |fact: &Term| rules.iter().any(|own| moves_on(own, fact));
        if undoes(names[0], names[1]) || undoes(names[1], names[0]) {
            let before = same(first.arguments(), second.shifted(width).arguments());
            return (!first.arguments().iter().any(is_moving_on)).then(|| [before, Term::atom("true")]);
        }
        let [ours, theirs] = [first, second].map(|own| subject(own, "assert").unwrap_or(own));
        let key = ours.key().filter(|&own| Some(own) == theirs.key() && self.program.choices.contains_key(&own))?;
        let theirs = theirs.shifted(width);
        let ((ours_value, ours_about), (theirs_value, theirs_about)) =
            (ours.arguments().split_last()?, theirs.arguments().split_last()?);
        let is_apart =
            ours_about.iter().zip(theirs_about).any(|own| own.0.is_ground() && own.1.is_ground() && own.0 != own.1);
        if is_apart || ours_value == theirs_value || is_moving_on(ours) {
            return None;
        }
        let mut after = vec![Term::new("\\==", [ours_value.clone(), theirs_value.clone()])];
        // A cut may keep a clause from ever giving its answer.
        let any = Term::Variable(width + rules[1].clause.width);
        let asked = Term::with_name(key.0, ours_about.iter().cloned().chain([any.clone()]));
        for (_, value) in rules.iter().zip([ours_value, theirs_value]).filter(|own| !own.0.is_forward()) {
            after
                .push(Term::all_of([asked.clone(), Term::new("==", [any.clone(), value.clone()])]).negated().negated());
        }
        Some([same(ours_about, theirs_about), Term::all_of(after)])
    }
}
