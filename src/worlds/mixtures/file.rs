//! Reading a mixture file. People type these, so an error quotes the place that is wrong.

use serde::Deserialize;
use serde_json::Value;

use super::{Component, MixtureError};

/// Version 2 adds `expression`, which only the lab reads. A file with no `version` is of version 1.
const VERSION: u64 = 2;
/// Characters quoted on each side of a fault.
const CONTEXT: usize = 24;

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    version: Value,
}

#[derive(Deserialize)]
struct Body {
    components: Vec<Component>,
}

pub(super) fn read(text: &str) -> Result<Vec<Component>, MixtureError> {
    let Some(first_line) = text.lines().map(str::trim).find(|line| !line.is_empty()) else {
        return Err(MixtureError("it is empty".into()));
    };
    if !first_line.starts_with('{') {
        let found = around(first_line, 0);
        return Err(MixtureError(format!("it must be plain JSON that starts with {{, but starts with: {found}")));
    }
    let explain = |error| MixtureError(cause(text, error));
    let Header { version } = serde_json::from_str(text).map_err(explain)?;
    if version.as_u64().is_some_and(|version| version > VERSION) {
        return Err(MixtureError(format!("it is of version {version}, and this release reads up to {VERSION}")));
    }
    Ok(serde_json::from_str::<Body>(text).map_err(explain)?.components)
}

fn cause(text: &str, error: serde_json::Error) -> String {
    if error.is_eof() {
        return format!("it is cut short at line {}, with a bracket or a quote still open", error.line());
    }
    let words = error.to_string().replace("expected f32", "expected a number");
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    format!("{words}: {}", around(line, error.column()))
}

/// The part of a line that is near one of its bytes.
fn around(line: &str, byte: usize) -> String {
    let before = line.char_indices().take_while(|(at, _)| *at < byte).count();
    let near = line.chars().skip(before.saturating_sub(CONTEXT)).take(2 * CONTEXT);
    near.map(|character| if character.is_control() { ' ' } else { character }).collect::<String>().trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = include_str!("../../../tests/fixtures/version-1/mixture.json");

    fn with_fields(fields: &str) -> String {
        VERSION_1.replacen('{', &format!("{{{fields}, "), 1)
    }

    #[test]
    fn both_versions_give_the_same_components() {
        let first = read(VERSION_1).unwrap();
        assert_eq!((first.len(), first[2].mean, first[2].weight), (5, [1.0, 0.9], 4.0));
        for fields in [r#""version": 2, "expression": "a AND NOT b""#, r#""version": "draft", "expression": 7"#] {
            assert_eq!(format!("{:?}", read(&with_fields(fields)).unwrap()), format!("{first:?}"));
        }
    }

    #[test]
    fn a_fault_is_named_and_quoted() {
        let with_weight = |typed: &str| VERSION_1.replace(r#""weight": 2"#, &format!(r#""weight": {typed}"#));
        let cases = [
            (" \r\n".into(), &["is empty"][..]),
            (format!("```json\n{VERSION_1}```"), &["plain JSON", "```json"]),
            (format!("// Mine\n{VERSION_1}"), &["plain JSON", "// Mine"]),
            (VERSION_1[..100].into(), &["cut short at line 3"]),
            (with_weight("NaN"), &["line 6", r#""weight": NaN"#]),
            (with_weight("“2”"), &["line 6", "“2”"]),
            (with_weight(r#""2""#), &["line 6", "expected a number"]),
            (with_weight("2,5"), &["line 6", "2,5"]),
            (with_fields(r#""version": 3"#), &["version 3", "up to 2"]),
        ];
        for (text, parts) in cases {
            let message = read(&text).unwrap_err().to_string();
            assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        }
    }
}
