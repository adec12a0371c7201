//! Text to expression tree, by precedence climbing.

use std::fmt::Display;

use super::tree::{BINARY, COMPARISON, FUNCTIONS, Node, Operator, TEXT_TESTS, fault};
use crate::error::{Error, Result};
use crate::model::{Parameter, Type, Value, key_value};
use crate::text;

/// Both bound the depth of the tree, and so the stack.
const MOST_NESTING: usize = 32;
const MOST_OPERANDS: usize = 256;

const SYNTAX: &str = "use parameters, numbers, `bytes`, `size.AXIS`, + - * / %, == != < <= > >=, && || !, \
    min, max, divides, starts_with, ends_with and contains";

/// A formula has no `axes`, so it may not name sizes. It alone has `keys`.
pub fn parse(
    text: &str,
    parameters: &[Parameter],
    axes: Option<&[String]>,
    keys: &[&String],
) -> Result<Node> {
    let mut parser = Parser {
        text,
        at: 0,
        parameters,
        axes,
        keys,
        depth: 0,
        operands: 0,
    };
    let root = parser.expression(0)?;
    if !parser.rest().is_empty() {
        return Err(parser.error("expected an operator"));
    }
    Ok(root)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    parameters: &'a [Parameter],
    axes: Option<&'a [String]>,
    keys: &'a [&'a String],
    depth: usize,
    operands: usize,
}

fn binary(operator: Operator, left: Node, right: Node, column: usize) -> Node {
    if (left.is_float() || right.is_float()) && !matches!(operator, Operator::And | Operator::Or) {
        return Node::Floats(operator, Box::new([left, right]));
    }
    Node::Binary(operator, Box::new([left, right]), column)
}

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn column(&mut self) -> usize {
        self.rest();
        self.text[..self.at].chars().count() + 1
    }

    fn error(&mut self, cause: &str) -> Error {
        fault(self.text, self.column(), cause).with_remedy(SYNTAX)
    }

    fn refuse<T>(&self, column: usize, cause: impl Display, remedy: impl Display) -> Result<T> {
        Err(fault(self.text, column, cause).with_remedy(remedy))
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.error(&format!("expected `{token}`")))
        }
    }

    fn next_operator(&mut self) -> Option<(&'static str, Operator, u8)> {
        let rest = self.rest();
        BINARY
            .into_iter()
            .find(|(token, ..)| rest.starts_with(token))
    }

    /// Reads operators that bind tighter than `above`.
    fn expression(&mut self, above: u8) -> Result<Node> {
        let mut left = self.operand()?;
        let mut compared = false;
        while let Some((token, operator, power)) =
            self.next_operator().filter(|found| found.2 > above)
        {
            if compared && power == COMPARISON {
                return Err(self.error("comparisons do not chain; join them with `&&`"));
            }
            compared = power == COMPARISON;
            let column = self.column();
            self.at += token.len();
            left = binary(operator, left, self.expression(power)?, column);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Node> {
        self.depth += 1;
        self.operands += 1;
        if self.depth > MOST_NESTING || self.operands > MOST_OPERANDS {
            let cause = format!("more than {MOST_NESTING} levels or {MOST_OPERANDS} operands");
            return Err(fault(self.text, self.column(), cause)
                .with_remedy("split the expression into several"));
        }
        let column = self.column();
        let node = if self.eat("(") {
            let inner = self.expression(0)?;
            self.expect(")")?;
            inner
        } else if self.eat("!") {
            let mut operand = self.operand()?;
            // A float is no condition, so `!GAIN < 1` negates the comparison.
            if let Some((token, operator, COMPARISON)) =
                self.next_operator().filter(|_| operand.is_float())
            {
                self.at += token.len();
                operand = binary(operator, operand, self.expression(COMPARISON)?, column);
            }
            binary(Operator::Equal, operand, Node::Number(0), column)
        } else if self.eat("-") {
            binary(Operator::Subtract, Node::Number(0), self.operand()?, column)
        } else if let Some(name) = self.quoted('`')? {
            self.parameter(name, column)?
        } else if let Some(float) = self.float() {
            Node::Float(float)
        } else {
            self.word(column)?
        };
        self.depth -= 1;
        Ok(node)
    }

    fn quoted(&mut self, quote: char) -> Result<Option<&'a str>> {
        let Some(inside) = self.rest().strip_prefix(quote) else {
            return Ok(None);
        };
        let Some(end) = inside.find(quote) else {
            return Err(self.error("unclosed quote"));
        };
        self.at += end + 2;
        Ok(Some(&inside[..end]))
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let word = &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        self.at += word.len();
        word
    }

    /// A number with a point or an exponent.
    fn float(&mut self) -> Option<f64> {
        let rest = self.rest();
        let belongs = |&(at, c): &(usize, char)| {
            c.is_alphanumeric() || "._".contains(c) || c == '-' && rest[..at].ends_with('e')
        };
        let end = rest.char_indices().find(|found| !belongs(found));
        let text = &rest[..end.map_or(rest.len(), |end| end.0)];
        let is_float = |float: &f64| float.is_finite() && text.contains(['.', 'e']);
        let float = text.parse().ok().filter(is_float)?;
        self.at += text.len();
        Some(float)
    }

    fn word(&mut self, column: usize) -> Result<Node> {
        let word = self.take(|c| c.is_alphanumeric() || c == '_');
        let is_parameter = self.parameters.iter().any(|own| own.name == word);
        if let Some((_, function)) = FUNCTIONS.into_iter().find(|(name, _)| *name == word)
            && self.eat("(")
        {
            let first = self.expression(0)?;
            self.expect(",")?;
            let second = self.expression(0)?;
            self.expect(")")?;
            return Ok(binary(function, first, second, column));
        }
        if let Some((_, test)) = TEXT_TESTS.into_iter().find(|(name, _)| *name == word)
            && self.eat("(")
        {
            return self.text_test(test);
        }
        if word == "key" && self.eat(".") {
            return self.key(column);
        }
        if word == "size" && self.eat(".") {
            return self.size(column);
        }
        match word {
            "" => Err(self.error("expected a parameter or a number")),
            _ if word.bytes().all(|byte| byte.is_ascii_digit()) => word
                .parse()
                .map(Node::Number)
                .map_err(|_| fault(self.text, column, "number too large").with_remedy(SYNTAX)),
            "bytes" if !is_parameter => Ok(Node::Bytes),
            "async_mma" if !is_parameter && self.axes.is_none() => Ok(Node::AsyncMma),
            "true" | "false" => Ok(Node::Number((word == "true").into())),
            _ => self.parameter(word, column),
        }
    }

    /// A word, or any text between backticks.
    fn name(&mut self) -> Result<&'a str> {
        let quoted = self.quoted('`')?;
        Ok(quoted.unwrap_or_else(|| self.take(|c| c.is_alphanumeric() || c == '_')))
    }

    fn string(&mut self) -> Result<Option<Value>> {
        let text = match self.quoted('"')? {
            None => self.quoted('\'')?,
            text => text,
        };
        Ok(text.map(Value::from_text))
    }

    fn size(&mut self, column: usize) -> Result<Node> {
        let name = self.name()?;
        let Some(axes) = self.axes else {
            let cause = "only constraints and bans can name a size";
            return self.refuse(column, cause, "use the parameters and `bytes`");
        };
        let exact = axes.iter().position(|axis| axis == name);
        let found = exact.or_else(|| axes.iter().position(|axis| axis.eq_ignore_ascii_case(name)));
        found.map(Node::Size).ok_or_else(|| {
            let error = fault(self.text, column, format!("unknown size axis `{name}`"));
            match axes {
                [] => error.with_remedy("list it under `axes` in the kernel's file"),
                _ => error.with_remedy(text::suggest(name, axes.iter().map(String::as_str))),
            }
        })
    }

    fn key(&mut self, column: usize) -> Result<Node> {
        let name = self.name()?;
        let Some(index) = self.keys.iter().position(|key| *key == name) else {
            let cause = format!("`{name}` is no key that this expression can name");
            let remedy = "only formulas name the kernel's keys; a ban takes --key";
            return self.refuse(column, cause, remedy);
        };
        let is_equal = self.eat("==");
        let value = (is_equal || self.eat("!=")).then(|| self.string());
        let Some(value) = value.transpose()?.flatten() else {
            let remedy = format!("write `key.{name} == \"text\"`");
            return self.refuse(column, "a key can only be compared with a text", remedy);
        };
        let (test, wanted) = (
            Node::KeyIs(index, key_value(&value.to_string())),
            Node::Number(is_equal.into()),
        );
        Ok(binary(Operator::Equal, test, wanted, column))
    }

    fn text_test(&mut self, test: Operator) -> Result<Node> {
        let (column, name) = (self.column(), self.name()?);
        let index = self.index_of(name, column)?;
        self.expect(",")?;
        match self.string()? {
            Some(literal) if self.parameters[index].kind == Type::String => {
                self.expect(")")?;
                Ok(Node::Compare(index, test, literal))
            }
            _ => {
                let test = test.spelling();
                let cause = format!("`{test}` takes a string parameter and a text");
                Err(fault(self.text, column, cause)
                    .with_remedy(format!("write `{test}(variant, \"text\")`")))
            }
        }
    }

    fn index_of(&self, name: &str, column: usize) -> Result<usize> {
        let names = || self.parameters.iter().map(|own| own.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            let error = fault(self.text, column, format!("unknown parameter `{name}`"));
            match self.axes {
                Some(axes) if axes.iter().any(|axis| axis == name) => {
                    error.with_remedy(format!("write `size.{name}`"))
                }
                _ => error.with_remedy(text::suggest(name, names().chain(["bytes"]))),
            }
        })
    }

    fn parameter(&mut self, name: &str, column: usize) -> Result<Node> {
        let index = self.index_of(name, column)?;
        match self.parameters[index].kind {
            Type::Integer(_) | Type::Bool => return Ok(Node::Parameter(index)),
            Type::Float => return Ok(Node::FloatParameter(index)),
            Type::String => {}
        }
        let cause = format!("string `{name}` can only be compared with a literal");
        let misuse =
            fault(self.text, column, cause).with_remedy(format!("write `{name} == \"text\"`"));
        let Some((token, operator @ (Operator::Equal | Operator::NotEqual), _)) =
            self.next_operator()
        else {
            return Err(misuse);
        };
        self.at += token.len();
        let literal = self.string()?.ok_or(misuse)?;
        Ok(Node::Compare(index, operator, literal))
    }
}
