use std::collections::BTreeMap;

use super::*;
use crate::concept::Point;
use crate::expression::parse;
use crate::random::Random;
use crate::vocabulary::Vocabulary;
use crate::worlds::scenes::description::Relation;
use crate::worlds::scenes::encoding::{ALPHABET, VERSION_1_SUMMARY};
use crate::worlds::scenes::scene::vocabulary as scenes;
use crate::worlds::scenes::statement::Object;

const COLOURS: [&str; 6] = ["red", "green", "blue", "yellow", "purple", "cyan"];
const SHAPES: [&str; 3] = ["cube", "sphere", "cylinder"];

fn read(text: &str) -> Expression {
    parse(text, &*scenes().reader()).unwrap()
}

/// That of a network which can only be told one concept at a time.
const VERSION_1: Alphabet = Alphabet { summary: VERSION_1_SUMMARY, token: 0, tokens: 0 };

fn ground(expression: &Expression, scenes: &Scenes, seed: u64) -> Result<Expression, GroundingError> {
    super::ground(expression, scenes, seed, VERSION_1).map(|plan| plan.expression)
}

fn plan(text: &str, seed: u64) -> Plan {
    super::ground(&read(text), &scenes(), seed, ALPHABET).unwrap_or_else(|error| panic!("{text}, seed {seed}: {error}"))
}

fn grounded(text: &str, seed: u64) -> Expression {
    ground(&read(text), &scenes(), seed).unwrap_or_else(|error| panic!("{text}, seed {seed}: {error}"))
}

/// The canonical text without positions.
fn outline(text: &str, seed: u64) -> String {
    let text = grounded(text, seed).canonical();
    let mut parts = text.split(" at (");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |outline, part| outline + "@" + part.split_once(')').unwrap().1)
}

fn placed(expression: &Expression) -> Vec<(Description, Point)> {
    let form = expression.lower();
    let wanted = form.literals().into_iter().filter(|literal| literal.is_wanted());
    let mut found = Vec::new();
    for claim in wanted.flat_map(|literal| &assertion(literal).claims) {
        if let Claim::Placed(description, centre) = *claim {
            found.extend((!found.contains(&(description, centre))).then_some((description, centre)));
        }
    }
    found
}

fn position(expression: &Expression, name: &str) -> Point {
    placed(expression).into_iter().find(|(description, _)| scenes().describe(*description) == name).unwrap().1
}

fn spacing(expression: &Expression) -> f32 {
    let objects = placed(expression);
    let pairs = (0..objects.len()).flat_map(|first| (0..first).map(move |second| [first, second]));
    pairs
        .map(|pair| pair.map(|index| objects[index].1))
        .map(|[a, b]| (a[0] - b[0]).hypot(a[1] - b[1]))
        .fold(1.0, f32::min)
}

/// One of 18 different objects.
fn object(index: usize) -> String {
    format!("{} {}", COLOURS[index % 6], SHAPES[index / 6])
}

fn each(count: usize, term: impl Fn(usize) -> String) -> String {
    (0..count).map(term).collect::<Vec<_>>().join(" AND ")
}

fn chain(links: usize) -> String {
    each(links, |link| format!("{} left of {}", object(link), object(link + 1)))
}

fn conflict(text: &str) -> Vec<String> {
    match ground(&read(text), &scenes(), 0) {
        Err(GroundingError::Impossible { clauses, .. }) => clauses,
        other => panic!("{text}: {other:?}"),
    }
}

#[test]
fn an_expression_with_nothing_to_ground_is_unchanged() {
    for text in ["", "red at (0.5, 0.5) AND blue at (0.2, 0.5) :2", "NOT object", "red :0 AND blue :0.3"] {
        assert_eq!(grounded(text, 1), read(text));
    }
}

#[test]
fn each_object_is_placed_once_with_its_weight_and_the_rest_stays() {
    for (text, expected) in [
        ("red left of blue :2 AND red behind green :0.5 AND red", "red@ :2 AND green@ :0.75 AND blue@ :2"),
        ("red at (0.3, 0.3) :3 AND red left of blue AND red", "blue@ AND red@ :3"),
        ("cube left of cube AND cube right of cube", "cube@ AND cube@"),
        ("cube at (0.85, 0.5) AND cube left of cube", "cube@ AND cube@"),
        ("red IN (0, 0, 0.5, 1) AND red IN (0.5, 0, 1, 1)", "red@ AND red@"),
        ("MEAN(red cube, NOT blue) :3", "red cube@ :1.5 AND NOT blue :1.5"),
        ("red cube AND blue :-0.5 AND green :0", "red cube@ AND blue :-0.5"),
        ("NOT (NOT red OR blue)", "red@ AND NOT blue"),
        ("red AND NOT cube AND NOT sphere", "red cylinder@ AND NOT cube AND NOT sphere"),
        ("red AND blue AND NOT red left of blue", "red@ AND blue@"),
        ("red AND NOT red left of blue", "red@ AND NOT red left of blue"),
        ("red at (0.5, 0.5) AND cube at (0.5, 0.5)", "red cube@"),
        ("red at (0.5, 0.5) AND NOT cube at (0.5, 0.5) AND NOT sphere", "red cylinder@ AND NOT sphere"),
        ("red AND (blue OR green :0.0001) AND cyan :0.3", "red@ AND blue@ AND cyan :0.3"),
        ("red at (0.5, 0.5) AND (blue at (0.55, 0.5) OR green at (0.8, 0.5))", "red@ AND green@"),
        ("red at (0.3, 0.5) IN (0.2, 0, 0.4, 1)", "red@"),
        ("two red cubes AND cube on the left AND two cubes", "red cube@ AND red cube@"),
        ("red left of blue AND (red at (0.3, 0.3) OR red at (0.85, 0.7))", "blue@ AND red@"),
        ("red at (0.85, 0.5) AND red left of blue AND (red at (0.2, 0.2) OR NOT red)", "blue@ AND red@ AND red@"),
    ] {
        (0..10).for_each(|seed| assert_eq!(outline(text, seed), expected, "{text}"));
    }
}

#[test]
fn the_possible_branches_and_kinds_come_about_equally_often() {
    for (text, outcomes) in [
        ("(red OR blue) AND NOT red", 1),
        ("(red OR blue OR green OR cyan) AND NOT red", 3),
        ("(red OR blue) AND (green OR cyan)", 4),
        ("red AND NOT red cube", 2),
        ("cube AND NOT red", 5),
    ] {
        let mut counts = BTreeMap::new();
        (0..100 * outcomes).for_each(|seed| *counts.entry(outline(text, seed)).or_insert(0) += 1);
        assert!(
            counts.len() as u64 == outcomes && counts.values().all(|count| (70..130).contains(count)),
            "{counts:?}"
        );
    }
}

#[test]
fn an_impossible_set_is_refused_with_only_the_clauses_that_conflict() {
    for clauses in [
        &["blue left of red", "red left of blue"][..],
        &["blue behind green", "green behind red", "red behind blue"],
        &["NOT red", "red cube"],
        &["red :-0.5", "red cube"],
        &["NOT cube", "NOT cylinder", "NOT sphere", "red"],
        &["blue at (0.3, 0.5)", "red at (0.6, 0.5)", "red left of blue"],
        &["NOT red left of blue", "blue right of red"],
        &["NOT blue", "NOT red", "blue OR red"],
        &["red IN (0, 0, 0.1, 1)"],
        &["NOT red", "red cube at (0.5, 0.5)"],
        &["NOT cube at (0.52, 0.5)", "red cube at (0.5, 0.5)"],
        &["one cube", "two red cubes"],
        &["blue", "ONLY (red AND yellow)"],
        &["red next to blue", "red at (0.2, 0.2)", "blue at (0.8, 0.8)"],
    ] {
        let text = format!("(({}) AND (yellow OR NOT purple)) AND NOT cyan sphere", clauses.join(") AND ("));
        let (mut found, mut expected) = (conflict(&text), clauses.to_vec());
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
    assert_eq!(conflict("(red AND cube) :2 AND NOT (blue OR red)"), ["NOT red", "red :2"]);
    assert_eq!(conflict(&chain(17)).len(), 14);
    assert_eq!(placed(&grounded(&chain(13), 0)).len(), 14);
    let error = ground(&read("red cube NOT red"), &scenes(), 0).unwrap_err();
    assert_eq!(error.to_string(), "no layout satisfies `NOT red` together with `red cube`");
    let error = ground(&read("red IN (0, 0, 0.1, 1)"), &scenes(), 0).unwrap_err();
    assert!(error.to_string().ends_with("an object's centre lies from 0.15 to 0.85"), "{error}");
}

#[test]
fn objects_keep_apart_while_there_is_room_and_close_up_gradually() {
    for seed in 0..8 {
        for (count, least) in [(3, 0.24), (6, 0.24), (9, 0.24), (12, 0.21), (18, 0.15)] {
            let found = spacing(&grounded(&each(count, object), seed));
            assert!(found >= least, "{count} objects are {found} apart with seed {seed}");
        }
        assert!(spacing(&grounded("(red at (0.3, 0.4) OR blue at (0.7, 0.6)) AND cube AND sphere", seed)) >= 0.24);
    }
}

#[test]
fn relations_hold_by_a_wide_lead_and_share_what_room_there_is() {
    for seed in 0..20 {
        for (links, least) in [(1, 0.149), (4, 0.149), (7, 0.09)] {
            let layout = grounded(&chain(links), seed);
            let [from, to] =
                [0, 1].map(|end| (0..links).map(|link| position(&layout, &object(link + end))).collect::<Vec<_>>());
            assert!(from.iter().zip(to).all(|(&from, to)| to[0] - from[0] >= least), "{layout:?}");
            assert!(links > 4 || spacing(&layout) >= 0.24, "{layout:?}");
        }
    }
}

#[test]
fn layouts_vary_with_the_seed() {
    let mut cells = [[0; 3]; 3];
    for seed in 0..270 {
        let [x, y] = position(&grounded("red AND blue", seed), "red").map(|at| ((at - 0.15) / 0.234) as usize);
        cells[x][y] += 1;
    }
    assert!(cells.as_flattened().iter().all(|count| (12..50).contains(count)), "{cells:?}");
}

#[test]
fn the_layout_mostly_holds_still_while_an_object_is_dragged() {
    let mut moves = 0;
    for seed in 0..10 {
        let frame = |step| {
            let text = format!("red at (0.{}, 0.5) AND red behind blue AND (green OR cyan) AND yellow", 20 + step);
            placed(&grounded(&text, seed))[..3].to_vec()
        };
        let frames: Vec<_> = (0..=60).map(frame).collect();
        moves += frames.windows(2).filter(|pair| pair[0] != pair[1]).count();
    }
    assert!(moves < 40, "something moved in {moves} of 600 frames");
}

#[test]
fn the_largest_expressions_are_laid_out_or_refused_by_name() {
    let alternatives = each(9, |pair| format!("({} OR {})", object(2 * pair), object(2 * pair + 1)));
    let hidden = "(red OR blue) AND (NOT red OR NOT object) AND (NOT blue OR NOT object)";
    assert!(conflict(&format!("{alternatives} AND {hidden}")).len() <= 3);
    grounded(&each(100, |index| format!("({} OR {})", object(index % 18), object(index * 7 % 17))), 0);
    grounded(
        &format!("{} AND {}", each(18, object), each(6, |index| format!("NOT {} behind object", COLOURS[index]))),
        0,
    );

    let twins = each(17, |index| format!("{0} behind {0}", object(index)));
    assert_eq!(ground(&read(&twins), &scenes(), 0), Err(GroundingError::TooManyConcepts { count: 34 }));

    // Six pigeons in five holes: every search that tries branches takes exponential time to refuse these.
    let seat = |pigeon, hole| format!("{} at (0.{}, 0.5)", COLOURS[pigeon], hole + 3);
    let seated = each(6, |pigeon| {
        let alone = |hole| {
            (0..6)
                .map(|other| format!("{}{}", if other == pigeon { "" } else { "!" }, seat(other, hole)))
                .collect::<Vec<_>>()
                .join("&")
        };
        format!("({})", (0..5).map(alone).collect::<Vec<_>>().join("||"))
    });
    let pigeons = Expression::all(seated.split(" AND ").chain(["cube"]).map(read).collect());
    assert!(ground(&pigeons, &scenes(), 0).is_err());
}

fn random_text(random: &mut Random, depth: usize) -> String {
    let mut description =
        || ["red", "blue", "cube", "red cube", "blue sphere", "green cube", "object"][random.below(7)];
    let (subject, object) = (description(), description());
    let mut terms = |count, separator| {
        (0..count)
            .map(|_| random_text(&mut Random::new(&[random.bits()]), depth - 1))
            .collect::<Vec<_>>()
            .join(separator)
    };
    match depth {
        3 => terms(3, " AND "),
        1.. if subject.len() % 2 == 0 => {
            format!("({})", terms(2, if object.len() % 2 == 0 { " OR " } else { " AND " }))
        }
        _ => {
            let concept = match random.below(9) {
                5 => format!("{} {subject}", 1 + random.below(3)),
                6 => format!("{subject} {}", ["on the left", "in the middle", "at the top"][random.below(3)]),
                7 => format!("ONLY ({subject} AND {object} AND cylinder)"),
                0 => format!("{subject} at (0.{}1, 0.{}3)", 2 + random.below(7), 2 + random.below(7)),
                1 | 2 => subject.into(),
                _ => format!("{subject} {} {object}", Relation::ALL[random.below(5)].words()),
            };
            let suffix = ["IN (0, 0, 0.5, 1)", "IN (0.4, 0.3, 1, 0.8)", ":2", "", "", "", ""][random.below(7)];
            format!("{} {concept} {suffix}", if random.chance(0.3) { "NOT" } else { "" })
        }
    }
}

/// Whether an expression is true of a scene of objects with a colour, a shape and a centre.
fn holds(expression: &Expression, scene: &[(usize, usize, Point)]) -> bool {
    let objects: Vec<_> = scene.iter().map(|&(colour, shape, centre)| Object { colour, shape, centre }).collect();
    crate::worlds::scenes::truth::holds(expression, &objects)
}

fn shuffled(expression: &Expression, random: &mut Random) -> Expression {
    let mut terms: Vec<_> = expression.children().iter().map(|term| shuffled(term, random)).collect();
    random.shuffle(&mut terms);
    match expression {
        Expression::And(_) => Expression::And(terms),
        Expression::Or(_) => Expression::Or(terms),
        _ => expression.clone(),
    }
}

#[test]
fn a_scene_that_satisfies_the_grounded_expression_satisfies_the_typed_one() {
    let (mut satisfied, mut refused) = (0, 0);
    for seed in 0..1000 {
        let mut random = Random::new(&[seed]);
        let text = random_text(&mut random, 3);
        let typed = read(&text);
        let ground = |expression: &Expression, seed| super::ground(expression, &scenes(), seed, ALPHABET);
        let outcome = ground(&typed, seed);
        if outcome.as_ref().is_ok_and(|plan| plan.expression == typed) {
            continue;
        }
        assert_eq!(ground(&shuffled(&typed, &mut random), seed), outcome, "{text}");
        assert_eq!(ground(&typed, seed + 1).is_ok(), outcome.is_ok(), "{text}");
        match outcome {
            Ok(Plan { notes, .. }) if notes.iter().any(|note| note.contains("moved")) => {}
            Ok(Plan { expression: result, .. }) => {
                assert_eq!(read(&result.canonical()), result, "{text}");
                // The sampler chooses the colours and shapes that the result leaves open.
                for _ in 0..10 {
                    let mut choose = |(Description { colour, shape }, centre)| {
                        (colour.unwrap_or(random.below(6)), shape.unwrap_or(random.below(3)), centre)
                    };
                    let scene: Vec<_> = placed(&result).into_iter().map(&mut choose).collect();
                    assert!(holds(&typed, &scene), "{text}\n{}\n{scene:?}", result.canonical());
                }
                satisfied += 1;
            }
            Err(GroundingError::Impossible { clauses, .. }) => {
                let is_possible = |left_out| {
                    let kept = clauses.iter().enumerate().filter(|&(index, _)| index != left_out);
                    let expression = Expression::all(kept.map(|(_, clause)| read(clause)).collect());
                    let stage = Stage { colours: 6, shapes: 3, range: [0.15, 0.85], seed, crowds: Crowds::Allowed };
                    branches::choose(&[&Goal::new(&expression.lower())], &stage, &mut Budget::full()).unwrap().is_some()
                };
                assert!(!is_possible(usize::MAX) && (0..clauses.len()).all(is_possible), "{text}: {clauses:?}");
                refused += 1;
            }
            Err(error) => panic!("{text}: {error}"),
        }
    }
    assert!(satisfied > 600 && refused > 50, "{satisfied} satisfied, {refused} refused");
}

#[test]
fn what_must_be_absent_closes_the_layout_and_nothing_asked_draws_one_from_the_prior() {
    assert!(plan("red cube AND sphere", 0).expression.canonical().starts_with("sphere at"));
    let mut counts = [0; 5];
    for seed in 0..200 {
        let closed = plan("NOT cube AND NOT red", seed).expression;
        assert!(closed.canonical().starts_with("ONLY (") && closed.concepts().len() == 1);
        assert!(placed(&closed).iter().all(|(it, _)| it.shape > Some(0) && it.colour > Some(0)), "{closed:?}");
        counts[placed(&closed).len()] += 1;
    }
    assert!(counts[0] == 0 && counts[1..4].iter().all(|&count| count > 10), "{counts:?}");
}

#[test]
fn no_branch_is_chosen_that_leaves_the_picture_empty_and_neighbours_find_room() {
    let row =
        "red next to green AND green on the left AND blue next to red AND cyan next to green AND yellow next to red";
    for seed in 0..30 {
        assert!(!placed(&plan("NOT object OR NOT cube", seed).expression).is_empty());
        assert!(spacing(&plan(row, seed).expression) >= 0.22, "seed {seed}");
    }
}

#[test]
fn centres_that_are_too_close_are_moved_apart_with_a_note() {
    for text in [
        "red at (0.5, 0.5) AND blue at (0.58, 0.52)",
        "red at (0.5, 0.5) AND blue at (0.5, 0.5)",
        "red at (0.85, 0.85) AND blue at (0.85, 0.85) AND green at (0.8, 0.85)",
        "red at (0.2, 0.5) AND blue at (0.3, 0.5) AND green at (0.4, 0.5) AND cyan at (0.5, 0.5) AND cube at (0.6, 0.5)",
    ] {
        let Plan { expression, notes } = plan(text, 0);
        assert!(spacing(&expression) >= 0.209, "{expression:?}");
        assert!(!notes.is_empty() && notes.iter().all(|note| note.contains("was moved to")), "{notes:?}");
    }
}

#[test]
fn a_faint_term_leaves_the_layout_as_it_was() {
    for text in ["red left of blue", "(red OR blue) AND NOT cube", "NOT cube", "two cubes AND (red OR green)"] {
        for (faint, seed) in
            ["cyan :0", "cyan :0.0001", "(cube OR blue) :-0.0001", "NOT red :0.0001"].into_iter().zip(0..)
        {
            let with = plan(&format!("{faint} AND {text}"), seed).expression.lower().keeping(Literal::is_firm);
            assert_eq!(with, plan(text, seed).expression.lower(), "{faint} AND {text}");
        }
    }
}
