//! Constraints, resource formulas and bans: expressions over checked integers.

mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

use crate::error::{Error, Result};
use crate::model::{Parameter, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    /// `divides(a, b)`: b is a multiple of a. False if a is zero.
    Divides,
}

/// Every node is an integer; a condition is 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Number(i64),
    /// An integer or bool parameter. An absent one is 0.
    Parameter(usize),
    /// The size of one element.
    Bytes,
    /// A string or float parameter against a literal.
    Compare(usize, Operator, Value),
    /// The last field is the operator's column, for messages.
    Binary(Operator, Box<[Node; 2]>, usize),
}

#[derive(Clone, Debug)]
pub struct Expr {
    text: String,
    pub root: Node,
}

impl Expr {
    pub fn parse(text: &str, parameters: &[Parameter]) -> Result<Self> {
        Ok(Self {
            text: text.to_owned(),
            root: parse::parse(text, parameters)?,
        })
    }

    pub fn evaluate(&self, config: &[Value], bytes: u64) -> Result<i64> {
        evaluate(&self.root, config, bytes as i64)
            .map_err(|(cause, column)| fault(&self.text, column, cause))
    }

    /// Whether `test` holds for any node.
    pub fn has(&self, test: impl Fn(&Node) -> bool) -> bool {
        let mut open = vec![&self.root];
        while let Some(node) = open.pop() {
            match node {
                _ if test(node) => return true,
                Node::Binary(_, operands, _) => open.extend(operands.iter()),
                _ => {}
            }
        }
        false
    }

    pub fn uses_bytes(&self) -> bool {
        self.has(|node| *node == Node::Bytes)
    }

    /// Whether it reads no parameter outside `parameters`.
    pub fn is_over(&self, parameters: &[usize]) -> bool {
        !self.has(|node| matches!(node, Node::Parameter(at) | Node::Compare(at, ..) if !parameters.contains(at)))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn fault(text: &str, column: usize, cause: impl fmt::Display) -> Error {
    Error::new(format!("{cause} at column {column} of `{text}`"))
}

impl Operator {
    pub fn spelling(self) -> &'static str {
        let binary = parse::BINARY
            .into_iter()
            .map(|(token, operator, _)| (token, operator));
        binary
            .chain(parse::FUNCTIONS)
            .find(|found| found.1 == self)
            .map_or("", |found| found.0)
    }

    pub fn is_comparison(self) -> bool {
        self.compares(std::cmp::Ordering::Equal).is_some()
    }

    /// Whether two values in this order satisfy the comparison; none if it is not one.
    fn compares(self, order: std::cmp::Ordering) -> Option<bool> {
        Some(match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            _ => return None,
        })
    }
}

fn evaluate(node: &Node, config: &[Value], bytes: i64) -> Result<i64, (&'static str, usize)> {
    let (operator, [left, right], column) = match node {
        Node::Number(number) => return Ok(*number),
        Node::Bytes => return Ok(bytes),
        Node::Parameter(index) => {
            return Ok(match config[*index] {
                Value::Int(int) => int,
                Value::Bool(flag) => flag.into(),
                _ => 0,
            });
        }
        Node::Compare(index, operator, literal) => {
            return Ok(operator
                .compares(config[*index].cmp(literal))
                .unwrap_or(false)
                .into());
        }
        Node::Binary(operator, operands, column) => (*operator, &**operands, *column),
    };
    let a = evaluate(left, config, bytes)?;
    match operator {
        Operator::Or if a != 0 => return Ok(1),
        Operator::And if a == 0 => return Ok(0),
        _ => {}
    }
    let b = evaluate(right, config, bytes)?;
    match operator {
        Operator::Divide | Operator::Remainder if b == 0 => {
            return Err(("division by zero", column));
        }
        Operator::Or | Operator::And => Some((b != 0).into()),
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide => a.checked_div(b),
        Operator::Remainder => a.checked_rem(b),
        Operator::Min => Some(a.min(b)),
        Operator::Max => Some(a.max(b)),
        Operator::Divides => Some((b.checked_rem(a) == Some(0)).into()),
        comparison => comparison.compares(a.cmp(&b)).map(i64::from),
    }
    .ok_or(("integer overflow", column))
}
