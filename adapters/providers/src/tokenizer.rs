use std::sync::OnceLock;

use ports::Tokenizer;
use tiktoken_rs::CoreBPE;

/// The time for one unbroken run grows faster than its length, so a longer one is counted in pieces.
const MAX_RUN_BYTES: usize = 8 << 10;

/// o200k. Its table takes tens of MiB, so only the offline report ever loads it.
#[derive(Default)]
pub struct O200k(OnceLock<CoreBPE>);

impl Tokenizer for O200k {
    fn count(&self, text: &str) -> u64 {
        let table = self.0.get_or_init(|| tiktoken_rs::o200k_base().expect("the built-in table is valid"));
        let (mut total, mut start, mut run_start) = (0, 0, 0);
        let class = |c: char| (c.is_alphabetic(), c.is_numeric(), c.is_whitespace());
        for ((_, before), (at, c)) in text.char_indices().zip(text.char_indices().skip(1)) {
            if class(before) != class(c) {
                run_start = at;
            } else if at - run_start > MAX_RUN_BYTES {
                total += table.count_ordinary(&text[start..at]);
                (start, run_start) = (at, at);
            }
        }
        (total + table.count_ordinary(&text[start..])) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_counts_as_o200k_does_and_takes_special_tokens_for_text() {
        let tokenizer = O200k::default();
        assert_eq!(tokenizer.count("hello world"), 2);
        assert!(tokenizer.count("<|endoftext|>") > 1);
    }
}
