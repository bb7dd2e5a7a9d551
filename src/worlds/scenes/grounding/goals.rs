//! What a form asks of a layout.

use super::grid::{Area, steps};
use crate::expression::{Form, Literal, Region};
use crate::worlds::scenes::claim::{Assertion, Claim, Noun};
use crate::worlds::scenes::description::Description;
use crate::worlds::scenes::groups::assertion;
use crate::worlds::scenes::statement::{Named, PLACE_TOLERANCE, Place, Statement};

/// That a statement hold, or not hold, of the objects centred in an area.
#[derive(Clone, PartialEq)]
pub struct Demand {
    /// One that must not hold is of one object, of two in one tie, or a count.
    pub statement: Statement,
    /// Each description and area that no object but the statement's own may have.
    pub limits: Vec<(Description, Area)>,
    /// Negative if it must not hold; never zero.
    pub weight: f32,
    pub area: Area,
}

impl Demand {
    pub fn new(assertion: Assertion, weight: f32, area: Area) -> Self {
        let statement = assertion.statement();
        let mut demand = Self { limits: Vec::new(), statement, weight, area };
        let exclusive = demand.statement.objects.iter().filter(|named| named.exclusive);
        demand.limits = exclusive.map(|named| (named.description, demand.area_of(named))).collect();
        demand.limits.extend(assertion.only.then_some((Description::default(), area)));
        demand.limits.dedup();
        demand
    }

    /// That there be some object that fits the description.
    pub fn present(description: Description) -> Self {
        Self::new(Claim::Present(description.into(), None).into(), 1.0, Area::PICTURE)
    }

    pub fn is_wanted(&self) -> bool {
        self.weight > 0.0
    }

    /// Whether it relates two descriptions, each of which is then that same object in every other such demand.
    pub fn binds(&self) -> bool {
        let is_pair = matches!(self.statement.objects[..], [first, second] if first.description != second.description);
        is_pair && self.statement.ties.len() == 1 && self.limits.is_empty() && self.area == Area::PICTURE
    }

    /// Where the centre of an object may be, for it to be the named one.
    pub fn area_of(&self, named: &Named) -> Area {
        self.area.meet(match named.place {
            Place::Anywhere => Area::PICTURE,
            Place::At(point) => Area::around(point.map(steps), steps(PLACE_TOLERANCE)),
            Place::In(zone) => Region { from: zone.corners()[0], to: zone.corners()[1] }.into(),
        })
    }
}

#[derive(Clone)]
pub enum Role {
    Demand(Demand),
    All,
    /// One part must hold. The number tells this goal from the others of its kind.
    Any(usize),
    /// No term in it is firm, so it is left to the sampler.
    Weak,
}

/// A part of a form, with its role.
#[derive(Clone)]
pub struct Goal<'a> {
    pub form: &'a Form,
    pub role: Role,
    pub parts: Vec<Self>,
}

fn is_firm(form: &Form) -> bool {
    form.literals().into_iter().any(Literal::is_firm)
}

impl<'a> Goal<'a> {
    pub fn new(form: &'a Form) -> Self {
        Self::numbered(form, &mut 0)
    }

    fn numbered(form: &'a Form, choices: &mut usize) -> Self {
        let goal = |role, parts| Self { form, role, parts };
        let mut any =
            |parts: usize| if parts > 1 { Role::Any(std::mem::replace(choices, *choices + 1)) } else { Role::All };
        match form {
            _ if !is_firm(form) => goal(Role::Weak, Vec::new()),
            Form::Literal(literal) => {
                let parts = alternatives(literal).into_iter().map(|demand| goal(Role::Demand(demand), Vec::new()));
                let parts: Vec<_> = parts.collect();
                goal(any(parts.len()), parts)
            }
            _ if form.is_choice() => {
                let firm: Vec<_> = form.parts().iter().filter(|branch| is_firm(branch)).collect();
                let role = any(firm.len());
                goal(role, firm.into_iter().map(|branch| Self::numbered(branch, choices)).collect())
            }
            _ => goal(Role::All, form.parts().iter().map(|part| Self::numbered(part, choices)).collect()),
        }
    }

    /// The demands of every branch.
    pub fn demands(&self) -> Vec<&Demand> {
        match &self.role {
            Role::Demand(demand) => vec![demand],
            _ => self.parts.iter().flat_map(Self::demands).collect(),
        }
    }
}

/// Demands of which any one meets the literal. To deny something of many parts, it is enough to deny one.
fn alternatives(literal: &Literal) -> Vec<Demand> {
    let area = literal.boxes.iter().fold(Area::PICTURE, |area, &region| area.meet(region.into()));
    let whole = assertion(literal);
    if literal.is_wanted() {
        return vec![Demand::new(whole.clone(), literal.weight.abs(), area)];
    }
    let simplest = |claim: &Claim| match *claim {
        Claim::Related(subject, relation, object) if claim.has_count() => {
            let counts = [subject, object].into_iter().filter(|noun| noun.count.is_some());
            let related = Claim::Related(subject.description.into(), relation, object.description.into());
            counts.map(|noun| Claim::Present(noun, None)).chain([related]).collect()
        }
        claim => vec![claim],
    };
    let everything = Noun { description: Description::default(), count: Some(whole.statement().objects.len()) };
    let claims = whole.claims.iter().flat_map(simplest).chain(whole.only.then_some(Claim::Present(everything, None)));
    claims.map(|claim| Demand::new(claim.into(), -literal.weight.abs(), area)).collect()
}
