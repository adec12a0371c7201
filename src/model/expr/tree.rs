//! The tree of an expression, and its value.

use std::fmt;

use crate::error::{Error, Result};
use crate::model::Value;

/// Longer spellings come first, so that `<=` is not read as `<`.
pub const BINARY: [(&str, Operator, u8); 13] = [
    ("||", Operator::Or, 1),
    ("&&", Operator::And, 2),
    ("==", Operator::Equal, 3),
    ("!=", Operator::NotEqual, 3),
    ("<=", Operator::AtMost, 3),
    (">=", Operator::AtLeast, 3),
    ("<", Operator::Less, 3),
    (">", Operator::Greater, 3),
    ("+", Operator::Add, 4),
    ("-", Operator::Subtract, 4),
    ("*", Operator::Multiply, 5),
    ("/", Operator::Divide, 5),
    ("%", Operator::Remainder, 5),
];
pub const COMPARISON: u8 = 3;
pub const FUNCTIONS: [(&str, Operator); 3] = [
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("divides", Operator::Divides),
];

/// Each takes a string parameter and a literal.
pub const TEXT_TESTS: [(&str, Operator); 3] = [
    ("starts_with", Operator::StartsWith),
    ("ends_with", Operator::EndsWith),
    ("contains", Operator::Contains),
];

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
    StartsWith,
    EndsWith,
    Contains,
}

/// A condition is 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Number(i64),
    /// An integer or bool parameter. An absent one is 0.
    Parameter(usize),
    Float(f64),
    /// A float parameter. An absent one is less than any number.
    FloatParameter(usize),
    /// The size of one element.
    Bytes,
    /// 1 on hardware that multiplies matrices straight from local memory, and else 0.
    AsyncMma,
    /// Whether one of the kernel's keys has a value.
    KeyIs(usize, String),
    /// The problem's size on an axis.
    Size(usize),
    /// A string parameter against a literal.
    Compare(usize, Operator, Value),
    /// The last field is the operator's column, for messages.
    Binary(Operator, Box<[Node; 2]>, usize),
    /// An operation with a float in it. All arithmetic below it is on floats too, so `GAIN < 1 / 2` means a half.
    Floats(Operator, Box<[Node; 2]>),
}

impl Node {
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Binary(_, operands, _) | Self::Floats(_, operands) => &operands[..],
            _ => &[],
        }
    }

    /// Whether `test` holds for this node, or any below it.
    pub fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().iter().any(|node| node.has(test))
    }

    pub fn is_float(&self) -> bool {
        match self {
            Self::Floats(operator, _) => operator.is_arithmetic(),
            other => matches!(other, Self::Float(_) | Self::FloatParameter(_)),
        }
    }

    pub fn is_size(&self) -> bool {
        matches!(self, Self::Size(_))
    }
}

pub fn fault(text: &str, column: usize, cause: impl fmt::Display) -> Error {
    Error::new(format!("{cause} at column {column} of `{text}`"))
}

impl Operator {
    pub fn spelling(self) -> &'static str {
        let binary = BINARY
            .into_iter()
            .map(|(token, operator, _)| (token, operator));
        binary
            .chain(FUNCTIONS)
            .chain(TEXT_TESTS)
            .find(|found| found.1 == self)
            .map_or("", |found| found.0)
    }

    pub fn is_arithmetic(self) -> bool {
        use Operator::{Add, Divide, Max, Min, Multiply, Remainder, Subtract};
        matches!(
            self,
            Add | Subtract | Multiply | Divide | Remainder | Min | Max
        )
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

/// What an expression reads.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub config: &'a [Value],
    pub bytes: u64,
    pub size: &'a [u64],
    pub keys: &'a [String],
    pub async_mma: bool,
}

impl<'a> Inputs<'a> {
    /// For an expression that names no key, and not `async_mma`.
    pub fn new(config: &'a [Value], bytes: u64, size: &'a [u64]) -> Self {
        Self {
            config,
            bytes,
            size,
            ..Self::default()
        }
    }
}

/// A cause, and its column.
type Fault = (&'static str, usize);

pub fn evaluate_float(node: &Node, inputs: &Inputs<'_>) -> Result<f64, Fault> {
    let (operator, [left, right]) = match node {
        Node::Float(float) => return Ok(*float),
        Node::FloatParameter(index) => {
            return Ok(inputs.config[*index]
                .as_number()
                .unwrap_or(f64::NEG_INFINITY));
        }
        Node::Binary(operator, operands, _) if operator.is_arithmetic() => (*operator, &**operands),
        Node::Floats(operator, operands) => (*operator, &**operands),
        _ => return Ok(evaluate(node, inputs)? as f64),
    };
    let (a, b) = (
        evaluate_float(left, inputs)?,
        evaluate_float(right, inputs)?,
    );
    Ok(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
        Operator::Divides => (b % a == 0.0).into(),
        Operator::NotEqual => (a != b).into(),
        comparison => (a
            .partial_cmp(&b)
            .and_then(|order| comparison.compares(order))
            == Some(true))
        .into(),
    })
}

pub fn evaluate(node: &Node, inputs: &Inputs<'_>) -> Result<i64, Fault> {
    let config = inputs.config;
    let (operator, [left, right], column) = match node {
        Node::Number(number) => return Ok(*number),
        Node::Bytes => return Ok(inputs.bytes as i64),
        Node::KeyIs(key, value) => return Ok((inputs.keys.get(*key) == Some(value)).into()),
        Node::AsyncMma => return Ok(inputs.async_mma.into()),
        // Away from zero: an amount is never too small, and only zero is false.
        Node::Float(_) | Node::FloatParameter(_) | Node::Floats(..) => {
            let float = evaluate_float(node, inputs)?;
            return Ok(float.abs().ceil().copysign(float) as i64);
        }
        Node::Size(axis) => {
            let size = inputs.size.get(*axis).ok_or(("a size is needed", 1))?;
            return Ok(i64::try_from(*size).unwrap_or(i64::MAX));
        }
        Node::Parameter(index) => {
            return Ok(match config[*index] {
                Value::Int(int) => int,
                Value::Bool(flag) => flag.into(),
                _ => 0,
            });
        }
        Node::Compare(index, operator, literal) => {
            let test = |test: fn(&str, &str) -> bool| {
                test(&config[*index].to_string(), &literal.to_string())
            };
            return Ok(i64::from(match operator {
                Operator::StartsWith => test(|text, part| text.starts_with(part)),
                Operator::EndsWith => test(|text, part| text.ends_with(part)),
                Operator::Contains => test(|text, part| text.contains(part)),
                _ => operator.compares(config[*index].cmp(literal)) == Some(true),
            }));
        }
        Node::Binary(operator, operands, column) => (*operator, &**operands, *column),
    };
    let a = evaluate(left, inputs)?;
    match operator {
        Operator::Or if a != 0 => return Ok(1),
        Operator::And if a == 0 => return Ok(0),
        _ => {}
    }
    let b = evaluate(right, inputs)?;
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
