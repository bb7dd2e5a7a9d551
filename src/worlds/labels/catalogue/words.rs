//! What the text of a cell or a caption says: yes or no, a number, or a list of tags.

use unicode_normalization::UnicodeNormalization;

/// Words that can only mean yes or no. Spreadsheets write TRUE and FALSE in the language of their user.
const YES: [&str; 13] =
    ["true", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "oui", "sí", "✓", "✔"];
const NO: [&str; 14] =
    ["false", "no", "n", "falsch", "faux", "falso", "onwaar", "non", "nein", "nee", "nej", "não", "−1", "✗"];
/// Words that have other meanings too, such as `f` for female. They mean yes and no beside their partners.
const PAIRS: [(&[&str], &[&str]); 9] = [
    (&["t", "v"], &["f"]),
    (&["j"], &["n"]),
    (&["ja"], &["nein", "nee", "nej", "nei"]),
    (&["si", "sì"], &["no"]),
    (&["sim"], &["não", "nao"]),
    (&["tak", "ano"], &["nie", "ne"]),
    (&["да"], &["нет"]),
    (&["是"], &["否"]),
    (&["はい"], &["いいえ"]),
];
const BLANK: [&str; 6] = ["", "-", "n/a", "#n/a", "nan", "null"];
/// What stands between tags.
pub const SEPARATORS: [char; 6] = [',', ';', '|', '、', '\n', '\r'];

/// Names that differ only in letter case, spacing, invisible characters or the encoding of an accent are one name.
pub fn tidy(name: &str) -> String {
    let is_invisible = |c: char| (c.is_control() && !c.is_whitespace()) || ['\u{200b}', '\u{feff}'].contains(&c);
    let shown: String = name.nfkc().filter(|&c| !is_invisible(c)).collect();
    shown.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A cell or a tag as a label, with one spelling for each number, and "" for every way to write nothing.
pub fn value(text: &str) -> String {
    let text = tidy(text);
    let text = text.trim_end_matches('.');
    match number(text) {
        // Longer ones have more digits than a float keeps.
        Some(number) if text.len() <= 15 => (number + 0.0).to_string(),
        _ if BLANK.contains(&text) => String::new(),
        _ => text.into(),
    }
}

pub fn number(text: &str) -> Option<f64> {
    // `1e+05` is a number as programs write it, and `1e5` more likely a code.
    let is_numeral = text.replace("e+", "").replace("e-", "").chars().all(|c| c.is_ascii_digit() || "+-.,".contains(c));
    text.replace(',', ".").parse().ok().filter(|_| is_numeral)
}

/// Whether it is what a spreadsheet shows for a formula that failed, such as `#div/0!` or `#name?`.
pub fn is_failure(value: &str) -> bool {
    value.starts_with('#') && value.ends_with(['!', '?']) && !value.contains(' ')
}

/// What a value says by itself, if it says yes or no.
pub fn truth(value: &str) -> Option<bool> {
    match number(value) {
        Some(1.0) => Some(true),
        Some(0.0 | -1.0) => Some(false),
        _ => (YES.contains(&value) || NO.contains(&value)).then(|| YES.contains(&value)),
    }
}

/// Whether it is a whole word for yes, which no column of names would hold.
pub fn spells_yes(value: &str) -> bool {
    value.len() > 1 && YES.contains(&value)
}

/// What each of a column's different values says, given the others. None of them is blank.
pub fn truths(column: &[&str]) -> Vec<Option<bool>> {
    let says = |(yes, no): &(&[&str], &[&str]), value| {
        (yes.contains(&value) || no.contains(&value)).then(|| yes.contains(&value))
    };
    let applies = |pair: &&(&[&str], &[&str])| {
        let is_whole = [true, false].iter().all(|&side| column.iter().any(|value| says(pair, value) == Some(side)));
        let said: Option<Vec<_>> = column.iter().map(|value| says(pair, value).or(truth(value))).collect();
        is_whole || said.is_some_and(|said| said.contains(&true))
    };
    let pairs: Vec<_> = PAIRS.iter().filter(applies).collect();
    // A column whose only mark is a cross is a list of ticks.
    let tick = (column == ["x"]).then_some(true);
    column.iter().map(|value| truth(value).or(pairs.iter().find_map(|pair| says(pair, value))).or(tick)).collect()
}

/// The tags between separators, each once.
pub fn tags(text: &str, separators: &[char]) -> Vec<String> {
    distinct(text.nfkc().collect::<String>().split(separators).map(value))
}

/// The items of a list as JSON or Python writes it: `["hat", "glasses"]`, `['hat', 'glasses']` or `['hat' 'glasses']`.
pub fn list(text: &str) -> Option<Vec<String>> {
    let inner = text.trim().strip_circumfix('[', ']')?;
    if let Ok(items) = serde_json::from_str::<Vec<serde_json::Value>>(text) {
        return Some(distinct(items.iter().map(|item| item.as_str().map_or_else(|| value(&item.to_string()), value))));
    }
    let items = inner.replace("' '", "','");
    Some(distinct(items.split(',').map(|item| value(item.trim().trim_matches(['\'', '"'])))))
}

fn distinct(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
    values.sort();
    values.dedup();
    values
}
