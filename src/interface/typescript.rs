//! Keeps `www/api/generated.ts` equal to the Rust. `npm run types` writes it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use ts_rs::{Config, TS, TypeVisitor};

use super::{MixtureInfo, ModelInfo, Redrawing};
use crate::attention::WordMap;
use crate::expression::View;
use crate::job::{Job, Report};
use crate::model::Model;
use crate::picture::Recipe;
use crate::sampling::verdict::Verdict;
use crate::sampling::{Corrector, Method, Options, Readout, Solver};
use crate::worlds::labels::vocabulary::LabelParts;
use crate::worlds::mixtures::analysis::Grid;
use crate::worlds::scenes::parts::SceneParts;
use crate::worlds::storybook::vocabulary::SentenceParts;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/www/api/generated.ts");

/// What a concept's vocabulary says of it.
#[derive(TS)]
#[expect(dead_code, reason = "only its type is wanted")]
struct Parts {
    #[ts(flatten)]
    labels: LabelParts,
    #[ts(flatten)]
    scenes: SceneParts,
    #[ts(flatten)]
    storybook: SentenceParts,
}

/// The declaration of each type that it visits, and of all that those need, by name.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<Type: TS + 'static + ?Sized>(&mut self) {
        if Type::output_path().is_some() && !self.1.contains_key(&Type::ident(&self.0)) {
            let declaration = format!("{}export {}\n", Type::docs().unwrap_or_default(), Type::decl(&self.0));
            self.1.insert(Type::ident(&self.0), declaration);
            Type::visit_dependencies(self);
        }
    }
}

/// The kind of each option is read off the settings that a job resolves them to.
fn option_kinds() -> String {
    let model =
        Model::network(&std::fs::read("models/scenes.safetensors").unwrap(), Box::new(crate::kernels::cpu::Simd));
    let model = model.unwrap();
    let job = Job::new(&model, &model.parse("").unwrap(), Options::default(), 0, 1).unwrap();
    let correctors: Vec<_> = Corrector::ALL.iter().filter(|&&it| it != Corrector::AttendAndExcite).collect();
    let choices = [json!(Method::ALL), json!(Solver::ALL), json!(correctors)];
    let kind = |value: &Value| match choices.iter().find(|list| list.as_array().unwrap().contains(value)) {
        Some(list) => list.clone(),
        // Only the sides of a picture may stay unset.
        None if value.is_u64() || value.is_null() => json!("whole"),
        None if value.is_f64() => json!("number"),
        None if value.is_boolean() => json!("boolean"),
        None => panic!("no kind of option has the value {value}"),
    };
    let settings = json!(Options::from(job.report().settings));
    settings.as_object().unwrap().iter().map(|(name, value)| format!("  {name}: {},\n", kind(value))).collect()
}

fn source() -> String {
    let mut types = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    macro_rules! declare {
        ($($root:ty),*) => { $(types.visit::<$root>();)* };
    }
    declare!(Grid, MixtureInfo, ModelInfo, Options, Parts, Readout, Recipe, Redrawing, Report, Verdict, View, WordMap);
    format!(
        "// Written from the Rust by `npm run types`. Do not edit it.\n\n\
         /** Each option of a sampling: what kind of value it takes, or the texts that it may be. */\n\
         export const SETTINGS = {{\n{}}} as const;\n\n{}",
        option_kinds(),
        types.1.into_values().collect::<Vec<_>>().join("\n")
    )
}

#[test]
fn typescript_has_the_types_of_the_rust() {
    if std::env::var_os("CONJOIN_WRITE_TYPES").is_some() {
        std::fs::write(PATH, source()).unwrap();
    }
    let written = std::fs::read_to_string(PATH).unwrap();
    assert!(written.lines().eq(source().lines()), "www/api/generated.ts is out of date: run `npm run types`");
}
