//! The vocabulary of scenes, and the defaults that are tuned to its kinds of concept.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::claim::{Assertion, Claim, Noun};
use super::description::Description;
use super::groups::{self, assertion};
use super::parts::{Member, ObjectDescription, SceneParts};
use super::statement::{Named, PLACE_TOLERANCE, Place, distance};
use super::words::{ANY_SHAPE, JOINT, NUMBERS, ONLY, zone_words};
use super::{encoding, grounding};
use crate::concept::Concept;
use crate::expression::{Expression, Form, Literal, Reader, widen};
use crate::networks::{Alphabet, Condition};
use crate::sampling::{Defaults, MAX_GUIDANCE, MAX_STEPS, Method};
use crate::vocabulary::{Plan, Refusal, Request, Vocabulary};

/// The guidance for summed terms of which none has a position. They are spread thin and need a harder push, which
/// would crowd a scene of placed objects with extra ones.
pub const UNPLACED_GUIDANCE: &str = "unplaced_guidance";
/// The steps when the network finds the layout itself, which takes more than drawing a given one.
pub const UNPLACED_STEPS: &str = "unplaced_steps";
/// The guidance for a whole conjunction of unplaced objects as one condition.
pub const JOINT_GUIDANCE: &str = "joint_guidance";
/// The first noise level under a layout. The levels above it would only add other objects.
pub const PLACED_SIGMA: &str = "placed_sigma";
const TUNED: [&str; 4] = [UNPLACED_GUIDANCE, UNPLACED_STEPS, JOINT_GUIDANCE, PLACED_SIGMA];

/// Objects with a colour and a shape, whose centres lie within `range` on both axes. A concept's
/// meaning is an `Assertion`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scenes {
    pub colours: Vec<String>,
    pub shapes: Vec<String>,
    pub range: [f32; 2],
}

impl Scenes {
    pub fn concept(&self, assertion: impl Into<Assertion>) -> Concept {
        let assertion = assertion.into();
        let claims = assertion.claims.iter().map(|&claim| self.write(claim)).collect::<Vec<_>>().join(" AND ");
        let operator = if assertion.only { ONLY } else { JOINT };
        Concept::new(if assertion.single().is_some() { claims } else { format!("{operator} ({claims})") }, assertion)
    }

    fn write(&self, claim: Claim) -> String {
        match claim {
            Claim::Present(noun, None) => self.write_noun(noun),
            Claim::Present(noun, Some(zone)) => format!("{} {}", self.write_noun(noun), zone_words(zone)),
            Claim::Placed(object, [x, y]) => format!("{} at ({x}, {y})", self.describe(object)),
            Claim::Related(subject, relation, object) => {
                format!("{} {} {}", self.write_noun(subject), relation.words(), self.write_noun(object))
            }
        }
    }

    fn write_noun(&self, Noun { description, count }: Noun) -> String {
        let Some(count) = count else { return self.describe(description) };
        let (colour, shape) = self.words(description);
        let words: Vec<_> = [NUMBERS[count]].into_iter().chain(colour).chain([shape.unwrap_or(ANY_SHAPE)]).collect();
        words.join(" ") + if count == 1 { "" } else { "s" }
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

    fn claim_parts(&self, claim: Claim) -> SceneParts {
        let of = |subject| SceneParts { subject: self.object_parts(subject), ..SceneParts::default() };
        match claim {
            Claim::Present(Noun { description, count: None }, None) => of(description),
            Claim::Placed(subject, at) => SceneParts { point: Some(at.map(widen)), ..of(subject) },
            Claim::Related(subject, relation, object) if !claim.has_count() => {
                let object = self.object_parts(object.description);
                SceneParts { relation: Some(relation), object, ..of(subject.description) }
            }
            _ => SceneParts::default(),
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
        concept.meaning::<Assertion>().statement().condition()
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
        } else if [UNPLACED_GUIDANCE, JOINT_GUIDANCE]
            .into_iter()
            .filter_map(tuned)
            .any(|it| !(0.0..=MAX_GUIDANCE).contains(&it))
            || tuned(UNPLACED_STEPS).is_some_and(|steps| !(1.0..=MAX_STEPS as f32).contains(&steps))
        {
            Some("the guidance or the steps for unplaced objects are out of range")
        } else if !defaults.tuned.keys().all(|name| TUNED.contains(&&**name)) {
            Some("the tuned defaults of scenes are unplaced_guidance, unplaced_steps, joint_guidance and placed_sigma")
        } else if tuned(PLACED_SIGMA).is_some_and(|sigma| !(sigma > last && sigma <= first)) {
            Some("the first noise level for placed objects must be between the model's first and last")
        } else {
            None
        }
    }

    fn parts(&self, concept: &Concept) -> serde_json::Value {
        let assertion: &Assertion = concept.meaning();
        let member = |&claim: &Claim| Member { text: self.write(claim), parts: self.claim_parts(claim) };
        json!(match assertion.single() {
            Some(claim) => self.claim_parts(claim),
            None =>
                SceneParts { members: Some(assertion.claims.iter().map(member).collect()), ..SceneParts::default() },
        })
    }

    /// As if about three objects fell independently.
    fn prior(&self, concept: &Concept) -> f32 {
        let expected = |Named { description, place, .. }: &Named| {
            let share = |part: Option<usize>, words: &[String]| part.map_or(1.0, |_| (words.len() as f32).recip());
            let there = match place {
                Place::Anywhere => 1.0,
                Place::In(_) => 0.3,
                Place::At(_) => 0.02,
            };
            3.0 * there * share(description.colour, &self.colours) * share(description.shape, &self.shapes)
        };
        let statement = concept.meaning::<Assertion>().statement();
        let ways = statement.objects.iter().map(expected).product::<f32>() * 0.4f32.powi(statement.ties.len() as i32);
        -(-ways.max(1e-6)).exp_m1()
    }

    fn excludes(&self, first: &Concept, second: &Concept) -> bool {
        match [first, second].map(|concept| concept.meaning::<Assertion>().single()) {
            [Some(Claim::Placed(one, at)), Some(Claim::Placed(other, near))] => {
                one.meet(other).is_none() && distance(at, near) < PLACE_TOLERANCE
            }
            [Some(Claim::Present(one, zone)), Some(Claim::Present(other, same))] => {
                let differ = one.count.zip(other.count).is_some_and(|(one, other)| one != other);
                differ && (one.description, zone) == (other.description, same)
            }
            _ => false,
        }
    }

    fn plan(&self, expression: &Expression, request: Request) -> Result<Plan, Refusal> {
        let form = expression.lower();
        let rewritten = match request.method {
            Method::Sum | Method::Logic => groups::split(self, &form),
            Method::Joint if request.alphabet.tokens == 0 => return Err(Refusal::no_joint()),
            Method::Joint => groups::join(self, &form),
            Method::Grounded => {
                let plan = grounding::ground(expression, self, request.seed, request.alphabet);
                return plan.map_err(|error| Refusal(error.to_string()));
            }
        };
        Ok(if rewritten == form { expression.clone() } else { rewritten.expression() }.into())
    }

    fn tune(&self, defaults: &Defaults, method: Method, form: &Form) -> Defaults {
        let is_placed = |literal: &&Literal| assertion(literal).claims.iter().all(|it| matches!(it, Claim::Placed(..)));
        let (literals, mut tuned) = (form.literals(), defaults.clone());
        let get = |name: &str, otherwise: f32| defaults.tuned.get(name).copied().unwrap_or(otherwise);
        if method == Method::Grounded {
            let mut wanted = literals.iter().filter(|literal| literal.is_wanted()).peekable();
            if wanted.peek().is_some() && wanted.all(is_placed) {
                tuned.sigmas[0] = get(PLACED_SIGMA, defaults.sigmas[0]);
            }
        } else if !literals.iter().any(is_placed) {
            tuned.guidance = get(UNPLACED_GUIDANCE, defaults.guidance);
            tuned.steps = get(UNPLACED_STEPS, defaults.steps as f32) as usize;
            if literals.len() == 1 && assertion(literals[0]).single().is_none() {
                tuned.guidance = get(JOINT_GUIDANCE, tuned.guidance);
            }
        }
        tuned
    }
}
