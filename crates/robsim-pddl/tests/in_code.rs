//! What an executive does: builds problems in code, forbids calls, and follows a plan through the lifted model.

use std::collections::BTreeMap;

use robsim_base::{Faults, Source};
use robsim_pddl::{Atom, Condition, Domain, Failure, Options, Problem, State, Typed};

const DOMAIN: &str = "
(define (domain lamps)
  (:types lamp switch - device)
  (:predicates (on ?d - device) (wired ?s - switch ?l - lamp) (broken ?l - lamp))
  (:functions (total-cost) (stiffness ?s - switch))
  (:action press
    :parameters (?s - switch)
    :precondition (and (not (on ?s)) (forall (?l - lamp) (imply (wired ?s ?l) (not (broken ?l)))))
    :effect (and (on ?s) (forall (?l - lamp) (when (wired ?s ?l) (on ?l))) (increase (total-cost) (stiffness ?s)))))";

fn atom(text: &str) -> Atom {
    let mut words = text.split(' ');
    Atom::new(words.next().unwrap(), words)
}

fn atoms<const N: usize>(texts: [&str; N]) -> State {
    texts.map(atom).into()
}

fn lamps(goal: &str) -> Result<Problem, String> {
    let domain = Domain::read(&Source::new("lamps", DOMAIN), &Faults::default()).unwrap();
    let objects = [("near", "switch"), ("far", "switch"), ("hall", "lamp"), ("porch", "lamp")];
    let state = atoms(["wired near hall", "wired far hall"]);
    let values = BTreeMap::from([(atom("stiffness near"), 0.5), (atom("stiffness far"), 2.0)]);
    Problem::new(
        &domain,
        objects.map(|(name, kind)| Typed::new(name, kind)),
        state,
        values,
        Condition::Atom(atom(goal)),
    )
    .map_err(|fault| fault.cause)
}

#[test]
fn a_forbidden_call_is_planned_around() {
    let problem = lamps("on hall").unwrap();
    let solve = |forbidden| problem.solve(&Options { is_optimal: true, forbidden, ..Options::default() });
    let [first, second] = [atoms([]), atoms(["press near"])].map(|own| solve(own).unwrap());
    assert_eq!((first.calls, first.cost), (vec![atom("press near")], 0.5));
    assert_eq!((second.calls, second.cost), (vec![atom("press far")], 2.0));
    let failure = solve(atoms(["press near", "press far"])).unwrap_err();
    assert_eq!(failure.to_string(), "there is no plan: no actions lead to the goal `(on hall)`");
}

#[test]
fn the_caller_can_cancel() {
    let result = lamps("on hall").unwrap().solve(&Options { goes_on: Some(&|| false), ..Options::default() });
    assert!(matches!(result, Err(Failure::Cancelled)));
}

#[test]
fn names_are_checked() {
    assert_eq!(lamps("on attic").unwrap_err(), "the object `attic` is not declared");
    assert_eq!(lamps("lit hall").unwrap_err(), "the predicate `lit` is not declared");
    assert_eq!(lamps("on hall porch").unwrap_err(), "`on` takes 1 argument, not 2");
}

#[test]
fn the_lifted_model_says_what_a_call_needs_and_does() {
    let (problem, call) = (lamps("on hall").unwrap(), atom("press near"));
    assert!(!problem.holds(problem.state(), problem.goal()));
    assert!(problem.holds(&atoms(["on hall"]), problem.goal()));
    assert_eq!(problem.unmet(problem.state(), &call), None);
    let unmet = |state, call| problem.unmet(&state, &atom(call)).unwrap();
    assert_eq!(unmet(atoms(["on near"]), "press near"), "(not (on near))");
    assert_eq!(
        unmet(atoms(["wired far porch", "broken porch"]), "press far"),
        "(imply (wired far porch) (not (broken porch)))"
    );
    assert_eq!(unmet(atoms([]), "press hall"), "hall - switch");
    assert_eq!(problem.effects(problem.state(), &call), (atoms(["on near", "on hall"]), atoms([])));
    assert_eq!(problem.writes(&call), atoms(["on near", "on hall", "on porch"]));
    let read = atoms(["on near", "wired near hall", "wired near porch", "broken hall", "broken porch"]);
    assert_eq!(problem.reads(&call), read);
    assert!(problem.domain().changes("on") && !problem.domain().changes("wired"));
}

#[test]
fn no_cut_or_swap_of_words_makes_the_reader_or_the_planner_panic() {
    let problem = "(define (problem p) (:domain lamps) (:objects s - switch l - lamp)
        (:init (wired s l) (= (stiffness s) 1)) (:goal (exists (?l - lamp) (on ?l))) (:metric minimize (total-cost)))";
    let spaced = format!("{DOMAIN} | {problem}").replace('(', " ( ").replace(')', " ) ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let (mut rng, mut solved) = (robsim_base::Rng::new(0, "words"), 0);
    for _ in 0..20_000 {
        let mut changed = words.clone();
        let [first, second, kind] = [words.len(), words.len(), 3].map(|count| rng.index(count));
        match kind {
            0 => changed.swap(first, second),
            1 => changed[first] = words[second],
            _ => _ = changed.drain(first..words.len().min(first + second % 8)),
        }
        let (text, faults) = (changed.join(" "), Faults::default());
        let (domain, problem) = text.split_once('|').unwrap_or((&text, ""));
        let domain = Domain::read(&Source::new("domain", domain), &faults);
        match domain.and_then(|own| Problem::read(&own, &Source::new("problem", problem), &faults)) {
            Some(problem) => solved += usize::from(problem.solve(&Options::default()).is_ok()),
            None => assert!(faults.has_errors() && faults.list().iter().all(|own| own.location.is_some()), "{text}"),
        }
    }
    assert!(solved > 100);
}
