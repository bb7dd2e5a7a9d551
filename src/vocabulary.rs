//! All that the language, the sampler, the trainer and the model file know of what a model's pictures are about.

use crate::concept::Concept;
use crate::expression::{Expression, Form, Reader};
use crate::networks::{Alphabet, Condition, Features};
use crate::sampling::tiles::Position;
use crate::sampling::{Defaults, Method};

/// The concepts that a model knows. It comes from the model file, and `worlds/mod.rs` lists the kinds.
pub trait Vocabulary {
    fn reader(&self) -> Box<dyn Reader + '_>;

    /// What a new network needs, to be told every concept.
    fn alphabet(&self) -> Alphabet;

    /// The length of the summary that a network of format version 1 reads.
    fn version_1_summary(&self) -> usize {
        self.alphabet().summary
    }

    fn condition(&self, concept: &Concept) -> Condition;

    /// Up to eight different concepts that any network for this vocabulary can be told, for checks and timings.
    fn examples(&self) -> Vec<Concept>;

    /// What is wrong with it, or with the defaults that it reads, as they came from a file.
    fn fault(&self, defaults: &Defaults) -> Option<&'static str>;

    /// A JSON object of what a page may want to know of a concept besides its text.
    fn parts(&self, _: &Concept) -> serde_json::Value {
        serde_json::json!({})
    }

    /// What the network is told, beside every condition's summary, in this window of a larger picture.
    fn window(&self, _: Position) -> Features {
        Features::new()
    }

    /// The words of a concept that have something to look at in a picture.
    fn key_words(&self, _: &Concept) -> Vec<KeyWord> {
        Vec::new()
    }

    /// What the user should know about how a concept was understood.
    fn notes(&self, _: &Concept) -> Vec<String> {
        Vec::new()
    }

    /// About what share of pictures a concept holds of. Only a model with no probability head needs it.
    fn prior(&self, _: &Concept) -> f32 {
        0.5
    }

    /// Whether no picture has both concepts.
    fn excludes(&self, _: &Concept, _: &Concept) -> bool {
        false
    }

    /// What to sample for an expression. The `grounded` and `joint` methods are rewritings of it.
    fn plan(&self, expression: &Expression, request: Request) -> Result<Plan, Refusal> {
        match request.method {
            Method::Joint => Err(Refusal::no_joint()),
            _ => Ok(Plan::from(expression.clone())),
        }
    }

    /// The model's defaults, as they are best for what is sampled. `form` has only the terms that are firm.
    fn tune(&self, defaults: &Defaults, _: Method, _form: &Form) -> Defaults {
        defaults.clone()
    }
}

pub struct KeyWord {
    pub text: String,
    /// Its place among the condition's tokens.
    pub token: usize,
    pub is_thing: bool,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub method: Method,
    pub seed: u64,
    /// That of the network which will be told the plan's concepts.
    pub alphabet: Alphabet,
    /// Whether the picture is drawn in windows, each of which is told all the concepts.
    pub is_tiled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub expression: Expression,
    /// Where it departs from what was asked.
    pub notes: Vec<String>,
}

impl From<Expression> for Plan {
    fn from(expression: Expression) -> Self {
        Self { expression, notes: Vec::new() }
    }
}

/// Why an expression that reads well cannot be sampled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Refusal {
    pub fn no_joint() -> Self {
        Self("the joint method needs a model that was trained on whole conjunctions, and this one was not".into())
    }
}
