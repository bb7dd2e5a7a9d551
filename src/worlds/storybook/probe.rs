//! Captions to ask about a picture, which teach the network's verdict.

use super::caption::{Caption, Count, Mention, Subject, Tie};
use super::kinds::{Colour, Kind, Place, Time, pick, weighted};
use super::scene::Scene;
use super::vocabulary::MAX_THINGS;
use crate::random::Random;

/// Mostly a single thing, place or time, as after NOT.
pub fn blind(random: &mut Random) -> Caption {
    let whole = Caption::random(random);
    match weighted(&[1, 1, 4, 2], random) {
        0 => Caption { place: Some(pick(&Place::ALL, random)), ..Caption::default() },
        1 => Caption { time: Some(pick(&Time::ALL, random)), ..Caption::default() },
        2 if !whole.mentions.is_empty() => Caption { mentions: whole.mentions[..1].to_vec(), ..Caption::default() },
        _ => whole,
    }
}

/// A caption that is true of the scene.
pub fn read_off(scene: &Scene, random: &mut Random) -> Caption {
    let mut caption = Caption::default();
    for thing in scene.things.iter().take(weighted(&[1, 10, 6, 3, 1], random)) {
        let colour = thing.colour.filter(|_| random.chance(0.7));
        let subject = match weighted(&[18, 1, 1], random) {
            1 => Subject::Family(thing.kind.facts().family),
            2 if colour.is_some() => Subject::Anything,
            _ => Subject::Kind(thing.kind),
        };
        let mut mention = Mention { subject, colour, count: Count::Unsaid };
        let count = scene.things.iter().filter(|thing| mention.fits(thing)).count();
        mention.count = match weighted(if count > 1 { &[6, 1, 2] } else { &[1, 0, 12] }, random) {
            0 => Count::Exactly(count),
            1 => Count::Several,
            _ => Count::Unsaid,
        };
        if caption.mentions.iter().all(|other| other.excludes(&mention)) {
            caption.mentions.push(mention);
        }
    }
    let tie = pick(&Tie::ALL, random);
    caption.tie = (caption.can_say(tie) && (caption.mentions.len() > 1 || random.chance(0.2))).then_some(tie);
    caption.tie = caption.tie.filter(|_| caption.tie_holds(&scene.things));
    loop {
        caption.place = random.chance(0.25).then(|| pick(&scene.places, random));
        caption.time = random.chance(0.25).then(|| pick(&scene.times, random));
        if caption != Caption::default() {
            return caption;
        }
    }
}

/// The caption with one detail changed.
pub fn near_miss(truth: &Caption, random: &mut Random) -> Caption {
    loop {
        let mut miss = truth.clone();
        let index = random.below(miss.mentions.len());
        match (weighted(&[2, 2, 4, 2, 4, 3, 2], random), &mut miss.mentions[..]) {
            (0, _) => miss.place = miss.place.map(|_| pick(&Place::ALL, random)),
            (1, _) => miss.time = miss.time.map(|_| pick(&Time::ALL, random)),
            (2, _) => miss.tie = miss.tie.map(|tie| Tie::ALL[tie as usize ^ 1]),
            (3, [first, second, ..]) => (first.colour, second.colour) = (second.colour, first.colour),
            (4, mentions @ [_, ..]) => mentions[index].subject = Subject::Kind(Kind::random(random)),
            (5, mentions @ [_, ..]) => mentions[index].colour = Some(pick(&Colour::ALL, random)),
            (6, mentions @ [_, ..]) => {
                let count = mentions[index].count.least() + 2 * random.below(2) - 1;
                mentions[index].count = Count::Exactly(count.clamp(1, MAX_THINGS));
            }
            _ => {}
        }
        let is_sayable = |(index, mention): (usize, &Mention)| {
            !mention.is_held_out()
                && (mention.subject != Subject::Anything || mention.colour.is_some())
                && miss.mentions[..index].iter().all(|other| other.excludes(mention))
        };
        if miss != *truth
            && miss.mentions.iter().enumerate().all(is_sayable)
            && miss.tie.is_none_or(|tie| miss.can_say(tie))
        {
            return miss;
        }
    }
}
