use ports::{ModelEvent, Part, ProviderError, Stop, ToolCall, Usage};
use serde_json::{Value, json};

use crate::dialect::{Decoded, Decoder, Lenient, Progress};
use crate::failure;

#[derive(Default)]
pub struct ResponsesDecoder {
    slots: Vec<Slot>,
    /// The response object of the closing event.
    response: Option<Value>,
}

/// One output item. Deltas are shown, but what is kept is the finished item, if it ever comes.
struct Slot {
    item: Value,
    index: Option<u64>,
    deltas: String,
    is_done: bool,
}

impl Decoder for ResponsesDecoder {
    fn take(&mut self, mut event: Value, shown: &mut Vec<ModelEvent>) -> Result<(), ProviderError> {
        let (index, id, delta) = (event["output_index"].as_u64(), event["item_id"].text(), event["delta"].text());
        let mut grow = |kind| self.slot(kind, id, index).deltas += delta;
        match event["type"].text().strip_prefix("response.").unwrap_or_default() {
            "output_text.delta" | "refusal.delta" => {
                grow("message");
                shown.push(ModelEvent::Text(delta.to_owned()));
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                grow("reasoning");
                shown.push(ModelEvent::Reasoning(delta.to_owned()));
            }
            "reasoning_summary_part.added" if event["summary_index"].count() > 0 => {
                shown.push(ModelEvent::Reasoning("\n\n".into()));
            }
            "function_call_arguments.delta" => {
                grow("function_call");
                shown.push(ModelEvent::Progress);
            }
            "output_item.added" => {
                let item = event["item"].take();
                shown.push(
                    item["name"].as_str().map_or(ModelEvent::Progress, |name| ModelEvent::CallStarted(name.into())),
                );
                self.slots.push(Slot { item, index, deltas: String::new(), is_done: false });
            }
            "output_item.done" => self.complete(event["item"].take(), index),
            "completed" | "incomplete" => self.response = Some(event["response"].take()),
            "failed" => return Err(failure::in_stream(&event["response"])),
            _ => {}
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        if self.response.is_some() { Progress::Ended } else { Progress::Partial }
    }

    fn finish(mut self: Box<Self>) -> Result<Decoded, ProviderError> {
        let response = self.response.take().unwrap_or_default();
        if !self.slots.iter().any(|slot| slot.is_done) {
            response["output"].items().iter().for_each(|item| self.complete(item.clone(), None));
        }
        let mut contents = self.slots.iter().flat_map(|slot| slot.item["content"].items());
        let stop =
            match (contents.find_map(|part| part["refusal"].as_str()), response["incomplete_details"]["reason"].text())
            {
                (Some(refusal), _) => Stop::Refused(refusal.to_owned()),
                (None, "content_filter") => Stop::Refused("a content filter stopped the reply".into()),
                (None, "") if response["status"] != "incomplete" => Stop::Finished,
                (None, _) => Stop::Length,
            };
        let usage = &response["usage"];
        let usage = Usage {
            input: usage["input_tokens"].count(),
            output: usage["output_tokens"].count(),
            cache_read: usage["input_tokens_details"]["cached_tokens"].count(),
            cache_write: usage["input_tokens_details"]["cache_write_tokens"].count(),
            reasoning: usage["output_tokens_details"]["reasoning_tokens"].count(),
            cost_usd: None,
        };
        Ok(Decoded { parts: self.slots.into_iter().filter_map(Slot::into_part).collect(), stop, usage })
    }
}

impl ResponsesDecoder {
    /// The open item that an event means. Servers leave out the id, the index, or the announcement altogether.
    fn slot(&mut self, kind: &str, id: &str, index: Option<u64>) -> &mut Slot {
        let open = |fits: &dyn Fn(&Slot) -> bool| {
            self.slots.iter().rposition(|slot| !slot.is_done && slot.item["type"] == kind && fits(slot))
        };
        let position = open(&|slot| slot.item["id"] == id || slot.item["call_id"] == id)
            .or_else(|| open(&|slot| index.is_some() && slot.index == index))
            .or_else(|| open(&|_| true));
        let position = position.unwrap_or_else(|| {
            self.slots.push(Slot { item: json!({"type": kind}), index, deltas: String::new(), is_done: false });
            self.slots.len() - 1
        });
        &mut self.slots[position]
    }

    fn complete(&mut self, item: Value, index: Option<u64>) {
        let slot = self.slot(item["type"].text(), item["call_id"].as_str().unwrap_or(item["id"].text()), index);
        (slot.item, slot.is_done) = (item, true);
    }
}

impl Slot {
    fn into_part(mut self) -> Option<Part> {
        let joined = |field: &str, gap| {
            let texts: Vec<_> = self.item[field].items().iter().filter_map(|part| part["text"].as_str()).collect();
            Some(texts.join(gap)).filter(|text| !text.is_empty())
        };
        match self.item["type"].text() {
            "message" => {
                let text = joined("content", "").unwrap_or(self.deltas);
                Some(Part::Text { text, native: self.is_done.then_some(self.item) })
            }
            "reasoning" => {
                let text = joined("summary", "\n\n").or_else(|| joined("content", "")).unwrap_or(self.deltas);
                Some(Part::Reasoning { text, native: self.is_done.then_some(self.item) })
            }
            "function_call" => {
                // The arguments are stored once, and put back in this place on replay.
                let whole = self.item["arguments"].take();
                let arguments =
                    whole.as_str().filter(|text| self.is_done && !text.is_empty()).map_or(self.deltas, str::to_owned);
                let (id, tool) = (self.item["call_id"].text().to_owned(), self.item["name"].text().to_owned());
                Some(Part::Call(ToolCall { id, tool, arguments, native: self.is_done.then_some(self.item) }))
            }
            _ => None,
        }
    }
}
