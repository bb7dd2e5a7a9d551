//! A hundred sentences that were written before the lexicon was, each with what it names.

use super::caption::{Caption, Count, Mention, Subject, Tie};
use super::kinds::{Colour, Family, Kind, Place, Time};

pub struct Written {
    pub text: &'static str,
    pub named: Caption,
    pub denied: Option<Caption>,
}

pub fn sentences() -> Vec<Written> {
    let lines = include_str!("sentences.txt").lines().filter(|line| !line.starts_with('#'));
    let written = |line: &'static str| {
        let (text, truth) = line.split_once(" = ").expect("each sentence has its truth");
        let (named, denied) = truth.split_once(", no ").map_or((truth, None), |(named, denied)| (named, Some(denied)));
        Written { text, named: caption(named), denied: denied.map(caption) }
    };
    lines.map(written).collect()
}

fn caption(truth: &str) -> Caption {
    let mut caption = Caption::default();
    for item in truth.split(", ") {
        let has = |wanted: &str| item.split(' ').any(|word| word == wanted);
        caption.place = Place::ALL.into_iter().find(|place| has(place.word())).or(caption.place);
        caption.time = Time::ALL.into_iter().find(|time| has(time.word())).or(caption.time);
        let ties = Tie::ALL.into_iter().zip(["left", "right", "behind", "front"]);
        caption.tie = ties.into_iter().find(|(_, word)| has(word)).map(|(tie, _)| tie).or(caption.tie);
        let kind = Kind::all().find(|kind| has(kind.facts().word)).map(Subject::Kind);
        let family = Family::ALL.into_iter().find(|family| has(family.word())).map(Subject::Family);
        let unsaid = if has("several") { Count::Several } else { Count::Unsaid };
        let count = item[..1].parse().map_or(unsaid, Count::Exactly);
        let colour = Colour::ALL.into_iter().find(|colour| has(colour.word()));
        caption.mentions.extend(kind.or(family).map(|subject| Mention { subject, colour, count }));
    }
    caption
}
