//! Shares, and how they are written.

/// Wilson's score interval at 95%, which stays honest near 0 and 1.
pub fn wilson_interval(share: f32, trials: u64) -> [f32; 2] {
    let slack = 1.96f32.powi(2) / trials as f32;
    let spread = (slack * share * (1.0 - share) + slack * slack / 4.0).sqrt();
    [-spread, spread].map(|spread| ((share + slack / 2.0 + spread) / (1.0 + slack)).clamp(0.0, 1.0))
}

pub fn percent(share: f32) -> String {
    format!("{:.1}", 100.0 * share)
}

/// A Markdown table.
pub fn markdown<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> String {
    let lines: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {} |\n|{}\n{lines}", header.join(" | "), "---|".repeat(COLUMNS))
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
