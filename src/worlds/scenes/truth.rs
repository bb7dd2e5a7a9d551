//! Whether an expression is true of the objects in a picture.

use super::claim::Claim;
use super::judge::Reading;
use super::statement::Object;
use crate::concept::Point;
use crate::expression::{Expression, Literal, Region};

/// Strong guidance floods a scene with objects, which would make almost any concept true by chance.
pub const OBJECT_LIMIT: usize = 6;

/// Whether a picture is a success for an expression that asks for `asked_for` objects.
pub fn counts(expression: &Expression, reading: &Reading, asked_for: usize) -> bool {
    reading.well_formed() && reading.objects.len() <= OBJECT_LIMIT.max(asked_for) && holds(expression, &reading.objects)
}

pub fn holds(expression: &Expression, objects: &[Object]) -> bool {
    expression.lower().holds(&|literal: &Literal| {
        let is_inside = |object: &Object| literal.boxes.iter().all(|region| contains(region, object.centre));
        let inside: Vec<_> = objects.iter().copied().filter(is_inside).collect();
        literal.concept.meaning::<Claim>().statement().holds(&inside)
    })
}

fn contains(region: &Region, point: Point) -> bool {
    (0..2).all(|axis| (region.from[axis]..=region.to[axis]).contains(&point[axis]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::worlds::scenes::description::{Description, Relation};
    use crate::worlds::scenes::judge::{Flaw, Malformed};
    use crate::worlds::scenes::scene::Scene;
    use crate::worlds::scenes::scene::vocabulary;
    use Expression::{And, Mean, Not, Or, Weighted, Within};

    const ANY: Description = Description { colour: None, shape: None };
    const RED: Description = Description { colour: Some(0), shape: None };
    const GREEN: Description = Description { colour: Some(1), shape: None };
    const SPHERE: Description = Description { colour: None, shape: Some(1) };
    /// A red cube on the left and a blue sphere on the right, about level.
    const OBJECTS: [Object; 2] =
        [Object { colour: 0, shape: 0, centre: [0.3, 0.5] }, Object { colour: 2, shape: 1, centre: [0.7, 0.53] }];

    fn some(description: Description) -> Expression {
        vocabulary().concept(Claim::Object(description)).into()
    }

    #[test]
    fn concepts_bind_colour_shape_and_place_to_one_object() {
        for (concept, expected) in [
            (Claim::Object(RED), true),
            (Claim::Object(Description { colour: Some(0), shape: Some(1) }), false),
            (Claim::Placed(RED, [0.34, 0.54]), true),
            (Claim::Placed(RED, [0.35, 0.55]), false),
            (Claim::Placed(RED, [0.7, 0.53]), false),
            (Claim::Related(RED, Relation::LeftOf, SPHERE), true),
            (Claim::Related(RED, Relation::RightOf, SPHERE), false),
            (Claim::Related(RED, Relation::Behind, SPHERE), false),
            (Claim::Related(RED, Relation::LeftOf, RED), false),
            (Claim::Related(ANY, Relation::RightOf, ANY), true),
        ] {
            assert_eq!(concept.statement().holds(&OBJECTS), expected, "{concept:?}");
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
            (Weighted(And(vec![some(RED), some(GREEN)]).into(), -1.0), false),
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
