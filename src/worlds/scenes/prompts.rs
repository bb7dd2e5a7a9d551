//! What training says about its scenes.

use super::description::Description;
use super::scene::{COLOURS, RANGE, SHAPES, Scene, random_description, random_point};
use super::statement::{Named, Object, Place, Statement, Tie, Zone};
use crate::random::Random;

/// The most objects and ties in a statement that training makes.
pub const MAX_NAMED: usize = 8;
pub const MAX_TIES: usize = 6;

/// A statement, and a scene from the prior given that it holds.
pub struct Prompted {
    pub statement: Statement,
    pub scene: Scene,
}

/// A single concept is drawn before its scene, so it is a predicate and says nothing else. Only then is the product of
/// two conditionals their conjunction.
pub fn draw(random: &mut Random) -> Prompted {
    let statement = match random.below(100) {
        0..10 => Statement::default(),
        10..55 => concept(random),
        55..58 => return count(random),
        _ => return conjunction(random),
    };
    let scene = match statement.objects[..] {
        [Named { description, place: Place::At(centre), .. }] => {
            Scene::around(Object { centre, ..object(description, random) }, random)
        }
        _ => std::iter::repeat_with(|| Scene::random(random)).find(|it| statement.holds(&it.objects)).expect("any can"),
    };
    Prompted { statement, scene }
}

/// One object, perhaps with a place, or two in a tie.
fn concept(random: &mut Random) -> Statement {
    let [first, second] = [(); 2].map(|()| Named::new(random_description(random)));
    let place = match random.below(100) {
        0..28 => Place::At(random_point(random)),
        28..54 => Place::Anywhere,
        54..61 => Place::In(Zone::ALL[random.below(Zone::ALL.len())]),
        kind => {
            let tie = if kind < 66 { Tie::NextTo } else { Tie::ALL[random.below(2)] };
            return Statement { ties: vec![(0, tie, 1)], ..Statement::of(vec![first, second]) };
        }
    };
    Statement::of(vec![Named { place, ..first }])
}

/// An object that fits the description, in the middle of the picture.
fn object(Description { colour, shape }: Description, random: &mut Random) -> Object {
    let (any_colour, any_shape) = (random.below(COLOURS.len()), random.below(SHAPES.len()));
    Object { colour: colour.unwrap_or(any_colour), shape: shape.unwrap_or(any_shape), centre: [0.5; 2] }
}

/// A scene with an object for each description, in their order.
fn staged(descriptions: &[Description], random: &mut Random) -> Scene {
    let mut scene = Scene::with_count(descriptions.len(), random);
    for (staged, &description) in scene.objects.iter_mut().zip(descriptions) {
        *staged = Object { centre: staged.centre, ..object(description, random) };
    }
    scene
}

fn completed(statement: Statement, scene: Scene, random: &mut Random) -> Prompted {
    Prompted { scene: scene.with_others(|other| statement.tolerates(other), random), statement }
}

/// `three red cubes`
fn count(random: &mut Random) -> Prompted {
    let descriptions = vec![random_description(random); 1 + random.below(6)];
    let named = descriptions.iter().map(|&it| Named { exclusive: true, ..Named::new(it) });
    completed(Statement::of(named.collect()), staged(&descriptions, random), random)
}

/// Several things are said of a scene at once. Too few scenes would satisfy them, so the scene is drawn first.
fn conjunction(random: &mut Random) -> Prompted {
    let count = [1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 5, 6, 6, 7, MAX_NAMED][random.below(19)];
    // The shares of objects that have a point, that have a zone, and that repeat the one before.
    let (points, zones, twins, most_ties) = match random.below(100) {
        0..64 => (0.0, 0.0, 0.0, MAX_TIES),
        64..74 => (1.0, 0.0, 0.1, 0),
        74..84 => (0.0, 0.0, 0.4, 0),
        _ => (0.15, 0.4, 0.2, 2),
    };
    let is_exact = random.chance(0.6);
    let mut descriptions: Vec<Description> = Vec::new();
    while descriptions.len() < count {
        let description = random_description(random);
        if let Some(&last) = descriptions.last().filter(|_| random.chance(twins)) {
            descriptions.push(last);
        } else if !descriptions.contains(&description)
            && (!is_exact || description.colour.and(description.shape).is_some())
        {
            descriptions.push(description);
        }
    }
    let scene = staged(&descriptions, random);
    let name = |(&description, object): (&Description, &Object)| {
        let zone =
            Zone::ALL.into_iter().cycle().skip(random.below(5)).take(5).find(|zone| zone.contains(object.centre));
        let place = match zone {
            _ if random.chance(points) => Place::At(object.centre),
            Some(zone) if random.chance(zones) => Place::In(zone),
            _ => Place::Anywhere,
        };
        Named { description, place, exclusive: false }
    };
    let mut objects: Vec<_> = descriptions.iter().zip(&scene.objects).map(name).collect();
    // Twins are what a count gives, and so is `one cube`.
    for index in 0..count {
        let Named { description, place, .. } = objects[index];
        let alike = objects.iter().filter(|other| (other.description, other.place) == (description, place)).count();
        objects[index].exclusive = alike > 1 || (twins > 0.0 && points < 1.0 && random.chance(0.15));
    }
    let wanted = if most_ties == MAX_TIES { 1 + random.below(MAX_TIES) } else { random.below(most_ties + 1) };
    let statement = Statement { objects, ties: true_ties(&scene.objects, wanted, random), only: random.chance(0.6) };
    completed(statement, scene, random)
}

/// Up to `count` different ties that hold. They go to different pairs first.
fn true_ties(objects: &[Object], count: usize, random: &mut Random) -> Vec<(usize, Tie, usize)> {
    let mut pairs: Vec<_> = (0..objects.len()).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    random.shuffle(&mut pairs);
    let mut ranked = Vec::new();
    for [a, b] in pairs {
        let mut ties = vec![(a, Tie::LeftOf, b), (b, Tie::LeftOf, a), (a, Tie::Behind, b), (b, Tie::Behind, a)];
        ties.extend(random.chance(0.7).then_some((a, Tie::NextTo, b)));
        ties.retain(|&(subject, tie, object)| tie.holds(objects[subject].centre, objects[object].centre));
        random.shuffle(&mut ties);
        let limit = if random.chance(0.25) { 2 } else { 1 };
        ranked.extend(ties.into_iter().take(limit).enumerate());
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, tie)| tie).take(count).collect()
}

/// A question about a scene. A planted one is true of it, or is half the time changed in one respect.
pub fn probe(prompted: &Prompted, planted: bool, random: &mut Random) -> Statement {
    if !planted {
        return if random.chance(0.9) { concept(random) } else { count(random).statement };
    }
    let is_conjunction = prompted.statement.objects.len() > 2 || prompted.statement.only;
    let mut statement = if is_conjunction && random.chance(0.4) {
        prompted.statement.clone()
    } else {
        truth(&prompted.scene.objects, random)
    };
    if random.chance(0.5) {
        spoil(&mut statement, random);
    }
    statement
}

/// One concept that holds.
fn truth(objects: &[Object], random: &mut Random) -> Statement {
    let mut name = |index: usize| {
        let (Description { colour, shape }, object) = (random_description(random), objects[index]);
        Named::new(Description { colour: colour.and(Some(object.colour)), shape: shape.and(Some(object.shape)) })
    };
    let names: Vec<_> = (0..objects.len()).map(&mut name).collect();
    let chosen = random.below(objects.len());
    let (named, centre) = (names[chosen], objects[chosen].centre);
    let place = match (random.below(100), &true_ties(objects, 1, random)[..]) {
        (0..42, &[(subject, tie, object)]) => {
            return Statement { ties: vec![(0, tie, 1)], ..Statement::of(vec![names[subject], names[object]]) };
        }
        (42..50, _) => {
            let count = objects.iter().filter(|object| named.suits(object)).count();
            return Statement::of(vec![Named { exclusive: true, ..named }; count.min(MAX_NAMED)]);
        }
        (50..57, _) => Zone::ALL.into_iter().rfind(|zone| zone.contains(centre)).map_or(Place::Anywhere, Place::In),
        (57..80, _) => Place::At(centre.map(|at| at + random.between(-0.025, 0.025))),
        _ => Place::Anywhere,
    };
    Statement::of(vec![Named { place, ..named }])
}

/// Changes one thing, which mostly makes a true statement false.
fn spoil(statement: &mut Statement, random: &mut Random) {
    let (chosen, tied) = (random.below(statement.objects.len()), random.below(statement.ties.len().max(1)));
    let before = statement.objects[chosen];
    let mut after = before;
    match (random.chance(0.45), before.place, statement.ties.get_mut(tied)) {
        (true, _, Some((subject, Tie::LeftOf | Tie::Behind, object))) => return std::mem::swap(subject, object),
        (true, _, Some((_, tie, _))) => return *tie = Tie::ALL[random.below(2)],
        (true, _, None) if before.exclusive && chosen > 0 => {
            statement.objects.remove(chosen);
            return;
        }
        (true, _, None) if before.exclusive => return statement.objects.push(before),
        (true, Place::At(point), _) => {
            after.place = Place::At(point.map(|at| (at + random.between(-0.2, 0.2)).clamp(RANGE[0], RANGE[1])));
        }
        (true, Place::In(_), _) => after.place = Place::In(Zone::ALL[random.below(Zone::ALL.len())]),
        _ if random.chance(0.5) => after.description.colour = Some(random.below(COLOURS.len())),
        _ => after.description.shape = Some(random.below(SHAPES.len())),
    }
    statement.objects.iter_mut().filter(|named| **named == before).for_each(|named| *named = after);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worlds::scenes::encoding::ALPHABET;

    #[test]
    fn every_statement_holds_of_its_scene_and_about_half_of_the_planted_probes_do() {
        let random = &mut Random::new(&[1]);
        let mut held = 0;
        for _ in 0..4000 {
            let prompted @ Prompted { statement, scene } = &draw(random);
            assert!(!scene.objects.is_empty() && statement.holds(&scene.objects), "{statement:?} of {scene:?}");
            let probe = probe(prompted, true, random);
            assert!([statement, &probe].iter().all(|it| ALPHABET.spells(&it.condition())));
            held += usize::from(probe.holds(&scene.objects));
        }
        assert!((2200..2900).contains(&held), "{held}");
    }
}
