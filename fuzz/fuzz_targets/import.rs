#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    mcp_gen_fuzz::checks::import::check(data);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mcp_gen_fuzz::mutate(data, size, most, seed, include_str!("../words/import.txt"))
});
