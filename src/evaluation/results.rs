//! What an evaluation found, as JSON and as a Markdown table.

use serde::Serialize;

use super::suite::Cell;
use crate::picture::Picture;
use crate::sampling::Settings;

/// Shares run from 0 to 1.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(flatten)]
    pub cell: Cell,
    pub guidance: f32,
    /// Every concept holds, every object is well formed, and there are not too many.
    pub accuracy: f32,
    /// Of 95% confidence.
    pub interval: [f32; 2],
    pub concepts_hold: f32,
    pub well_formed: f32,
    /// For each picture.
    pub objects: f32,
    pub passes: f32,
    /// The accuracy of the model's unconditional samples on the same tasks.
    pub chance: Option<f32>,
    /// Grey levels between two seeds of one task.
    pub variety: Option<f32>,
    /// To the rendered scenes that the tasks were read off.
    pub frechet: Option<f32>,
    /// The expression of each row of the sheet.
    pub sheet_rows: Vec<String>,
    #[serde(skip)]
    pub sheet: Option<Picture>,
}

#[derive(Serialize)]
pub struct Results {
    /// The SHA-256 of the model file.
    pub model: String,
    /// Each row has its own method and guidance.
    pub settings: Settings,
    pub tasks: u64,
    pub seed: u32,
    pub rows: Vec<Row>,
}

/// Wilson's score interval at 95%, which stays honest near 0 and 1.
pub fn wilson_interval(share: f32, trials: u64) -> [f32; 2] {
    let slack = 1.96f32.powi(2) / trials as f32;
    let spread = (slack * share * (1.0 - share) + slack * slack / 4.0).sqrt();
    [-spread, spread].map(|spread| ((share + slack / 2.0 + spread) / (1.0 + slack)).clamp(0.0, 1.0))
}

pub fn percent(share: f32) -> String {
    format!("{:.1}", 100.0 * share)
}

impl Results {
    pub fn table(&self) -> String {
        let or_blank = |text: Option<String>| text.unwrap_or_default();
        let line = |row: &Row| {
            let Cell { family, concepts, method } = row.cell;
            let cells = [
                format!("{family:?} | {concepts} | {method} | {}", percent(row.accuracy)),
                row.interval.map(percent).join(" to "),
                or_blank(row.chance.map(percent)),
                percent(row.concepts_hold),
                percent(row.well_formed),
                format!("{:.1} | {:.0}", row.objects, row.passes),
                or_blank(row.variety.map(|levels| format!("{levels:.0}"))),
                or_blank(row.frechet.map(|distance| format!("{distance:.2}"))),
                row.guidance.to_string(),
            ];
            format!("| {} |\n", cells.join(" | "))
        };
        let header = "| Task | Concepts | Method | Accuracy, % | 95% interval | Chance, % | Concepts hold, % \
                      | Well formed, % | Objects | Passes | Variety | Fréchet | Guidance |\n";
        format!("{header}|{}\n{}", "---|".repeat(13), self.rows.iter().map(line).collect::<String>())
    }

    /// File names, and their sheets.
    pub fn sheets(&self) -> impl Iterator<Item = (String, &Picture)> {
        self.rows.iter().filter_map(|row| {
            let Cell { family, concepts, method } = row.cell;
            Some((format!("{family:?}-{concepts}-{method}.png").to_lowercase(), row.sheet.as_ref()?))
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wilson_intervals_match_their_closed_forms() {
        let [low, high] = super::wilson_interval(0.5, 100);
        assert!((low - 0.4038).abs() < 1e-4 && (high - 0.5962).abs() < 1e-4);
        let [low, high] = super::wilson_interval(1.0, 500);
        assert!((low - 500.0 / 503.8416).abs() < 1e-5 && high > 0.99999);
    }
}
