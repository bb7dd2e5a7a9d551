//! Data and errors on their way between Rust and JavaScript.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::job::JobError;
use crate::kernels::DeviceError;

/// `None` becomes `undefined`. It goes through decimal digits, so that an `f32` of 2.3 is not 2.299999952316284.
pub fn to_js(value: &impl Serialize) -> JsValue {
    let json = serde_json::to_string(value).and_then(|text| text.parse::<serde_json::Value>()).expect("plain data");
    json.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true)).expect("plain data")
}

pub fn from_js<Value: serde::de::DeserializeOwned>(value: JsValue) -> Result<Value, JsValue> {
    serde_path_to_error::deserialize(serde_wasm_bindgen::Deserializer::from(value)).map_err(|error| {
        let setting = error.path().to_string();
        let cause = JsValue::from(error.into_inner()).unchecked_into::<js_sys::Error>().message();
        named_error("SettingsError", format!("{setting}: {}", String::from(cause)))
    })
}

/// An `Error` whose `name` says what kind of thing was wrong.
pub fn named_error(name: &str, cause: impl ToString) -> JsValue {
    let error = js_sys::Error::new(&cause.to_string());
    error.set_name(name);
    error.into()
}

impl From<DeviceError> for JsValue {
    fn from(error: DeviceError) -> Self {
        named_error("DeviceError", error)
    }
}

impl From<JobError> for JsValue {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Parse(error) => {
                let details = to_js(&error);
                js_sys::Object::assign(
                    named_error("ExpressionError", error).unchecked_ref::<js_sys::Object>(),
                    details.unchecked_ref(),
                )
                .into()
            }
            JobError::Refused(_) => named_error("ExpressionError", error),
            JobError::Settings(_) | JobError::Overflow => named_error("SettingsError", error),
            JobError::Device(error) => error.into(),
        }
    }
}
