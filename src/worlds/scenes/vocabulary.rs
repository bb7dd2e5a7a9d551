//! The vocabulary of scenes, and the defaults that are tuned to its kinds of concept.

use serde_json::json;

use super::claim::{Assertion, Claim};
use super::description::Description;
use super::groups::{self, assertion};
use super::naming::Scenes;
use super::parts::{Member, SceneParts};
use super::statement::{Named, PLACE_TOLERANCE, Place, distance};
use super::{encoding, grounding};
use crate::concept::Concept;
use crate::expression::{Expression, Form, Literal, Reader};
use crate::networks::{Alphabet, Condition};
use crate::sampling::{Defaults, MAX_GUIDANCE, MAX_STEPS, Method};
use crate::vocabulary::{Plan, Refusal, Request, Vocabulary};

/// The guidance for summed terms of which none has a position. They are spread thin and need a harder push, which
/// would crowd a scene of placed objects with extra ones.
pub const UNPLACED_GUIDANCE: &str = "unplaced_guidance";
/// The same where one of them is a relation. That asks for two objects, and a harder push makes copies of both.
pub const RELATED_GUIDANCE: &str = "related_guidance";
/// The steps under a layout. Drawing a given one takes fewer than finding one.
pub const PLACED_STEPS: &str = "placed_steps";
/// The guidance for a whole conjunction of unplaced objects as one condition.
pub const JOINT_GUIDANCE: &str = "joint_guidance";
/// The first noise level under a layout. The levels above it would only add other objects.
pub const PLACED_SIGMA: &str = "placed_sigma";
const TUNED: [&str; 5] = [UNPLACED_GUIDANCE, RELATED_GUIDANCE, PLACED_STEPS, JOINT_GUIDANCE, PLACED_SIGMA];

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
        } else if [UNPLACED_GUIDANCE, RELATED_GUIDANCE, JOINT_GUIDANCE]
            .into_iter()
            .filter_map(tuned)
            .any(|it| !(0.0..=MAX_GUIDANCE).contains(&it))
            || tuned(PLACED_STEPS).is_some_and(|steps| !(1.0..=MAX_STEPS as f32).contains(&steps))
        {
            Some("the guidance for unplaced objects, or the steps for placed ones, are out of range")
        } else if !defaults.tuned.keys().all(|name| TUNED.contains(&&**name)) {
            Some(
                "the tuned defaults of scenes are unplaced_guidance, related_guidance, placed_steps, joint_guidance and placed_sigma",
            )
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
                tuned.steps = get(PLACED_STEPS, defaults.steps as f32) as usize;
            }
        } else if !literals.iter().any(is_placed) {
            tuned.guidance = get(UNPLACED_GUIDANCE, defaults.guidance);
            if literals.len() == 1 && assertion(literals[0]).single().is_none() {
                tuned.guidance = get(JOINT_GUIDANCE, tuned.guidance);
            } else if literals.iter().any(|it| matches!(assertion(it).single(), Some(Claim::Related(..)))) {
                tuned.guidance = get(RELATED_GUIDANCE, tuned.guidance);
            }
        }
        tuned
    }
}
