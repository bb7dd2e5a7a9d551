//! What a sentence claims, for the judge. Sampling never parses a sentence.

use anyhow::Result;

use super::caption::{Caption, Count, Mention, Subject, Thing, Tie};
use super::judge::{self, Reading, Standard};
use super::kinds::{Colour, Family, Kind, Place, Time};
use super::lexicon::{Lexicon, Role};
use super::sentence::Sentence;
use crate::evaluation::tally::{Examiner, Finding};
use crate::expression::{Expression, Literal, Region};
use crate::picture::Picture;

impl Caption {
    /// From trained words, each with whether it is plural. A colour or a count goes with the next thing, and a colour
    /// after `is` with the last.
    pub fn of_words<'a>(words: impl Iterator<Item = (&'a str, bool)>, lexicon: &Lexicon) -> Self {
        let (mut caption, mut before) = (Self::default(), "");
        let (mut colour, mut count) = (None, None);
        for (word, is_plural) in words {
            let number = ["one", "two", "three", "four"].iter().position(|&number| number == word);
            let tie = ["left", "right", "behind", "front"].iter().position(|&tie| tie == word);
            count = number.map(|index| Count::Exactly(index + 1)).or(count);
            caption.tie = caption.tie.or(tie.map(|tie| Tie::ALL[tie]));
            match lexicon.role(word) {
                Role::Thing => {
                    let kind = Kind::all().find(|kind| kind.facts().word == word).map(Subject::Kind);
                    let family = Family::ALL.into_iter().find(|family| family.word() == word).map(Subject::Family);
                    let count = count.take().unwrap_or(if is_plural { Count::Several } else { Count::Unsaid });
                    let subject = kind.or(family).unwrap_or(Subject::Anything);
                    caption.mentions.push(Mention { subject, colour: colour.take(), count });
                }
                Role::Colour => {
                    colour = Colour::ALL.into_iter().find(|colour| colour.word() == word);
                    if let Some(last) = caption.mentions.last_mut().filter(|_| matches!(before, "is" | "are")) {
                        last.colour = colour.take();
                    }
                }
                Role::Place(name) => {
                    (caption.place, colour) = (Place::ALL.into_iter().find(|it| it.word() == name), None)
                }
                Role::Time(name) => (caption.time, colour) = (Time::ALL.into_iter().find(|it| it.word() == name), None),
                // The colours of the sky are times of day.
                _ if word == "sky" => {
                    let skies = [(Colour::Blue, Time::Day), (Colour::Pink, Time::Dawn), (Colour::Red, Time::Sunset)];
                    caption.time = caption.time.or(skies.iter().find(|sky| Some(sky.0) == colour).map(|sky| sky.1));
                    colour = None;
                }
                Role::Modifier | Role::Other => {}
            }
            before = word;
        }
        caption.mentions.extend(colour.map(|_| Mention { subject: Subject::Anything, colour, count: Count::Unsaid }));
        caption
    }

    pub fn of_sentence(sentence: &Sentence, lexicon: &Lexicon) -> Self {
        Self::of_words(sentence.told(lexicon).into_iter().map(|(word, piece)| (word, piece.is_plural)), lexicon)
    }
}

impl Reading {
    pub fn describe(&self) -> Vec<String> {
        let things = self.things.iter().map(Thing::describe);
        let rest = [Some(self.place.word()), Some(self.time.word()), self.has_smear.then_some("a smear")];
        things.chain(rest.into_iter().flatten().map(String::from)).collect()
    }
}

/// A picture passes if it has no smear, and the expression is true of the things whose centres are in its boxes.
pub struct PageJudge<'a>(pub &'a Lexicon);

impl PageJudge<'_> {
    fn holds(&self, reading: &Reading, expression: &Expression) -> bool {
        expression.lower().holds(&|literal: &Literal| {
            let is_inside = |thing: &&Thing| {
                let holds =
                    |Region { from, to }: &Region| (0..2).all(|it| (from[it]..=to[it]).contains(&thing.centre()[it]));
                literal.boxes.iter().all(holds)
            };
            let things: Vec<_> = reading.things.iter().filter(is_inside).copied().collect();
            let sentence = literal.concept.meaning::<Sentence>();
            let singular = sentence.singular().filter(|_| literal.is_negated);
            Caption::of_sentence(singular.as_ref().unwrap_or(sentence), self.0).holds(
                &things,
                &[reading.place],
                &[reading.time],
            )
        })
    }
}

impl Examiner for PageJudge<'_> {
    fn passes(&self, picture: &Picture, expression: &Expression) -> Result<bool> {
        Ok(self.examine(picture, expression)?.passes)
    }

    fn examine(&self, picture: &Picture, expression: &Expression) -> Result<Finding> {
        let [strict, reading] = &Standard::BOTH.map(|standard| judge::read(picture, standard));
        let passes = |reading: &Reading| !reading.has_smear && self.holds(reading, expression);
        Ok(Finding {
            passes: passes(strict),
            by_outline: Some(passes(reading)),
            concepts: expression.concepts().into_iter().map(|concept| self.holds(reading, &concept.into())).collect(),
            once: None,
            well_formed: Some(!reading.has_smear),
            seen: Some(reading.describe()),
        })
    }
}
