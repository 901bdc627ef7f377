#![allow(unused_variables)]

#[path = "../../src/generated/mod.rs"]
pub mod generated;

fn main() {
    let _ = generated::server(ui::state);
}
