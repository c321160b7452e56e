//! Tokens become terms, by the priorities of the operators.

use robsim_base::{Diagnostic, Faults, Location, Source, limits};

use super::token::{Kind, Token, Tokens};
use super::{infix, prefix};
use crate::Term;
use crate::term::too_large;

/// A term as it was written. Its variables are numbered from the left.
#[derive(Clone, Debug)]
pub struct Read {
    pub term: Term,
    pub names: Vec<String>,
    pub location: Location,
}

struct Parser<'a> {
    source: &'a Source,
    tokens: Tokens<'a>,
    next: Token,
    /// Where the last token ended.
    end: usize,
    names: Vec<String>,
    depth: usize,
    /// Whether a comma parts arguments here, and so is no operator.
    is_in_arguments: bool,
}

/// Each clause of a file. After a faulty one it goes on with the next.
pub fn read_all(source: &Source, faults: &Faults) -> Vec<Read> {
    let (mut parser, mut all) = (Parser::new(source), Vec::new());
    while parser.next.kind != Kind::End && !faults.is_full() {
        let ended = |own: Read, parser: &Parser| match parser.next.kind {
            Kind::Stop => Ok(own),
            _ => Err(parser.unexpected("an operator or a full stop")),
        };
        all.extend(faults.take(parser.read().and_then(|own| ended(own, &parser))));
        while !matches!(parser.take(), Kind::Stop | Kind::End) {}
    }
    all
}

/// One term, whose full stop may be left out.
pub fn read_one(source: &Source) -> Result<Read, Diagnostic> {
    let mut parser = Parser::new(source);
    let read = parser.read()?;
    parser.skip(&Kind::Stop);
    if parser.next.kind == Kind::End { Ok(read) } else { Err(parser.unexpected("an operator or the end")) }
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source) -> Self {
        let mut tokens = Tokens { text: source.text(), at: 0 };
        Self { source, next: tokens.next(), tokens, end: 0, names: Vec::new(), depth: 0, is_in_arguments: false }
    }

    fn take(&mut self) -> Kind {
        self.end = self.next.bytes.end;
        std::mem::replace(&mut self.next, self.tokens.next()).kind
    }

    fn skip(&mut self, kind: &Kind) -> bool {
        self.next.kind == *kind && self.take() == *kind
    }

    fn close(&mut self, mark: char) -> Result<(), Diagnostic> {
        if self.skip(&Kind::Mark(mark)) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("an operator, `,` or `{mark}`")))
        }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let (text, here) = (&self.source.text()[self.next.bytes.clone()], self.source.locate(self.next.bytes.clone()));
        let fault = match &self.next.kind {
            Kind::Bad(cause) => return Diagnostic::error(cause).at(&here),
            Kind::End => {
                let last = self.source.locate(self.end.saturating_sub(1)..self.end);
                return Diagnostic::error(format!("the text ends where {wanted} should come")).at(&last);
            }
            _ => Diagnostic::error(format!("`{text}` stands where {wanted} should")).at(&here),
        };
        let before = &self.source.text()[..self.end];
        match text {
            "<=" => fault.remedy("Prolog spells it `=<`"),
            "!" if self.source.text()[self.next.bytes.end..].starts_with('=') => fault.remedy("write `\\=` or `=\\=`"),
            "and" | "or" => fault.remedy("`,` is and, and `;` is or"),
            _ if self.source.text()[self.end..self.next.bytes.start].contains('\n') => {
                fault.remedy("the line before may lack a comma or its full stop")
            }
            "(" => fault.remedy("a name starts with a small letter, and no space comes before its `(`"),
            _ if before.ends_with(|own: char| own.is_ascii_digit()) && text.starts_with(char::is_alphabetic) => {
                fault.remedy("a number with a unit goes in quotes: \"5 deg\"")
            }
            _ if before.ends_with("not") => fault.remedy("write `\\+ goal` or `not(goal)`"),
            _ => fault,
        }
    }

    fn read(&mut self) -> Result<Read, Diagnostic> {
        (self.names, self.depth, self.is_in_arguments) = (Vec::new(), 0, false);
        let (start, term) = (self.next.bytes.start, self.term(1200)?);
        Ok(Read { term, names: std::mem::take(&mut self.names), location: self.source.locate(start..self.end) })
    }

    fn term(&mut self, most: u16) -> Result<Term, Diagnostic> {
        let here = |own: &Self, fault: Diagnostic| fault.at(&own.source.locate(own.next.bytes.clone()));
        self.depth += 1;
        if self.depth > limits::TERM_DEPTH {
            return Err(here(self, too_large()));
        }
        let (mut left, mut priority) = self.primary(most)?;
        loop {
            left = left.within_limits().map_err(|own| here(self, own))?;
            let name = match &self.next.kind {
                Kind::Name(name) => name.clone(),
                Kind::Mark(',') if !self.is_in_arguments => ",".into(),
                Kind::Mark('|') if !self.is_in_arguments => ";".into(),
                _ => break,
            };
            let Some([own, _, right]) = infix(&name).filter(|own| own[0] <= most && priority <= own[1]) else { break };
            self.take();
            (left, priority) = (Term::new(&name, [left, self.term(right)?]), own);
        }
        self.depth -= 1;
        Ok(left)
    }

    fn inner(&mut self, is_in_arguments: bool) -> Result<Term, Diagnostic> {
        let outer = std::mem::replace(&mut self.is_in_arguments, is_in_arguments);
        let term = self.term(1200);
        self.is_in_arguments = outer;
        term
    }

    fn arguments(&mut self) -> Result<Vec<Term>, Diagnostic> {
        let mut all = vec![self.inner(true)?];
        while self.skip(&Kind::Mark(',')) {
            all.push(self.inner(true)?);
        }
        Ok(all)
    }

    /// With its priority.
    fn primary(&mut self, most: u16) -> Result<(Term, u16), Diagnostic> {
        if !self.starts_term() {
            return Err(self.unexpected("a term"));
        }
        let (kind, touches) = (self.take(), self.next.bytes.start == self.end);
        let term = match kind {
            Kind::Int(own) => Term::Int(own),
            Kind::Float(own) => Term::Float(own),
            Kind::Variable(name) => {
                let known = self.names.iter().position(|own| *own == name && name != "_");
                self.names.extend(known.is_none().then_some(name));
                Term::Variable(known.unwrap_or(self.names.len() - 1) as u32)
            }
            Kind::Name(name) | Kind::Quoted(name) if touches && self.skip(&Kind::Mark('(')) => {
                let arguments = self.arguments()?;
                self.close(')').map(|()| Term::new(&name, arguments))?
            }
            Kind::Name(name) => return self.after_name(&name, touches, most),
            Kind::Quoted(name) => Term::atom(&name),
            Kind::Mark('[') if self.skip(&Kind::Mark(']')) => Term::atom("[]"),
            Kind::Mark('[') => {
                let items = self.arguments()?;
                let tail = if self.skip(&Kind::Mark('|')) { self.inner(true)? } else { Term::atom("[]") };
                self.close(']').map(|()| Term::list_before(items, tail))?
            }
            Kind::Mark('{') => self.inner(false).and_then(|own| self.close('}').map(|()| Term::new("{}", [own])))?,
            _ => self.inner(false).and_then(|own| self.close(')').map(|()| own))?,
        };
        Ok((term, 0))
    }

    fn starts_term(&self) -> bool {
        !matches!(self.next.kind, Kind::Mark(')' | ']' | '}' | ',' | '|') | Kind::Stop | Kind::End | Kind::Bad(_))
    }

    fn after_name(&mut self, name: &str, touches: bool, most: u16) -> Result<(Term, u16), Diagnostic> {
        let negative = match self.next.kind {
            Kind::Int(own) => Some(Term::Int(-own)),
            Kind::Float(own) => Some(Term::Float(-own)),
            _ => None,
        };
        if let Some(number) = negative.filter(|_| name == "-" && touches) {
            self.take();
            return Ok((number, 0));
        }
        let is_called = self.source.text()[self.next.bytes.end..].starts_with('(');
        let is_operand =
            matches!(&self.next.kind, Kind::Name(own) if infix(own).is_some() && prefix(own).is_none() && !is_called);
        match prefix(name).filter(|_| self.starts_term() && !is_operand) {
            Some([own, operand]) => Ok((Term::new(name, [self.term(operand.min(most))?]), own.min(most))),
            None => Ok((Term::atom(name), 0)),
        }
    }
}
