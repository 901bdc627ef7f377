use mcp_runtime::mcp_completion;

use crate::generated::completions::room_number;

#[mcp_completion]
fn room_number(args: room_number::Args) -> Vec<String> {
    (0..=255)
        .map(|number: u8| number.to_string())
        .filter(|number| number.starts_with(&args.value))
        .collect()
}
