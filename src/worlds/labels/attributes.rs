//! For a model of labels: a classifier of the real pictures as the judge, and tasks read off those pictures.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::vocabulary::Labels;
use crate::concept::Concept;
use crate::evaluation::classifier::Classifier;
use crate::evaluation::results::percent;
use crate::evaluation::suite::share;
use crate::evaluation::tally::{Examiner, as_markdown};
use crate::expression::Expression;
use crate::picture::Picture;
use crate::random::Random;
use crate::worlds::labels::folder::{Catalogue, Folder};

/// One picture in this many is kept from the classifier, to test it on.
const HELD_OUT_EVERY: usize = 10;
const MAX_TESTED: usize = 10_000;
/// The classifier makes about ten passes over the pictures, within these numbers of steps.
const STEPS: [usize; 2] = [300, 5000];

pub struct Attributes {
    classifier: Classifier,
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
}

impl Attributes {
    pub fn train(folder: &Folder) -> Result<(Self, HeldOut)> {
        let catalogue = &folder.catalogue;
        let count = catalogue.paths.len();
        ensure!(
            count >= HELD_OUT_EVERY,
            "a classifier needs at least {HELD_OUT_EVERY} pictures, and there are {count}"
        );
        let mut order: Vec<_> = (0..count).collect();
        Random::new(&[]).shuffle(&mut order);
        let (tested, taught) = order.split_at((count / HELD_OUT_EVERY).min(MAX_TESTED));
        let example = |random: &mut Random| {
            let picture = taught[random.below(taught.len())];
            (folder.picture(picture), catalogue.truths(picture))
        };
        let steps = (count / 3).clamp(STEPS[0], STEPS[1]) as u64;
        let classifier = Classifier::train(folder.size, catalogue.labels.len(), steps, example)?;
        let attributes = Self { classifier, exclusive: catalogue.is_exclusive() };

        let compare = |&picture: &usize| Ok((attributes.read(folder.picture(picture))?, catalogue.truths(picture)));
        let pairs = tested.iter().map(compare).collect::<Result<Vec<_>>>()?;
        let right = |label: usize| share(pairs.iter().map(|(read, truth)| read[label] == truth[label]));
        let held_out = HeldOut {
            pictures: tested.len(),
            all_labels_right: share(pairs.iter().map(|(read, truth)| read == truth)),
            labels: catalogue.labels.iter().enumerate().map(|(label, name)| (name.clone(), right(label))).collect(),
        };
        Ok((attributes, held_out))
    }

    fn read(&self, picture: Vec<f32>) -> Result<Vec<bool>> {
        let [_, logits] = self.classifier.read(&[picture])?;
        let bar = if self.exclusive { logits.iter().copied().fold(f32::MIN, f32::max) } else { 0.0 };
        Ok(logits.into_iter().map(|logit| logit >= bar).collect())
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
    pub fn summary(&self) -> String {
        let each: Vec<_> =
            self.labels.iter().map(|(name, right)| format!("{} {}", as_markdown(name), percent(*right))).collect();
        format!(
            "The classifier has every label right on {}% of {} held-out pictures. By label, in %: {}.\n",
            percent(self.all_labels_right),
            self.pictures,
            each.join(", ")
        )
    }
}

/// `count` of a real picture's labels, negated where it lacks them. Each is as likely to be had as lacked, while the
/// picture has both kinds left: otherwise a set of rare labels would be tested on little but NOT.
fn task(catalogue: &Catalogue, concepts: &[Concept], count: usize, random: &mut Random) -> Expression {
    let truths = catalogue.truths(random.below(catalogue.paths.len()));
    let mut labels: Vec<_> = (0..truths.len()).collect();
    random.shuffle(&mut labels);
    let literal = |_| {
        let wanted = random.chance(0.5);
        let label = labels.remove(labels.iter().position(|&label| truths[label] == wanted).unwrap_or(0));
        let concept = Expression::from(concepts[label].clone());
        if truths[label] { concept } else { Expression::Not(concept.into()) }
    };
    Expression::all((0..count).map(literal).collect())
}

/// Seeded tasks of each of these numbers of attributes that the labels allow.
pub fn tasks(catalogue: &Catalogue, counts: &[usize], tasks: u64, seed: u32) -> Vec<(String, Vec<Expression>)> {
    let concepts = Labels { labels: catalogue.labels.clone() }.concepts();
    let group = |&count: &usize| {
        let task = |index| task(catalogue, &concepts, count, &mut Random::new(&[seed.into(), count as u64, index]));
        (format!("{count} attribute{}", if count == 1 { "" } else { "s" }), (0..tasks).map(task).collect())
    };
    counts.iter().filter(|count| (1..=catalogue.labels.len()).contains(count)).map(group).collect()
}
