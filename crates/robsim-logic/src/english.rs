//! A small language that looks like English. A sentence names a predicate by its words and its arguments by theirs, in
//! any order that their sorts make clear. `means(Words, Goal)` adds phrases, and Prolog's own syntax is taken too.

use indexmap::IndexSet;
use robsim_base::display::names;
use robsim_base::{Diagnostic, Source, nearest};

use crate::machine::{Context, is_built_in};
use crate::program::Keeper;
use crate::sorts::Sorts;
use crate::statement::{Statement, calls};
use crate::syntax::{Named, read_one};
use crate::{Engine, Key, Nowhere, Program, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Ask,
    /// Whichever is so: why it holds, or why it does not.
    Why,
    Want,
    Tell,
    Forget,
    Do,
}

/// A sentence, understood.
#[derive(Clone, Debug)]
pub struct Sentence {
    pub mood: Mood,
    pub goal: Term,
    pub names: Vec<String>,
}

impl Sentence {
    pub fn text(&self) -> String {
        Named(&self.goal, &self.names).to_string()
    }
}

const OPENINGS: [(&str, Mood); 18] = [
    ("why not", Mood::Why),
    ("why", Mood::Why),
    ("explain", Mood::Why),
    ("make sure", Mood::Want),
    ("make", Mood::Want),
    ("i want", Mood::Want),
    ("achieve", Mood::Want),
    ("goal", Mood::Want),
    ("put", Mood::Want),
    ("get", Mood::Want),
    ("move", Mood::Want),
    ("place", Mood::Want),
    ("bring", Mood::Want),
    ("assume", Mood::Tell),
    ("remember", Mood::Tell),
    ("forget", Mood::Forget),
    ("run", Mood::Do),
    ("do", Mood::Do),
];
const QUESTIONS: [&str; 7] = ["what", "which", "who", "where", "whom", "anything", "any"];
const FILLERS: &str = "a an the is are was were be been being am do does did has have had of in into at to on onto with by \
    for from as it its there that this please now sure s can you me tell show list still than";
const COURTESIES: [&str; 3] = ["can you ", "could you ", "please "];
/// "Where" and "to" stand for any of these.
const PLACES: [&str; 3] = ["in", "at", "on"];
const NEGATIONS: [&str; 3] = ["not", "no", "never"];

/// Whether `word` is `part`, or a form of it.
fn is_form_of(word: &str, part: &str) -> bool {
    let stem = |own: &str| {
        let bare = ["ing", "ed", "es", "s", "e"]
            .iter()
            .find_map(|ending| own.strip_suffix(ending).filter(|own| own.len() > 2));
        bare.unwrap_or(own).to_owned()
    };
    word == part || stem(word) == stem(part) || (word.strip_suffix("to") == Some(part) && ["in", "on"].contains(&part))
}

fn is_article(word: &str) -> bool {
    ["a", "an", "some"].contains(&word)
}

struct Reader<'a> {
    program: &'a mut Program,
    sorts: Sorts,
    things: IndexSet<Term>,
    keys: Vec<Key>,
    names: Vec<String>,
    /// Of the clause before, for one that has none of its own.
    subject: Option<Term>,
}

/// `tasks` is what can be done, each with its number of arguments. `things` are known beside the program's own.
pub fn understand(text: &str, engine: &Engine, tasks: &[Key], things: &[Term]) -> Result<Sentence, Diagnostic> {
    let text = text.trim().trim_start_matches("?-").trim_start();
    let text = COURTESIES.iter().fold(text, |text, own| after(text, own).unwrap_or(text));
    let opening = OPENINGS.iter().find_map(|&(own, mood)| {
        let rest = after(text, own)?;
        rest.starts_with([' ', ':', ',']).then(|| (mood, rest.trim_start_matches([' ', ':', ','])))
    });
    let (mood, rest) = opening.unwrap_or((Mood::Ask, text));
    let (rest, mut program) = (rest.trim_end_matches(['?', ' ']), engine.program.clone());
    let is_spoken =
        |key: &Key| program.get(*key).is_some_and(|own| !own.is_given || !matches!(own.keeper, Keeper::Clauses));
    let keys: Vec<Key> = if mood == Mood::Do { tasks.to_vec() } else { program.keys().filter(is_spoken).collect() };
    let is_known =
        |own: &Term| own.key().is_some_and(|own| keys.contains(&own) || is_built_in(own) || program.get(own).is_some());
    let has_signs = rest.contains(['(', '=', '<', '>', '[', '\\', ';']);
    match read_one(&Source::new("the sentence", rest)) {
        Ok(own) if has_signs || (is_known(&own.term) && is_calculable(&own.term)) => {
            return Ok(Sentence { mood, goal: own.term, names: own.names });
        }
        Err(fault) if has_signs => return Err(fault),
        _ => {}
    }
    let (things, sorts) = (things.iter().cloned().chain(atoms(&program)).collect(), Sorts::new(&program));
    let mut reader = Reader { program: &mut program, sorts, things, keys, names: Vec::new(), subject: None };
    if let Some(own) = reader.phrase(&words(text))? {
        let inner = [("goal", Mood::Want), ("do", Mood::Do), ("assert", Mood::Tell)]
            .into_iter()
            .find(|name| own.parts().0 == name.0 && own.arguments().len() == 1);
        let (mood, goal) = inner.map_or((mood, own.clone()), |name| (name.1, own.arguments()[0].clone()));
        return Ok(Sentence { mood, goal, names: reader.names });
    }
    let all = words(rest);
    let goals = all.split(|own| own == "and").map(|own| reader.clause(own, mood)).collect::<Result<Vec<_>, _>>()?;
    Ok(Sentence { mood, goal: Term::all_of(goals), names: reader.names })
}

fn after<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    text.get(opening.len()..).filter(|_| text[..opening.len()].eq_ignore_ascii_case(opening))
}

/// `is` is an operator too, so that "valve is open" would read as a sum.
fn is_calculable(term: &Term) -> bool {
    !matches!(term.parts(), ("is", [left, right]) if left.as_atom().is_some() || right.as_atom().is_some_and(|own| !["pi", "e"].contains(&own) && !own.starts_with(|own: char| own.is_ascii_digit())))
}

fn words(text: &str) -> Vec<String> {
    let spelt_out =
        [("’", "'"), ("can't", "can not"), ("cannot", "can not"), ("won't", "not"), ("n't", " not"), ("'", " ")];
    let text = spelt_out.iter().fold(text.to_lowercase(), |text, (short, long)| text.replace(short, long));
    let words = text.split(|own: char| !own.is_alphanumeric() && !"_-.".contains(own));
    words.map(|own| own.trim_end_matches('.').to_owned()).filter(|own| !own.is_empty()).collect()
}

/// Those that stand as arguments anywhere.
fn atoms(program: &Program) -> Vec<Term> {
    let mut all: Vec<Term> = program.choices.values().flat_map(|own| own.0.clone()).collect();
    let mut note = |goal: &Term| {
        for argument in goal.arguments().iter().filter(|_| goal.parts().0 != "means") {
            argument.walk(&mut |own| {
                all.extend(own.as_atom().map(|_| own.clone()));
                true
            });
        }
    };
    for clause in program.clauses() {
        match Statement::new(clause, program) {
            Some(rule) => rule
                .heads
                .iter()
                .chain(&rule.conditions)
                .chain(&rule.actions)
                .for_each(|own| calls(own, &mut |own, _| note(own))),
            None => note(&clause.head),
        }
    }
    all
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' '], "")
}

impl Reader<'_> {
    fn thing(&self, words: &[String]) -> Option<Term> {
        let number =
            read_one(&Source::new("", words.concat())).ok().map(|own| own.term).filter(|own| own.as_number().is_some());
        let wanted = plain(&words.concat());
        number
            .filter(|_| words.len() == 1)
            .or_else(|| self.things.iter().find(|own| plain(&own.text()) == wanted).cloned())
    }

    fn variable(&mut self, word: &str) -> Term {
        let name = {
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            first.to_uppercase() + rest
        };
        self.names.push(if self.names.contains(&name) { format!("{name}{}", self.names.len() + 1) } else { name });
        Term::Variable(self.names.len() as u32 - 1)
    }

    /// By `means/2`, with or without the articles.
    fn phrase(&mut self, words: &[String]) -> Result<Option<Term>, Diagnostic> {
        const STEPS: u64 = 100_000;
        if self.program.get(Key::new("means", 2)).is_none() {
            return Ok(None);
        }
        for skipped in [&[][..], &["the", "a", "an", "please"]] {
            let kept = words.iter().filter(|own| !skipped.contains(&own.as_str()));
            let items = kept.map(|own| self.thing(std::slice::from_ref(own)).unwrap_or_else(|| Term::atom(own)));
            let asked = Term::new("means", [Term::list(items.collect()), Term::Variable(0)]);
            if let Some(goal) = Context::new(self.program, &Nowhere, STEPS).first(&Term::Variable(0), &asked)? {
                let goal = goal.canonical();
                let variables: Vec<Term> = (0..goal.width()).map(|_| self.variable("what")).collect();
                return Ok(Some(goal.filled(&variables)));
            }
        }
        Ok(None)
    }

    fn clause(&mut self, words: &[String], mood: Mood) -> Result<Term, Diagnostic> {
        let is_negated = words.iter().any(|own| NEGATIONS.contains(&own.as_str())) && mood != Mood::Why;
        let goal = match self.phrase(words)? {
            Some(own) => return Ok(own),
            None => {
                let known = self.names.clone();
                let tries = self.keys.clone().into_iter().filter_map(|key| {
                    self.names.clone_from(&known);
                    self.around(key, words, mood).map(|own| (own, self.names.clone()))
                });
                let best = tries.collect::<Vec<_>>().into_iter().rev().max_by_key(|own| own.0.0);
                let ((_, goal), names) = best.ok_or_else(|| self.puzzle(words))?;
                self.names = names;
                goal
            }
        };
        let (last, kinds) =
            goal.conjuncts().split_last().map(|own| (own.0.clone(), own.1.to_vec())).unwrap_or((goal, Vec::new()));
        let asked = last.arguments().iter().find(|own| own.is_variable());
        self.subject = asked
            .filter(|_| words.iter().any(|own| QUESTIONS.contains(&own.as_str())))
            .or(last.arguments().first())
            .cloned();
        Ok(Term::all_of(kinds.into_iter().chain([if is_negated { last.negated() } else { last }]).collect::<Vec<_>>()))
    }

    /// The reading in which `key` is what the words are about, with how well it fits.
    fn around(&mut self, key: Key, words: &[String], mood: Mood) -> Option<(i64, Term)> {
        let is_filler = |own: &str| FILLERS.split_whitespace().chain(NEGATIONS).any(|filler| filler == own);
        if matches!(self.program.get(key).map(|own| &own.keeper), Some(Keeper::Deed)) && mood != Mood::Do {
            return None;
        }
        let (mut left, name) = (words.to_vec(), key.0.to_lowercase());
        let (mut score, parts) =
            (0, if words.contains(&name) { vec![&*name] } else { name.split(['_', '-']).collect() });
        let (mut verb, is_about_place) = (0, words.iter().any(|own| own == "where" || own == "to"));
        for part in parts {
            match left.iter().position(|own| is_form_of(&own.replace('-', "_"), part)) {
                Some(index) if mood == Mood::Want && index > 0 && is_article(&left[index - 1]) => return None,
                Some(index) => {
                    score += if is_filler(part) { 2 } else { 10 } + index as i64 / 2;
                    score -= i64::from(index > 0 && is_article(&left[index - 1]));
                    (verb, _) = (index, left.remove(index));
                }
                None if is_about_place && PLACES.contains(&&*name) => (score, verb) = (1, left.len()),
                None if is_filler(part) => {}
                None => return None,
            }
        }
        let (mut given, mut asked, mut kinds, mut rest) = (Vec::new(), Vec::new(), Vec::new(), &left[..]);
        let mut has_subject = false;
        while let [word, after @ ..] = rest {
            let is_before_verb = left.len() - rest.len() < verb;
            let kind_of = |word: &String| {
                self.keys.iter().copied().find(|own| own.1 == 1 && *own != key && is_form_of(word, &own.0))
            };
            let longest = (1..=rest.len().min(3)).rev().find_map(|own| Some((own, self.thing(&rest[..own])?)));
            let (kind, next_kind, mut taken) = (kind_of(word), after.first().and_then(kind_of), 1);
            let is_any = is_article(word) && next_kind.is_some() && (mood == Mood::Want || is_before_verb);
            if QUESTIONS.contains(&word.as_str()) || is_any {
                has_subject |= next_kind.is_some();
                asked.push((given.len(), self.variable(next_kind.map_or(word, |own| own.0.as_str()))));
                kinds.extend(next_kind.map(|own| Term::with_name(own.0, [asked[asked.len() - 1].1.clone()])));
                taken += usize::from(next_kind.is_some());
            } else if let Some((count, thing)) = longest.filter(|own| {
                own.0 > 1 || !is_filler(word) || (0..key.1).any(|index| self.sorts.fits(key, index, &own.1))
            }) {
                // In "what does p feed", the word that asks is the object.
                asked.iter_mut().filter(|_| is_before_verb && given.is_empty()).for_each(|own| own.0 = key.1);
                has_subject |= is_before_verb;
                given.push(thing);
                taken = count;
            } else if !is_filler(word)
                && (kind.is_none() || after.first().and_then(|own| self.thing(std::slice::from_ref(own))).is_none())
            {
                return None;
            }
            rest = &rest[taken..];
        }
        if let Some(subject) = self.subject.clone().filter(|_| !has_subject && given.len() + asked.len() < key.1) {
            given.insert(0, subject);
            asked.iter_mut().for_each(|own| own.0 += 1);
        }
        let fewest = match mood {
            Mood::Ask | Mood::Why | Mood::Forget => 0,
            Mood::Want => key.1.saturating_sub(asked.len()),
            Mood::Tell | Mood::Do => key.1,
        };
        if score == 0 || given.len() + asked.len() > key.1 || given.len() < fewest || key.1 > 6 {
            return None;
        }
        let (fit, places) = self.arrange(key, &given, &asked.iter().map(|own| own.0).collect::<Vec<_>>());
        let lacking = (key.1 - given.len() - asked.len()) as i64;
        let mut unknown = asked.into_iter().map(|own| own.1);
        let arguments: Vec<Term> = (0..key.1)
            .map(|index| match places.iter().position(|&own| own == index) {
                Some(own) => given[own].clone(),
                None => unknown.next().unwrap_or_else(|| self.variable("what")),
            })
            .collect();
        kinds.push(Term::with_name(key.0, arguments));
        Some((score + fit / 10 - lacking, Term::all_of(kinds)))
    }

    /// The argument that each of `given` goes to: one whose sort it is of, and else in the order in which they came.
    /// `questions` says how many of them came before each word that asks.
    fn arrange(&self, key: Key, given: &[Term], questions: &[usize]) -> (i64, Vec<usize>) {
        let mut all: Vec<(i64, Vec<usize>)> = vec![(0, Vec::new())];
        for (index, value) in given.iter().enumerate() {
            let spoken = index + questions.iter().filter(|&&own| own <= index).count();
            let longer = all.iter().flat_map(|(score, taken)| {
                (0..key.1).filter(|own| !taken.contains(own)).map(move |own| {
                    let fit = 10 * i64::from(self.sorts.fits(key, own, value)) + i64::from(own == spoken);
                    (score + fit, [&taken[..], &[own]].concat())
                })
            });
            all = longer.collect();
        }
        all.into_iter().rev().max_by_key(|own| own.0).unwrap_or_default()
    }

    /// What was not understood.
    fn puzzle(&self, words: &[String]) -> Diagnostic {
        let parts = || self.keys.iter().flat_map(|own| own.0.as_str().split(['_', '-']).chain([own.0.as_str()]));
        let things = || self.things.iter().filter_map(Term::as_atom);
        let is_known = |word: &String| {
            let mut known = FILLERS.split_whitespace().chain(QUESTIONS).chain(NEGATIONS).chain(parts());
            known.any(|own| is_form_of(word, own))
                || (1..=3).flat_map(|own| words.windows(own)).any(|own| own.contains(word) && self.thing(own).is_some())
        };
        let (sentence, unknown) = (words.join(" "), words.iter().filter(|own| !is_known(own)).collect::<Vec<_>>());
        let is_named =
            |key: &&Key| key.0.split('_').any(|part| part.len() > 2 && words.iter().any(|own| is_form_of(own, part)));
        let named: Vec<String> = self.keys.iter().filter(is_named).map(ToString::to_string).collect();
        let all = || {
            format!(
                "what can be spoken of: {}",
                names(
                    self.keys
                        .iter()
                        .filter(|own| !["forward_rule", "case", "means"].contains(&own.0.as_str()))
                        .take(40)
                        .map(ToString::to_string)
                )
            )
        };
        match (unknown.first(), &named[..]) {
            (Some(first), _) => {
                Diagnostic::error(format!("I did not understand {} in \"{sentence}\"", names(&unknown))).remedy(
                    nearest(first, parts().chain(things())).map_or_else(all, |own| format!("did you mean `{own}`?")),
                )
            }
            (None, []) => Diagnostic::error(format!("I did not understand what \"{sentence}\" is about")).remedy(all()),
            (None, _) => {
                Diagnostic::error(format!("I did not understand \"{sentence}\": it names too many things, or too few"))
                    .remedy(format!("the number after the `/` says how many: {}", names(&named)))
            }
        }
    }
}
