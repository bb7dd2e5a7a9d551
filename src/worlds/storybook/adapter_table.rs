//! The table of `conjoin eval --adapters`: three ways to use one, two and three adapters at once.

use anyhow::Result;
use serde::Serialize;

use super::themes::{self, Theme};
use crate::evaluation::results::{markdown, percent, wilson_interval};
use crate::evaluation::suite::{Suite, share};
use crate::evaluation::tally::{Finding, Judged, SHEET_PICTURES};
use crate::picture::Picture;

/// The octopus was learned under these words, and the other adapters take any.
const SENTENCE: &str = "an animal";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    /// LoRA Composite (Zhong et al. 2024): the mean of the adapters' guided predictions.
    Composite,
    Sum,
    Merge,
}

impl Way {
    fn expression(self, themes: &[Theme]) -> String {
        let each = |before: &str| themes.iter().map(|theme| format!("{before}@{}", theme.name())).collect::<Vec<_>>();
        match self {
            Self::Composite => format!("MEAN({})", each(&format!("{SENTENCE} ")).join(", ")),
            Self::Sum => format!("{SENTENCE} {}", each("").join(" AND ")),
            Self::Merge => format!("{SENTENCE} {}", each("").join(" ")),
        }
    }
}

#[derive(Serialize)]
pub struct Row {
    way: Way,
    expression: String,
    /// The share of pictures that show all its themes.
    pub accuracy: f32,
    interval: [f32; 2],
    each: Vec<(Theme, f32)>,
    #[serde(skip)]
    pub sheet: Picture,
    #[serde(skip)]
    pub pictures: Vec<Judged>,
}

impl Row {
    /// With one adapter, the three ways are the same.
    pub fn all(suite: &Suite, counts: &[usize]) -> Result<Vec<Self>> {
        let sets = themes::sets().into_iter().filter(|set| counts.contains(&set.len()) || counts.is_empty());
        let ways = |themes: Vec<Theme>| {
            let ways = [Way::Merge, Way::Sum, Way::Composite].into_iter().take([0, 1, 3, 3][themes.len()]);
            ways.map(move |way| Self::measure(suite, &themes, way))
        };
        sets.flat_map(ways).collect()
    }

    fn measure(suite: &Suite, themes: &[Theme], way: Way) -> Result<Self> {
        let expression = way.expression(themes);
        let drawn = suite.pictures(&vec![suite.model.parse(&expression)?; suite.tasks as usize])?;
        let judge = |(picture, report): &(Picture, crate::job::Report)| {
            let seen = themes::read(picture);
            let concepts: Vec<_> = themes.iter().map(|theme| seen.contains(theme)).collect();
            let seen = Some(seen.iter().map(|theme| theme.name().into()).collect());
            let finding = Finding { passes: !concepts.contains(&false), concepts, seen, ..Finding::default() };
            Judged { expression: expression.clone(), seed: report.seed, method: report.settings.method, finding }
        };
        let pictures: Vec<_> = drawn.iter().map(judge).collect();
        let rate = |index: usize| share(pictures.iter().map(|judged| judged.finding.concepts[index]));
        let accuracy = share(pictures.iter().map(|judged| judged.finding.passes));
        let sheet: Vec<_> = drawn.into_iter().take(SHEET_PICTURES).map(|(picture, _)| picture).collect();
        Ok(Self {
            way,
            expression,
            accuracy,
            interval: wilson_interval(accuracy, suite.tasks),
            each: themes.iter().enumerate().map(|(index, &theme)| (theme, rate(index))).collect(),
            sheet: Picture::sheet(&sheet, 8),
            pictures,
        })
    }

    pub fn name(&self) -> String {
        let names: Vec<_> = self.each.iter().map(|(theme, _)| theme.name()).collect();
        format!("{}-{:?}", names.join("-"), self.way).to_lowercase()
    }
}

pub fn table(rows: &[Row]) -> String {
    let cells = |Row { way, expression, accuracy, interval, each, .. }: &Row| {
        let each: Vec<_> = each.iter().map(|(theme, rate)| format!("{}: {}", theme.name(), percent(*rate))).collect();
        [
            format!("`{expression}`"),
            format!("{way:?}"),
            percent(*accuracy),
            interval.map(percent).join(" to "),
            each.join("; "),
        ]
    };
    markdown(["Expression", "Way", "All are shown, %", "95% interval", "Each, %"], rows.iter().map(cells))
}
