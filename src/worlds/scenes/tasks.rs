//! Seeded tasks. Each is read off a scene that the renderer could draw, so each can be satisfied.

use serde::Serialize;

use super::claim::{Assertion, Claim, Noun};
use super::description::{Description, Relation};
use super::scene::{COLOURS, MAX_OBJECTS, Object, SHAPES, Scene, random_description, vocabulary};
use super::statement::Zone;
use super::truth::holds;
use crate::concept::Concept;
use crate::evaluation::mixed::Mixer;
use crate::evaluation::verdicts::Question;
use crate::expression::Expression;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// object at (x, y)
    Positions,
    /// red cube at (x, y)
    Placed,
    /// red cube
    Unplaced,
    /// red cube left of blue sphere
    Relations,
    /// ONLY (red cube left of blue sphere)
    Only,
    /// Counts, places, `next to` and ONLY, by the number of objects
    Phrases,
    /// Random expressions, by the number of operators. A model of labels has these too
    Mixed,
}

pub struct Task {
    pub expression: Expression,
    /// The scene that it was read off.
    pub witness: Scene,
}

fn describe(object: &Object) -> Description {
    Description { colour: Some(object.colour), shape: Some(object.shape) }
}

/// A scene in which no description fits two objects.
fn distinct_scene(count: usize, random: &mut Random) -> Scene {
    loop {
        let scene = Scene::with_count(count, random);
        let is_new = |index| scene.objects[..index].iter().all(|other| !other.fits(describe(&scene.objects[index])));
        if (0..count).all(is_new) {
            return scene;
        }
    }
}

/// True relations between `count` different pairs of a scene's objects. From eight on, they join one object more.
fn relations(count: usize, random: &mut Random) -> (Vec<Claim>, Scene) {
    let fewest = (2..).find(|objects| objects * (objects - 1) / 2 >= count).expect("pairs grow without bound");
    let is_tree = count >= 8;
    let witness =
        distinct_scene(if is_tree { count + 1 } else { fewest + random.below(MAX_OBJECTS + 1 - fewest) }, random);
    let mut pairs: Vec<_> = match is_tree {
        true => (1..=count).map(|a| [a, random.below(a)]).collect(),
        false => (0..witness.objects.len()).flat_map(|a| (0..a).map(move |b| [a, b])).collect(),
    };
    random.shuffle(&mut pairs);
    let relate = |mut pair: [usize; 2]| {
        random.shuffle(&mut pair);
        let [subject, object] = pair.map(|index| &witness.objects[index]);
        let true_ones: Vec<_> =
            Relation::ALL[..4].iter().filter(|it| it.holds(subject.centre, object.centre)).collect();
        Claim::Related(describe(subject).into(), *true_ones[random.below(true_ones.len())], describe(object).into())
    };
    (pairs.into_iter().take(count).map(relate).collect(), witness)
}

/// Names every object of a scene: twins by their count, and each of the rest by a neighbour, a place, or alone.
fn phrases(count: usize, random: &mut Random) -> Task {
    let mut witness = distinct_scene(count, random);
    for index in 1..count {
        if random.chance(0.35) {
            witness.objects[index] = Object { centre: witness.objects[index].centre, ..witness.objects[index - 1] };
        }
    }
    let groups: Vec<_> = witness.objects.chunk_by(|a, b| describe(a) == describe(b)).collect();
    let phrase = |group: &&[Object]| {
        let noun = Noun { description: describe(&group[0]), count: Some(group.len()) };
        let zones: Vec<_> =
            Zone::ALL.into_iter().filter(|zone| group.iter().all(|it| zone.contains(it.centre))).collect();
        let zone = zones.get(random.below(zones.len())).copied();
        let is_near = |other: &&&[Object]| other != &group && Relation::NextTo.holds(group[0].centre, other[0].centre);
        match (group.len(), groups.iter().filter(|other| other.len() == 1).find(is_near)) {
            (1, Some(other)) if random.chance(0.5) => {
                Claim::Related(noun.description.into(), Relation::NextTo, describe(&other[0]).into())
            }
            (1, _) if zone.is_some() && random.chance(0.7) => Claim::Present(noun.description.into(), zone),
            _ => Claim::Present(noun, zone.filter(|_| random.chance(0.5))),
        }
    };
    let claims: Vec<_> = groups.iter().map(phrase).collect();
    Task { expression: if random.chance(0.5) { only(claims) } else { all(claims) }, witness }
}

/// A concept about the scene's objects or, as often, about others.
fn some_concept(scene: &Scene, random: &mut Random) -> Concept {
    let mut pick = || {
        let (object, vague) = (scene.objects[random.below(scene.objects.len())], random_description(random));
        let own =
            Description { colour: vague.colour.and(Some(object.colour)), shape: vague.shape.and(Some(object.shape)) };
        (if random.chance(0.6) { own } else { vague }, object.centre.map(|at| (at * 100.0).round() / 100.0))
    };
    let [(subject, centre), (object, _)] = [pick(), pick()];
    vocabulary().concept(match random.below(4) {
        0 => Claim::Placed(subject, centre),
        1 => Claim::Related(subject.into(), Relation::ALL[random.below(4)], object.into()),
        _ => Claim::Present(subject.into(), None),
    })
}

fn all(claims: impl IntoIterator<Item = Claim>) -> Expression {
    Expression::all(claims.into_iter().map(|claim| vocabulary().concept(claim).into()).collect())
}

fn only(claims: Vec<Claim>) -> Expression {
    vocabulary().concept(Assertion { claims, only: true }).into()
}

impl Family {
    /// Those on which verdicts are measured, under the names of their rows.
    pub const QUESTIONED: [(&str, Self); 3] =
        [("Objects", Self::Unplaced), ("Objects at a point", Self::Placed), ("Relations", Self::Relations)];

    pub fn task(self, size: usize, random: &mut Random) -> Task {
        let each = |witness: Scene, claim: fn(&Object) -> Claim| Task {
            expression: all(witness.objects.iter().map(claim)),
            witness,
        };
        match self {
            Self::Positions => {
                each(Scene::with_count(size, random), |it| Claim::Placed(Description::default(), it.centre))
            }
            Self::Placed => each(Scene::with_count(size, random), |it| Claim::Placed(describe(it), it.centre)),
            Self::Unplaced => each(distinct_scene(size, random), |it| Claim::Present(describe(it).into(), None)),
            Self::Relations => {
                let (claims, witness) = relations(size, random);
                Task { expression: all(claims), witness }
            }
            Self::Only => {
                let (claims, mut witness) = relations(size, random);
                let nouns: Vec<_> = claims.iter().flat_map(|claim| claim.nouns()).collect();
                witness.objects.retain(|object| nouns.iter().any(|noun| object.fits(noun.description)));
                Task { expression: only(claims), witness }
            }
            Self::Phrases => phrases(size, random),
            Self::Mixed => {
                let witness = Scene::with_count(1 + random.below(MAX_OBJECTS), random);
                let mixer = Mixer {
                    concept: &|random| some_concept(&witness, random),
                    holds: &|expression| holds(expression, &witness.objects),
                    has_boxes: true,
                };
                Task { expression: mixer.expression(size, random), witness }
            }
        }
    }

    /// Draws a task of three concepts, and asks about its first. A near miss changes one word of that.
    pub fn question(self, is_near_miss: bool, random: &mut Random) -> Question {
        let drawn = self.task(3, random).expression;
        let mut claim = drawn.concepts()[0].meaning::<Assertion>().claims[0];
        let mut another =
            |index: Option<usize>, count: usize| index.map(|it| (it + 1 + random.below(count - 1)) % count);
        let choice = another(Some(0), 5);
        match &mut claim {
            _ if !is_near_miss => {}
            Claim::Related(subject, _, object) if choice > Some(2) => std::mem::swap(subject, object),
            Claim::Placed(description, _)
            | Claim::Present(Noun { description, .. }, _)
            | Claim::Related(Noun { description, .. }, ..) => match choice {
                Some(1 | 3) => description.colour = another(description.colour, COLOURS.len()),
                _ => description.shape = another(description.shape, SHAPES.len()),
            },
        }
        Question { drawn, asked: vocabulary().concept(claim) }
    }
}
