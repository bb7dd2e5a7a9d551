//! What is wrong with a text, and where.

use std::ops::Range;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{message}")]
pub struct ParseError {
    /// Quotes the offending text, and gives the cause and the fix.
    pub message: String,
    /// The offending text, in bytes.
    #[serde(skip)]
    pub span: Range<usize>,
    /// The same, in the units that index a JavaScript string.
    #[serde(rename = "span")]
    pub utf16_span: Range<usize>,
    /// What to put in place of the span, where there is a likely fix: the nearest known word, for one.
    pub suggestion: Option<String>,
    /// The message for when the suggestion turns out not to help.
    #[serde(skip)]
    pub(super) plain: Box<str>,
}

impl ParseError {
    pub fn new(text: &str, span: Range<usize>, message: String) -> Self {
        let [start, end] = [span.start, span.end].map(|at| text[..at].encode_utf16().count());
        Self { plain: message.as_str().into(), message, span, utf16_span: start..end, suggestion: None }
    }

    pub fn suggesting(mut self, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        self.message += &format!("; did you mean {}?", excerpt(replacement.trim()));
        self.suggestion = Some(replacement);
        self
    }

    pub(super) fn without_suggestion(self) -> Self {
        Self { message: self.plain.to_string(), suggestion: None, ..self }
    }

    /// The message, then each line of the parsed `text` that the span touches, with carets under the span.
    pub fn render(&self, text: &str) -> String {
        let mut rendered = self.message.clone();
        let mut start = 0;
        for (index, line) in text.split('\n').enumerate() {
            let end = start + line.len();
            if self.span.start < end && start < self.span.end {
                let gutter = if text.contains('\n') { format!("{:>3} | ", index + 1) } else { "  ".into() };
                let marked = self.span.start.max(start) - start..self.span.end.min(end) - start;
                rendered += &underline(&gutter, line, marked);
            }
            start = end + 1;
        }
        rendered
    }
}

/// A line and its carets, cut so that a terminal need not wrap them.
fn underline(gutter: &str, line: &str, marked: Range<usize>) -> String {
    let before = shorten(line[..marked.start].chars().rev(), 30).chars().rev().collect::<String>();
    let inside = shorten(line[marked.clone()].chars(), 30);
    let after = shorten(line[marked.end..].chars(), 20);
    let indent = " ".repeat(gutter.len() + columns(&before));
    format!("\n{gutter}{before}{inside}{}\n{indent}{}", after.trim_end(), "^".repeat(columns(&inside).max(1)))
}

/// Typed text as a message quotes it.
pub fn excerpt(text: &str) -> String {
    format!("`{}`", shorten(text.chars(), 60))
}

/// Zero-width characters, direction marks, soft hyphens and byte order marks, which come along with pasted text.
pub fn is_invisible(c: char) -> bool {
    matches!(u32::from(c), 0xAD | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x2069 | 0xFE0F | 0xFEFF)
}

/// At most `limit` characters, none of which can move a terminal's cursor.
fn shorten(characters: impl Iterator<Item = char>, limit: usize) -> String {
    let mut printable = characters.filter(|&c| !is_invisible(c)).map(|c| match c {
        c if c.is_whitespace() && c != '\u{3000}' => ' ',
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    });
    let mut shown: String = printable.by_ref().take(limit).collect();
    shown.extend(printable.next().map(|_| '…'));
    shown
}

/// Width in a terminal: combining accents take no column, and East Asian characters and emoji take two.
fn columns(text: &str) -> usize {
    let width = |c| match u32::from(c) {
        0x300..=0x36F => 0,
        0x1100..=0x115F | 0x2E80..=0xA4CF | 0xAC00..=0xD7A3 | 0xFF01..=0xFF60 | 0x1F300..=0x1FAFF => 2,
        _ => 1,
    };
    text.chars().map(width).sum()
}
