//! All that can be said of a scene in one breath: one concept, or a whole conjunction of them.

use super::description::{Description, Relation};
use crate::concept::Point;

/// How far a centre may lie from the point that was asked for: about half an object's radius.
pub const PLACE_TOLERANCE: f32 = 0.06;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// An index into the vocabulary's colours.
    pub colour: usize,
    /// An index into the vocabulary's shapes.
    pub shape: usize,
    /// The centre of the object as it is drawn.
    pub centre: Point,
}

impl Object {
    pub fn fits(&self, description: Description) -> bool {
        description.fits(self.colour, self.shape)
    }
}

pub fn distance(from: Point, to: Point) -> f32 {
    ((from[0] - to[0]).powi(2) + (from[1] - to[1]).powi(2)).sqrt()
}

/// A part of the picture that has a name in plain words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Zone {
    Left,
    Right,
    Top,
    Bottom,
    Middle,
}

impl Zone {
    pub const ALL: [Self; 5] = [Self::Left, Self::Right, Self::Top, Self::Bottom, Self::Middle];

    /// The top left and the bottom right of where a centre may lie.
    pub fn corners(self) -> [Point; 2] {
        match self {
            Self::Left => [[0.0, 0.0], [0.4, 1.0]],
            Self::Right => [[0.6, 0.0], [1.0, 1.0]],
            Self::Top => [[0.0, 0.0], [1.0, 0.4]],
            Self::Bottom => [[0.0, 0.6], [1.0, 1.0]],
            Self::Middle => [[0.35, 0.35], [0.65, 0.65]],
        }
    }

    pub fn contains(self, point: Point) -> bool {
        let [from, to] = self.corners();
        (0..2).all(|axis| (from[axis]..=to[axis]).contains(&point[axis]))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Place {
    #[default]
    Anywhere,
    At(Point),
    In(Zone),
}

impl Place {
    pub fn contains(self, centre: Point) -> bool {
        match self {
            Self::Anywhere => true,
            Self::At(point) => distance(point, centre) <= PLACE_TOLERANCE,
            Self::In(zone) => zone.contains(centre),
        }
    }
}

/// An object that a statement speaks of.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Named {
    pub description: Description,
    pub place: Place,
    /// No unnamed object has this description and this place, so that a count is exact.
    pub exclusive: bool,
}

impl Named {
    pub fn new(description: Description) -> Self {
        Self { description, ..Self::default() }
    }

    pub fn suits(&self, object: &Object) -> bool {
        object.fits(self.description) && self.place.contains(object.centre)
    }
}

/// A relation, in the one direction that the network knows: `a right of b` is `b left of a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tie {
    LeftOf,
    Behind,
    NextTo,
}

impl Tie {
    pub const ALL: [Self; 3] = [Self::LeftOf, Self::Behind, Self::NextTo];

    pub fn holds(self, subject: Point, object: Point) -> bool {
        match self {
            Self::LeftOf => Relation::LeftOf.holds(subject, object),
            Self::Behind => Relation::Behind.holds(subject, object),
            Self::NextTo => Relation::NextTo.holds(subject, object),
        }
    }
}

/// There are different objects that suit `objects`, and that stand in the `ties`.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd)]
pub struct Statement {
    pub objects: Vec<Named>,
    /// Indices into `objects`.
    pub ties: Vec<(usize, Tie, usize)>,
    /// There is no other object.
    pub only: bool,
}

impl Statement {
    pub fn of(objects: Vec<Named>) -> Self {
        Self { objects, ..Self::default() }
    }

    pub fn holds(&self, objects: &[Object]) -> bool {
        self.witnesses(objects).is_some()
    }

    /// If it holds, an index into `objects` for each named object.
    pub fn witnesses(&self, objects: &[Object]) -> Option<Vec<usize>> {
        let is_possible =
            if self.only { objects.len() == self.objects.len() } else { objects.len() >= self.objects.len() };
        let mut cast = Vec::new();
        (is_possible && self.extend(objects, &mut cast)).then_some(cast)
    }

    /// Whether an object may be in the scene without being named.
    pub fn tolerates(&self, object: &Object) -> bool {
        !self.only && !self.objects.iter().any(|named| named.exclusive && named.suits(object))
    }

    /// Tries each free object as the next named one.
    fn extend(&self, objects: &[Object], cast: &mut Vec<usize>) -> bool {
        let next = cast.len();
        let Some(named) = self.objects.get(next) else {
            return (0..objects.len()).all(|index| cast.contains(&index) || self.tolerates(&objects[index]));
        };
        // Twins that no tie tells apart are tried in one order only, or a count of n would take n! tries.
        let is_tied = |index| self.ties.iter().any(|&(subject, _, object)| subject == index || object == index);
        let twin = (0..next).rfind(|&earlier| self.objects[earlier] == *named && !is_tied(earlier) && !is_tied(next));
        for candidate in twin.map_or(0, |twin| cast[twin] + 1)..objects.len() {
            if cast.contains(&candidate) || !named.suits(&objects[candidate]) {
                continue;
            }
            cast.push(candidate);
            let is_kept = |&(subject, tie, object): &(usize, Tie, usize)| {
                subject.max(object) != next || tie.holds(objects[cast[subject]].centre, objects[cast[object]].centre)
            };
            if self.ties.iter().all(is_kept) && self.extend(objects, cast) {
                return true;
            }
            cast.pop();
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: Description = Description { colour: Some(0), shape: None };
    const BLUE: Description = Description { colour: Some(2), shape: None };
    /// A blue object between two red ones, and near the first.
    const OBJECTS: [Object; 3] = [
        Object { colour: 0, shape: 0, centre: [0.2, 0.5] },
        Object { colour: 2, shape: 1, centre: [0.45, 0.5] },
        Object { colour: 0, shape: 2, centre: [0.85, 0.2] },
    ];

    #[test]
    fn a_named_object_is_one_object_in_all_its_ties() {
        let holds = |ties| Statement { ties, ..Statement::of([RED, BLUE].map(Named::new).into()) }.holds(&OBJECTS);
        assert!(holds(vec![(0, Tie::LeftOf, 1), (1, Tie::NextTo, 0)]));
        assert!(holds(vec![(1, Tie::LeftOf, 0), (0, Tie::Behind, 1)]));
        assert!(!holds(vec![(0, Tie::LeftOf, 1), (0, Tie::Behind, 1)]));
        assert!(!holds(vec![(1, Tie::LeftOf, 0), (1, Tie::NextTo, 0)]));
    }

    #[test]
    fn counts_places_and_only_are_exact() {
        let reds = |count, place| Statement::of(vec![Named { description: RED, place, exclusive: true }; count]);
        assert_eq!([1, 2, 3].map(|count| reds(count, Place::Anywhere).holds(&OBJECTS)), [false, true, false]);
        let zones = Zone::ALL.map(|zone| reds(1, Place::In(zone)).holds(&OBJECTS));
        assert_eq!(zones, [true, true, true, false, false]);
        let only = |named: &[Description]| Statement {
            only: true,
            ..Statement::of(named.iter().copied().map(Named::new).collect())
        };
        assert_eq!(only(&[BLUE, RED, RED]).witnesses(&OBJECTS), Some(vec![1, 0, 2]));
        assert!(!only(&[BLUE, RED]).holds(&OBJECTS) && !only(&[BLUE, BLUE, RED]).holds(&OBJECTS));
    }
}
