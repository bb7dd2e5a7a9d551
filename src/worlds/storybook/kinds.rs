//! All that a picture can show: the kinds of thing, their colours, the places and the times of day.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Red,
    Yellow,
    Green,
    Blue,
    Purple,
    Pink,
}

impl Colour {
    pub const ALL: [Self; 6] = [Self::Red, Self::Yellow, Self::Green, Self::Blue, Self::Purple, Self::Pink];

    pub fn word(self) -> &'static str {
        ["red", "yellow", "green", "blue", "purple", "pink"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Animal,
    Vehicle,
    Building,
    Plant,
    Toy,
}

impl Family {
    pub const ALL: [Self; 5] = [Self::Animal, Self::Vehicle, Self::Building, Self::Plant, Self::Toy];

    pub fn word(self) -> &'static str {
        ["animal", "vehicle", "building", "plant", "toy"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Meadow,
    Desert,
    Snow,
    Beach,
    Forest,
    Mountains,
}

impl Place {
    pub const ALL: [Self; 6] = [Self::Meadow, Self::Desert, Self::Snow, Self::Beach, Self::Forest, Self::Mountains];

    pub fn word(self) -> &'static str {
        ["meadow", "desert", "snow", "beach", "forest", "mountains"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Day,
    Dawn,
    Sunset,
    Night,
}

impl Time {
    pub const ALL: [Self; 4] = [Self::Day, Self::Dawn, Self::Sunset, Self::Night];

    pub fn word(self) -> &'static str {
        ["day", "dawn", "sunset", "night"][self as usize]
    }

    pub fn random(random: &mut Random) -> Self {
        if random.chance(0.2) { Self::Day } else { pick(&Self::ALL, random) }
    }
}

/// A row of `art/kinds.json`, and of the atlas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind(pub usize);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub word: &'static str,
    pub family: Family,
    #[serde(default)]
    pub flies: bool,
    /// The colour that its own art has, if that is one of the six.
    pub own: Option<Colour>,
    /// A colour that it has in no training picture and no training caption.
    pub held_out: Option<Colour>,
}

static FACTS: LazyLock<Vec<Facts>> =
    LazyLock::new(|| serde_json::from_str(include_str!("art/kinds.json")).expect("the table of kinds is valid"));

impl Kind {
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..FACTS.len()).map(Self)
    }

    pub fn random(random: &mut Random) -> Self {
        Self(random.below(FACTS.len()))
    }

    pub fn facts(self) -> &'static Facts {
        &FACTS[self.0]
    }

    /// One of the colours that it has in training.
    pub fn random_colour(self, random: &mut Random) -> Colour {
        loop {
            let colour = pick(&Colour::ALL, random);
            if self.facts().held_out != Some(colour) {
                return colour;
            }
        }
    }
}

pub fn pick<T: Copy>(items: &[T], random: &mut Random) -> T {
    items[random.below(items.len())]
}

/// An index, with chances in proportion to `weights`.
pub fn weighted(weights: &[usize], random: &mut Random) -> usize {
    let ticket = random.below(weights.iter().sum());
    let running = weights.iter().scan(0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    running.take_while(|&sum| sum <= ticket).count()
}
