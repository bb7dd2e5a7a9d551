//! The vocabulary of sentences.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::encoding::{self, Window, Word};
use super::lexicon::{Lexicon, Role};
use super::reader::{Sentences, concept};
use super::sentence::{Fate, Piece, Sentence, pieces};
use crate::concept::Concept;
use crate::expression::{Expression, Form, Literal, Reader, excerpt};
use crate::networks::{Alphabet, Condition, Features};
use crate::random::Random;
use crate::sampling::tiles::Position;
use crate::sampling::{Defaults, EXCITE_SIGMA, EXCITE_STRIDE, LATE_GUIDANCE, LATE_SIGMA, Method};
use crate::vocabulary::{KeyWord, Plan, Refusal, Request, Vocabulary};

/// No training picture has more.
pub const MAX_THINGS: usize = 4;

/// The guidance where several sentences name things. Each must win a place from the others.
const SUMMED_GUIDANCE: &str = "summed_guidance";

/// A concept's meaning is its `Sentence`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Storybook {
    /// The trained words, in the order of the network's inputs.
    pub words: Vec<String>,
    #[serde(default)]
    pub lexicon: Box<Lexicon>,
}

/// What a page is told of a sentence.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct SentenceParts {
    words: Option<Vec<TypedWord>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
struct TypedWord {
    typed: String,
    /// What the network is told for it, unless it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<String>,
}

impl Storybook {
    fn sentence(&self, text: &str) -> Concept {
        let typed: Vec<_> = text.split(' ').map(String::from).collect();
        concept(Sentence::new(pieces(&typed, &self.words, &self.lexicon), &self.lexicon))
    }

    fn roles<'a>(&'a self, concept: &'a Concept) -> impl Iterator<Item = Role<'a>> {
        concept.meaning::<Sentence>().told(&self.lexicon).into_iter().map(|(word, _)| self.lexicon.role(word))
    }

    /// A place and a time, by the seed, where the form asks for none. Windows far apart would each choose their own.
    fn common_setting(&self, form: &Form, seed: u64) -> Option<Concept> {
        let literals = form.literals();
        let named = |is_wanted: bool| -> Vec<_> {
            let chosen = literals.iter().filter(|literal| literal.is_wanted() == is_wanted);
            chosen.flat_map(|literal| self.roles(&literal.concept)).collect()
        };
        let (wanted, barred, random) = (named(true), named(false), &mut Random::new(&[seed]));
        let mut choose = |all: &'_ [String]| {
            let is_among = |roles: &[Role], word: &str| roles.contains(&self.lexicon.role(word));
            let free: Vec<_> = all.iter().filter(|word| !is_among(&barred, word)).collect();
            let choice = free.get(random.below(free.len())).map(|&word| word.clone());
            choice.filter(|_| !all.iter().any(|word| is_among(&wanted, word)))
        };
        let words: Vec<_> = [choose(&self.lexicon.places), choose(&self.lexicon.times)].into_iter().flatten().collect();
        (!words.is_empty()).then(|| self.sentence(&words.join(" ")))
    }
}

/// Makes each plural under a NOT singular.
fn denying_any(expression: &Expression, is_denied: bool) -> Expression {
    match expression {
        Expression::Concept(own) => {
            own.meaning::<Sentence>().singular().filter(|_| is_denied).map_or(own.clone(), concept).into()
        }
        _ => expression.map(|term| denying_any(term, is_denied != matches!(expression, Expression::Not(_)))),
    }
}

impl Vocabulary for Storybook {
    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(Sentences { trained: &self.words, lexicon: &self.lexicon })
    }

    fn alphabet(&self) -> Alphabet {
        encoding::alphabet(self.words.len())
    }

    fn condition(&self, concept: &Concept) -> Condition {
        let word = |(word, piece): (&str, &Piece)| {
            let index = self.words.iter().position(|trained| trained == word).expect("the lexicon has no fault");
            Word { index, plural: piece.is_plural && self.lexicon.role(word) == Role::Thing }
        };
        let words: Vec<_> = concept.meaning::<Sentence>().told(&self.lexicon).into_iter().map(word).collect();
        encoding::condition(&words, self.words.len())
    }

    fn examples(&self) -> Vec<Concept> {
        let texts = [
            "a dog",
            "a red car",
            "a castle at sunset",
            "a purple elephant in the snow",
            "three ducks on the beach",
            "a rocket at night",
            "a cat left of a tree",
            "a cow and a pig and a tractor",
        ];
        texts.map(|text| self.sentence(text)).into()
    }

    fn fault(&self, defaults: &Defaults) -> Option<&'static str> {
        if !self.lexicon.targets().all(|target| self.words.iter().any(|word| word == target)) {
            return Some("the lexicon refers to a word that the model was not trained on");
        }
        let is_read = |(name, value): (&String, &f32)| {
            [EXCITE_STRIDE, EXCITE_SIGMA, LATE_SIGMA, LATE_GUIDANCE, SUMMED_GUIDANCE].contains(&&**name)
                && (0.0..=100.0).contains(value)
        };
        (!defaults.tuned.iter().all(is_read))
            .then_some("its only tuned defaults are excite_stride, excite_sigma, late_sigma, late_guidance and summed_guidance, from 0 to 100")
    }

    fn parts(&self, concept: &Concept) -> serde_json::Value {
        let word = |piece: &Piece| TypedWord {
            typed: piece.typed.clone(),
            read: piece.is_read().then(|| piece.words.join(" ")),
        };
        json!(SentenceParts { words: Some(concept.meaning::<Sentence>().0.iter().map(word).collect()) })
    }

    fn window(&self, position: Position) -> Features {
        Window::from(position).features()
    }

    fn key_words(&self, concept: &Concept) -> Vec<KeyWord> {
        let told = concept.meaning::<Sentence>().told(&self.lexicon).into_iter().enumerate();
        let key_word = |(token, (word, _)): (usize, (&str, _))| match self.lexicon.role(word) {
            Role::Modifier | Role::Other => None,
            role => Some(KeyWord { text: word.into(), token, is_thing: role == Role::Thing }),
        };
        told.filter_map(key_word).collect()
    }

    fn notes(&self, concept: &Concept) -> Vec<String> {
        let sentence = concept.meaning::<Sentence>();
        let listed = |fate: Fate, lead: &str| {
            let describe = |piece: &Piece| match fate {
                // Nobody needs to hear that `an` is read as `a`.
                Fate::Guessed if piece.role(&self.lexicon) == Role::Other || piece.words == ["a"] => None,
                Fate::Guessed => Some(format!("{} as `{}`", excerpt(&piece.typed), piece.words.join(" "))),
                _ => Some(excerpt(&piece.typed)),
            };
            let list: Vec<_> = sentence.0.iter().filter(|piece| piece.fate == fate).filter_map(describe).collect();
            (!list.is_empty()).then(|| format!("{lead} {}", list.join(", ")))
        };
        let has_or = sentence.0.iter().any(|piece| piece.typed == "or");
        let is_crowded = sentence.things(&self.lexicon) > MAX_THINGS;
        let notes = [
            listed(Fate::Guessed, "read"),
            listed(Fate::Unknown, "left out what the model does not know:"),
            listed(Fate::Idle, "only the things that the model knows take a colour or a count, so it left out"),
            listed(Fate::Outvoted, "a sentence has one place and one time of day, so it left out"),
            has_or.then(|| "`or` is a plain word: for one sentence or another, write OR".into()),
            is_crowded
                .then(|| format!("no training picture had more than {MAX_THINGS} things, so some may be missing")),
        ];
        notes.into_iter().flatten().collect()
    }

    fn excludes(&self, first: &Concept, second: &Concept) -> bool {
        let clash = |one: Role, other: Role| match (one, other) {
            (Role::Place(one), Role::Place(other)) | (Role::Time(one), Role::Time(other)) => one != other,
            _ => false,
        };
        self.roles(first).any(|one| self.roles(second).any(|other| clash(one, other)))
    }

    fn tune(&self, defaults: &Defaults, _: Method, form: &Form) -> Defaults {
        let has_thing = |literal: &&Literal| self.roles(&literal.concept).any(|role| role == Role::Thing);
        let is_summed = form.literals().into_iter().filter(|it| it.is_wanted()).filter(has_thing).count() > 1;
        let guidance = defaults.tuned.get(SUMMED_GUIDANCE).copied().filter(|_| is_summed);
        Defaults { guidance: guidance.unwrap_or(defaults.guidance), ..defaults.clone() }
    }

    fn plan(&self, expression: &Expression, request: Request) -> Result<Plan, Refusal> {
        if request.method == Method::Joint {
            return Err(Refusal("this model has no joint method: write the things in one sentence instead".into()));
        }
        let setting = request.is_tiled.then(|| self.common_setting(&expression.lower(), request.seed)).flatten();
        let terms = [denying_any(expression, false)].into_iter().chain(setting.map(Expression::from));
        Ok(Expression::all(terms.collect()).into())
    }
}
