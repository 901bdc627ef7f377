use mcp_runtime::mcp_completion;

use crate::generated::completions::test_prompt_with_arguments_arg1;

#[mcp_completion]
async fn test_prompt_with_arguments_arg1(
    args: test_prompt_with_arguments_arg1::Args,
) -> Vec<String> {
    let fitting = ["paris", "park", "party"]
        .into_iter()
        .filter(|word| word.starts_with(&args.value));
    fitting.map(String::from).collect()
}
