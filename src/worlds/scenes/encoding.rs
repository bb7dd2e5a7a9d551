//! A statement as the network reads it: a token for each named object, and the sum of their descriptions.
//! Trained models depend on every index here.

use super::description::Description;
use super::statement::{Named, Place, Statement, Tie, Zone};
use crate::networks::{Alphabet, Condition, Features};

const COLOURS: usize = 6;
const SHAPES: usize = 3;
/// One feature for each colour and for any, and the same for shapes.
const DESCRIPTION: usize = COLOURS + 1 + SHAPES + 1;
/// Larger numbers of objects, and of twins, share the last feature.
const NUMBERS: usize = 8;

/// The parts that an object can play. The summary has room for a description in each, and then in each zone.
#[derive(Clone, Copy)]
enum Role {
    Present,
    Placed,
    Left,
    Right,
    Front,
    Back,
    Beside,
    Exclusive,
}
const ROLES: usize = 8;
const TIED_ROLES: usize = 5;

const SUMMARY_ONLY: usize = (ROLES + Zone::ALL.len()) * DESCRIPTION;
const SUMMARY_NUMBER: usize = SUMMARY_ONLY + 1;

const TOKEN_POINT: usize = DESCRIPTION;
const TOKEN_ZONE: usize = TOKEN_POINT + 11;
const TOKEN_EXCLUSIVE: usize = TOKEN_ZONE + Zone::ALL.len();
const TOKEN_ONLY: usize = TOKEN_EXCLUSIVE + 1;
const TOKEN_TWIN: usize = TOKEN_ONLY + 1;
/// For each role in a tie, the sum of the descriptions at the other end.
const TOKEN_PARTNERS: usize = TOKEN_TWIN + NUMBERS;

pub const ALPHABET: Alphabet =
    Alphabet { summary: SUMMARY_NUMBER + NUMBERS, token: TOKEN_PARTNERS + TIED_ROLES * DESCRIPTION, tokens: 16 };

/// The length of a version 1 network's summary, which ends before `Role::Beside`.
pub const VERSION_1_SUMMARY: usize = Role::Beside as usize * DESCRIPTION;

fn describe(Description { colour, shape }: Description, start: usize) -> [(usize, f32); 2] {
    [(start + colour.unwrap_or(COLOURS), 1.0), (start + COLOURS + 1 + shape.unwrap_or(SHAPES), 1.0)]
}

fn roles(tie: Tie) -> [Role; 2] {
    match tie {
        Tie::LeftOf => [Role::Left, Role::Right],
        Tie::Behind => [Role::Back, Role::Front],
        Tie::NextTo => [Role::Beside; 2],
    }
}

impl Statement {
    pub fn condition(&self) -> Condition {
        let mut condition = Condition::default();
        for (index, named) in self.objects.iter().enumerate() {
            let mut play = |role: usize| condition.summary.extend(describe(named.description, role * DESCRIPTION));
            match named.place {
                Place::Anywhere => play(Role::Present as usize),
                Place::In(zone) => play(ROLES + zone as usize),
                Place::At(point) => {
                    play(Role::Placed as usize);
                    condition.spots.push(point);
                }
            }
            if named.exclusive {
                play(Role::Exclusive as usize);
            }
            condition.tokens.push(self.token(index));
        }
        for &(subject, tie, object) in &self.ties {
            for (role, [own, other]) in roles(tie).into_iter().zip([[subject, object], [object, subject]]) {
                condition.summary.extend(describe(self.objects[own].description, role as usize * DESCRIPTION));
                let partners = TOKEN_PARTNERS + (role as usize - Role::Left as usize) * DESCRIPTION;
                condition.tokens[own].extend(describe(self.objects[other].description, partners));
            }
        }
        if self.only {
            condition.summary.push((SUMMARY_ONLY, 1.0));
        }
        if !self.is_one_concept() {
            condition.summary.push((SUMMARY_NUMBER + self.objects.len().clamp(1, NUMBERS) - 1, 1.0));
        }
        condition
    }

    /// Whether the sum of the descriptions says all that there is to say.
    fn is_one_concept(&self) -> bool {
        let is_free = |named: &Named| named.place == Place::Anywhere;
        self.objects.len() < 2 || (self.objects.len() == 2 && self.ties.len() == 1 && self.objects.iter().all(is_free))
    }

    fn token(&self, index: usize) -> Features {
        let Named { description, place, exclusive } = self.objects[index];
        let mut token = Features::from(describe(description, 0));
        match place {
            Place::Anywhere => {}
            Place::In(zone) => token.push((TOKEN_ZONE + zone as usize, 1.0)),
            Place::At(point) => {
                let waves = point.map(|axis| 3.0 * (axis - 0.5)).map(|at| {
                    [at, (1.5 * at).sin(), (1.5 * at).cos(), (3.0 * at).sin(), (3.0 * at).cos()].map(|wave| 0.7 * wave)
                });
                token.extend((TOKEN_POINT..).zip([1.0].into_iter().chain(waves.concat())));
            }
        }
        token.extend(exclusive.then_some((TOKEN_EXCLUSIVE, 1.0)));
        token.extend(self.only.then_some((TOKEN_ONLY, 1.0)));
        let twins = self.objects[..index].iter().filter(|earlier| earlier.description == description).count();
        token.push((TOKEN_TWIN + twins.min(NUMBERS - 1), 1.0));
        token
    }
}
