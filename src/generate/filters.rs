//! Filters for literals and letter case. Tera escapes nothing by itself.

use heck::{ToKebabCase, ToShoutySnakeCase};
use tera::{Kwargs, State, Tera, TeraResult, Value};

use crate::{escape, naming};

fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// A literal of any plain value. `string` quotes text, and `none` stands for an absent value.
fn literal(
    value: &Value,
    string: fn(&str) -> String,
    none: &str,
    truth: [&str; 2],
) -> TeraResult<String> {
    Ok(match (value.as_str(), value.as_bool(), value.as_f64()) {
        (Some(text), ..) => string(text),
        (_, Some(flag), _) => truth[usize::from(flag)].to_owned(),
        (.., Some(float)) if value.is_f64() => format!("{float:?}"),
        _ if value.is_number() => value.to_string(),
        _ if value.is_none() => none.to_owned(),
        _ => {
            let cause = format!("a literal needs a single value, not {}", value.name());
            return Err(tera::Error::message(cause));
        }
    })
}

fn json(value: &Value) -> TeraResult<String> {
    if let Some(items) = value.as_array() {
        let items = items.iter().map(json).collect::<TeraResult<Vec<_>>>()?;
        return Ok(format!("[{}]", items.join(", ")));
    }
    let Some(map) = value.as_map() else {
        return literal(value, escape::json_string, "null", ["false", "true"]);
    };
    let member = |(key, value)| Ok(escape::json_string(&format!("{key}")) + ": " + &json(value)?);
    let mut members = map.iter().map(member).collect::<TeraResult<Vec<_>>>()?;
    // Tera's maps have no order.
    members.sort();
    Ok(format!("{{{}}}", members.join(", ")))
}

pub fn register(tera: &mut Tera) {
    type Convert = fn(&str) -> String;
    let of_text: [(&str, Convert); 9] = [
        ("comment", escape::comment),
        ("markdown", escape::markdown),
        ("html", escape::html),
        ("file_name", naming::file_name),
        ("snake_case", naming::snake_case),
        ("pascal_case", naming::pascal_case),
        ("upper_snake_case", |name| {
            naming::snake_case(name).to_shouty_snake_case()
        }),
        ("kebab_case", |name| {
            naming::snake_case(name).to_kebab_case()
        }),
        ("identifier", |name| naming::identifier(name, "x")),
    ];
    for (name, convert) in of_text {
        tera.register_filter(name, move |value: &Value, _: Kwargs, _: &State| {
            convert(&text(value))
        });
    }
    tera.register_filter("pad", |value: &Value, arguments: Kwargs, _: &State| {
        let width = arguments.must_get::<u8>("width")?.into();
        TeraResult::Ok(format!("{:width$}", text(value)))
    });
    tera.register_filter("rust_literal", |value: &Value, _: Kwargs, _: &State| {
        literal(value, escape::rust_string, "None", ["false", "true"])
    });
    tera.register_filter("c_literal", |value: &Value, _: Kwargs, _: &State| {
        literal(value, escape::c_string, "0", ["0", "1"])
    });
    tera.register_filter("json_literal", |value: &Value, _: Kwargs, _: &State| {
        json(value)
    });
}
