//! An expression with its text, and what can be asked of it.

use std::fmt;

use super::parse::parse;
use super::tree::{Inputs, Node, Operator, evaluate, evaluate_float, fault};
use crate::error::Result;
use crate::hash::StableHash;
use crate::model::{Parameter, Value};

#[derive(Clone, Debug)]
pub struct Expr {
    text: String,
    pub root: Node,
    pub uses_async_mma: bool,
}

impl Expr {
    /// A formula, which may also name `keys`.
    pub fn parse(text: &str, parameters: &[Parameter], keys: &[&String]) -> Result<Self> {
        Ok(Self::new(text, parse(text, parameters, None, keys)?))
    }

    /// A constraint or a ban, which may also name the size on any of `axes`.
    pub fn parse_with_sizes(text: &str, parameters: &[Parameter], axes: &[String]) -> Result<Self> {
        Ok(Self::new(text, parse(text, parameters, Some(axes), &[])?))
    }

    fn new(text: &str, root: Node) -> Self {
        Self {
            text: text.to_owned(),
            uses_async_mma: root.has(&|node| *node == Node::AsyncMma),
            root,
        }
    }

    pub fn evaluate_at(&self, config: &[Value], bytes: u64, size: &[u64]) -> Result<i64> {
        self.evaluate_on(&Inputs::new(config, bytes, size))
    }

    pub fn evaluate_on(&self, inputs: &Inputs<'_>) -> Result<i64> {
        evaluate(&self.root, inputs).map_err(|(cause, column)| fault(&self.text, column, cause))
    }

    /// Hashes the values of its largest pieces that `parameters` settle. Two configurations that agree on these fare
    /// alike at every size, and beside any values of the other parameters.
    pub fn hash_settled(&self, parameters: &[usize], inputs: &Inputs<'_>, hash: &mut StableHash) {
        let mut open = vec![&self.root];
        while let Some(node) = open.pop() {
            if !is_over(node, parameters) || node.has(&|node| *node == Node::AsyncMma) {
                open.extend(node.operands());
                continue;
            }
            hash.number(evaluate(node, inputs).map_or(u64::MAX, i64::cast_unsigned));
            hash.number(evaluate_float(node, inputs).map_or(0, f64::to_bits));
        }
    }

    /// Whether each of its tests of a key holds. Keys that agree on these make no difference to it.
    pub fn key_tests(&self, keys: &[String]) -> Vec<bool> {
        let (mut open, mut tests) = (vec![&self.root], Vec::new());
        while let Some(node) = open.pop() {
            open.extend(node.operands());
            if let Node::KeyIs(key, value) = node {
                tests.push(keys[*key] == *value);
            }
        }
        tests
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether `test` holds for any node.
    pub fn has(&self, test: impl Fn(&Node) -> bool) -> bool {
        self.root.has(&test)
    }

    pub fn uses_size(&self) -> bool {
        self.has(Node::is_size)
    }

    pub fn uses_bytes(&self) -> bool {
        self.has(|node| *node == Node::Bytes)
    }

    /// Whether `bytes` is at most a factor of the whole, so that its values have one order in every precision.
    pub fn only_scales_with_bytes(&self) -> bool {
        fn scales(node: &Node) -> bool {
            match node {
                Node::Binary(Operator::Multiply, operands, _) => operands.iter().all(scales),
                other => *other == Node::Bytes || !other.has(&|node| *node == Node::Bytes),
            }
        }
        scales(&self.root)
    }

    /// Whether `parameters` settle it: it reads no other, and no size.
    pub fn is_over(&self, parameters: &[usize]) -> bool {
        is_over(&self.root, parameters)
    }
}

fn is_over(node: &Node, parameters: &[usize]) -> bool {
    !node.has(&|node| match node {
        Node::Parameter(at) | Node::FloatParameter(at) | Node::Compare(at, ..) => {
            !parameters.contains(at)
        }
        other => other.is_size(),
    })
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
