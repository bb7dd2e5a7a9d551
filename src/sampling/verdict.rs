//! The model's own opinion of whether each concept holds of a finished sample. No judge is asked.

use serde::Serialize;

use super::{Denoiser, Stream};
use crate::composition::Composition;
use crate::concept::Concept;
use crate::expression::{Form, Literal};
use crate::kernels::DeviceError;
use crate::random::Random;

/// Denoiser calls for each noise level: a noise and its opposite, which cancels most of the variance.
pub const DRAWS: usize = 2;
/// The head is unsure between this probability and its complement.
const SURE: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Outcome {
    Holds,
    Fails,
    Unsure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Verdict {
    pub concept: String,
    /// Of the concept in the whole picture, whatever NOT or box it stands under.
    pub outcome: Outcome,
    /// That it holds; `None` from a model with no probability head.
    pub probability: Option<f32>,
    /// Above 0 where it seems to hold: its log-odds or, with no head, CompLift's gain in denoising.
    pub lift: f32,
    /// Whether the expression needs it to hold, or to fail. `None` if it needs neither, as when another branch of its
    /// OR is met, or if it is ruled out only inside a box.
    pub wanted: Option<bool>,
}

/// What a model makes of one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    /// In the order of `Form::concepts`.
    pub verdicts: Vec<Verdict>,
    /// How well the whole form seems to be met, in the units of a lift.
    pub overall: f32,
}

/// Asks a denoiser, whose rows are the form's concepts, about finished samples.
pub struct Inquiry<'a> {
    pub denoiser: &'a dyn Denoiser,
    pub form: &'a Form,
    pub has_head: bool,
    /// The noise levels at which to ask.
    pub sigmas: &'a [f32],
}

impl Inquiry<'_> {
    pub async fn opinions(&self, samples: &[f32]) -> Result<Vec<Opinion>, DeviceError> {
        let composition = &Composition::new(self.form, self.denoiser.shape());
        let (concepts, literals) = (&composition.concepts, self.form.literals());
        let boxed: Vec<_> = literals.iter().copied().filter(|literal| !literal.boxes.is_empty()).collect();
        // Every concept over the whole sample, and then every boxed literal inside its mask.
        let whole = concepts.iter().map(|concept| (composition.row(concept), None));
        let inside = boxed.iter().map(|literal| (composition.row(&literal.concept), Some(composition.mask(literal))));
        let probes: Vec<_> = whole.chain(inside).collect();
        // A weight says how hard to push, and only its sign what should hold; but a faint term decides nothing.
        let is_judged = |concept: &Concept| concept.is_plain() || !self.has_head;
        let decisive = self.form.keeping(|literal| !literal.is_faint() && is_judged(&literal.concept));
        let opinion = |lifts: Vec<f32>| {
            let of_literal = |literal: &Literal| match boxed.iter().position(|other| *other == literal) {
                Some(index) => lifts[concepts.len() + index],
                None => lifts[concepts.iter().position(|it| *it == literal.concept).expect("all were listed")],
            };
            let needed = needed(&decisive, &of_literal);
            let verdicts = concepts.iter().zip(&lifts).map(|(concept, &lift)| self.verdict(concept, lift, &needed));
            Opinion { verdicts: verdicts.collect(), overall: decisive.grade(&of_literal) }
        };
        Ok(self.lifts(samples, 1 + composition.rows.len(), &probes).await?.into_iter().map(opinion).collect())
    }

    fn verdict(&self, concept: &Concept, lift: f32, literals: &[&Literal]) -> Verdict {
        let probability = self.has_head.then(|| (1.0 + (-lift).exp()).recip());
        let outcome = match probability {
            Some(probability) if (1.0 - SURE..SURE).contains(&probability) => Outcome::Unsure,
            _ if lift > 0.0 => Outcome::Holds,
            _ => Outcome::Fails,
        };
        let own = || literals.iter().filter(|literal| literal.concept == *concept);
        let is_wanted = own().any(|literal| literal.is_wanted());
        let is_barred = own().any(|literal| !literal.is_wanted() && literal.boxes.is_empty());
        let wanted = (is_wanted != is_barred).then_some(is_wanted);
        Verdict { concept: concept.name().into(), outcome, probability, lift, wanted }
    }

    /// For each sample, the lift of each probe: a row, and a mask if it is about part of the sample.
    async fn lifts(
        &self,
        samples: &[f32],
        rows: usize,
        probes: &[(usize, Option<Vec<f32>>)],
    ) -> Result<Vec<Vec<f32>>, DeviceError> {
        let (kernels, [height, width, channels]) = (self.denoiser.kernels(), self.denoiser.shape());
        let length = height * width * channels;
        let count = samples.len() / length;
        let mut lifts = vec![vec![0.0; probes.len()]; count];
        let mut noise = vec![0.0; length];
        for (level, &sigma) in self.sigmas.iter().enumerate() {
            // The same noise for every sample, so that it does not decide their ranking.
            Random::new(&[Stream::Lift as u64, level as u64]).fill_normal(&mut noise);
            for scale in [sigma, -sigma] {
                let noisy = samples.iter().zip(noise.iter().cycle()).map(|(clean, noise)| clean + scale * noise);
                let noisy = kernels.upload(noisy.collect(), [count, height, width, channels]);
                let prediction = self.denoiser.denoise(&noisy, sigma, self.has_head);
                let denoised = kernels.download(&prediction.denoised).await?;
                let logits = match &prediction.logits {
                    Some(logits) => Some(kernels.download(logits).await?),
                    None => None,
                };
                for (sample, (clean, lifts)) in samples.chunks_exact(length).zip(&mut lifts).enumerate() {
                    let predicted = |row: usize| &denoised[(sample * rows + row) * length..][..length];
                    for ((row, mask), lift) in probes.iter().zip(lifts) {
                        let found = match (&logits, mask) {
                            (Some(logits), None) => logits[4 * (sample * rows + row)],
                            _ => gain(clean, predicted(0), predicted(*row), mask.as_deref()) / sigma.powi(2),
                        };
                        *lift += found / (DRAWS * self.sigmas.len()) as f32;
                    }
                }
            }
        }
        Ok(lifts)
    }
}

/// The literals on which the form's being met depends: of an OR that is met, only those of the branches that are.
fn needed<'a>(form: &'a Form, lift: &impl Fn(&Literal) -> f32) -> Vec<&'a Literal> {
    let is_spare = |part: &Form| form.is_choice() && part.grade(lift) <= 0.0 && form.grade(lift) > 0.0;
    match form {
        Form::Literal(literal) => vec![literal],
        _ => form.parts().iter().filter(|part| !is_spare(part)).flat_map(|part| needed(part, lift)).collect(),
    }
}

/// CompLift (arXiv 2505.13740): a concept holds of a sample if knowing it helps the model to denoise that sample.
fn gain(clean: &[f32], unconditional: &[f32], conditional: &[f32], mask: Option<&[f32]>) -> f32 {
    let at = |at: usize| (unconditional[at] - clean[at]).powi(2) - (conditional[at] - clean[at]).powi(2);
    (0..clean.len()).map(|index| mask.map_or(1.0, |mask| mask[index]) * at(index)).sum()
}
