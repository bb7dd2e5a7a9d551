//! Whether an expression is true of the objects in a picture.

use super::judge::Reading;
use super::statement::PLACE_TOLERANCE;
use crate::concept::{Concept, Point};
use crate::expression::{Expression, Region};
use crate::worlds::scenes::scene::{Object, any_related, distance};

/// Strong guidance floods a scene with objects, which would make almost any concept true by chance.
pub const OBJECT_LIMIT: usize = 6;

/// Whether a picture is a success for an expression that asks for `asked_for` objects.
pub fn counts(expression: &Expression, reading: &Reading, asked_for: usize) -> bool {
    reading.well_formed() && reading.objects.len() <= OBJECT_LIMIT.max(asked_for) && holds(expression, &reading.objects)
}

/// Scenes have no plain labels, so a [`Concept::Label`] never holds.
pub fn concept_holds(concept: Concept, objects: &[Object]) -> bool {
    match concept {
        Concept::Label(_) => false,
        Concept::Object(description) => objects.iter().any(|object| object.fits(description)),
        Concept::Placed(description, point) => {
            objects.iter().any(|object| object.fits(description) && distance(object.centre, point) <= PLACE_TOLERANCE)
        }
        Concept::Related(subject, relation, object) => any_related(objects, subject, relation, object),
    }
}

pub fn holds(expression: &Expression, objects: &[Object]) -> bool {
    holds_given(expression, &|concept, boxes| {
        let is_inside = |object: &Object| boxes.iter().all(|region| contains(region, object.centre));
        concept_holds(concept, &objects.iter().copied().filter(is_inside).collect::<Vec<_>>())
    })
}

/// Whether a concept holds inside all of some boxes.
pub type Witness<'a> = dyn Fn(Concept, &[Region]) -> bool + 'a;

/// A negative weight negates its term. A term of weight zero asks for nothing, and is left out wherever it stands.
pub fn holds_given(expression: &Expression, witness: &Witness) -> bool {
    verdict(expression, witness, &[]).unwrap_or(true)
}

/// `None` if the expression asks for nothing. Calling that true would make its negation impossible.
fn verdict(expression: &Expression, witness: &Witness, boxes: &[Region]) -> Option<bool> {
    let of = |term| verdict(term, witness, boxes);
    match expression {
        Expression::Concept(concept) => Some(witness(*concept, boxes)),
        Expression::Weighted(_, weight) if *weight == 0.0 => None,
        Expression::Weighted(term, weight) => of(term).map(|held| held == (*weight > 0.0)),
        Expression::Within(term, region) => verdict(term, witness, &[boxes, &[*region]].concat()),
        Expression::Not(term) => of(term).map(|held| !held),
        Expression::And(terms) | Expression::Mean(terms) => terms.iter().filter_map(of).reduce(|a, b| a && b),
        Expression::Or(terms) => terms.iter().filter_map(of).reduce(|a, b| a || b),
    }
}

fn contains(region: &Region, point: Point) -> bool {
    (0..2).all(|axis| (region.from[axis]..=region.to[axis]).contains(&point[axis]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::concept::{Description, Relation};
    use crate::random::Random;
    use crate::worlds::scenes::judge::{Flaw, Malformed};
    use crate::worlds::scenes::scene::Scene;
    use Expression::{And, Mean, Not, Or, Weighted, Within};

    const ANY: Description = Description { colour: None, shape: None };
    const RED: Description = Description { colour: Some(0), shape: None };
    const GREEN: Description = Description { colour: Some(1), shape: None };
    const SPHERE: Description = Description { colour: None, shape: Some(1) };
    /// A red cube on the left and a blue sphere on the right, about level.
    const OBJECTS: [Object; 2] =
        [Object { colour: 0, shape: 0, centre: [0.3, 0.5] }, Object { colour: 2, shape: 1, centre: [0.7, 0.53] }];

    fn some(description: Description) -> Expression {
        Expression::Concept(Concept::Object(description))
    }

    #[test]
    fn concepts_bind_colour_shape_and_place_to_one_object() {
        for (concept, expected) in [
            (Concept::Object(RED), true),
            (Concept::Object(Description { colour: Some(0), shape: Some(1) }), false),
            (Concept::Placed(RED, [0.34, 0.54]), true),
            (Concept::Placed(RED, [0.35, 0.55]), false),
            (Concept::Placed(RED, [0.7, 0.53]), false),
            (Concept::Related(RED, Relation::LeftOf, SPHERE), true),
            (Concept::Related(RED, Relation::RightOf, SPHERE), false),
            (Concept::Related(RED, Relation::Behind, SPHERE), false),
            (Concept::Related(RED, Relation::LeftOf, RED), false),
            (Concept::Related(ANY, Relation::RightOf, ANY), true),
            (Concept::Label(0), false),
        ] {
            assert_eq!(concept_holds(concept, &OBJECTS), expected, "{concept:?}");
        }
    }

    #[test]
    fn operators_have_their_logical_meaning() {
        let weighted = |description, weight| Weighted(some(description).into(), weight);
        let on_the_left = |term: Expression| Within(term.into(), Region { from: [0.0, 0.0], to: [0.5, 1.0] });
        for (expression, expected) in [
            (And(vec![]), true),
            (And(vec![some(RED), some(SPHERE)]), true),
            (And(vec![some(RED), some(GREEN)]), false),
            (Mean(vec![some(RED), some(GREEN)]), false),
            (Or(vec![some(GREEN), some(RED)]), true),
            (Or(vec![some(GREEN), Not(some(RED).into())]), false),
            (weighted(RED, 0.5), true),
            (weighted(RED, -0.5), false),
            (weighted(GREEN, -2.0), true),
            (weighted(GREEN, 0.0), true),
            (Not(weighted(RED, 0.0).into()), true),
            (Or(vec![some(GREEN), weighted(RED, 0.0)]), false),
            (on_the_left(some(RED)), true),
            (on_the_left(some(SPHERE)), false),
            (on_the_left(Not(some(SPHERE).into())), true),
        ] {
            assert_eq!(holds(&expression, &OBJECTS), expected, "{expression:?}");
        }
    }

    #[test]
    fn an_empty_flawed_or_flooded_picture_does_not_count() {
        let reading = |count| Reading {
            objects: Scene::with_count(count, &mut Random::new(&[1])).objects,
            malformed: Vec::new(),
        };
        let anything = And(vec![]);
        assert!(counts(&anything, &reading(6), 1));
        assert!(!counts(&Not(some(ANY).into()), &reading(6), 1));
        assert!(!counts(&anything, &reading(0), 0));
        assert!(!counts(&anything, &reading(7), 1));
        assert!(counts(&anything, &reading(8), 8));
        assert!(!counts(&anything, &reading(9), 8));
        let malformed = vec![Malformed { centre: [0.5, 0.5], flaw: Flaw::Shapeless }];
        assert!(!counts(&anything, &Reading { malformed, ..reading(2) }, 1));
    }
}
