//! Text -> tokens, with the differences of spelling that change nothing folded away.

use std::ops::Range;

use super::error::{ParseError, excerpt, is_invisible};

/// Each is a token by itself. Any other character is part of a word, so `T-shirt/top` and `-1.5e2` are one each.
const PUNCTUATION: &str = "(),:|&![]{};¬∧∨";
const QUOTES: &str = "\"“”„«»＂";

/// Combining marks, the letters that have them built in, and those letters without. A folder named on macOS
/// spells `é` as two characters, and a keyboard types one.
const ACCENTS: [(char, &str, &str); 8] = [
    ('\u{300}', "àèìòù", "aeiou"),
    ('\u{301}', "áéíóúýćńśź", "aeiouycnsz"),
    ('\u{302}', "âêîôû", "aeiou"),
    ('\u{303}', "ãñõ", "ano"),
    ('\u{308}', "äëïöüÿ", "aeiouy"),
    ('\u{30A}', "åů", "au"),
    ('\u{30C}', "čěňřšž", "cenrsz"),
    ('\u{327}', "çş", "cs"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Quoted,
    And,
    Or,
    Not,
    In,
    Mean,
    Open,
    Close,
    Comma,
    Colon,
    /// `@name`. Its text is the name.
    At,
    /// Punctuation that the language has no use for.
    Foreign,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Folded; or, for a quoted token, exactly what it stands for.
    pub text: String,
    pub span: Range<usize>,
}

/// The keyboard's character for a full-width or typographic one.
fn plain(c: char) -> char {
    match c {
        '！'..='～' => char::from((u32::from(c) - 0xFEE0) as u8),
        '−' | '‐'..='—' => '-',
        '‘' | '’' => '\'',
        '、' => ',',
        'ς' => 'σ',
        c => c,
    }
}

/// One spelling for all texts that differ only in case, spacing or encoding.
pub fn fold(text: &str) -> String {
    let mut folded = String::new();
    for c in text.chars().filter(|&c| !is_invisible(c)).flat_map(char::to_lowercase).map(plain) {
        let split = |&(mark, accented, bare): &(char, &str, &str)| {
            accented.chars().zip(bare.chars()).find(|pair| pair.0 == c).map(|pair| [pair.1, mark])
        };
        match if c.is_ascii() { None } else { ACCENTS.iter().find_map(split) } {
            Some(parts) => folded.extend(parts),
            None => folded.push(c),
        }
    }
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn kind_of(folded: &str) -> Kind {
    match folded {
        "and" | "|" | "&" | "&&" | "∧" => Kind::And,
        "or" | "||" | "∨" => Kind::Or,
        "not" | "!" | "¬" => Kind::Not,
        "in" => Kind::In,
        "mean" => Kind::Mean,
        "(" => Kind::Open,
        ")" => Kind::Close,
        "," => Kind::Comma,
        ":" => Kind::Colon,
        "[" | "]" | "{" | "}" | ";" => Kind::Foreign,
        _ => Kind::Word,
    }
}

/// The tokens of one part of `text`.
pub fn tokenize(text: &str, part: Range<usize>) -> Result<Vec<Token>, ParseError> {
    let is_punctuation = |c| PUNCTUATION.contains(plain(c));
    let mut characters = text[part.clone()].char_indices().map(|(at, c)| (part.start + at, c)).peekable();
    let mut tokens = Vec::new();
    while let Some((start, first)) = characters.next() {
        if first.is_whitespace() || is_invisible(first) {
            continue;
        }
        let mut quoted = None;
        if QUOTES.contains(first) {
            quoted = Some(unquote(first, &mut characters).ok_or_else(|| {
                let message = format!("the quote that opens {} is never closed", excerpt(&text[start..part.end]));
                ParseError::new(text, start..start + first.len_utf8(), message)
            })?);
        } else if matches!(plain(first), '|' | '&') {
            characters.next_if(|&(_, c)| plain(c) == plain(first));
        } else if !is_punctuation(first) {
            while characters
                .next_if(|&(_, c)| !(c.is_whitespace() || is_punctuation(c) || QUOTES.contains(c)))
                .is_some()
            {}
        }
        let span = start..characters.peek().map_or(part.end, |&(at, _)| at);
        tokens.push(match quoted {
            Some(text) => Token { kind: Kind::Quoted, text, span },
            None => {
                let text = fold(&text[span.clone()]);
                Token { kind: kind_of(&text), text, span }
            }
        });
    }
    Ok(tokens)
}

/// Reads up to the closing quote. Only a straight quote closes a straight one, so a label may hold curly ones.
fn unquote(opening: char, characters: &mut impl Iterator<Item = (usize, char)>) -> Option<String> {
    let closing = if opening == '"' { "\"" } else { QUOTES };
    let mut content = String::new();
    loop {
        match characters.next()?.1 {
            '\\' => match characters.next()?.1 {
                escaped @ ('"' | '\\') => content.push(escaped),
                other => content.extend(['\\', other]),
            },
            c if closing.contains(c) => return Some(content),
            c => content.push(c),
        }
    }
}

/// A position in the tokens of a text.
pub struct Cursor<'a> {
    pub text: &'a str,
    tokens: Vec<Token>,
    end: Token,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token>) -> Self {
        let end = Token { kind: Kind::End, text: String::new(), span: text.len()..text.len() };
        Self { text, tokens, end, position: 0 }
    }

    pub fn rest(&self) -> &[Token] {
        &self.tokens[self.position..]
    }

    pub fn ahead(&self, count: usize) -> &Token {
        self.rest().get(count).unwrap_or(&self.end)
    }

    pub fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub fn previous(&self) -> Option<&Token> {
        self.tokens[..self.position].last()
    }

    /// Moves past `count` tokens, at least one, and returns their span.
    pub fn take(&mut self, count: usize) -> Range<usize> {
        let span = self.span_of(count);
        self.position = (self.position + count).min(self.tokens.len());
        span
    }

    pub fn eat(&mut self, kind: Kind) -> Option<Range<usize>> {
        (self.peek().kind == kind).then(|| self.take(1))
    }

    pub fn is_at_article(&self) -> bool {
        self.peek().kind == Kind::Word && matches!(&*self.peek().text, "a" | "an" | "the")
    }

    /// The span of the next `count` tokens, at least one.
    pub fn span_of(&self, count: usize) -> Range<usize> {
        self.peek().span.start..self.ahead(count - 1).span.end
    }

    /// From the byte `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.previous().map_or(start, |token| token.span.end.max(start))
    }

    /// An error that quotes the span and goes on with `complaint`.
    pub fn error(&self, span: Range<usize>, complaint: &str) -> ParseError {
        ParseError::new(self.text, span.clone(), format!("{} {complaint}", excerpt(&self.text[span])))
    }

    /// The same, about the next token.
    pub fn error_here(&self, complaint: &str) -> ParseError {
        self.error(self.span_of(1), complaint)
    }
}
