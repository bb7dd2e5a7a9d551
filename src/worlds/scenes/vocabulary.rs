//! The vocabulary of scenes, and the defaults that are tuned to its kinds of concept.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::claim::Claim;
use super::description::Description;
use super::parts::{ObjectDescription, SceneParts};
use super::reader::ANY_SHAPE;
use super::{encoding, grounding};
use crate::concept::Concept;
use crate::expression::{Expression, Form, Literal, Reader, widen};
use crate::networks::{Alphabet, Condition};
use crate::sampling::{Defaults, MAX_GUIDANCE, Method};
use crate::vocabulary::{Plan, Refusal, Request, Vocabulary};

/// The guidance for summed terms of which none has a position. They are spread thin and need a harder push, which
/// would crowd a scene of placed objects with extra ones.
pub const UNPLACED_GUIDANCE: &str = "unplaced_guidance";
/// The first noise level under a layout. The levels above it would only add other objects.
pub const PLACED_SIGMA: &str = "placed_sigma";

/// Objects with a colour and a shape, whose centres lie within `range` on both axes. A concept's meaning is a `Claim`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scenes {
    pub colours: Vec<String>,
    pub shapes: Vec<String>,
    pub range: [f32; 2],
}

impl Scenes {
    pub fn concept(&self, claim: Claim) -> Concept {
        let name = match claim {
            Claim::Object(object) => self.describe(object),
            Claim::Placed(object, [x, y]) => format!("{} at ({x}, {y})", self.describe(object)),
            Claim::Related(subject, relation, object) => {
                format!("{} {} {}", self.describe(subject), relation.words(), self.describe(object))
            }
        };
        Concept::new(name, claim)
    }

    fn words(&self, Description { colour, shape }: Description) -> (Option<&str>, Option<&str>) {
        (colour.map(|index| &*self.colours[index]), shape.map(|index| &*self.shapes[index]))
    }

    pub fn describe(&self, description: Description) -> String {
        match self.words(description) {
            (Some(colour), Some(shape)) => format!("{colour} {shape}"),
            (colour, shape) => colour.or(shape).unwrap_or(ANY_SHAPE).into(),
        }
    }

    fn object_parts(&self, description: Description) -> Option<ObjectDescription> {
        let (colour, shape) = self.words(description);
        let [colour, shape] = [colour, shape].map(|word| word.map(String::from));
        Some(ObjectDescription { text: self.describe(description), colour, shape })
    }
}

impl Vocabulary for Scenes {
    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(super::reader::Objects(self))
    }

    fn alphabet(&self) -> Alphabet {
        encoding::ALPHABET
    }

    fn version_1_summary(&self) -> usize {
        encoding::VERSION_1_SUMMARY
    }

    fn condition(&self, concept: &Concept) -> Condition {
        concept.meaning::<Claim>().statement().condition()
    }

    fn examples(&self) -> Vec<Concept> {
        let centre = |index: usize| [index % 3, index / 3].map(|along| [0.2, 0.5, 0.8][along]);
        (0..8).map(|index| self.concept(Claim::Placed(Description::default(), centre(index)))).collect()
    }

    fn fault(&self, defaults: &Defaults) -> Option<&'static str> {
        let is_list = |words: &[String], most| {
            (1..=most).contains(&words.len()) && words.iter().all(|word| !word.trim().is_empty())
        };
        let ([low, high], [first, last]) = (self.range, defaults.sigmas);
        let tuned = |name| defaults.tuned.get(name).copied();
        if !(is_list(&self.colours, 6) && is_list(&self.shapes, 3) && 0.0 <= low && low < high && high <= 1.0) {
            Some("the vocabulary must have 1 to 6 colours, 1 to 3 shapes, no blank word, and a range within 0 to 1")
        } else if tuned(UNPLACED_GUIDANCE).is_some_and(|guidance| !(0.0..=MAX_GUIDANCE).contains(&guidance)) {
            Some("the guidance for unplaced objects is out of range")
        } else if tuned(PLACED_SIGMA).is_some_and(|sigma| !(sigma > last && sigma <= first)) {
            Some("the first noise level for placed objects must be between the model's first and last")
        } else {
            None
        }
    }

    fn parts(&self, concept: &Concept) -> serde_json::Value {
        let of = |subject| SceneParts { subject: self.object_parts(subject), ..SceneParts::default() };
        json!(match *concept.meaning() {
            Claim::Object(subject) => of(subject),
            Claim::Placed(subject, at) => SceneParts { point: Some(at.map(widen)), ..of(subject) },
            Claim::Related(subject, relation, object) => {
                SceneParts { relation: Some(relation), object: self.object_parts(object), ..of(subject) }
            }
        })
    }

    fn plan(&self, expression: &Expression, request: Request) -> Result<Plan, Refusal> {
        match request.method {
            Method::Sum | Method::Logic => Ok(expression.clone().into()),
            Method::Grounded => {
                grounding::ground(expression, self, request.seed).map(Plan::from).map_err(|it| Refusal(it.to_string()))
            }
            Method::Joint => Err(Refusal::no_joint()),
        }
    }

    fn tune(&self, defaults: &Defaults, method: Method, form: &Form) -> Defaults {
        let is_placed = |literal: &&Literal| matches!(literal.concept.meaning(), Claim::Placed(..));
        let (literals, mut tuned) = (form.literals(), defaults.clone());
        if method != Method::Grounded && !literals.iter().any(is_placed) {
            tuned.guidance = *defaults.tuned.get(UNPLACED_GUIDANCE).unwrap_or(&defaults.guidance);
        } else if method == Method::Grounded && !literals.is_empty() && literals.iter().all(is_placed) {
            tuned.sigmas[0] = *defaults.tuned.get(PLACED_SIGMA).unwrap_or(&defaults.sigmas[0]);
        }
        tuned
    }
}
