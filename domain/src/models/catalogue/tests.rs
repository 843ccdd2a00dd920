use std::assert_matches;

use ports::*;
use serde_json::json;

use super::{DEFAULT_URL, Facts};
use crate::testing::{Running, Step, World};

/// A counted step costs two cents.
fn hosted(steps: impl IntoIterator<Item = Step>) -> World {
    let mut world = World::new(steps);
    world.launch.environment.set("GEMINI_API_KEY", "key");
    world.launch.flags.model = "gemini/g".parse().ok();
    let models = json!({"g": {"limit": {"context": 90_000, "input": 80_000}, "cost": {"input": 10, "output": 100}}, "odd": {"limit": "x"}});
    let text = json!({"google": {"models": models}, "other": 1}).to_string();
    world.record().pages.insert(DEFAULT_URL, WebReply { status: 200, text, ..WebReply::default() });
    world
}

fn cost(running: &mut Running) -> Option<f64> {
    running.snapshot().status.usage.cost_usd
}

#[test]
fn it_is_fetched_after_a_turn_once_a_day_and_an_unknown_cost_is_absent() {
    let mut world = hosted((0..4).map(|_| Step::says("ok").counted()));
    world.set(r#""titles": {"enabled": false}"#);
    assert_eq!((cost(&mut world.run()), world.record().fetched.len()), (None, 0));

    world.launch.flags.is_attended = true;
    let mut running = world.run();
    running.turn("on");
    assert_matches!(world.record().log.last(), Some(Entry::TurnEnded { usage, .. }) if usage.cost_usd == Some(0.02));
    assert_eq!((cost(&mut running), world.record().fetched.len()), (None, 1), "part of the session's cost is unknown");

    let mut running = world.run();
    assert_eq!((cost(&mut running), running.snapshot().status.context_window), (Some(0.02), Some(80_000)));
}

#[test]
fn a_cost_limit_needs_a_price_and_counts_subagents() {
    let steps = [Step::calls("subagent", json!({"task": "t"})).counted(), Step::bash("ls").counted()];
    let mut world = hosted(steps);
    world.launch.flags.max_cost_usd = Some(0.03);
    assert!(
        world.open(SessionChoice::New).prompt("go", Delivery::Steer).unwrap_err().message.contains("needs the price")
    );
    world.engine(|_| {}).query(Query::Models { provider: Some("gemini".into()) }).unwrap();
    assert!(world.run().failure().contains("limit of $0.03"));
}

#[test]
fn cached_tokens_and_long_requests_have_their_own_prices() {
    let tier = json!({"tier": {"size": 2_000_000}, "input": 4, "output": 0});
    let facts = Facts::of_entry(&json!({"cost": {"input": 2, "output": 10, "cache_read": 1, "tiers": [tier]}}));
    let usage = |input| Usage { input, output: 1_000_000, cache_read: 1_000_000, ..Usage::default() };
    assert_eq!(
        [usage(2_000_000), usage(3_000_000), Usage::default()].map(|usage| facts.cost(usage)),
        [Some(13.0), Some(12.0), None]
    );
}

#[test]
fn the_fallback_takes_over_an_outage_for_one_turn_and_no_other_failure() {
    let outage = || (0..8).map(|_| Step::fails(Fault::Transient));
    let world = World::new(
        outage()
            .chain([Step::bash("ls"), Step::says("ok"), Step::fails(Fault::BadKey)])
            .chain(outage())
            .chain(outage()),
    );
    world.set(r#""fallback_model": "local/spare""#);
    let mut running = world.run();
    assert_eq!(running.outcome(), Outcome::Done);
    running.turn("on");
    let asked: Vec<_> = world.record().specs[7..].iter().map(|spec| spec.id.name.clone()).collect();
    assert_eq!(asked, ["m", "spare", "spare", "m"]);
    assert!(matches!(running.turn("on"), Outcome::Failed { .. }) && world.record().script.is_empty());
}
