//! What the names of folders mean: a split, or a label.

use std::collections::{BTreeMap, BTreeSet};

use super::words::tidy;

const TRAINING: [&str; 3] = ["train", "training", "trainset"];
/// Nobody calls a class by these, as they may by `train`, `valid` or `dev`.
const SURELY_HELD_OUT: [&str; 6] = ["test", "testing", "testset", "val", "validation", "valset"];
const HELD_OUT: [&str; 8] = ["valid", "validate", "validating", "vali", "dev", "eval", "evaluation", "holdout"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    Training,
    /// Kept from training, to judge on.
    HeldOut,
    /// Beside the splits, and in none of them.
    Outside,
}

/// The split that a name holds as a word, as in `val2017` or `seg_train`, and its other words.
pub fn split_in(name: &str) -> Option<(Split, String)> {
    let mut words: Vec<_> = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let split = |word: &&str| match word {
        word if TRAINING.contains(word) => Some(Split::Training),
        word => (SURELY_HELD_OUT.contains(word) || HELD_OUT.contains(word)).then_some(Split::HeldOut),
    };
    let (place, split) = words.iter().enumerate().find_map(|(place, word)| Some((place, split(word)?)))?;
    words.remove(place);
    Some((split, words.join(" ")))
}

/// The name in kohya's `10_name`, where the number is how often to repeat the pictures.
fn without_count(name: &str) -> Option<&str> {
    let (count, rest) = name.split_once('_')?;
    let is_count = (1..=3).contains(&count.len()) && count.bytes().all(|byte| byte.is_ascii_digit());
    (is_count && rest.contains(char::is_alphabetic)).then(|| rest.trim())
}

/// What one folder says of the pictures under it.
#[derive(Default)]
struct Meaning {
    split: Option<Split>,
    label: String,
}

/// Reads the folders that share a parent together, as `train` is a class beside `car` and a split beside `test`.
/// The name "" stands for the pictures that lie in the parent itself.
fn meanings(names: &BTreeSet<String>, has_captions: bool) -> BTreeMap<String, Meaning> {
    let folders: Vec<_> = names.iter().filter(|name| !name.is_empty()).collect();
    let has_bare = |split| folders.iter().any(|name| split_in(name) == Some((split, String::new())));
    let splits: Option<Vec<_>> = folders.iter().map(|name| split_in(name)).collect();
    let are_all_splits = splits.is_some_and(|splits| {
        splits.iter().any(|(split, _)| *split == Split::HeldOut) || splits.iter().all(|(_, rest)| *rest == splits[0].1)
    });
    let has_both = has_bare(Split::Training) && has_bare(Split::HeldOut);
    let has_training =
        are_all_splits && folders.iter().any(|name| matches!(split_in(name), Some((Split::Training, _))));
    // In `1_star` and `2_star` the numbers are all that tells the classes apart.
    let are_ranks =
        !has_captions && folders.len() > 1 && folders.iter().all(|it| without_count(it) == without_count(folders[0]));

    let meaning = |name: &String| match split_in(name) {
        Some((split, label)) if are_all_splits || has_both || SURELY_HELD_OUT.contains(&name.as_str()) => {
            Meaning { split: Some(split), label }
        }
        _ if has_both || has_training => Meaning { split: Some(Split::Outside), ..Meaning::default() },
        _ => Meaning { split: None, label: without_count(name).filter(|_| !are_ranks).unwrap_or(name).into() },
    };
    names.iter().map(|name| (name.clone(), meaning(name))).collect()
}

/// For each picture's path, with `/` between its parts: its split, and the labels that its folders give it.
pub fn read<'a>(paths: impl Iterator<Item = &'a str> + Clone, has_captions: bool) -> Vec<(Split, Vec<String>)> {
    // Each folder on the way to a picture, with the name of what comes next.
    let steps = |path: &'a str| {
        let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
        starts.map(move |at| (&path[..at], path[at..].split_once('/').map_or(String::new(), |(name, _)| tidy(name))))
    };
    let mut children: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (parent, name) in paths.clone().flat_map(steps) {
        children.entry(parent).or_default().insert(name);
    }
    let meanings: BTreeMap<_, _> =
        children.iter().map(|(parent, names)| (*parent, meanings(names, has_captions))).collect();
    let read = |path| {
        let way: Vec<_> = steps(path).map(|(parent, name)| &meanings[parent][&name]).collect();
        let labels = way.iter().map(|meaning| meaning.label.clone()).filter(|label| !label.is_empty());
        (way.iter().find_map(|meaning| meaning.split).unwrap_or(Split::Training), labels.collect())
    };
    paths.map(read).collect()
}
