//! Finds a comment's lines again after the code has moved. In doubt it finds nothing.

use ports::Anchor;
use xxhash_rust::xxh3::xxh3_64;

const NEIGHBOURS: usize = 3;
/// With fewer letters and digits, a line such as `}` is known only by its neighbours.
const DISTINCT_LETTERS: usize = 4;
/// A line of only these turns up anywhere.
const COMMON_WORDS: &str = "return break continue pass else end done fi try finally raise throw await self this none null nil \
                            true false ok err error some result value";

/// `first` and `last` count from 1.
pub fn drop_anchor(text: &str, first: usize, last: usize) -> Option<Anchor> {
    let lines: Vec<_> = text.lines().collect();
    let start = first.checked_sub(1).filter(|start| *start < last)?;
    let owned = |lines: &mut dyn Iterator<Item = &&str>| lines.map(|line| (*line).to_owned()).collect();
    let mut anchor = Anchor {
        line: first,
        lines: owned(&mut lines.get(start..last)?.iter()),
        above: owned(&mut lines[..start].iter().rev().take(NEIGHBOURS)),
        below: owned(&mut lines[last..].iter().take(NEIGHBOURS)),
        twins: 0,
        twin_score: 0,
        file_fingerprint: xxh3_64(text.as_bytes()),
    };
    let twins: Vec<_> = candidates(&anchor, &lines).filter(|(at, _)| *at != start).collect();
    (anchor.twins, anchor.twin_score) = (twins.len(), twins.iter().map(|(_, score)| *score).max().unwrap_or(0));
    Some(anchor)
}

/// The first line, from 1.
pub fn locate(anchor: &Anchor, text: &str) -> Option<usize> {
    if xxh3_64(text.as_bytes()) == anchor.file_fingerprint {
        return Some(anchor.line);
    }
    let found: Vec<_> = candidates(anchor, &text.lines().collect::<Vec<_>>()).collect();
    let &(at, best) = found.iter().max_by_key(|(_, score)| *score)?;
    let words = anchor.lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    let is_common = |word: &&str| COMMON_WORDS.split(' ').any(|common| common.eq_ignore_ascii_case(word));
    let is_distinct = words.filter(|word| !is_common(word)).map(str::len).sum::<usize>() >= DISTINCT_LETTERS;
    let needed = match anchor.twins {
        0 => usize::from(!is_distinct || found.len() > 1),
        // One of them has gone, and it may be ours. Only all of the neighbours can say that it is not.
        twins if found.len() <= twins => anchor
            .above
            .iter()
            .chain(&anchor.below)
            .filter(|line| !line.trim().is_empty())
            .count()
            .max(anchor.twin_score + 1),
        _ => anchor.twin_score + 1,
    };
    (best >= needed && found.iter().filter(|(_, score)| *score == best).count() == 1).then_some(at + 1)
}

/// Each place where the lines stand, whatever their indentation, and how many neighbours it shares without a gap.
fn candidates<'a>(anchor: &'a Anchor, lines: &'a [&str]) -> impl Iterator<Item = (usize, usize)> + 'a {
    let shared = |kept: &[String], now: &mut dyn Iterator<Item = &&str>| {
        kept.iter().zip(now).take_while(|(a, b)| a.trim() == b.trim()).count()
    };
    // Blank lines are everywhere, and say nothing.
    let score = move |kept: &[String], now: &mut dyn Iterator<Item = &&str>| {
        kept[..shared(kept, now)].iter().filter(|line| !line.trim().is_empty()).count()
    };
    let length = anchor.lines.len();
    (0..lines.len()).filter(move |at| shared(&anchor.lines, &mut lines[*at..].iter()) == length).map(move |at| {
        (
            at,
            score(&anchor.above, &mut lines[..at].iter().rev())
                + score(&anchor.below, &mut lines[at + length..].iter()),
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn moved(old: &str, line: usize, new: &str) -> Option<usize> {
        locate(&drop_anchor(&old.replace(' ', "\n"), line, line).unwrap(), &new.replace(' ', "\n"))
    }

    #[test]
    fn neighbours_tell_twins_apart_or_the_comment_is_stale() {
        assert_eq!(moved("a } b } c", 4, "x b } c a } y"), Some(3));
        assert_eq!(moved("a } b } c", 4, "a } b c"), None);
        assert_eq!(moved("a total b", 2, "a total b a total b"), None);
        assert_eq!(moved("a } b", 2, "x } y"), None);
        assert_eq!(moved("f return(None)  g pass  h", 2, "f return(1)  g return(None)  h"), None);
        assert_eq!(moved("a total b", 2, "x y \ttotal\r z"), Some(3));
        assert_eq!(
            [(0, 0), (2, 1), (2, 3)].map(|(first, last)| drop_anchor("a\nb\n", first, last)),
            [None, None, None]
        );
    }

    proptest! {
        #[test]
        fn a_line_that_is_one_of_a_kind_is_followed_anywhere_until_it_goes(
            order in Just((0..20).collect::<Vec<usize>>()).prop_shuffle(), kept in 0..=20usize, commented in 0..20usize,
        ) {
            let text = |numbers: &[usize]| numbers.iter().map(|n| format!("line {n}\n")).collect::<String>();
            let anchor = drop_anchor(&text(&(0..20).collect::<Vec<_>>()), commented + 1, commented + 1).unwrap();
            prop_assert_eq!(locate(&anchor, &text(&order[..kept])), order[..kept].iter().position(|n| *n == commented).map(|at| at + 1));
        }

        #[test]
        fn among_twins_a_comment_never_lands_on_the_wrong_one(
            lines in prop::collection::vec("[ab}]", 1..25), commented: Index, inserted in prop::collection::vec(any::<Index>(), 0..6),
        ) {
            let commented = commented.index(lines.len());
            let anchor = drop_anchor(&lines.join("\n"), commented + 1, commented + 1).unwrap();
            let mut tagged: Vec<_> = lines.into_iter().enumerate().map(|(at, line)| (at == commented, line)).collect();
            inserted.iter().for_each(|place| tagged.insert(place.index(tagged.len() + 1), (false, "new".to_owned())));
            let found = locate(&anchor, &tagged.iter().map(|(_, line)| &**line).collect::<Vec<_>>().join("\n"));
            prop_assert!(found.is_none_or(|line| tagged[line - 1].0));
        }
    }
}
