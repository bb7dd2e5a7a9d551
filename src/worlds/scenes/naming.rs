//! The words of a model of scenes, and how a concept is written in them.

use serde::{Deserialize, Serialize};

use super::claim::{Assertion, Claim, Noun};
use super::description::Description;
use super::parts::{ObjectDescription, SceneParts};
use super::words::{ANY_SHAPE, JOINT, NUMBERS, ONLY, zone_words};
use crate::concept::Concept;
use crate::expression::widen;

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

    pub(super) fn write(&self, claim: Claim) -> String {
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

    pub(super) fn claim_parts(&self, claim: Claim) -> SceneParts {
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
