//! PDDL text becomes a domain or a problem.

mod domain;
mod formulas;
pub(crate) mod names;
mod problem;
mod tree;

use robsim_base::{Diagnostic, Faults, Source, suggest};

use tree::Node;

type Read<T> = Result<T, Diagnostic>;

/// A flag alone does no harm. What it stands for is refused where it is used, if it is not supported.
const REQUIREMENTS: [&str; 23] = [
    ":strips",
    ":typing",
    ":negative-preconditions",
    ":disjunctive-preconditions",
    ":equality",
    ":existential-preconditions",
    ":universal-preconditions",
    ":quantified-preconditions",
    ":conditional-effects",
    ":adl",
    ":action-costs",
    ":fluents",
    ":numeric-fluents",
    ":object-fluents",
    ":durative-actions",
    ":duration-inequalities",
    ":continuous-effects",
    ":derived-predicates",
    ":domain-axioms",
    ":timed-initial-literals",
    ":preferences",
    ":constraints",
    ":time",
];

/// A file's `(define (KIND NAME) SECTION ...)`.
struct Definition<'a> {
    name: &'a str,
    header: &'a Node<'a>,
    sections: &'a [Node<'a>],
}

impl<'a> Definition<'a> {
    fn of(kind: &str, source: &Source, forms: &'a [Node<'a>]) -> Read<Self> {
        let form = format!("a {kind} is written `(define ({kind} NAME) ...)`");
        // Early competitions' files open with a line of Lisp.
        let mut forms = forms.iter().filter(|own| own.head() != Some("in-package"));
        let Some(whole) = forms.next() else {
            return Err(Diagnostic::error(format!("there is no {kind} here")).at(&source.locate(0..0)).remedy(form));
        };
        let (Some("define"), [header, sections @ ..]) = (whole.head(), whole.rest()) else {
            return Err(whole.fault(format!("this is not a PDDL {kind}")).remedy(form));
        };
        let name = match (header.head(), header.rest()) {
            (Some(head), [name]) if head == kind => name.word("a name")?,
            (Some(other @ ("domain" | "problem")), _) if other != kind => {
                let fault = header.fault(format!("this is a {other}, where a {kind} is expected"));
                return Err(fault.remedy("give the domain's file first, and the problem's second"));
            }
            _ => return Err(header.fault(format!("expected `({kind} NAME)`")).remedy(form)),
        };
        if let Some(more) = forms.next() {
            let fault = more.fault(format!("this comes after the end of the {kind}"));
            return Err(fault.remedy("look above for a `)` too many, and keep one definition in a file"));
        }
        Ok(Self { name, header, sections })
    }

    fn sections(&self, keyword: &'static str) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        self.sections.iter().filter(move |section| section.head() == Some(keyword))
    }

    /// What all sections with `keyword` hold.
    fn items(&self, keyword: &'static str) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        self.sections(keyword).flat_map(Node::rest)
    }

    /// Refuses the sections that are not `known`, and warns of requirements that PDDL does not have.
    fn check_sections(&self, known: &[&str], faults: &Faults) {
        each(self.sections, faults, |section| {
            let feature = match section.head() {
                Some(head) if known.contains(&head) => return Ok(()),
                Some(":durative-action") => "durative actions",
                Some(":derived" | ":axiom") => "derived predicates",
                Some(":constraints") => "constraints",
                Some(":process" | ":event") => "processes and events",
                Some(":task" | ":method" | ":htn") => "task hierarchies",
                Some(head) if head.starts_with(':') => {
                    let fault = section.fault(format!("there is no section `{head}` here"));
                    return Err(fault.remedy(suggest(head, known.iter().copied())));
                }
                _ => {
                    let fault = section.fault("expected a section, which starts with `(:`");
                    return Err(fault.remedy("look above for a `)` too many"));
                }
            };
            Err(section.unsupported(feature))
        });
        each(self.items(":requirements"), faults, |item| {
            let flag = item.word("a requirement")?;
            if !REQUIREMENTS.contains(&flag) {
                let doubt = Diagnostic::warning(format!("the requirement `{flag}` is unknown, and has no effect"));
                faults.push(doubt.at(&item.location()).remedy(suggest(flag, REQUIREMENTS)));
            }
            Ok(())
        });
    }
}

/// Reads every item, whatever is wrong with the others.
fn each<T>(items: impl IntoIterator<Item = T>, faults: &Faults, mut read: impl FnMut(T) -> Read<()>) {
    items.into_iter().take_while(|_| !faults.is_full()).for_each(|item| _ = faults.take(read(item)));
}
