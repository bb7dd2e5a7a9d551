//! The tasks of the storybook's table, in the manner of T2I-CompBench (Huang et al. 2023).

use std::sync::LazyLock;

use serde::Serialize;

use super::caption::{Caption, Count, Mention, Tie};
use super::examples::vocabulary;
use super::kinds::{Colour, Kind, Place, Time, pick};
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// One thing, in a named place and time
    One,
    /// Two things
    Two,
    /// Three things
    Three,
    /// Two coloured things
    Colours,
    /// Two coloured things, both pairs kept out of training
    HeldOut,
    /// One thing left of another
    Left,
    /// Exactly two, or three, of a thing
    Count,
    /// A thing, AND NOT another thing
    NotThing,
    /// A thing, AND NOT a time
    NotTime,
    /// The hundred sentences written before the lexicon
    Written,
}

#[derive(Clone)]
pub struct Task {
    /// All of it in one sentence, where that can be said.
    pub sentence: Option<String>,
    /// One sentence for each part, joined by operators, where it has parts.
    pub summed: Option<String>,
    pub named: Caption,
    pub denied: Option<Caption>,
}

static WRITTEN: LazyLock<Vec<Task>> = LazyLock::new(|| {
    let lexicon = vocabulary().lexicon;
    let caption = |truth: &str| {
        let words = truth.split(", ").flat_map(|item| item.split(' ').map(|word| (word, item.starts_with("several"))));
        let spelt = |word: &'_ str| word.parse().ok().map(|count: usize| ["one", "two", "three", "four"][count - 1]);
        Caption::of_words(words.map(|(word, is_plural)| (spelt(word).unwrap_or(word), is_plural)), &lexicon)
    };
    let task = |line: &str| {
        let (text, truth) = line.split_once(" = ").expect("each sentence has its truth");
        let (named, denied) = truth.split_once(", no ").map_or((truth, None), |(named, denied)| (named, Some(denied)));
        Task { sentence: Some(text.into()), summed: None, named: caption(named), denied: denied.map(caption) }
    };
    include_str!("sentences.txt").lines().filter(|line| !line.starts_with('#')).map(task).collect()
});

impl Topic {
    pub fn task(self, index: usize, seed: u32) -> Task {
        let random = &mut Random::new(&[seed.into(), self as u64, index as u64]);
        let mut kinds: Vec<_> =
            Kind::all().filter(|kind| self != Self::HeldOut || kind.facts().held_out.is_some()).collect();
        random.shuffle(&mut kinds);
        let length = match self {
            Self::Written => return WRITTEN[index % WRITTEN.len()].clone(),
            Self::One | Self::Count | Self::NotThing | Self::NotTime => 1,
            Self::Two | Self::Colours | Self::HeldOut | Self::Left => 2,
            Self::Three => 3,
        };
        let colours = self.colours([kinds[0], kinds[1]], random);
        if colours[0].is_some() && colours[0] == colours[1] {
            return self.task(index + (1 << 20), seed);
        }
        let colours = || colours.into_iter().chain([None]);
        let mentions = kinds.iter().zip(colours()).map(|(&kind, colour)| Mention { colour, ..Mention::of(kind) });
        let mut named = Caption { mentions: mentions.take(length).collect(), ..Caption::default() };
        let phrase = |(kind, colour): (&Kind, Option<Colour>)| {
            let words = ["a"].into_iter().chain(colour.map(Colour::word)).chain([kind.facts().word]);
            words.collect::<Vec<_>>().join(" ")
        };
        let parts: Vec<_> = kinds.iter().zip(colours()).map(phrase).collect();
        let (place, time, mut denied) = (pick(&Place::ALL, random), pick(&Time::ALL, random), None);
        let (sentence, summed) = match self {
            Self::One => {
                (named.place, named.time) = (Some(place), Some(time));
                let at = if time == Time::Day { "by" } else { "at" };
                let (thing, place, time) = (&parts[0], place.word(), time.word());
                (Some(format!("{thing} in the {place} {at} {time}")), Some(format!("{thing} AND {place} AND {time}")))
            }
            Self::Left => {
                named.tie = Some(Tie::Left);
                (Some(parts[..2].join(" to the left of ")), None)
            }
            Self::Count => {
                named.mentions[0].count = Count::Exactly(2 + index % 2);
                let noun = kinds[0].facts().word;
                let ending = if noun.ends_with('s') { "es" } else { "s" };
                (Some(format!("{} {noun}{ending}", ["two", "three"][index % 2])), None)
            }
            Self::NotThing => {
                denied = Some(Caption { mentions: vec![Mention::of(kinds[1])], ..Caption::default() });
                (None, Some(parts[..2].join(" AND NOT ")))
            }
            Self::NotTime => {
                denied = Some(Caption { time: Some(time), ..Caption::default() });
                (None, Some(format!("{} AND NOT {}", parts[0], time.word())))
            }
            _ => (Some(parts[..length].join(" and ")), Some(parts[..length].join(" AND "))),
        };
        Task { sentence, summed, named, denied }
    }

    /// No thing is asked for in the colour that it has anyway.
    fn colours(self, kinds: [Kind; 2], random: &mut Random) -> [Option<Colour>; 2] {
        kinds.map(|kind| match self {
            Self::Colours => {
                std::iter::repeat_with(|| kind.random_colour(random)).find(|&it| Some(it) != kind.facts().own)
            }
            Self::HeldOut => kind.facts().held_out,
            _ => None,
        })
    }
}
