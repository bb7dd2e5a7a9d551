use super::caption::{Caption, Mention};
use super::encoding::{MAX_WORDS, Window};
use super::examples::{Pages, page, vocabulary};
use super::sentence::Sentence;
use super::wording::{WORDS, say};
use super::{flaws, probe};
use crate::expression::{Expression, ParseError, parse};
use crate::random::Random;
use crate::sampling::Method;
use crate::training::examples::Examples;
use crate::training::presets::Preset;
use crate::vocabulary::{Request, Vocabulary};

#[test]
fn captions_are_true_and_nothing_held_out_is_shown_or_said() {
    let random = &mut Random::new(&[1]);
    for _ in 0..20_000 {
        let (caption, scene) = page(random);
        assert!(scene.window != Window::default() || scene.shows(&caption), "{caption:?} {scene:?}");
        assert!(say(&caption, random).len() <= MAX_WORDS);
        let truth = probe::read_off(&scene, random);
        assert!(scene.shows(&truth), "{truth:?} {scene:?}");
        let said: [Caption; 3] = [caption, probe::near_miss(&truth, random), probe::blind(random)];
        let versions = flaws::versions(&said[0], &scene, random);
        let things = versions.iter().chain([&scene]).flat_map(|scene| scene.back_to_front());
        let shown = things.map(|thing| Mention { colour: thing.colour, ..Mention::of(thing.kind) });
        assert!(!said.iter().flat_map(|it| it.mentions.clone()).chain(shown).any(|mention| mention.is_held_out()));
    }
}

#[test]
fn examples_fit_their_card() {
    let (card, random) = (Pages.card(Preset::Small), &mut Random::new(&[2]));
    assert_eq!(card.fault(), None);
    for example in (0..300).map(|_| Pages.drill(3.0, random).unwrap_or_else(|| Pages.draw(random))) {
        assert!(example.shown().iter().chain(&example.pixels).all(|value| (-1e-6..=1.000001).contains(value)));
        assert!([example.condition, example.probe.condition].iter().all(|it| card.architecture.alphabet.spells(it)));
        assert!(example.marks.iter().all(|mark| mark.channel < Pages.marks()));
    }
}

#[test]
fn the_lexicon_hides_no_trained_word() {
    let book = vocabulary();
    for word in WORDS.iter() {
        assert_eq!(book.lexicon.find(word, &book.words).map(|found| found.words), Some(*word));
    }
}

fn parsed(text: &str) -> Result<Expression, ParseError> {
    parse(text, &*vocabulary().reader())
}

/// What the network is told of each concept, with `+` after a plural.
fn told(expression: &Expression) -> String {
    let lexicon = vocabulary().lexicon;
    let of_sentence = |sentence: &Sentence| {
        let told = sentence.told(&lexicon).into_iter();
        told.map(|(word, piece)| format!("{word}{}", if piece.is_plural { "+" } else { "" }))
            .collect::<Vec<_>>()
            .join(" ")
    };
    expression.concepts().iter().map(|concept| of_sentence(concept.meaning())).collect::<Vec<_>>().join(" | ")
}

#[test]
fn sentences_are_read_as_trained_words() {
    for (text, expected) in [
        ("A Puppy, a PONY and an automobile!", "a dog a horse and a car"),
        ("two sheep & 3 mice", "two sheep+ and three mouse+"),
        ("Puppies’ “butterflies”", "dog+ butterfly+"),
        ("a red fluffy dog", "a red dog"),
        ("a purple planet and a cat", "a and a cat"),
        ("a bear in a red forest", "a bear in a forest"),
        ("a bear under a blue sky", "a bear under a blue sky"),
        ("the car is red", "the car is red"),
        ("an oak tree, a toy train, palm trees", "a tree a train palm+"),
        ("a girafe in snowy mountains", "a giraffe in mountains"),
        ("🐶🏰", "dog castle"),
        ("A DOG IN A FIELD", "a dog in a meadow"),
        ("a dog and a cat AND a cow | a pig", "a dog and a cat | a cow | a pig"),
    ] {
        assert_eq!(told(&parsed(text).unwrap()), expected, "{text}");
    }
}

#[test]
fn only_upper_case_words_are_operators_and_the_canonical_form_reads_back() {
    for (text, canonical) in [
        ("A dog in the snow, and a cat. AND NOT Night", "a dog in the snow and a cat AND NOT night"),
        ("a dog:1.5 | a cat IN (0,0,.5,1)", "a dog :1.5 AND a cat IN (0, 0, 0.5, 1)"),
        ("MEAN(a red car, a blue car :-0.5)", "MEAN(a red car, a blue car :-0.5)"),
        ("look: 2 dogs (", ""),
        ("look: 2 dogs", "look 2 dogs"),
        ("a dog without a red cat in the snow", "a dog in the snow AND NOT a red cat"),
        ("a meadow with no cows or pigs", "a meadow AND NOT cows AND NOT pigs"),
        ("a car that is not red", "a car AND NOT red"),
        ("no clouds over the house", "no clouds over the house"),
        ("(a dog but no cat) :2 OR a pig", "(a dog AND NOT cat) :2 OR a pig"),
    ] {
        let expression = parsed(text).unwrap_or(Expression::And(Vec::new()));
        assert_eq!(expression.canonical(), canonical);
        assert_eq!(told(&parsed(canonical).unwrap()), told(&expression));
    }
}

#[test]
fn any_text_is_read_or_refused_and_what_is_read_reads_back() {
    let parts = "a red two dog cats no not or and but without AND NOT OR | , : 1.5 ( ) of teddy bear toy sky blue snow \
                 night sun xyzzy ' \" . é 🐶 palm trees is any IN";
    let (parts, book, random): (Vec<_>, _, _) =
        (parts.split_whitespace().collect(), vocabulary(), &mut Random::new(&[3]));
    for _ in 0..10_000 {
        let text = (0..1 + random.below(8)).map(|_| parts[random.below(parts.len())]).collect::<Vec<_>>().join(" ");
        let Ok(expression) = parse(&text, &*book.reader()) else { continue };
        let conditions = |it: &Expression| it.concepts().iter().map(|it| book.condition(it)).collect::<Vec<_>>();
        let again = parse(&expression.canonical(), &*book.reader()).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert!(again == expression && conditions(&again) == conditions(&expression), "{text}");
    }
}

#[test]
fn notes_say_what_was_guessed_and_what_was_left_out() {
    let concept = parsed("an angry puppy or a red planet").unwrap().concepts().remove(0);
    let expected = [
        "read `puppy` as `dog`",
        "left out what the model does not know: `angry`, `or`, `planet`",
        "only the things that the model knows take a colour or a count, so it left out `red`",
        "`or` is a plain word: for one sentence or another, write OR",
    ];
    assert_eq!(vocabulary().notes(&concept), expected);
}

#[test]
fn a_sentence_that_names_nothing_or_too_much_is_refused() {
    for text in ["the quick xyzzy", "a dog AND very nice", "?!"] {
        assert!(parsed(text).unwrap_err().message.contains("names nothing that this model can draw: try "));
    }
    assert_eq!(told(&parsed(&format!("two dogs {} at night", "in the ".repeat(20))).unwrap()), "two dog+ night");
    assert!(parsed(&"dog cat ".repeat(13)).unwrap_err().message.contains("more than 24 words"));
}

#[test]
fn a_plan_denies_any_number_and_gives_a_panorama_one_setting() {
    let book = vocabulary();
    let plan = |text, is_tiled, seed| {
        let request = Request { method: Method::Logic, seed, alphabet: book.alphabet(), is_tiled };
        book.plan(&parsed(text).unwrap(), request).unwrap().expression.canonical()
    };
    assert_eq!(plan("cats AND NOT puppies AND NOT two pigs", false, 0), "cats AND NOT dog AND NOT two pigs");
    assert_eq!(plan("a cat in the snow at dusk", true, 0), "a cat in the snow at dusk");
    let times: std::collections::BTreeSet<_> = (0..20).map(|seed| plan("sea AND NOT night", true, seed)).collect();
    assert!(times.into_iter().eq(["dawn", "day", "sunset"].map(|time| format!("sea AND NOT night AND {time}"))));
}
