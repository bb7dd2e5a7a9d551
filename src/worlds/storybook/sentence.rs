//! Typed words -> trained words. Nothing here decides what goes with what in the picture: the network does.

use super::encoding::MAX_WORDS;
use super::lexicon::{Found, Lexicon, Role};

/// The words that say "more than one" of the thing after them.
const MANY: [&str; 7] = ["two", "three", "four", "some", "many", "few", "group"];
/// Words that say where, which a sentence that is too long still keeps.
const TIES: [&str; 4] = ["left", "right", "behind", "front"];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Fate {
    Kept,
    /// Read as a near word.
    Guessed,
    Unknown,
    /// A colour or a count of something that the model cannot paint or count.
    Idle,
    /// A second place, or a second time of day.
    Outvoted,
}

/// A typed word, or a pair that has one meaning, such as `teddy bear`.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Piece {
    pub typed: String,
    /// The trained words that it stands for.
    pub words: Vec<String>,
    pub is_plural: bool,
    pub fate: Fate,
}

impl Piece {
    fn new(typed: String, found: Option<Found>) -> Self {
        let Some(Found { words, is_plural, is_guess }) = found else {
            return Self { typed, words: Vec::new(), is_plural: false, fate: Fate::Unknown };
        };
        let fate = if is_guess { Fate::Guessed } else { Fate::Kept };
        Self { typed, words: words.split(' ').map(String::from).collect(), is_plural, fate }
    }

    fn joined(self, second: Self, lexicon: &Lexicon) -> Self {
        let typed = format!("{} {}", self.typed, second.typed);
        let words = if lexicon.is_family(&second.words[0]) { self.words } else { second.words };
        Self { typed, words, is_plural: second.is_plural, fate: Fate::Guessed }
    }

    pub fn is_read(&self) -> bool {
        matches!(self.fate, Fate::Kept | Fate::Guessed)
    }

    /// That of its last word, which is the noun of a phrase.
    pub fn role<'a>(&'a self, lexicon: &'a Lexicon) -> Role<'a> {
        self.words.last().map_or(Role::Other, |word| lexicon.role(word))
    }

    pub fn names_something(&self, lexicon: &Lexicon) -> bool {
        self.is_read() && !matches!(self.role(lexicon), Role::Modifier | Role::Other)
    }
}

/// Whether two nouns name one thing, as in `oak tree` and `toy train`.
fn is_compound(first: &Piece, second: &Piece, lexicon: &Lexicon) -> bool {
    let pair = [first, second];
    pair.iter().all(|piece| piece.role(lexicon) == Role::Thing)
        && !first.is_plural
        && (first.words == second.words || pair.iter().any(|piece| lexicon.is_family(&piece.words[0])))
}

/// Looks each word up, a pair before a single word.
pub fn pieces(typed: &[String], trained: &[String], lexicon: &Lexicon) -> Vec<Piece> {
    let (mut pieces, mut rest) = (Vec::new(), typed);
    while let [word, after @ ..] = rest {
        let pair = after.first().map(|next| format!("{word} {next}"));
        let phrase = pair.and_then(|pair| Some((lexicon.exactly(&pair, trained)?, pair)));
        rest = &after[usize::from(phrase.is_some())..];
        let piece = match phrase {
            Some((found, pair)) => Piece::new(pair, Some(found).filter(|found| !found.words.is_empty())),
            None => Piece::new(word.clone(), lexicon.find(word.trim_end_matches("'s"), trained)),
        };
        let piece = match pieces.pop_if(|before| is_compound(before, &piece, lexicon)) {
            Some(before) => before.joined(piece, lexicon),
            None => piece,
        };
        pieces.push(piece);
    }
    pieces
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Sentence(pub Vec<Piece>);

impl Sentence {
    pub fn new(mut pieces: Vec<Piece>, lexicon: &Lexicon) -> Self {
        (0..pieces.len()).for_each(|index| attach(&mut pieces, index, lexicon));
        let mut sentence = Self(pieces);
        sentence.keep_one(lexicon, |role| matches!(role, Role::Place(_)));
        sentence.keep_one(lexicon, |role| matches!(role, Role::Time(_)));
        sentence
    }

    /// A picture has one place and one time. Its own name wins, then a word that is no guess, and then the last.
    fn keep_one(&mut self, lexicon: &Lexicon, is_rival: fn(Role) -> bool) {
        let is_named = |piece: &Piece| {
            piece.words.iter().any(|word| lexicon.places.contains(word) || lexicon.times.contains(word))
        };
        let rivals = self.0.iter().filter(|piece| is_rival(piece.role(lexicon)));
        let Some(winner) = rivals.max_by_key(|piece| (is_named(piece), piece.fate == Fate::Kept)).cloned() else {
            return;
        };
        for piece in &mut self.0 {
            if is_rival(piece.role(lexicon)) && piece.role(lexicon) != winner.role(lexicon) {
                piece.fate = Fate::Outvoted;
            }
        }
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|piece| &*piece.typed).collect::<Vec<_>>().join(" ")
    }

    /// What the network is told: each word, with the piece that it comes from. A long sentence loses its small words.
    pub fn told<'a>(&'a self, lexicon: &Lexicon) -> Vec<(&'a str, &'a Piece)> {
        let read = self.0.iter().filter(|piece| piece.is_read());
        let mut told: Vec<_> = read.flat_map(|piece| piece.words.iter().map(move |word| (&**word, piece))).collect();
        if told.len() > MAX_WORDS {
            let matters = |word| !matches!(lexicon.role(word), Role::Other | Role::Modifier);
            told.retain(|&(word, _)| matters(word) || TIES.contains(&word) || MANY.contains(&word));
        }
        told
    }

    /// At least how many things it asks for.
    pub fn things(&self, lexicon: &Lexicon) -> usize {
        let told = self.told(lexicon);
        let more = |word| MANY[..3].iter().position(|&count| count == word).map_or(0, |more| more + 1);
        told.iter().map(|&(word, _)| usize::from(lexicon.role(word) == Role::Thing) + more(word)).sum()
    }

    /// `dogs` means two or more, which is not what `NOT dogs` is meant to forbid.
    pub fn singular(&self) -> Option<Self> {
        let is_counted = self.0.iter().flat_map(|piece| &piece.words).any(|word| MANY.contains(&&**word));
        let single =
            |piece: &Piece| Piece { typed: piece.words.join(" "), is_plural: false, fate: Fate::Kept, ..piece.clone() };
        let singular = Self(self.0.iter().filter(|piece| piece.is_read()).map(single).collect());
        (!is_counted && self.0.iter().any(|piece| piece.is_plural)).then_some(singular)
    }
}

/// The pieces after a describing one, up to the thing that it describes or the end of its phrase.
pub fn phrase_length(after: &[Piece], lexicon: &Lexicon) -> usize {
    let goes_on = |piece: &&Piece| {
        piece.fate == Fate::Unknown || piece.typed == "of" || !matches!(piece.role(lexicon), Role::Thing | Role::Other)
    };
    after.iter().take_while(goes_on).count()
}

/// A count makes its thing plural. A colour or a count of an unknown word, or of scenery, is left out, so that it does
/// not fall on something else.
fn attach(pieces: &mut [Piece], index: usize, lexicon: &Lexicon) {
    let (before, after) = pieces.split_at_mut(index + 1);
    let piece = &mut before[index];
    let is_count = piece.words.iter().any(|word| MANY.contains(&&**word));
    if !is_count && piece.role(lexicon) != Role::Colour {
        return;
    }
    let (phrase, rest) = after.split_at_mut(phrase_length(after, lexicon));
    match rest.first_mut().filter(|noun| noun.role(lexicon) == Role::Thing) {
        Some(noun) => noun.is_plural |= is_count,
        None if is_count || !phrase.is_empty() => piece.fate = Fate::Idle,
        None => {}
    }
}
