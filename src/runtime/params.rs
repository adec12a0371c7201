//! What every kernel's `Params` shares.

/// The value of a parameter that was read by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An integer of any width.
    Int(i64),
    /// A bool.
    Bool(bool),
    /// A float.
    Float(f64),
    /// A string.
    Str(&'static str),
}

/// As a C preprocessor takes it: a bool is 0 or 1.
impl core::fmt::Display for Value {
    #[inline]
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match *self {
            Self::Int(int) => write!(f, "{int}"),
            Self::Bool(flag) => write!(f, "{}", u8::from(flag)),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Str(text) => f.write_str(text),
        }
    }
}

/// What every kernel's `Params` can do, for code that is generic over kernels.
pub trait Parameters: Copy {
    /// The parameters' names, sorted.
    const NAMES: &'static [&'static str];

    /// The value of a parameter; none if it is unknown, or optional and absent.
    fn get(&self, name: &str) -> Option<Value>;

    /// Shows the parameters as compiler options: `-DA=1 -DB=2`.
    fn defines(&self) -> Defines<Self> {
        Defines(*self)
    }
}

/// Shows parameters as compiler options.
#[derive(Clone, Copy, Debug)]
pub struct Defines<P>(P);

impl<P: Parameters> core::fmt::Display for Defines<P> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let set = P::NAMES
            .iter()
            .filter_map(|name| Some((name, self.0.get(name)?)));
        set.enumerate()
            .try_for_each(|(index, (name, value))| match value {
                Value::Str(text) => write_define(f, index, name, Err(text)),
                number => write_define(f, index, name, Ok(number)),
            })
    }
}

/// Writes the `index`th option, whose value is a number or else text. Text with a space or a quote is quoted, so that
/// it cannot turn into further options.
pub fn write_define(
    out: &mut dyn core::fmt::Write,
    index: usize,
    name: &str,
    value: Result<Value, &str>,
) -> core::fmt::Result {
    let word =
        |out: &mut dyn core::fmt::Write, text: &str| match text.contains([' ', '"', '\'', '\\']) {
            true => write!(out, "{text:?}"),
            false => out.write_str(text),
        };
    out.write_str(if index == 0 { "-D" } else { " -D" })?;
    word(out, name)?;
    out.write_str("=")?;
    match value {
        Ok(number) => write!(out, "{number}"),
        Err(text) => word(out, text),
    }
}

/// Parameters as WGSL override constants.
#[derive(Clone, Debug)]
#[must_use]
pub struct Overrides<P>(P, core::slice::Iter<'static, &'static str>);

impl<P: Parameters> Overrides<P> {
    pub(crate) fn new(params: P) -> Self {
        Self(params, P::NAMES.iter())
    }

    /// Leaves out those that a shader's source does not declare, since a pipeline refuses them.
    pub fn declared_in(self, wgsl: &str) -> impl Iterator<Item = (&'static str, f64)> + use<'_, P> {
        self.filter(move |(name, _)| declares(wgsl, name))
    }
}

impl<P: Parameters> Iterator for Overrides<P> {
    type Item = (&'static str, f64);

    #[allow(clippy::cast_precision_loss)]
    fn next(&mut self) -> Option<Self::Item> {
        self.1.find_map(|&name| match self.0.get(name)? {
            Value::Int(int) => Some((name, int as f64)),
            Value::Bool(flag) => Some((name, u8::from(flag).into())),
            Value::Float(float) => Some((name, float)),
            Value::Str(_) => None,
        })
    }
}

/// Whether `override NAME` stands outside the comments, which nest.
fn declares(mut wgsl: &str, name: &str) -> bool {
    let (mut depth, mut last) = (0, "");
    while let Some(first) = wgsl.chars().next() {
        let until = |ends: fn(char) -> bool| &wgsl[..wgsl.find(ends).unwrap_or(wgsl.len())];
        let token = match wgsl.get(..2) {
            Some(mark @ "/*") => mark,
            Some(mark @ "*/") if depth > 0 => mark,
            Some("//") if depth == 0 => until(|c| c == '\n'),
            _ => until(|c| !c.is_alphanumeric() && c != '_'),
        };
        match token {
            "/*" => depth += 1,
            "*/" => depth -= 1,
            _ if depth > 0 || token.is_empty() || token.starts_with("//") => {}
            _ if last == "override" && token == name => return true,
            _ => last = token,
        }
        wgsl = &wgsl[token.len().max(first.len_utf8())..];
    }
    false
}

/// Whether `b` is a multiple of `a`.
pub fn divides(a: i64, b: i64) -> bool {
    b.checked_rem(a) == Some(0)
}
