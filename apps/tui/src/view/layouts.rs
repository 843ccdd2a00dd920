//! Lays blocks out on demand, and remembers those on show.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use ports::Timestamp;
use present::{BlockId, CallState, Content, Transcript};

use super::Place;
use super::block::{Look, lay_out};
use crate::text::{Row, Rows};

#[derive(Default)]
pub struct Layouts {
    width: usize,
    now: Timestamp,
    open_key: String,
    is_all_open: bool,
    /// The blocks that are the other way round.
    toggled: HashSet<BlockId>,
    cache: HashMap<BlockId, (u64, Rc<[Row]>)>,
}

impl Layouts {
    pub fn prepare(&mut self, width: usize, now: Timestamp, open_key: String) {
        if (width, &open_key) != (self.width, &self.open_key) {
            self.cache.clear();
        }
        (self.width, self.now, self.open_key) = (width, now, open_key);
    }

    pub fn toggle_all(&mut self) {
        self.is_all_open = !self.is_all_open;
        self.toggled.clear();
        self.cache.clear();
    }

    pub(super) fn toggle(&mut self, id: BlockId) {
        if !self.toggled.remove(&id) {
            self.toggled.insert(id);
        }
        self.cache.remove(&id);
    }

    pub(super) fn is_open(&self, id: BlockId) -> bool {
        self.is_all_open != self.toggled.contains(&id)
    }

    pub(super) fn rows(&mut self, transcript: &Transcript, id: BlockId) -> Rc<[Row]> {
        let Some(block) = transcript.get(id) else { return Rc::default() };
        let has_clock = matches!(&block.content, Content::Calls(calls)
            if calls.iter().any(|call| matches!(call.state, CallState::Running { .. })));
        if let Some((_, rows)) = self.cache.get(&id).filter(|(revision, _)| *revision == block.revision && !has_clock) {
            return rows.clone();
        }
        let mut rows = Rows::new(self.width);
        if !block.is_joined {
            rows.blank();
        }
        let blank_rows = rows.rows.len();
        lay_out(block, &Look { is_open: self.is_open(id), now: self.now, open_key: &self.open_key }, &mut rows);
        let rows: Rc<[Row]> = if rows.rows.len() > blank_rows { rows.rows.into() } else { Rc::default() };
        self.cache.insert(id, (block.revision, rows.clone()));
        rows
    }

    /// Every row from `from` on, in one direction. A row past its block's end counts as the last one.
    pub(super) fn walk(&mut self, transcript: &Transcript, from: Place, forwards: bool) -> impl Iterator<Item = Place> {
        let step = if forwards { 1 } else { -1 };
        let blocks = (0..).map(move |n| from.block + n * step).take_while(|block| transcript.ids().contains(block));
        blocks.flat_map(move |block| {
            let count = self.rows(transcript, block).len();
            let skipped = match (block == from.block, forwards) {
                (false, _) => 0,
                (true, true) => from.row.min(count.saturating_sub(1)),
                (true, false) => count.saturating_sub(from.row.saturating_add(1)),
            };
            (skipped..count).map(move |n| Place { block, row: if forwards { n } else { count - 1 - n } })
        })
    }

    pub(super) fn keep_only(&mut self, blocks: Option<RangeInclusive<BlockId>>) {
        self.cache.retain(|id, _| blocks.as_ref().is_some_and(|blocks| blocks.contains(id)));
    }
}
