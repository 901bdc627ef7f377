//! The one place where a manifest's types become served JSON Schema.

use super::{Record, Type, Types};
use crate::contract::Object;

/// A tool's `inputSchema`.
pub fn input_schema(parameters: &Record, types: &Types) -> Object {
    let _ = (parameters, types);
    Object::new()
}

/// A tool's `outputSchema`, and whether the result had to be wrapped to be an object.
pub fn output_schema(returns: &Type, types: &Types) -> (Object, bool) {
    let _ = (returns, types);
    (Object::new(), false)
}

/// The schema of one type, complete with any `$defs`.
pub fn type_schema(ty: &Type, types: &Types) -> Object {
    let _ = (ty, types);
    Object::new()
}
