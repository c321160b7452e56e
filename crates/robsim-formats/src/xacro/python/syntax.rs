//! The grammar of Python's expressions.

use std::rc::Rc;

use robsim_base::limits;

use super::token::{Token, tokens};
use super::value::Value;
use crate::xacro::budget;
use crate::xacro::fault::{Fault, Outcome, fail};

type Inner = Box<Expression>;

pub enum Expression {
    Constant(Value),
    Name(Rc<str>),
    Unary(&'static str, Inner),
    Binary(&'static str, Inner, Inner),
    /// A chain such as `a < b <= c`.
    Comparison(Inner, Vec<(&'static str, Expression)>),
    Conditional {
        condition: Inner,
        yes: Inner,
        no: Inner,
    },
    Attribute(Inner, Rc<str>),
    Index(Inner, Inner),
    Slice(Inner, Box<[Expression; 3]>),
    Call(Inner, Vec<(Option<Rc<str>>, Expression)>),
    /// A display or, with clauses, a comprehension. The items of a dict are pairs.
    Collection(Collection, Vec<Expression>, Vec<Clause>),
    Lambda(Rc<Lambda>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Collection {
    List,
    Tuple,
    Set,
    Dict,
}

pub enum Clause {
    For { target: Expression, items: Expression },
    If(Expression),
}

pub struct Lambda {
    pub parameters: Vec<Rc<str>>,
    pub body: Expression,
}

/// How tightly operators bind.
const OR: u8 = 1;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 11;

fn binding(symbol: &str) -> Option<u8> {
    Some(match symbol {
        "or" => OR,
        "and" => 2,
        "<" | ">" | "<=" | ">=" | "==" | "!=" | "in" | "is" | "not" => COMPARISON,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "//" | "%" => 10,
        "**" => 12,
        _ => return None,
    })
}

pub fn parse(text: &str) -> Outcome<Expression> {
    if text.len() > limits::XACRO_EXPRESSION_BYTES {
        let limit = limits::XACRO_EXPRESSION_BYTES >> 10;
        return Err(Fault::limit(format!("this expression is longer than the limit of {limit} KiB")));
    }
    budget::allocate(64 * text.len() + 128)?;
    budget::work(text.len() / 2)?;
    let mut parser = Parser { tokens: tokens(text)?, next: 0 };
    let expression = parser.bare_tuple(Parser::expression)?;
    if parser.next < parser.tokens.len() { parser.unexpected() } else { Ok(expression) }
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
}

impl Parser {
    fn symbol(&self) -> &'static str {
        if let Some(Token::Symbol(symbol)) = self.tokens.get(self.next) { symbol } else { "" }
    }

    fn take(&mut self, symbol: &str) -> bool {
        let is_there = self.symbol() == symbol;
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Outcome<()> {
        if self.take(symbol) { Ok(()) } else { self.unexpected() }
    }

    fn unexpected<T>(&self) -> Outcome<T> {
        match self.tokens.get(self.next) {
            None => fail("the expression ends too soon"),
            Some(Token::Symbol(symbol)) => fail(format!("`{symbol}` is out of place")),
            Some(Token::Name(name)) => fail(format!("`{name}` is out of place")),
            Some(Token::Constant(value)) => fail(format!("{} is out of place", value.described()?)),
        }
    }

    fn name(&mut self) -> Outcome<Rc<str>> {
        let Some(Token::Name(name)) = self.tokens.get(self.next).cloned() else { return self.unexpected() };
        self.next += 1;
        Ok(name)
    }

    /// One item, or several with commas and no brackets.
    fn bare_tuple(&mut self, item: fn(&mut Self) -> Outcome<Expression>) -> Outcome<Expression> {
        let first = item(self)?;
        if self.symbol() != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.take(",") && self.next < self.tokens.len() && self.symbol() != "in" {
            items.push(item(self)?);
        }
        Ok(Expression::Collection(Collection::Tuple, items, Vec::new()))
    }

    fn expression(&mut self) -> Outcome<Expression> {
        let _level = budget::descend()?;
        if self.take("lambda") {
            let mut parameters = Vec::new();
            while !self.take(":") {
                parameters.push(self.name()?);
                self.take(",");
            }
            return Ok(Expression::Lambda(Rc::new(Lambda { parameters, body: self.expression()? })));
        }
        let yes = self.operation(OR)?;
        if !self.take("if") {
            return Ok(yes);
        }
        let condition = self.operation(OR)?.into();
        self.expect("else")?;
        Ok(Expression::Conditional { condition, yes: yes.into(), no: self.expression()?.into() })
    }

    /// Operands joined by operators that bind at least as tightly as `least`.
    fn operation(&mut self, least: u8) -> Outcome<Expression> {
        let _level = budget::descend()?;
        let mut left = match self.symbol() {
            symbol @ ("-" | "+" | "~" | "not") if symbol != "not" || least <= NOT => {
                self.next += 1;
                Expression::Unary(symbol, self.operation(if symbol == "not" { NOT } else { SIGN })?.into())
            }
            _ => self.primary()?,
        };
        while let Some(own) = binding(self.symbol()).filter(|own| *own >= least) {
            left = if own == COMPARISON {
                Expression::Comparison(left.into(), self.comparisons()?)
            } else {
                let symbol = self.symbol();
                self.next += 1;
                let right = self.operation(if symbol == "**" { SIGN } else { own + 1 })?;
                Expression::Binary(symbol, left.into(), right.into())
            };
        }
        Ok(left)
    }

    fn comparisons(&mut self) -> Outcome<Vec<(&'static str, Expression)>> {
        let mut chain = Vec::new();
        while binding(self.symbol()) == Some(COMPARISON) {
            let symbol = self.symbol();
            self.next += 1;
            let symbol = match symbol {
                "not" => self.expect("in").map(|()| "not in")?,
                "is" if self.take("not") => "is not",
                other => other,
            };
            chain.push((symbol, self.operation(COMPARISON + 1)?));
        }
        Ok(chain)
    }

    fn primary(&mut self) -> Outcome<Expression> {
        let mut value = self.atom()?;
        loop {
            value = if self.take(".") {
                Expression::Attribute(value.into(), self.name()?)
            } else if self.take("(") {
                Expression::Call(value.into(), self.arguments()?)
            } else if self.take("[") {
                self.subscript(value.into())?
            } else {
                return Ok(value);
            };
        }
    }

    fn atom(&mut self) -> Outcome<Expression> {
        let (kind, close) = match self.tokens.get(self.next).cloned() {
            Some(Token::Symbol("(")) => (Collection::Tuple, ")"),
            Some(Token::Symbol("[")) => (Collection::List, "]"),
            Some(Token::Symbol("{")) => (Collection::Dict, "}"),
            Some(Token::Constant(mut value)) => {
                self.next += 1;
                while let (Value::Text(text), Some(Token::Constant(Value::Text(more)))) =
                    (&value, self.tokens.get(self.next))
                {
                    value = Value::text(&format!("{text}{more}"))?;
                    self.next += 1;
                }
                return Ok(Expression::Constant(value));
            }
            _ => return self.name().map(Expression::Name),
        };
        self.next += 1;
        self.collection(kind, close)
    }

    fn collection(&mut self, mut kind: Collection, close: &str) -> Outcome<Expression> {
        let mut items = Vec::new();
        while !self.take(close) {
            let mut item = self.starred()?;
            if kind == Collection::Dict && items.is_empty() && self.symbol() != ":" {
                kind = Collection::Set;
            } else if kind == Collection::Dict {
                self.expect(":")?;
                item = Expression::Collection(Collection::Tuple, vec![item, self.expression()?], Vec::new());
            }
            if items.is_empty() && self.symbol() == "for" {
                let clauses = self.clauses()?;
                self.expect(close)?;
                let kind = if kind == Collection::Tuple { Collection::List } else { kind };
                return Ok(Expression::Collection(kind, vec![item], clauses));
            }
            if items.is_empty() && kind == Collection::Tuple && self.take(close) {
                return Ok(item);
            }
            items.push(item);
            if self.symbol() != close {
                self.expect(",")?;
            }
        }
        Ok(Expression::Collection(kind, items, Vec::new()))
    }

    fn starred(&mut self) -> Outcome<Expression> {
        let symbol = self.symbol();
        if self.take("*") || self.take("**") {
            return Ok(Expression::Unary(symbol, self.expression()?.into()));
        }
        self.expression()
    }

    fn clauses(&mut self) -> Outcome<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            if self.take("for") {
                let target = self.bare_tuple(Self::atom)?;
                self.expect("in")?;
                clauses.push(Clause::For { target, items: self.operation(OR)? });
            } else if self.take("if") {
                clauses.push(Clause::If(self.operation(OR)?));
            } else {
                return Ok(clauses);
            }
        }
    }

    fn arguments(&mut self) -> Outcome<Vec<(Option<Rc<str>>, Expression)>> {
        let mut arguments = Vec::new();
        while !self.take(")") {
            let is_named = matches!(self.tokens.get(self.next + 1), Some(Token::Symbol("=")));
            let name = if is_named { Some(self.name()?) } else { None };
            self.next += usize::from(is_named);
            let mut value = self.starred()?;
            if self.symbol() == "for" {
                value = Expression::Collection(Collection::List, vec![value], self.clauses()?);
            }
            arguments.push((name, value));
            if self.symbol() != ")" {
                self.expect(",")?;
            }
        }
        Ok(arguments)
    }

    fn subscript(&mut self, whole: Inner) -> Outcome<Expression> {
        let bound = |parser: &mut Self| match parser.symbol() {
            ":" | "]" => Ok(Expression::Constant(Value::None)),
            _ => parser.bare_tuple(Self::expression),
        };
        let start = bound(self)?;
        let result = if self.take(":") {
            let stop = bound(self)?;
            self.take(":");
            Expression::Slice(whole, Box::new([start, stop, bound(self)?]))
        } else {
            Expression::Index(whole, start.into())
        };
        self.expect("]").map(|()| result)
    }
}
