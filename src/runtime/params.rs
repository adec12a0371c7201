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

#[allow(clippy::cast_precision_loss)]
pub fn overrides<P: Parameters>(params: P) -> impl Iterator<Item = (&'static str, f64)> {
    let number = move |name: &&'static str| match params.get(name)? {
        Value::Int(int) => Some((*name, int as f64)),
        Value::Bool(flag) => Some((*name, u8::from(flag).into())),
        Value::Float(float) => Some((*name, float)),
        Value::Str(_) => None,
    };
    P::NAMES.iter().filter_map(number)
}

/// Whether `b` is a multiple of `a`.
pub fn divides(a: i64, b: i64) -> bool {
    b.checked_rem(a) == Some(0)
}
