//! A captioned sheet of samples, to watch a model learn by.

use anyhow::Result;

use super::checkpoint::Progress;
use crate::concept::Concept;
use crate::expression::Expression;
use crate::job::Job;
use crate::model::Model;
use crate::picture::Picture;
use crate::sampling::{Method, Options};
use crate::worlds::AnyVocabulary;
use crate::{cores, figure, wait};

const SEEDS: usize = 6;
/// With more concepts than this, each sheet takes up where the last left off.
const MAX_CONCEPTS: usize = 12;
/// Smaller pictures are enlarged to about this height, so that a caption fits beside them.
const HEIGHT: usize = 64;

fn in_turn<Item: Clone>(all: &[Item], sheet: usize) -> impl Iterator<Item = Item> {
    let first = if all.len() > MAX_CONCEPTS { sheet * MAX_CONCEPTS % all.len() } else { 0 };
    all.iter().cycle().skip(first).take(MAX_CONCEPTS.min(all.len())).cloned()
}

/// A row with no concept, and a row for each concept. `load` gives the model, for each thread.
pub fn draw(load: impl Fn() -> Model + Sync, progress: &Progress) -> Result<Picture> {
    let concepts = match &progress.card.vocabulary {
        AnyVocabulary::Labels(labels) => labels.concepts(),
        other => other.examples(),
    };
    let companions: Vec<_> = load().companions().into_keys().collect();
    let concepts: Vec<_> = concepts.iter().map(|concept| concept.with(&companions).into()).collect();
    let blank = companions.first().map(|_| Concept::blank(&companions).into());
    let first = Expression::And(blank.into_iter().collect());
    let rows: Vec<_> = [first].into_iter().chain(in_turn(&concepts, progress.sheets)).collect();
    let sample = |model: &Model, cell: usize| {
        let options = Options { method: Some(Method::Sum), ..Options::default() };
        let picture = wait(Job::new(model, &rows[cell / SEEDS], options, (cell % SEEDS) as u64, 1)?.picture())?;
        Ok(figure::scaled(&picture, (HEIGHT / picture.height()).max(1) as f32))
    };
    let cells: Vec<_> =
        cores::map_with(cores::count(), 0..rows.len() * SEEDS, load, sample).into_iter().collect::<Result<_>>()?;
    let names = ["(no concept)".into()].into_iter().chain(rows[1..].iter().map(Expression::canonical));
    let body = figure::named_rows(&names.zip(cells.chunks(SEEDS).map(Vec::from)).collect::<Vec<_>>());
    let title = format!("Step {}, seeds 0 to {}", progress.steps, SEEDS - 1);
    Ok(figure::page(&[figure::text(&title, body.width), body]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_concept_has_its_turn() {
        for count in [0, 5, 12, 13, 40] {
            let all: Vec<_> = (0..count).collect();
            let shown = (0..all.len().div_ceil(MAX_CONCEPTS)).flat_map(|sheet| in_turn(&all, sheet));
            assert_eq!(shown.take(count).collect::<Vec<_>>(), all);
        }
    }
}
