//! Says a caption in English, in one of very many ways. The words that it can use are all that the network learns.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::caption::{Caption, Count, Mention, Subject, Tie};
use super::encoding::{MAX_WORDS, Word};
use super::kinds::{Colour, Family, Kind, Place, Time, pick, weighted};
use crate::random::Random;

/// Phrases with `|` between them.
type Choices = &'static str;

const NUMBERS: Choices = "one|two|three|four";
const ARTICLES: Choices = "a|a|a|a|a|the";
const SEVERAL: Choices = "some|some|many|a few|a group of|the|";
const ANYTHING: Choices = "thing|something";
const ADJECTIVES: Choices = "little|little|small|big|happy|cute|old|friendly|pretty|tall|sleepy";
const STANDING: Choices = "standing|sitting|walking|playing|sleeping|running|waiting|stands|sits";
const FLYING: Choices = "flying|flying|flies|floating|in the sky|flying in the sky";
const VERBS: Choices = "is|are";
const JOINS: Choices = "and|and|and|and|and|with|next to|near|beside|by|meets|looking at|playing with";
const OVER: Choices = "above|over|flying over|flies over";
const UNDER: Choices = "under|below|watching";
const OPENINGS: Choices = "a picture of|a picture of|there is|there are|i see|here is";
const SCENES: Choices = "landscape|scene|picture";
const SIDES: [Choices; 2] = ["on the left|to the left|on the left side", "on the right|to the right|on the right side"];
const TIES: [Choices; 4] = [
    "left of|to the left of|to the left of|on the left of",
    "right of|to the right of|to the right of|on the right of",
    "behind",
    "in front of",
];
const PLACES: [Choices; 6] = [
    "in a meadow|in the meadow|in the meadow|on the grass|on the green grass|in a green meadow",
    "in the desert|in the desert|in a desert|across the desert|in the yellow desert",
    "in the snow|in the snow|on the snow|through the snow|in winter",
    "on the beach|at the beach|on a beach|by the sea|by the blue sea",
    "in the forest|in the forest|in a forest|through the forest|in a green forest",
    "in the mountains|in the mountains|by the mountains|on the mountains",
];
const TIMES: [Choices; 4] = [
    "by day|in the day|on a sunny day|during the day|under a blue sky|in the sun",
    "at dawn|at dawn|in the morning|under a pink sky",
    "at sunset|at sunset|in the sunset|in the evening|under a red sky",
    "at night|at night|in the night|under the moon|under the stars|in the night sky",
];

/// The trained words, in the order of the network's inputs.
pub static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let names = (Kind::all().map(|kind| kind.facts().word))
        .chain(Family::ALL.map(Family::word))
        .chain(Colour::ALL.map(Colour::word))
        .chain(Place::ALL.map(Place::word))
        .chain(Time::ALL.map(Time::word));
    let phrases = [
        NUMBERS, ARTICLES, SEVERAL, ANYTHING, ADJECTIVES, STANDING, FLYING, VERBS, JOINS, OVER, UNDER, OPENINGS, SCENES,
    ];
    let phrases = names.chain(phrases).chain(SIDES).chain(TIES).chain(PLACES).chain(TIMES);
    let mut words = Vec::new();
    for word in phrases.flat_map(|phrase| phrase.split([' ', '|'])) {
        if !word.is_empty() && !words.contains(&word) {
            words.push(word);
        }
    }
    words
});

static INDICES: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| WORDS.iter().copied().zip(0..).collect());

/// No words for the caption that says nothing.
pub fn say(caption: &Caption, random: &mut Random) -> Vec<Word> {
    let mut writer = Writer { words: Vec::new(), is_terse: random.chance(0.14), random };
    while *caption != Caption::default() && !(1..=MAX_WORDS).contains(&writer.words.len()) {
        writer.words.clear();
        writer.sentence(caption);
    }
    writer.words
}

struct Writer<'a> {
    words: Vec<Word>,
    /// Key words alone, as people type them into a search box.
    is_terse: bool,
    random: &'a mut Random,
}

impl Writer<'_> {
    fn write(&mut self, phrase: &str) {
        let words = phrase.split_whitespace().map(|word| Word { index: INDICES[word], plural: false });
        self.words.extend(words);
    }

    fn choose(&mut self, choices: Choices) {
        let choice = self.random.below(choices.split('|').count());
        self.write(choices.split('|').nth(choice).unwrap_or_default());
    }

    /// Words that say nothing about the picture.
    fn garnish(&mut self, chance: f32, choices: Choices) {
        if !self.is_terse && self.random.chance(chance) {
            self.choose(choices);
        }
    }

    fn sentence(&mut self, caption: &Caption) {
        let place = caption.place.map(|place| (place.word(), PLACES[place as usize]));
        let time = caption.time.map(|time| (time.word(), TIMES[time as usize]));
        let mut settings: Vec<_> = place.into_iter().chain(time).collect();
        if self.random.chance(0.25) {
            settings.reverse();
        }
        // Each setting comes first, after the first thing, or last.
        let middle = if caption.tie.is_some() { 0 } else { 2 };
        let slots: Vec<_> = settings.iter().map(|_| weighted(&[2, middle, 7], self.random)).collect();
        let set = |writer: &mut Self, slot: usize| {
            for (&(word, phrases), _) in settings.iter().zip(&slots).filter(|&(_, &at)| at == slot) {
                writer.setting(word, phrases, caption.mentions.is_empty());
            }
        };

        set(self, 0);
        self.garnish(0.08, OPENINGS);
        let sides = caption.tie.filter(|tie| matches!(tie, Tie::Left | Tie::Right)).map(|tie| tie as usize);
        let sides = sides.filter(|_| caption.mentions.len() == 1 || self.random.chance(0.15));
        for (index, mention) in caption.mentions.iter().enumerate() {
            match (index, caption.tie) {
                (0, _) => {}
                (1, Some(tie)) if sides.is_none() => self.choose(TIES[tie as usize]),
                (1, Some(_)) => self.garnish(0.8, "and"),
                _ => self.join(&caption.mentions[index - 1], mention, index + 1 < caption.mentions.len()),
            }
            self.noun_phrase(mention);
            if let Some(side) = sides.filter(|_| index < 2) {
                self.choose(SIDES[(side + index) % 2]);
            }
            if index == 0 {
                set(self, 1);
            }
        }
        if caption.mentions.is_empty() {
            set(self, 1);
        }
        set(self, 2);
        self.stumble();
    }

    fn setting(&mut self, word: &str, phrases: Choices, is_alone: bool) {
        if self.is_terse || self.random.chance(if is_alone { 0.6 } else { 0.15 }) {
            self.garnish(0.4, ARTICLES);
            self.write(word);
            self.garnish(0.15, SCENES);
        } else {
            self.choose(phrases);
        }
    }

    fn join(&mut self, before: &Mention, after: &Mention, is_mid_list: bool) {
        let flies = |mention: &Mention| matches!(mention.subject, Subject::Kind(_)) && !mention.stands();
        let choices = match self.random.chance(0.4) {
            true if flies(before) && after.stands() => OVER,
            true if before.stands() && flies(after) => UNDER,
            _ => JOINS,
        };
        // A list has commas, which are not words.
        self.garnish(if is_mid_list { 0.5 } else { 0.93 }, choices);
    }

    fn noun_phrase(&mut self, mention: &Mention) {
        let colour = mention.colour.map_or("", Colour::word);
        let noun = match mention.subject {
            Subject::Kind(kind) => kind.facts().word,
            Subject::Family(family) => family.word(),
            Subject::Anything if mention.count == Count::Unsaid && self.random.chance(0.8) => {
                self.garnish(0.5, "something");
                return self.write(colour);
            }
            Subject::Anything => "thing",
        };
        match mention.count {
            Count::Unsaid => self.garnish(0.93, ARTICLES),
            Count::Several => self.garnish(0.8, SEVERAL),
            Count::Exactly(count) => self.write(NUMBERS.split('|').nth(count - 1).unwrap_or_default()),
        }
        self.garnish(0.14, ADJECTIVES);
        let is_predicate = mention.colour.is_some() && !self.is_terse && self.random.chance(0.03);
        if !is_predicate {
            self.write(colour);
            self.garnish(0.02, ADJECTIVES);
        }
        let plural = mention.count.least() > 1;
        self.words.push(Word { index: INDICES[noun], plural });
        if is_predicate {
            self.write(if plural { "are" } else { "is" });
            return self.write(colour);
        }
        self.garnish(0.05, VERBS);
        if matches!(mention.subject, Subject::Kind(_)) {
            self.garnish(0.14, if mention.stands() { STANDING } else { FLYING });
        }
    }

    /// A typed sentence loses the words that the model does not know, and has harmless ones in odd places.
    fn stumble(&mut self) {
        if self.random.chance(0.1) {
            let stray =
                pick(&["the", "a", "in", "on", "of", "to", "is", "with", "and", "at", "by", "sky"], self.random);
            let position = self.random.below(self.words.len() + 1);
            self.words.insert(position, Word { index: INDICES[stray], plural: false });
        }
        if self.random.chance(0.06) {
            let is_slight = |word: &Word| ["the", "a", "in", "on", "of", "to", "at"].contains(&WORDS[word.index]);
            self.words.retain(|word| !is_slight(word) || self.random.chance(0.5));
        }
    }
}
