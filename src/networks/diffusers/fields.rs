//! Reads the fields of one of a pipeline's JSON files. Every refusal names the file and the field.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

pub struct Fields<'a> {
    file: &'a str,
    pub all: &'a Map<String, Value>,
}

impl<'a> Fields<'a> {
    pub fn of(file: &'a str, json: &'a Value) -> Result<Self, String> {
        Ok(Self { file, all: json.as_object().ok_or_else(|| format!("{file} is not a JSON object"))? })
    }

    pub fn refuse(&self, field: &str, taken: &str) -> String {
        let found = self.all.get(field).map_or("missing".into(), Value::to_string);
        format!("{field} in {} is {found:.120}, and Conjoin takes {taken}", self.file)
    }

    /// Whether it is written as null, which for some fields differs from leaving it out.
    pub fn is_null(&self, field: &str) -> bool {
        self.all.get(field).is_some_and(Value::is_null)
    }

    fn one<T>(&self, field: &str, taken: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>, String> {
        let value = self.all.get(field).filter(|value| !value.is_null());
        value.map(|value| read(value).ok_or_else(|| self.refuse(field, taken))).transpose()
    }

    /// A list, or a single value as a list of one.
    fn list<T>(&self, field: &str, taken: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<Vec<T>>, String> {
        self.one(field, taken, |value| {
            value.as_array().map_or(std::slice::from_ref(value), |it| it).iter().map(&read).collect()
        })
    }

    /// Refuses a feature that is switched on.
    pub fn absent(&self, field: &str) -> Result<(), String> {
        self.one(field, "no model that uses it", |value| (*value == false).then_some(())).map(drop)
    }

    pub fn flag(&self, field: &str, default: bool) -> Result<bool, String> {
        Ok(self.one(field, "true or false", Value::as_bool)?.unwrap_or(default))
    }

    pub fn number(&self, field: &str, default: f64) -> Result<f64, String> {
        Ok(self.one(field, "a number", Value::as_f64)?.unwrap_or(default))
    }

    pub fn positive(&self, field: &str, default: f64) -> Result<f64, String> {
        let read = |value: &Value| value.as_f64().filter(|number| (1e-30..1e30).contains(number));
        Ok(self.one(field, "a number above 0", read)?.unwrap_or(default))
    }

    pub fn numbers(&self, field: &str) -> Result<Option<Vec<f64>>, String> {
        self.list(field, "a list of numbers", Value::as_f64)
    }

    pub fn count(&self, field: &str, range: RangeInclusive<usize>) -> Result<Option<usize>, String> {
        let taken = format!("a whole number from {} to {}", range.start(), range.end());
        self.one(field, &taken, |value| within(value, &range))
    }

    pub fn counts(&self, field: &str, range: RangeInclusive<usize>) -> Result<Option<Vec<usize>>, String> {
        let taken = format!("whole numbers from {} to {}", range.start(), range.end());
        self.list(field, &taken, |value| within(value, &range))
    }

    /// Its place among `names`, of which the first is the default.
    pub fn choice(&self, field: &str, names: &[&str]) -> Result<usize, String> {
        Ok(self.one(field, &only(names), |value| names.iter().position(|name| value == name))?.unwrap_or(0))
    }

    pub fn choices(&self, field: &str, names: &[&str]) -> Result<Option<Vec<usize>>, String> {
        self.list(field, &only(names), |value| names.iter().position(|name| value == name))
    }
}

fn within(value: &Value, range: &RangeInclusive<usize>) -> Option<usize> {
    value.as_u64()?.try_into().ok().filter(|count| range.contains(count))
}

fn only(names: &[&str]) -> String {
    format!("only {}", names.join(", "))
}
