//! Whether an expression is true of the objects in a picture.

use anyhow::Result;

use super::claim::{Assertion, Claim};
use super::description::Description;
use super::groups::assertion;
use super::judge::{self, Reading};
use super::scene::vocabulary;
use super::statement::{Named, Object};
use crate::concept::Point;
use crate::evaluation::tally::{Examiner, Finding};
use crate::expression::{Expression, Form, Literal, Region};
use crate::picture::Picture;

/// Strong guidance floods a scene with objects, which would make almost any concept true by chance. An expression
/// that names more may have as many as it names.
pub const OBJECT_LIMIT: usize = 6;

pub struct SceneJudge;

impl Examiner for SceneJudge {
    fn passes(&self, picture: &Picture, expression: &Expression) -> Result<bool> {
        Ok(passes(expression, &judge::read(&picture.values())))
    }

    fn examine(&self, picture: &Picture, expression: &Expression) -> Result<Finding> {
        Ok(examine(expression, &judge::read(&picture.values())))
    }
}

/// Whether a picture is a success for an expression.
pub fn passes(expression: &Expression, reading: &Reading) -> bool {
    let form = expression.lower();
    let has_room = reading.objects.len() <= OBJECT_LIMIT.max(named(&form).len());
    reading.well_formed() && has_room && holds_given(&form, &reading.objects, &|_| true)
}

pub fn examine(expression: &Expression, reading: &Reading) -> Finding {
    let (form, objects, passes) = (expression.lower(), &reading.objects, passes(expression, reading));
    let cast = named(&form);
    let has_no_copy = |named: &Named| {
        let allowed = cast.iter().filter(|other| other.description.meet(named.description).is_some()).count();
        objects.iter().filter(|object| object.fits(named.description)).count() <= allowed.max(1)
    };
    let once = passes && holds_given(&form, objects, &|it| assertion(it).statement().objects.iter().all(has_no_copy));
    let show = |&Object { colour, shape, centre: [x, y] }: &Object| {
        format!(
            "{} at ({x:.2}, {y:.2})",
            vocabulary().describe(Description { colour: Some(colour), shape: Some(shape) })
        )
    };
    let flaws =
        reading.malformed.iter().map(|it| format!("{:?} at ({:.2}, {:.2})", it.flaw, it.centre[0], it.centre[1]));
    Finding {
        by_outline: None,
        passes,
        concepts: expression.concepts().iter().map(|concept| concept.meaning::<Assertion>().holds(objects)).collect(),
        once: Some(once),
        well_formed: Some(reading.well_formed()),
        seen: Some(objects.iter().map(show).chain(flaws).collect()),
    }
}

pub fn holds(expression: &Expression, objects: &[Object]) -> bool {
    holds_given(&expression.lower(), objects, &|_| true)
}

/// The objects that a form asks for, in the branches that ask for most.
fn named(form: &Form) -> Vec<Named> {
    fn wanted(form: &Form) -> Vec<&Literal> {
        match form {
            Form::Literal(literal) => literal.is_wanted().then_some(literal).into_iter().collect(),
            _ if form.is_choice() => {
                form.parts().iter().map(wanted).max_by_key(|it| cast(it).len()).unwrap_or_default()
            }
            _ => form.parts().iter().flat_map(wanted).collect(),
        }
    }
    fn cast(literals: &[&Literal]) -> Vec<Named> {
        let mut groups: Vec<(&[Region], Vec<Claim>)> = Vec::new();
        for literal in literals {
            match groups.iter_mut().find(|(boxes, _)| *boxes == literal.boxes) {
                Some((_, claims)) => claims.extend(&assertion(literal).claims),
                None => groups.push((&literal.boxes, assertion(literal).claims.clone())),
            }
        }
        groups.into_iter().flat_map(|(_, claims)| Assertion { claims, only: false }.statement().objects).collect()
    }
    cast(&wanted(form))
}

/// Whether the form holds when each description is one object across all its relations, and a wanted literal must
/// also meet `condition`.
fn holds_given(form: &Form, objects: &[Object], condition: &dyn Fn(&Literal) -> bool) -> bool {
    let ends: Vec<_> = form.literals().into_iter().filter_map(ends).flatten().collect();
    let mut shared: Vec<_> =
        ends.iter().copied().filter(|end| ends.iter().filter(|it| *it == end).count() > 1).collect();
    shared.sort();
    shared.dedup();
    Binding { form, objects, condition, shared }.can_extend(&mut Vec::new())
}

/// The two descriptions of a wanted relation, in no box, between one object and another of a different description.
fn ends(literal: &Literal) -> Option<[Description; 2]> {
    match assertion(literal)
        .single()
        .filter(|claim| literal.is_wanted() && literal.boxes.is_empty() && !claim.has_count())?
    {
        Claim::Related(subject, _, object) if subject != object => Some([subject.description, object.description]),
        _ => None,
    }
}

struct Binding<'a> {
    form: &'a Form,
    objects: &'a [Object],
    condition: &'a dyn Fn(&Literal) -> bool,
    /// The descriptions that are in several relations.
    shared: Vec<Description>,
}

impl Binding<'_> {
    /// `chosen` has an object for each of the first shared descriptions. The rest may be any, so a failure is final.
    fn can_extend(&self, chosen: &mut Vec<Option<Object>>) -> bool {
        if !self.form.holds(&|literal| self.literal_holds(literal, chosen)) {
            return false;
        }
        let Some(&next) = self.shared.get(chosen.len()) else { return true };
        let mut fitting: Vec<_> = self.objects.iter().copied().filter(|object| object.fits(next)).map(Some).collect();
        fitting.extend(fitting.is_empty().then_some(None));
        fitting.into_iter().any(|object| {
            chosen.push(object);
            let can = self.can_extend(chosen);
            chosen.pop();
            can
        })
    }

    fn literal_holds(&self, literal: &Literal, chosen: &[Option<Object>]) -> bool {
        let is_inside = |object: &Object| literal.boxes.iter().all(|region| contains(region, object.centre));
        let inside: Vec<_> = self.objects.iter().copied().filter(is_inside).collect();
        let holds = match (ends(literal), assertion(literal).single()) {
            (Some(ends), Some(Claim::Related(_, relation, _))) => {
                let [subjects, others] = ends.map(|end| {
                    let bound = self.shared.iter().zip(chosen).find(|(description, _)| **description == end);
                    inside.iter().filter(move |it| it.fits(end) && bound.is_none_or(|(_, one)| *one == Some(**it)))
                });
                subjects.into_iter().any(|a| others.clone().any(|b| a != b && relation.holds(a.centre, b.centre)))
            }
            _ => assertion(literal).holds(&inside),
        };
        holds && (!literal.is_wanted() || (self.condition)(literal))
    }
}

fn contains(region: &Region, point: Point) -> bool {
    (0..2).all(|axis| (region.from[axis]..=region.to[axis]).contains(&point[axis]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::vocabulary::Vocabulary;
    use crate::worlds::scenes::judge::{Flaw, Malformed};
    use crate::worlds::scenes::scene::Scene;

    /// A red cube on the left and a blue sphere on the right, about level.
    const OBJECTS: [Object; 2] =
        [Object { colour: 0, shape: 0, centre: [0.3, 0.5] }, Object { colour: 2, shape: 1, centre: [0.7, 0.53] }];

    fn read(text: &str) -> Expression {
        crate::expression::parse(text, &*vocabulary().reader()).unwrap()
    }

    #[track_caller]
    fn assert_truths(objects: &[Object], truths: &str, falsehoods: &str) {
        for (texts, expected) in [(truths, true), (falsehoods, false)] {
            texts.split(';').for_each(|text| assert_eq!(holds(&read(text), objects), expected, "{text}"));
        }
    }

    #[test]
    fn concepts_bind_colour_shape_and_place_to_one_object() {
        assert_truths(
            &OBJECTS,
            "red; red at (0.34, 0.54); red left of sphere; object right of object; two objects; one cube; \
             red on the left; ONLY (red AND sphere); ONLY (red left of blue); JOINT (red AND one sphere)",
            "red sphere; red at (0.35, 0.55); red at (0.7, 0.53); red right of sphere; red behind sphere; \
             red left of red; one object; two cubes; red in the middle; red next to blue; ONLY (red); \
             ONLY (red AND cube); JOINT (blue AND one object)",
        );
    }

    #[test]
    fn operators_have_their_logical_meaning() {
        assert_truths(
            &OBJECTS,
            "; red AND sphere; green OR red; red :0.5; green :-2; green :0; NOT red :0; red IN (0, 0, 0.5, 1); \
             NOT sphere IN (0, 0, 0.5, 1); NOT (red AND green); (green AND cyan) :-1; ((red OR green) :-1) :-1",
            "red AND green; MEAN(red, green); green OR NOT red; red :-0.5; green OR red :0; \
             sphere IN (0, 0, 0.5, 1); (red AND green) :-1; (red OR green) :-1",
        );
    }

    #[test]
    fn a_description_is_one_object_across_its_relations_and_copies_fail_the_second_figure() {
        let objects = [&OBJECTS[..], &[Object { centre: [0.85, 0.2], ..OBJECTS[0] }]].concat();
        assert_truths(
            &objects,
            "red cube right of blue AND red cube behind blue; red cube left of blue AND red behind blue",
            "red cube left of blue AND red cube behind blue; red cube left of blue AND blue left of red cube",
        );
        let reading = Reading { objects, malformed: Vec::new() };
        let figures = |text| Some(examine(&read(text), &reading)).map(|it| (it.passes, it.once.unwrap())).unwrap();
        assert_eq!(figures("red cube left of blue"), (true, false));
        assert_eq!(figures("blue OR red cube"), (true, true));
        assert_eq!(figures("two red cubes AND blue"), (true, true));
    }

    #[test]
    fn an_empty_flawed_or_flooded_picture_does_not_count() {
        let reading = |count| Reading {
            objects: Scene::with_count(count, &mut Random::new(&[1])).objects,
            malformed: Vec::new(),
        };
        let anything = read("");
        assert_eq!([0, 6, 7].map(|count| passes(&anything, &reading(count))), [false, true, false]);
        let malformed = vec![Malformed { centre: [0.5, 0.5], flaw: Flaw::Shapeless }];
        assert!(!passes(&anything, &Reading { malformed, ..reading(2) }));
        let flooded = examine(&read("object"), &reading(7));
        assert_eq!((flooded.passes, flooded.concepts), (false, vec![true]));
    }

    #[test]
    fn the_limit_counts_objects_and_not_concepts() {
        let object = |index: usize| Object {
            colour: index % 6,
            shape: index / 6,
            centre: [index % 2, index / 2].map(|along| 0.15 + 0.15 * along as f32),
        };
        let reading = |count| Reading { objects: (0..count).map(object).collect(), malformed: Vec::new() };
        let pairs = read(
            "red cube left of green cube AND blue cube left of yellow cube AND purple cube left of cyan cube \
             AND red sphere left of green sphere",
        );
        assert_eq!([8, 9].map(|count| passes(&pairs, &reading(count))), [true, false]);
    }
}
