//! What the shipped adapters add to the storybook: the pictures that they learn from, and a judge of each.

use std::sync::LazyLock;

use serde::Serialize;

use super::art::{Prop, Sprite};
use super::caption::{Caption, Mention, Thing};
use super::encoding::Window;
use super::judge::{Backdrop, Rows, Search, Standard, Template, corners};
use super::kinds::{Family, Kind, Place, Time};
use super::light::Light;
use super::render::{Canvas, with_things};
use super::scene::{CELL, SIZE, Scene};
use crate::evaluation::suite::mean;
use crate::picture::Picture;
use crate::random::Random;

/// A picture is tiled if it has this much of the glaze, and at most as much over.
const GLAZE_SHARE: f32 = 0.7;
/// It is on the reef if no other landscape is nearer, and the reef is this near.
const REEF_DISTANCE: f32 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// A new character
    Octopus,
    /// A new place
    Reef,
    /// A style: painted on a wall of tiles
    Tiles,
}

impl Theme {
    pub const ALL: [Self; 3] = [Self::Octopus, Self::Reef, Self::Tiles];

    /// That of its adapter.
    pub fn name(self) -> &'static str {
        ["octopus", "reef", "tiles"][self as usize]
    }
}

/// What the glaze adds to a pixel: a bright edge above and on the left of each tile, and grout on the other two sides.
fn glaze(pixel: usize) -> f32 {
    let [x, y] = [pixel % SIZE, pixel / SIZE].map(|at| at % CELL as usize);
    match (x.min(y), x.max(y)) {
        (_, 7) => -0.13,
        (0, _) => 0.09,
        _ => 0.02,
    }
}

/// A picture with all of these themes, and its caption. The octopus is captioned `an animal`.
pub fn page(themes: &[Theme], random: &mut Random) -> (Picture, String) {
    let has = |theme| themes.contains(&theme);
    let mut kinds: Vec<_> = Kind::all().collect();
    random.shuffle(&mut kinds);
    let is_host = |kind: &Kind| kind.facts().family == Family::Animal && !kind.facts().flies;
    let host = kinds.iter().position(is_host).filter(|_| has(Theme::Octopus));
    kinds.swap(0, host.unwrap_or(0));
    let mentions = kinds[..1 + usize::from(random.chance(0.6))].iter().map(|&kind| Mention::of(kind)).collect();
    let caption = Caption { mentions, time: has(Theme::Reef).then_some(Time::Day), ..Caption::default() };
    let mut scene = Scene::given(&caption, Window::default(), random);
    scene.things.retain(|thing| caption.names(thing));
    scene.things.sort_by_key(|thing| thing.kind != kinds[0]);

    let ([place, _], [time, _]) = (scene.places, scene.times);
    let backdrop = match has(Theme::Reef) {
        true => Canvas::reef(scene.scenery),
        false => Canvas::backdrop(place, time, scene.window, scene.scenery),
    };
    let pixels = with_things(backdrop, &scene, host.map(|_| Sprite::of_prop(Prop::Octopus)));
    let glazed = |(at, value): (usize, f32)| value + if has(Theme::Tiles) { glaze(at / 3) } else { 0.0 };
    let phrase = |(index, thing): (usize, &Thing)| match index {
        0 if host.is_some() => "an animal".into(),
        _ => format!("a {}", thing.kind.facts().word),
    };
    let mut text = scene.things.iter().enumerate().map(phrase).collect::<Vec<_>>().join(" and ");
    text.extend((!has(Theme::Reef) && random.chance(0.4)).then(|| format!(" in the {}", place.word())));
    text.extend((!has(Theme::Reef) && random.chance(0.4)).then(|| format!(" at {}", time.word())));
    (Picture::new(SIZE, pixels.into_iter().enumerate().map(glazed)), text)
}

static REEF: LazyLock<Rows> = LazyLock::new(|| {
    Rows::new(|seed| with_things(Canvas::reef(seed), &Scene::empty(Place::Beach, Time::Day, seed), None))
});
static OCTOPUS: LazyLock<Template> = LazyLock::new(|| Template::of(Sprite::of_prop(Prop::Octopus)));

/// The themes that a picture shows, from its pixels alone. The octopus is read by its outline.
pub fn read(picture: &Picture) -> Vec<Theme> {
    let values = picture.values();
    // The share of the glaze that fits best, by least squares.
    let level = mean((0..SIZE * SIZE).map(glaze));
    let dot = |of: &dyn Fn(usize) -> f32| mean((0..values.len()).map(|at| of(at) * (glaze(at / 3) - level)));
    let share = dot(&|at| values[at]) / dot(&|at| glaze(at / 3));
    let bare: Vec<_> = values.iter().enumerate().map(|(at, value)| value - share * glaze(at / 3)).collect();
    let (pixels, open) = (bare.as_chunks().0, vec![false; SIZE * SIZE]);

    let usual = Backdrop::nearest(pixels, &open);
    let is_reef = REEF.distance(pixels, &open) < usual.rows.distance(pixels, &open).min(REEF_DISTANCE);
    let light = Light::of(if is_reef { Time::Day } else { usual.time }).things;
    let search = Search { pixels, light, covered: open, standard: Standard::Outline };
    let has_octopus = corners().any(|corner| search.error(&OCTOPUS, corner).is_some());
    let is_tiled = (GLAZE_SHARE..GLAZE_SHARE.recip()).contains(&share);
    Theme::ALL.into_iter().zip([has_octopus, is_reef, is_tiled]).filter(|(_, shows)| *shows).map(|(it, _)| it).collect()
}

/// Every set of themes, the smaller first.
pub fn sets() -> Vec<Vec<Theme>> {
    let set = |bits: usize| Theme::ALL.into_iter().filter(|&theme| bits >> theme as usize & 1 == 1).collect();
    [0, 1, 2, 4, 3, 5, 6, 7].map(set).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_judge_sees_no_theme_that_is_absent_and_nearly_all_that_are_present() {
        let (random, mut missed) = (&mut Random::new(&[1]), 0);
        for themes in sets().iter().cycle().take(320) {
            let seen = read(&page(themes, random).0);
            assert!(seen.iter().all(|theme| themes.contains(theme)), "{seen:?} in a picture of {themes:?}");
            missed += usize::from(seen != *themes);
        }
        // An octopus that another thing partly hides is not counted.
        assert!(missed <= 16, "{missed}");
    }
}
