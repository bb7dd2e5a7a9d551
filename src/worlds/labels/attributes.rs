//! For a model of labels: a classifier of the real pictures as the judge, and tasks read off those pictures.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::catalogue::Catalogue;
use super::folder::Folder;
use super::variation::Variety;
use super::vocabulary::Labels;
use crate::concept::Concept;
use crate::evaluation::classifier::Classifier;
use crate::evaluation::mixed::Mixer;
use crate::evaluation::results::percent;
use crate::evaluation::suite::{Suite, share};
use crate::evaluation::tally::{Examiner, as_markdown};
use crate::expression::Expression;
use crate::picture::Picture;
use crate::random::Random;

const MIN_PICTURES: usize = 10;
const MAX_TESTED: usize = 10_000;
/// The classifier takes a step for each picture, within these numbers.
const STEPS: [usize; 2] = [300, 5000];
/// A label is scored if its balanced accuracy is at least this, on at least `MIN_TESTED` pictures of each answer.
const READABLE: f32 = 0.75;
const MIN_TESTED: usize = 2;

pub struct Attributes {
    classifier: Classifier,
    /// Each label's log-odds among the pictures. Only what a picture adds to them counts, or rare labels are never read.
    priors: Vec<f32>,
    /// Every picture has exactly one label, so the likeliest is the one.
    exclusive: bool,
}

/// How the classifier does on real pictures that it was not trained on.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HeldOut {
    pub pictures: usize,
    pub all_labels_right: f32,
    pub labels: Vec<(String, f32)>,
    pub balanced: Vec<Balanced>,
}

#[derive(Serialize)]
pub struct Balanced {
    pub label: String,
    /// The mean of the accuracies on pictures that have the label and on those that lack it, so that always giving
    /// one answer scores a half. `None` if there are too few of either.
    pub accuracy: Option<f32>,
    pub readable: bool,
}

/// The pictures to test on, and those to teach with. Where the folder holds none out, each set of labels gives its share.
fn divide(catalogue: &Catalogue) -> [Vec<usize>; 2] {
    let (held_out, mut order) = (catalogue.held_out(), (0..catalogue.training).collect::<Vec<_>>());
    if !held_out.is_empty() {
        return [held_out.clone().step_by(held_out.len().div_ceil(MAX_TESTED)).collect(), order];
    }
    Random::new(&[]).shuffle(&mut order);
    order.sort_by_cached_key(|&picture| catalogue.truths(picture));
    let every = (order.len() / 200).clamp(4, 10).max(order.len().div_ceil(MAX_TESTED));
    let of = |is_tested: bool| {
        order.iter().zip(0..).filter(|(_, place)| (place % every == 0) == is_tested).map(|(it, _)| *it).collect()
    };
    [of(true), of(false)]
}

/// `answers` are what was read of each picture, and the truth.
fn balanced(label: &str, answers: &[(bool, bool)]) -> Balanced {
    let recall = |truth: bool| {
        let own = || answers.iter().filter(move |answer| answer.1 == truth);
        (own().count() >= MIN_TESTED).then(|| share(own().map(|(read, truth)| read == truth)))
    };
    let accuracy = recall(true).zip(recall(false)).map(|(had, lacked)| (had + lacked) / 2.0);
    Balanced { label: label.into(), accuracy, readable: accuracy.is_some_and(|accuracy| accuracy >= READABLE) }
}

impl Attributes {
    pub fn train(folder: &Folder) -> Result<(Self, HeldOut)> {
        let catalogue = &folder.catalogue;
        let (count, labels) = (catalogue.paths.len(), 0..catalogue.labels.len());
        ensure!(count >= MIN_PICTURES, "a classifier needs at least {MIN_PICTURES} pictures, and there are {count}");
        let ([tested, taught], variety) = (divide(catalogue), Variety::suiting(folder));
        let example = |random: &mut Random| {
            let picture = taught[random.below(taught.len())];
            (variety.draw(folder, picture, random).0, catalogue.truths(picture))
        };
        let classifier = Classifier::train(folder.size, labels.len(), count.clamp(STEPS[0], STEPS[1]) as u64, example)?;
        let counts = labels.clone().map(|label| catalogue.taught(label).len() as f32);
        let priors = counts.map(|count| (count / (catalogue.training as f32 - count)).ln()).collect();
        let attributes = Self { classifier, priors, exclusive: catalogue.is_exclusive() };

        let compare = |&picture: &usize| Ok((attributes.read(folder.picture(picture))?, catalogue.truths(picture)));
        let pairs = tested.iter().map(compare).collect::<Result<Vec<_>>>()?;
        let answers = |label: usize| pairs.iter().map(|(read, truth)| (read[label], truth[label])).collect::<Vec<_>>();
        let right = |label| share(answers(label).into_iter().map(|(read, truth)| read == truth));
        let held_out = HeldOut {
            pictures: tested.len(),
            all_labels_right: share(pairs.iter().map(|(read, truth)| read == truth)),
            labels: labels.clone().map(|label| (catalogue.labels[label].clone(), right(label))).collect(),
            balanced: labels.map(|label| balanced(&catalogue.labels[label], &answers(label))).collect(),
        };
        Ok((attributes, held_out))
    }

    fn read(&self, picture: Vec<f32>) -> Result<Vec<bool>> {
        let [_, logits] = self.classifier.read(&[picture])?;
        let evidence = logits.iter().zip(&self.priors).map(|(logit, prior)| logit - prior);
        let bar = if self.exclusive { evidence.clone().fold(f32::MIN, f32::max) } else { 0.0 };
        Ok(evidence.map(|evidence| evidence >= bar).collect())
    }
}

impl Examiner for Attributes {
    fn passes(&self, picture: &Picture, expression: &Expression) -> Result<bool> {
        ensure!(!expression.has_box(), "the classifier reads whole pictures, so it cannot judge IN");
        let labels = self.read(picture.values())?;
        Ok(expression.lower().holds(&|literal| labels[*literal.concept.meaning::<usize>()]))
    }
}

impl HeldOut {
    pub fn reads(&self, concept: &Concept) -> bool {
        self.balanced[*concept.meaning::<usize>()].readable
    }

    /// The concepts of the labels that it reads.
    pub fn readable(&self, catalogue: &Catalogue) -> Vec<Concept> {
        Labels::new(catalogue.labels.clone()).concepts().into_iter().filter(|concept| self.reads(concept)).collect()
    }

    pub fn summary(&self) -> String {
        let list = |readable: bool| {
            let score = |Balanced { label, accuracy, .. }: &Balanced| {
                format!("{} {}", as_markdown(label), accuracy.map_or("(too few pictures)".into(), percent))
            };
            self.balanced.iter().filter(|it| it.readable == readable).map(score).collect::<Vec<_>>().join(", ")
        };
        let (all_right, bar) = (percent(self.all_labels_right), percent(READABLE));
        let sentences = [
            ("Its balanced accuracy by label, in %, where 50 is a guess".into(), list(true)),
            (
                format!("It cannot read these labels to {bar}% of balanced accuracy, so no task with one is scored"),
                list(false),
            ),
        ];
        let sentences =
            sentences.iter().filter(|(_, list)| !list.is_empty()).map(|(lead, list)| format!(" {lead}: {list}."));
        let sentences: String = sentences.collect();
        format!(
            "The classifier has every label right on {all_right}% of {} held-out pictures.{sentences}\n",
            self.pictures
        )
    }
}

/// `count` of a real picture's labels, negated where it lacks them. Each is as likely to be had as lacked, while the
/// picture has both kinds left: otherwise a set of rare labels would be tested on little but NOT.
fn task(catalogue: &Catalogue, concepts: &[Concept], count: usize, random: &mut Random) -> Expression {
    let (picture, mut concepts) = (random.below(catalogue.paths.len()), concepts.to_vec());
    let holds = |concept: &Concept| catalogue.holds(*concept.meaning(), picture);
    random.shuffle(&mut concepts);
    let literal = |_| {
        let wanted = random.chance(0.5);
        let concept = concepts.remove(concepts.iter().position(|concept| holds(concept) == wanted).unwrap_or(0));
        if holds(&concept) { concept.into() } else { Expression::Not(Box::new(concept.into())) }
    };
    Expression::all((0..count).map(literal).collect())
}

/// A random expression of `count` operators that is true of some real picture.
fn mixed_task(catalogue: &Catalogue, concepts: &[Concept], count: usize, random: &mut Random) -> Expression {
    let picture = random.below(catalogue.paths.len());
    let mixer = Mixer {
        concept: &|random| concepts[random.below(concepts.len())].clone(),
        holds: &|it| it.lower().holds(&|literal| catalogue.holds(*literal.concept.meaning(), picture)),
        has_boxes: false,
    };
    mixer.expression(count, random)
}

/// Seeded tasks of each of these numbers of attributes, or of operators, that the readable labels allow.
pub fn tasks(
    catalogue: &Catalogue,
    held_out: &HeldOut,
    counts: &[usize],
    are_mixed: bool,
    suite: &Suite,
) -> Vec<(String, Vec<Expression>)> {
    let concepts = held_out.readable(catalogue);
    let (noun, task) = (if are_mixed { "operator" } else { "attribute" }, if are_mixed { mixed_task } else { task });
    let group = |&count: &usize| {
        let task =
            |index| task(catalogue, &concepts, count, &mut Random::new(&[suite.seed.into(), count as u64, index]));
        (format!("{count} {noun}{}", if count == 1 { "" } else { "s" }), (0..suite.tasks).map(task).collect())
    };
    counts
        .iter()
        .filter(|&&count| (1..=concepts.len()).contains(if are_mixed { &1 } else { &count }))
        .map(group)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn always_saying_no_is_no_reading() {
        let score = |answers: &[((bool, bool), usize)]| {
            let found = super::balanced(
                "",
                &answers.iter().flat_map(|&(answer, times)| vec![answer; times]).collect::<Vec<_>>(),
            );
            (found.accuracy, found.readable)
        };
        assert_eq!(score(&[((false, false), 95), ((false, true), 5)]), (Some(0.5), false));
        assert_eq!(score(&[((false, false), 96), ((true, true), 3), ((false, true), 1)]), (Some(0.875), true));
        assert_eq!(score(&[((false, false), 99), ((true, true), 1)]), (None, false));
    }
}
