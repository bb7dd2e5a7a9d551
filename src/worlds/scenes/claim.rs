//! What a concept about a scene means.

use super::description::{Description, Relation};
use super::statement::{Named, Object, Place, Statement, Tie, Zone};
use crate::concept::Point;
use crate::sorting::sort_by;

/// Some object that fits the description or, with a count, exactly that many.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Noun {
    pub description: Description,
    pub count: Option<usize>,
}

impl From<Description> for Noun {
    fn from(description: Description) -> Self {
        Self { description, count: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Claim {
    /// In the picture, or in one part of it.
    Present(Noun, Option<Zone>),
    /// An object that fits the description is centred at the point.
    Placed(Description, Point),
    /// Each object of the first noun stands in the relation to each of the second, and all are different.
    Related(Noun, Relation, Noun),
}

/// The meaning of a concept: one claim, or the several inside `JOINT` or `ONLY`.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Assertion {
    pub claims: Vec<Claim>,
    /// There is no object but those that the claims name.
    pub only: bool,
}

impl From<Claim> for Assertion {
    fn from(claim: Claim) -> Self {
        Self { claims: vec![claim], only: false }
    }
}

impl Claim {
    pub fn nouns(self) -> Vec<Noun> {
        match self {
            Self::Present(noun, _) => vec![noun],
            Self::Placed(description, _) => vec![description.into()],
            Self::Related(subject, _, object) => vec![subject, object],
        }
    }

    pub fn has_count(self) -> bool {
        self.nouns().iter().any(|noun| noun.count.is_some())
    }
}

impl Assertion {
    /// Its claim, unless it is a `JOINT` or an `ONLY`.
    pub fn single(&self) -> Option<Claim> {
        (self.claims.len() == 1 && !self.only).then(|| self.claims[0])
    }

    /// All its claims at once. A description is one object wherever it can be, and different ones are different objects.
    pub fn statement(&self) -> Statement {
        // What pins an object down comes first, so that the rest can speak of that object. Narrow counts come before
        // wide ones, which take them in.
        let turn = |claim: &Claim| match *claim {
            Claim::Placed(..) => 0,
            Claim::Present(Noun { count: None, .. }, Some(_)) => 1,
            _ if !claim.has_count() => 2,
            Claim::Present(noun, zone) => 7 - noun.description.parts() - usize::from(zone.is_some()),
            Claim::Related(..) => 3,
        };
        let mut claims = self.claims.clone();
        sort_by(&mut claims, |a, b| (turn(a), a).partial_cmp(&(turn(b), b)).expect("coordinates are finite"));
        let mut statement = Statement { only: self.only, ..Statement::default() };
        claims.into_iter().for_each(|claim| add(&mut statement, claim));
        statement
    }

    pub fn holds(&self, objects: &[Object]) -> bool {
        // A count is of all the objects that fit, and a statement's leaves out those that other claims name.
        let counts = self.claims.iter().filter(|claim| claim.has_count() && self.claims.len() > 1);
        self.statement().holds(objects) && counts.into_iter().all(|&claim| Self::from(claim).holds(objects))
    }
}

fn add(statement: &mut Statement, claim: Claim) {
    let objects = &mut statement.objects;
    match claim {
        Claim::Placed(description, point) => _ = name(objects, description.into(), Place::At(point), &[]),
        Claim::Present(noun, zone) => _ = name(objects, noun, zone.map_or(Place::Anywhere, Place::In), &[]),
        Claim::Related(subject, relation, object) => {
            let subjects = name(objects, subject, Place::Anywhere, &[]);
            let others = name(objects, object, Place::Anywhere, &subjects);
            for (&subject, &object) in subjects.iter().flat_map(|one| others.iter().map(move |other| (one, other))) {
                let tie = match relation {
                    Relation::LeftOf => (subject, Tie::LeftOf, object),
                    Relation::RightOf => (object, Tie::LeftOf, subject),
                    Relation::Behind => (subject, Tie::Behind, object),
                    Relation::InFrontOf => (object, Tie::Behind, subject),
                    Relation::NextTo => (subject, Tie::NextTo, object),
                };
                statement.ties.extend((!statement.ties.contains(&tie)).then_some(tie));
            }
        }
    }
}

/// The indices of a noun's objects, none of them `taken`. It adds those that are not named yet.
fn name(objects: &mut Vec<Named>, Noun { description, count }: Noun, place: Place, taken: &[usize]) -> Vec<usize> {
    let serves = |named: &Named| {
        let is_there = match (place, named.place) {
            (Place::Anywhere, _) => true,
            (Place::In(zone), Place::At(point)) => zone.contains(point),
            _ => named.place == place,
        };
        is_there
            && if count.is_some() { named.description.implies(description) } else { named.description == description }
    };
    let wanted = count.unwrap_or(1);
    let free = (0..objects.len()).filter(|index| !taken.contains(index));
    let mut found: Vec<_> = free.filter(|&index| serves(&objects[index])).take(wanted).collect();
    for (index, named) in objects.iter_mut().enumerate() {
        let is_free = *named == Named::new(description) && !taken.contains(&index) && !found.contains(&index);
        if is_free && found.len() < wanted {
            named.place = place;
            found.push(index);
        }
    }
    while found.len() < wanted {
        found.push(objects.len());
        objects.push(Named { description, place, exclusive: false });
    }
    for &index in found.iter().filter(|_| count.is_some()) {
        let named = &mut objects[index];
        named.exclusive |= (named.description, named.place) == (description, place);
    }
    found
}
