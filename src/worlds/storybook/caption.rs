//! What a caption means, whatever its words. Only the generator and the judge know this; the network gets the words.

use std::ops::RangeInclusive;

use super::kinds::{Colour, Family, Kind, Place, Time, pick, weighted};
use super::vocabulary::MAX_THINGS;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thing {
    pub kind: Kind,
    /// `None` for art in its own colours, unless they are one of the six.
    pub colour: Option<Colour>,
    /// The top left corner of its sprite, in cells of the grid.
    pub corner: [i32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Kind(Kind),
    Family(Family),
    Anything,
}

impl Subject {
    pub fn covers(self, kind: Kind) -> bool {
        match self {
            Self::Kind(named) => named == kind,
            Self::Family(family) => family == kind.facts().family,
            Self::Anything => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    /// `a dog`. It is true of any number, but is drawn with one, so that guidance has no second dog to amplify.
    Unsaid,
    Exactly(usize),
    /// `dogs`.
    Several,
}

impl Count {
    fn range(self) -> RangeInclusive<usize> {
        match self {
            Self::Unsaid => 1..=usize::MAX,
            Self::Exactly(count) => count..=count,
            Self::Several => 2..=usize::MAX,
        }
    }

    pub fn least(self) -> usize {
        *self.range().start()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention {
    pub subject: Subject,
    pub colour: Option<Colour>,
    pub count: Count,
}

impl Mention {
    pub fn of(kind: Kind) -> Self {
        Self { subject: Subject::Kind(kind), colour: None, count: Count::Unsaid }
    }

    pub fn fits(&self, thing: &Thing) -> bool {
        self.subject.covers(thing.kind) && self.colour.is_none_or(|colour| thing.colour == Some(colour))
    }

    /// Whether no thing fits both.
    pub fn excludes(&self, other: &Self) -> bool {
        self.colour.zip(other.colour).is_some_and(|(mine, theirs)| mine != theirs)
            || !Kind::all().any(|kind| self.subject.covers(kind) && other.subject.covers(kind))
    }

    pub fn is_held_out(&self) -> bool {
        matches!(self.subject, Subject::Kind(kind) if self.colour.is_some() && kind.facts().held_out == self.colour)
    }

    /// Whether it is one kind of thing, and stands on the ground.
    pub fn stands(&self) -> bool {
        matches!(self.subject, Subject::Kind(kind) if !kind.facts().flies)
    }
}

/// Where the first thing named is: against the second, or in the picture if there is no second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    Left,
    Right,
    Behind,
    InFront,
}

impl Tie {
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Behind, Self::InFront];

    pub fn holds(self, thing: &Thing, other: Option<&Thing>) -> bool {
        // A lone thing is measured against a corner just past the middle.
        let middle = [if self == Self::Left { 6 } else { 4 }, thing.corner[1]];
        let [right, down] = [0, 1].map(|axis| thing.corner[axis] - other.map_or(middle, |other| other.corner)[axis]);
        match self {
            Self::Left => right <= -4,
            Self::Right => right >= 4,
            Self::Behind => down <= -3,
            Self::InFront => down >= 3,
        }
    }
}

/// The default says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// No thing fits two of them.
    pub mentions: Vec<Mention>,
    pub tie: Option<Tie>,
    pub place: Option<Place>,
    pub time: Option<Time>,
}

impl Caption {
    /// A caption for training, which says something.
    pub fn random(random: &mut Random) -> Self {
        let length = weighted(&[5, 38, 31, 19, 7], random);
        let coloured = pick(&[0.0, 0.0, 0.45, 0.45, 1.0], random);
        let mut caption = Self::default();
        while caption.mentions.len() < length {
            let room = MAX_THINGS - caption.least_things() - (length - caption.mentions.len() - 1);
            let mention = caption.random_mention(coloured, room, random);
            if !mention.is_held_out() && caption.mentions.iter().all(|other| other.excludes(&mention)) {
                caption.mentions.push(mention);
            }
        }
        random.shuffle(&mut caption.mentions);
        let tie = Tie::ALL[weighted(&[5, 4, 2, 2], random)];
        let tied = [0.0, 0.06, 0.4, 0.1, 0.0][length];
        caption.tie = (random.chance(tied) && caption.can_say(tie)).then_some(tie);
        loop {
            caption.place = random.chance(0.45).then(|| pick(&Place::ALL, random));
            caption.time = random.chance(0.35).then(|| pick(&Time::ALL, random));
            if caption != Self::default() {
                return caption;
            }
        }
    }

    /// One more mention, of at most `room` things.
    fn random_mention(&self, coloured: f32, room: usize, random: &mut Random) -> Mention {
        let subject = match (weighted(&[85, 9, 3, 3], random), self.mentions.first()) {
            (1, None) => Subject::Family(pick(&Family::ALL, random)),
            (2, None) if room == MAX_THINGS => Subject::Anything,
            (3, Some(first)) if first.colour.is_some() => first.subject,
            _ => Subject::Kind(Kind::random(random)),
        };
        let colour = (subject == Subject::Anything || random.chance(coloured)).then(|| pick(&Colour::ALL, random));
        let counts = [Count::Unsaid, Count::Several].into_iter().chain((1..=MAX_THINGS).map(Count::Exactly));
        let weights = if room == MAX_THINGS { [58, 7, 4, 12, 13, 6] } else { [80, 4, 3, 9, 4, 0] };
        let count = counts.into_iter().nth(weighted(&weights, random)).filter(|count| count.least() <= room);
        Mention { subject, colour, count: count.unwrap_or(Count::Unsaid) }
    }

    pub fn least_things(&self) -> usize {
        self.mentions.iter().map(|mention| mention.count.least()).sum()
    }

    /// Ties are between single things, and only things on the ground have depth.
    pub fn can_say(&self, tie: Tie) -> bool {
        let tied = &self.mentions[..self.mentions.len().min(2)];
        let has_depth = tied.len() == 2 && tied.iter().all(Mention::stands);
        !tied.is_empty()
            && tied.iter().all(|mention| mention.count.least() == 1)
            && (has_depth || matches!(tie, Tie::Left | Tie::Right))
    }

    pub fn names(&self, thing: &Thing) -> bool {
        self.mentions.iter().any(|mention| mention.fits(thing))
    }

    pub fn tie_holds(&self, things: &[Thing]) -> bool {
        let fitting = |mention: &Mention| things.iter().filter(|thing| mention.fits(thing)).collect::<Vec<_>>();
        match (self.tie, &self.mentions[..]) {
            (Some(tie), [only]) => fitting(only).iter().any(|thing| tie.holds(thing, None)),
            (Some(tie), [first, second, ..]) => {
                fitting(first).iter().any(|thing| fitting(second).iter().any(|other| tie.holds(thing, Some(other))))
            }
            _ => true,
        }
    }

    /// Whether it is true of a picture that shows these things, places and times.
    pub fn holds(&self, things: &[Thing], places: &[Place], times: &[Time]) -> bool {
        let counted = |mention: &Mention| things.iter().filter(|thing| mention.fits(thing)).count();
        self.mentions.iter().all(|mention| mention.count.range().contains(&counted(mention)))
            && self.tie_holds(things)
            && self.place.is_none_or(|place| places.contains(&place))
            && self.time.is_none_or(|time| times.contains(&time))
    }
}
