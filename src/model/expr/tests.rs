use super::Expr;
use crate::error::Result;
use crate::model::{Parameter, Type, Value};

fn run(text: &str) -> Result<i64> {
    let kinds = [
        ("A", Type::INTEGER),
        ("B", Type::INTEGER),
        ("acc", Type::String),
        ("a b", Type::Float),
    ];
    let parameters = kinds.map(|(name, kind)| Parameter::new(name, kind));
    Expr::parse_with_sizes(text, &parameters, &["m".into(), "n".into()])?.evaluate_at(
        &["12", "0", "half", "0.25"].map(Value::from_text),
        8,
        &[5, 36],
    )
}

#[test]
fn evaluates_with_the_precedence_of_c() {
    for (text, expected) in [
        ("2 + A * 3 - 4 / 2", 36),
        ("A - 4 - 3", 5),
        ("-A % 5", -2),
        ("max(A, 20) * bytes", 160),
        ("B == 0 || A / B > 1", 1),
        ("B != 0 && A / B > 1", 0),
        ("!(A <= 12)", 0),
        ("divides(4, A) + divides(5, A) + divides(B, A)", 1),
        ("acc == \"half\" && `a b` < 0.5", 1),
        ("acc != 'half'", 0),
        ("`a b` < 1 / 2 && 2 * `a b` < 1 && -`a b` < 0", 1),
        ("8 * `a b` < 1 || !`a b` < 1", 0),
        ("A / 8 * `a b` == 0.375 && A / 8 == 1", 1),
        ("max(`a b`, 1e-1) * 10", 3),
        ("(`a b` < 0.5) * 4 + 2 * (`a b` > -1e-3)", 6),
        ("divides(A, size.n) + size.M * size.`m`", 26),
        (
            "starts_with(acc, 'ha') + ends_with(acc, 'ha') * 2 + contains(acc, \"al\") * 4",
            5,
        ),
    ] {
        assert_eq!(run(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn faults_say_where() {
    for (text, expected) in [
        ("A / B", "division by zero at column 3"),
        ("A * 9223372036854775807", "overflow at column 3"),
        ("A = 1", "expected an operator at column 3"),
        ("(A + 1", "expected `)` at column 7"),
        ("A +", "expected a parameter or a number at column 4"),
        ("1 < A < 20", "do not chain"),
        ("acx == 1", "did you mean `acc`"),
        ("size.k > 1", "unknown size axis `k` at column 1"),
        ("n > 1", "write `size.n`"),
        ("starts_with(A, 'x')", "takes a string parameter"),
        ("acc + 1", "can only be compared"),
        (&"(".repeat(10_000), "more than 32 levels"),
        (&"1+".repeat(10_000), "256 operands"),
    ] {
        let message = run(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
