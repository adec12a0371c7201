//! A kernel's rules on sizes as Rust, the way a person would write them.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::field::Field;
use crate::escape;
use crate::model::expr::{Node, Operator};
use crate::model::{Type, Value};

/// How tightly a piece of code binds.
const OR: u8 = 1;
const AND: u8 = 2;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PREFIX: u8 = 6;
const ATOM: u8 = 7;

struct Code {
    text: String,
    binds: u8,
    is_bool: bool,
}

fn code(text: String, binds: u8, is_bool: bool) -> Code {
    Code {
        text,
        binds,
        is_bool,
    }
}

impl Code {
    /// The text, for a place that takes a bool or an integer that binds at least so tightly.
    fn as_operand(&self, is_bool: bool, binds: u8) -> String {
        match (self.is_bool, is_bool) {
            (true, false) => format!("i64::from({})", self.text),
            (false, true) => {
                let text = format!("{} != 0", self.as_operand(false, SUM));
                code(text, COMPARISON, true).as_operand(true, binds)
            }
            _ if self.binds < binds => format!("({})", self.text),
            _ => self.text.clone(),
        }
    }
}

pub struct Writer<'a> {
    fields: &'a [Field],
    /// The names of the `Problem`'s fields.
    axes: &'a [String],
    integers: BTreeSet<usize>,
    sizes: BTreeSet<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(fields: &'a [Field], axes: &'a [String]) -> Self {
        Self {
            fields,
            axes,
            integers: BTreeSet::new(),
            sizes: BTreeSet::new(),
        }
    }

    /// The body of a function: statements that make an `i64` of each parameter and size that it reads, and a bool for
    /// each expression, whose arithmetic ends in `?`.
    pub fn write<'n>(mut self, roots: impl Iterator<Item = &'n Node>) -> Json {
        let values = Vec::from_iter(roots.map(|root| self.node(root).as_operand(true, OR)));
        json!({ "lets": self.lets(), "values": values })
    }

    /// A parameter's value, with `absent` in place of none.
    fn read(&self, parameter: usize, absent: &str) -> String {
        let field = &self.fields[parameter];
        match field.optional {
            true => format!("self.{}.unwrap_or({absent})", field.field),
            false => format!("self.{}", field.field),
        }
    }

    fn local(&self, parameter: usize) -> String {
        let field = &self.fields[parameter].field;
        match field.as_str() {
            name if matches!(name, "bytes" | "rule" | "p") || name.starts_with("size") => {
                format!("{name}_value")
            }
            name => name.to_owned(),
        }
    }

    fn lets(&self) -> Vec<String> {
        let read = |index: usize| self.read(index, "0");
        let is_usual = |&&index: &&usize| self.fields[index].r#type == "u32";
        let (usual, mut others): (Vec<usize>, Vec<usize>) =
            self.integers.iter().partition(is_usual);
        let mut lets = Vec::new();
        if let [_, _, ..] = usual[..] {
            let names = Vec::from_iter(usual.iter().map(|&index| self.local(index))).join(", ");
            let values = Vec::from_iter(usual.iter().map(|&index| read(index))).join(", ");
            lets.push(format!("let [{names}] = [{values}].map(i64::from);"));
        } else {
            others.extend(usual);
        }
        for index in others {
            let (local, read) = (self.local(index), read(index));
            lets.push(match self.fields[index].kind {
                Type::Integer("u64" | "usize") => format!("let {local} = {read} as i64;"),
                _ => format!("let {local} = i64::from({read});"),
            });
        }
        let size = |&axis: &usize| {
            let name = &self.axes[axis];
            format!("let size_{name} = i64::try_from(size[{axis}]).unwrap_or(i64::MAX);")
        };
        lets.extend(self.sizes.iter().map(size));
        lets
    }

    fn node(&mut self, node: &Node) -> Code {
        match node {
            Node::Number(number @ ..=0x7fff_ffff) => code(number.to_string(), ATOM, false),
            Node::Number(number) => code(format!("{number}_i64"), ATOM, false),
            // Only formulas can name these.
            Node::AsyncMma | Node::KeyIs(..) => code("0".to_owned(), ATOM, false),
            Node::Floats(operator, operands) if !node.is_float() => {
                let [a, b] = operands.each_ref().map(|operand| self.float(operand));
                match operator {
                    Operator::Divides => code(format!("{b} % {a} == 0.0"), COMPARISON, true),
                    _ => code(format!("{a} {} {b}", operator.spelling()), COMPARISON, true),
                }
            }
            Node::Float(_) | Node::FloatParameter(_) | Node::Floats(..) => {
                code(format!("{} != 0.0", self.float(node)), COMPARISON, true)
            }
            Node::Bytes => code("bytes".to_owned(), ATOM, false),
            Node::Size(axis) => {
                self.sizes.insert(*axis);
                code(format!("size_{}", self.axes[*axis]), ATOM, false)
            }
            Node::Parameter(index) if self.fields[*index].kind == Type::Bool => {
                code(self.read(*index, "false"), ATOM, true)
            }
            Node::Parameter(index) => {
                self.integers.insert(*index);
                code(self.local(*index), ATOM, false)
            }
            Node::Compare(index, operator, literal) => self.compare(*index, *operator, literal),
            Node::Binary(operator, operands, _) => self.binary(*operator, operands),
        }
    }

    /// Code that binds as tightly as any.
    fn float(&mut self, node: &Node) -> String {
        match node {
            Node::Float(float) => format!("{float:?}_f64"),
            Node::FloatParameter(index) => self.read(*index, "f64::NEG_INFINITY"),
            Node::Binary(operator, operands, _) | Node::Floats(operator, operands)
                if operator.is_arithmetic() =>
            {
                let [a, b] = operands.each_ref().map(|operand| self.float(operand));
                let symbol = operator.spelling();
                match operator {
                    Operator::Min | Operator::Max => format!("{a}.{symbol}({b})"),
                    _ => format!("({a} {symbol} {b})"),
                }
            }
            _ => format!("({} as f64)", self.node(node).as_operand(false, PREFIX)),
        }
    }

    fn compare(&self, index: usize, operator: Operator, literal: &Value) -> Code {
        let (field, symbol) = (&self.fields[index], operator.spelling());
        let read = format!("self.{}", field.field);
        let read = if field.optional {
            format!("{read}.map_or(\"\", |value| value.as_str())")
        } else {
            format!("{read}.as_str()")
        };
        let text = escape::rust_string(&literal.to_string());
        if operator.is_comparison() {
            code(format!("{read} {symbol} {text}"), COMPARISON, true)
        } else {
            code(format!("{read}.{symbol}({text})"), ATOM, true)
        }
    }

    fn binary(&mut self, operator: Operator, operands: &[Node; 2]) -> Code {
        let [a, b] = operands.each_ref().map(|operand| self.node(operand));
        let symbol = operator.spelling();
        let call = |function: &str| {
            let [a, b] = [&a, &b].map(|operand| operand.as_operand(false, OR));
            format!("{function}({a}, {b})")
        };
        let infix = |is_bool: bool, binds: u8| {
            let [a, b] = [&a, &b].map(|operand| operand.as_operand(is_bool, binds));
            format!("{a} {symbol} {b}")
        };
        let method = match operator {
            Operator::Min | Operator::Max => {
                return code(call(&format!("i64::{symbol}")), ATOM, false);
            }
            Operator::Divides => return code(call("runtime::params::divides"), ATOM, true),
            Operator::Or => return code(infix(true, OR), OR, true),
            Operator::And => return code(infix(true, AND), AND, true),
            Operator::Equal if a.is_bool && operands[1] == Node::Number(0) => {
                return code(format!("!{}", a.as_operand(true, PREFIX)), PREFIX, true);
            }
            Operator::Add => "add",
            Operator::Subtract => "sub",
            Operator::Multiply => "mul",
            Operator::Divide => "div",
            Operator::Remainder => "rem",
            _ => return code(infix(false, SUM), COMPARISON, true),
        };
        code(call(&format!("i64::checked_{method}")) + "?", ATOM, false)
    }
}
