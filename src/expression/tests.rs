use serde_json::{Value, json};

use super::*;
use crate::concept::Concept;
use crate::random::Random;
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::vocabulary::Labels;
use crate::worlds::scenes::scene;

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn scenes() -> AnyVocabulary {
    scene::vocabulary().into()
}

fn labels(names: &[&str]) -> AnyVocabulary {
    Labels::new(strings(names)).into()
}

fn parse(text: &str, vocabulary: &AnyVocabulary) -> Result<Expression, ParseError> {
    super::parse(text, &*vocabulary.reader())
}

#[rustfmt::skip]
const NASTY_LABELS: &[&str] = &[
    "a", "the", "the end", "b", "mean", "AND", "not", "in", "at", "black", "white", "black and white", "not long",
    "long hair", "hair", "hair brown", "Cat", "cat", "cat in hat", "T-shirt/top", "café", "cafe\u{301}", "12\" single",
    "“curly”", "back\\slash\\", " padded ", "two  spaces", "line\nbreak", "", "\u{200B}", "(", "a, b", "b :2", "5",
    "1,5", "mean(a", "NOT (", "猫", "ＡＮＤ", "İ", "R&B", "🙂", "o'clock", "\"",
];

#[track_caller]
fn assert_reads(vocabulary: &AnyVocabulary, cases: &[(&str, &str)]) {
    for (text, canonical) in cases {
        assert_eq!(parse(text, vocabulary).map(|tree| tree.canonical()).as_deref(), Ok(*canonical), "{text}");
    }
}

/// Each case is a text, the part of it that is blamed, and a part of the message.
#[track_caller]
fn assert_refuses(vocabulary: &AnyVocabulary, cases: &[(&str, &str, &str)]) {
    for (text, blamed, mentions) in cases {
        let error = parse(text, vocabulary).expect_err(text);
        assert_eq!(&text[error.span.clone()], *blamed, "{text}: {error}");
        assert!(error.message.contains(mentions), "{text}: {error}");
    }
}

#[test]
fn every_listed_case_passes() {
    for line in include_str!("../../tests/fixtures/expression-cases.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let read = |key| case.get(key).map(|text| parse(text.as_str().unwrap(), &scenes()));
        let input = read("input").unwrap();
        match (read("same_as"), read("differs_from")) {
            (Some(same), _) => assert_eq!(input.unwrap(), same.unwrap(), "{line}"),
            (_, Some(other)) => assert_ne!(input.unwrap(), other.unwrap(), "{line}"),
            _ => assert!(input.unwrap_err().message.contains(case["error_mentions"].as_str().unwrap()), "{line}"),
        }
    }
}

#[test]
fn what_people_type_is_read_as_meant() {
    assert_reads(
        &scenes(),
        &[
            ("\u{FEFF} \n", ""),
            ("\u{FEFF}red\u{A0}cu\u{200B}be\r\n", "red cube"),
            ("ｒｅｄ　ｃｕｂｅ：１．５", "red cube :1.5"),
            ("red & cube && !blue || green", "red AND cube AND NOT blue OR green"),
            ("“red cube” left of \"sphere\"", "red cube left of sphere"),
            ("a red object on the right of an object", "red right of object"),
            ("cube in front of sphere in (0,0,1,1)", "cube in front of sphere IN (0, 0, 1, 1)"),
            ("mean(red at 0.2, 0.3, blue:+2,cube:1.)", "MEAN(red at (0.2, 0.3), blue :2, cube)"),
            ("cube at (25%, 70%) :150%", "cube at (0.25, 0.7) :1.5"),
            ("red IN (0, 0, 1, 1) :–0", "red :0 IN (0, 0, 1, 1)"),
            ("NOT (red :2) AND (NOT red) :2", "NOT red :2 AND (NOT red) :2"),
            ("not (red or blue)", "NOT (red OR blue)"),
        ],
    );
}

#[test]
fn counts_places_and_plain_english_are_read_as_meant() {
    assert_reads(
        &scenes(),
        &[
            ("Two red cubes and 3 spheres.", "two red cubes AND three spheres"),
            ("exactly one blue ball & 2 boxes", "one blue sphere AND two cubes"),
            ("a pair of green things and a single cylinder", "two green objects AND one cylinder"),
            ("there are 4 yellow", "four yellow objects"),
            ("red balls and no boxes", "red sphere AND NOT cube"),
            ("at least one cube and 0 spheres on the left", "cube AND NOT sphere on the left"),
            ("something red in the center of the picture", "red in the middle"),
            ("two cubes on the left-hand side", "two cubes on the left"),
            ("a ball to the right of the image", "sphere on the right"),
            ("cube at the back and sphere in front", "cube at the top AND sphere at the bottom"),
            ("cube in the top right corner", "cube IN (0.6, 0, 1, 0.4)"),
            ("cube at bottom-left", "cube IN (0, 0.6, 0.4, 1)"),
            ("the red box is on the left of the blue ball", "red cube left of blue sphere"),
            ("a cube beside another cube | ball right next to box", "cube next to cube AND sphere next to cube"),
            ("two cubes are near a sphere", "two cubes next to sphere"),
            ("the cube is red and the ball is not blue", "red cube AND sphere AND NOT blue sphere"),
            ("the cube isn't behind a sphere", "cube AND NOT cube behind sphere"),
            ("a ball that is green at the top", "green sphere at the top"),
            ("red on the left next to blue at the top", "red on the left AND red next to blue AND blue at the top"),
            ("only a cube and a ball or red", "ONLY (cube AND sphere) OR red"),
            ("two cubes next to each other", "two cubes AND cube next to cube"),
            ("only two cubes", "ONLY (two cubes)"),
            ("only(a cube, 2 balls, and red at 0.2, 0.3) :2", "ONLY (cube AND two spheres AND red at (0.2, 0.3)) :2"),
            ("ONLY (cube AND (red OR blue))", "ONLY (cube AND red) OR ONLY (cube AND blue)"),
            ("ONLY (two cubes NOT red)", "ONLY (two cubes) AND NOT red"),
            ("NOT joint (red left of blue AND cube)", "NOT JOINT (red left of blue AND cube)"),
        ],
    );
}

#[test]
fn a_suggested_fix_never_makes_things_worse() {
    for vocabulary in [scenes(), labels(&["beard", "glasses", "long hair"])] {
        for text in ["a cat", "man", "red cat", "hot cube", "man AND cube", "ant", "cube on sphere", "no", "beard adn"]
        {
            let error = parse(text, &vocabulary).unwrap_err();
            assert!(error.suggestion.is_none() && !error.message.contains("did you mean"), "{text}: {error}");
        }
    }
    assert!(parse("a cat", &scenes()).unwrap_err().message.contains("its shapes are cube"));
}

#[test]
fn a_negative_weight_repels_each_term_and_a_weight_of_zero_leaves_none() {
    let lowered = |text| parse(text, &labels(&["a", "b", "c"])).unwrap().lower().expression().canonical();
    for (text, expected) in [
        ("(a AND b) :-1", "a :-1 AND b :-1"),
        ("NOT (a AND b) :2", "(NOT a OR NOT b) :2"),
        ("MEAN(a, b :0, NOT c)", "a :0.5 AND NOT c :0.5"),
        ("a OR (b AND c) :0", "a"),
        ("(a OR NOT b) IN (0, 0, 1, 1)", "a IN (0, 0, 1, 1) OR NOT b IN (0, 0, 1, 1)"),
    ] {
        assert_eq!(lowered(text), expected);
    }
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    assert_refuses(
        &scenes(),
        &[
            ("twelve cubes", "twelve", "the limit is 10"),
            ("at least two cubes", "at least", "exact"),
            ("several cubes", "several", "how many"),
            ("two cubes at (0.5, 0.5)", "two cubes at (0.5, 0.5)", "one point"),
            ("two", "two", "object after"),
            ("the red cube is blue", "blue", "cannot be said of `red cube`"),
            ("ONLY (red :2 AND blue)", "ONLY (red :2 AND blue)", "outside"),
            ("ONLY (NOT red)", "ONLY (NOT red)", "no object"),
            ("red cube AND nothing else", "nothing", "ONLY"),
            ("cube on top of sphere", "on", "next to"),
            ("cube above sphere", "above", "`behind`"),
            ("red cube left", "left", "`on the left`"),
            ("red circles", "circles", "`sphere`"),
            ("cube red", "cube red", "`red cube`"),
            ("red blue cube", "red blue", "two colours"),
            ("red cube blue sphere", "blue", "AND or OR"),
            ("red cube, blue sphere", ",", "`AND`"),
            ("red adn blue", "adn", "`AND`"),
            ("cube without red", "without", "`NOT`"),
            ("cube AND -red", "-red", "`NOT red`"),
            ("orange cube", "orange", "red, green"),
            ("cube left sphere", "left", "`left of`"),
            ("cube left of", "left of", "object after"),
            ("red behind blue in front of cube", "in front of", "one relation"),
            ("red NOT left of blue", "left of", "NOT before"),
            ("red cube 1.5", "1.5", "colon"),
            ("red cube (0.2, 0.3)", "(", "`at`"),
            ("red :", ":", "needs a weight"),
            ("red :2 :3", ":3", "second weight"),
            ("red :inf", "inf", "finite"),
            ("red :1e-60", "1e-60", "too small"),
            ("MEAN(red :1,5, blue)", "1,5", "`1.5`"),
            ("red at (0,5, 0,7)", "0,5", "decimal comma"),
            ("red IN (0,0,0,5,1)", "0,5", "decimal comma"),
            ("red at (0.5)", "at (0.5)", "two numbers"),
            ("red at (0.5, 0.9)", "0.9", "0.15 to 0.85"),
            ("red at (0.5, 0.5", "(", "never closed"),
            ("red IN (0, 0, 64, 64)", "64", "0 to 1"),
            ("[red]", "[", "parentheses"),
            ("red)", ")", "closes nothing"),
            ("red AND ()", "(", "concept after"),
            ("red cube!", "!", "concept after"),
            ("OR red", "OR", "concept before"),
            ("red AND the", "the", "object after"),
            ("MEAN red", "MEAN", "parentheses"),
            ("'red'", "'red'", "double quotes"),
            ("\"red", "\"", "never closed"),
            ("\"red OR blue\" AND cube", "\"red OR blue\"", "remove them"),
        ],
    );
}

#[test]
fn groups_stay_nested_only_where_boxes_would_meet() {
    let nested = "(a IN (0, 0, 1, 1) AND b IN (0, 0, 1, 1)) AND c IN (0, 0, 1, 1)";
    assert_reads(
        &labels(&["a", "b", "c"]),
        &[
            ("(a AND b) AND (c)", "a AND b AND c"),
            ("a OR (b OR c)", "a OR b OR c"),
            ("(a IN (0, 0, 1, 1) AND b) AND c", "a IN (0, 0, 1, 1) AND b AND c"),
            (nested, nested),
        ],
    );
}

#[test]
fn labels_are_read_whole_and_quoted_where_they_must_be() {
    assert_reads(
        &labels(&["a", "long hair", "hair", "salt and pepper", "not smiling", "T-shirt/top", "cafe\u{301}", "mean"]),
        &[
            ("a AND the LONG  hair AND an hair", "a AND long hair AND hair"),
            ("salt and pepper and not smiling", "\"salt and pepper\" AND \"not smiling\""),
            ("t-shirt/top | “Mean” | CAFÉ", "\"T-shirt/top\" AND \"mean\" AND \"cafe\u{301}\""),
        ],
    );
    assert_refuses(
        &labels(NASTY_LABELS),
        &[
            ("black and white", "black and white", "double quotes"),
            ("b AND mean", "mean", "`\"mean\"`"),
            ("CAT", "CAT", "could be"),
            ("hair brwn", "hair brwn", "`hair brown`"),
            ("brown hair", "brown hair", "`hair brown`"),
            ("\"lung hair\"", "\"lung hair\"", "long hair"),
            ("white hair", "hair", "AND or OR"),
            ("white adn hair", "adn", "AND"),
            ("white left of hair", "left", "only labels"),
            ("zebra crossing", "zebra crossing", "labels include"),
        ],
    );
}

#[test]
fn each_limit_is_reached_and_then_refused_with_its_number() {
    let placed =
        |count| (0..count).map(|index| format!("red at (0.5, 0.{})", 20 + index)).collect::<Vec<_>>().join("|");
    let nested = |depth| format!("{}red{}", "NOT (".repeat(depth), ")".repeat(depth));
    for (within, beyond, number) in [
        (format!("{:4096}", "red"), format!("{:4097}", "red"), "4096"),
        (["red"; 512].join("|"), ["red"; 513].join("|"), "4096"),
        (placed(32) + "|" + &placed(32), placed(33), "32"),
        (nested(16), nested(17), "16"),
        ("!".repeat(17) + "red", "!".repeat(4000) + "red", "16"),
        ("red :-100".into(), "red :100.01".into(), "100"),
        ("(red :10 OR blue) :10".into(), "(NOT red :10 OR blue) :-11".into(), "100"),
    ] {
        let tree = parse(&within, &scenes()).unwrap();
        assert_eq!(parse(&tree.canonical(), &scenes()), Ok(tree));
        let message = parse(&beyond, &scenes()).unwrap_err().message;
        assert!(message.split_once("the limit is").unwrap().1.contains(number), "{message}");
    }
}

#[test]
fn an_error_points_at_its_text_in_a_terminal_and_on_a_page() {
    let text = "🙂 AND\r\n\t猫 AND hta";
    let error = parse(text, &labels(&["🙂", "猫", "hat"])).unwrap_err();
    let message = "`hta` is not a word that this model knows; did you mean `hat`?";
    assert_eq!(error.render(text), format!("{message}\n  2 |  猫 AND hta\n              ^^^"));
    assert_eq!(json!(error), json!({"message": message, "span": {"start": 15, "end": 18}, "suggestion": "hat"}));
}

#[test]
fn concepts_are_listed_once_in_order_of_appearance() {
    let tree = parse("b AND NOT (a OR b :2)", &labels(&["a", "b"])).unwrap();
    assert_eq!(tree.concepts().iter().map(Concept::name).collect::<Vec<_>>(), ["b", "a"]);
}

#[test]
fn the_view_names_every_part() {
    let view =
        |text, vocabulary: AnyVocabulary| json!(parse(text, &vocabulary).unwrap().view(&|it| vocabulary.parts(it)));
    let (red, cube) = (json!({"text": "red", "colour": "red"}), json!({"text": "cube", "shape": "cube"}));
    assert_eq!(
        view("red at (.2,.3):1.1 NOT red behind cube", scenes()),
        json!({"type": "and", "repelled": false, "text": "red at (0.2, 0.3) :1.1 AND NOT red behind cube", "terms": [
            {"type": "weight", "repelled": false, "text": "red at (0.2, 0.3) :1.1", "weight": 1.1, "term":
                {"type": "concept", "repelled": false, "text": "red at (0.2, 0.3)", "subject": red, "point": [0.2, 0.3]}},
            {"type": "not", "repelled": true, "text": "NOT red behind cube", "term":
                {"type": "concept", "repelled": true, "text": "red behind cube", "subject": red, "relation": "behind", "object": cube}},
        ]})
    );
    assert_eq!(
        view("a/b IN (0, 0, 0.3, 1)", labels(&["a/b"])),
        json!({"type": "box", "repelled": false, "text": "\"a/b\" IN (0, 0, 0.3, 1)", "from": [0.0, 0.0], "to": [0.3, 1.0], "term":
            {"type": "concept", "repelled": false, "text": "\"a/b\"", "label": "a/b"}})
    );
}

fn random_concept(random: &mut Random, vocabulary: &AnyVocabulary) -> Concept {
    if let AnyVocabulary::Labels(labels) = vocabulary {
        return labels.concepts().swap_remove(random.below(labels.labels.len()));
    }
    let [subject, object] = [(); 2].map(|()| ["red cube", "green", "sphere", "object"][random.below(4)]);
    let [x, y] = [(); 2].map(|()| random.between(0.15, 0.85));
    let text = match random.below(3) {
        0 => subject.into(),
        1 => format!("{subject} at ({x}, {y})"),
        _ => format!("{subject} {} {object}", ["left of", "right of", "in front of", "behind"][random.below(4)]),
    };
    parse(&text, vocabulary).unwrap().concepts().remove(0)
}

fn random_tree(random: &mut Random, vocabulary: &AnyVocabulary, depth: usize) -> Expression {
    if depth == 0 || random.chance(0.15) {
        return Expression::Concept(random_concept(random, vocabulary));
    }
    let form = random.below(6);
    let count = if form < 3 { 1 + random.below(2) } else { 1 };
    let mut terms: Vec<_> = (0..count).map(|_| random_tree(random, vocabulary, depth - 1)).collect();
    match form {
        0 => Expression::all(terms),
        1 => Expression::any(terms),
        2 => Expression::Mean(terms),
        3 => Expression::Not(Box::new(terms.remove(0))),
        4 => terms.remove(0).weighted(random.between(-2.5, 2.5)),
        _ => {
            let [from, to] = [0.0, 0.5].map(|low| [(); 2].map(|()| random.between(low, low + 0.49)));
            Expression::Within(Box::new(terms.remove(0)), Region { from, to })
        }
    }
}

#[test]
fn the_canonical_form_parses_to_the_same_tree() {
    for seed in 0..1500 {
        let mut random = Random::new(&[seed]);
        // Which labels need quotes depends on the others, so each tree gets its own few.
        let mut names = NASTY_LABELS.to_vec();
        random.shuffle(&mut names);
        let vocabulary = if seed % 3 == 0 { scenes() } else { labels(&names[..1 + random.below(20)]) };
        let tree = random_tree(&mut random, &vocabulary, 5);
        let text = tree.canonical();
        assert_eq!(parse(&text, &vocabulary), Ok(tree), "{text} in {vocabulary:?}");
    }
}

#[test]
fn any_string_is_read_or_refused_without_a_panic() {
    let syntax = "red|cube|object|two|is|only|on the left|next to|at|left of|in front of|to the|AND|OR|NOT|IN|MEAN(|(|)|(|)|,|:|:2|0.5|-1|1e99|%|\"|\
        “|”|\\|&|[|;|\u{FEFF}|\u{1B}|\n|（|at (0.5,0.5)|IN (0,0,1,1)";
    let pieces: Vec<&str> = syntax.split('|').collect();
    let vocabularies = [scenes(), labels(NASTY_LABELS), scenes(), labels(&[])];
    let mut accepted = 0;
    for seed in 0..6000 {
        let mut random = Random::new(&[seed]);
        let vocabulary = &vocabularies[seed as usize % 4];
        let mut text = if seed % 4 < 2 { random_tree(&mut random, vocabulary, 2).canonical() } else { String::new() };
        for _ in 0..=random.below(3) {
            let piece = match random.below(10) {
                0 => char::from_u32(random.below(0x11000) as u32).unwrap_or('|').to_string(),
                1 => NASTY_LABELS[random.below(NASTY_LABELS.len())].into(),
                2..6 => format!(" {} ", pieces[random.below(pieces.len())]),
                _ => pieces[random.below(pieces.len())].into(),
            };
            text.insert_str(text.floor_char_boundary(random.below(text.len() + 1)), &piece);
        }
        match parse(&text, vocabulary) {
            Ok(tree) => {
                accepted += 1;
                assert_eq!(parse(&tree.canonical(), vocabulary), Ok(tree), "{text}");
            }
            Err(error) => {
                assert!(!text[error.span.clone()].is_empty(), "{text}: {error}");
                let rendered = error.render(&text);
                assert!(rendered.ends_with('^') && !rendered.contains('\u{1B}'), "{rendered}");
            }
        }
    }
    assert!(accepted > 100, "only {accepted} strings reached the end of the parser");
}
