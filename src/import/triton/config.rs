//! What Triton's two forms share: the key, and the options beside a kernel's own parameters.

use crate::error::Result;
use crate::import::json::Scalar;
use crate::import::{Draft, Item, Shape, limits, private, rows};
use crate::model::{Outcome, Type, Value, precision};

/// The options of Triton's AMD backend. Declaring them always lets one kernel hold both vendors.
pub fn declare_amd_options(shape: &mut Shape) {
    for name in ["waves_per_eu", "matrix_instr_nonkdim", "kpack"] {
        shape.declare_optional(name, Type::INTEGER, "AMD");
    }
}

/// The key is the values of the kernel's key arguments, then its tensors' types, all without names.
pub fn draft(kernel: &str, key: &[Scalar]) -> Result<Draft> {
    limits::check_names(key.len(), "items in `key`")?;
    let mut draft = Draft::new("triton", kernel);
    let shape = draft.shape.edit();
    declare_amd_options(shape);
    shape.declare_optional("maxnreg", Type::INTEGER, "NVIDIA");
    draft.tuned_by_size = true;
    let mut dtypes = Vec::new();
    for item in key {
        let (value, text) = (item.loose(), item.value.to_string());
        // Some versions write every item as a string. `1.0` is a float in either spelling.
        let is_float = item.stated == Some(Type::Float) || text.contains('.');
        match (text.strip_prefix("torch."), rows::size(&value)) {
            (Some(dtype), _) => dtypes.push(precision::canonical(dtype)),
            (_, Some(size)) if !is_float => draft.unnamed.push(Item::Size(size)),
            _ if value.is_absent() => draft.unnamed.push(Item::Key("None".to_owned())),
            _ => draft.unnamed.push(Item::Key(value.to_string())),
        }
    }
    // Indices and masks say nothing of the arithmetic.
    let is_index = |dtype: &String| ["int32", "int64", "bool"].contains(&dtype.as_str());
    if !dtypes.iter().all(is_index) {
        dtypes.retain(|dtype| !is_index(dtype));
    }
    if dtypes.windows(2).all(|pair| pair[0] == pair[1]) {
        dtypes.truncate(1);
    }
    draft.run.precision = dtypes.join("_");
    Ok(draft)
}

/// Options that only some versions or configurations have.
const OCCASIONAL: [(&str, Type); 5] = [
    ("ir_override", Type::String),
    ("num_buffers_warp_spec", Type::INTEGER),
    ("num_consumer_groups", Type::INTEGER),
    ("reg_dec_producer", Type::INTEGER),
    ("reg_inc_consumer", Type::INTEGER),
];

/// Adds a configuration: the kernel's parameters, then Triton's options.
pub fn push<'a>(
    draft: &mut Draft,
    settings: impl Iterator<Item = (&'a str, &'a Scalar)>,
    outcome: Outcome,
) -> Result<()> {
    let mut row: Vec<(&str, Scalar)> = Vec::new();
    for (name, scalar) in settings {
        if name == "pre_hook" || scalar.value.is_absent() {
            continue;
        }
        // Where both have a name, such as `num_stages`, Triton launches with the option.
        row.retain(|earlier| earlier.0 != name);
        let mut scalar = scalar.clone();
        // It is a path on the machine that tuned.
        if name == "ir_override" {
            scalar.value = Value::from_text(private::without_folders(&scalar.value.to_string()));
        }
        row.push((name, scalar));
        limits::check_names(row.len(), "parameters")?;
        if let Some(&(_, kind)) = OCCASIONAL.iter().find(|option| option.0 == name)
            && draft.shape.declared.iter().all(|known| known.name != name)
        {
            draft.shape.edit().declare_optional(name, kind, "any");
            draft.is_reread |= name == "ir_override";
        }
    }
    let row = row.iter().map(|(name, scalar)| (*name, scalar));
    rows::push_typed(draft, row, outcome)
}
