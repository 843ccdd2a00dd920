use std::assert_matches;
use std::sync::Arc;

use futures::channel::mpsc::{Receiver, UnboundedSender, channel, unbounded};
use futures::{FutureExt, StreamExt};
use ports::wire::{Call, Capabilities, Link, Outbound, PROTOCOL, Request};
use ports::*;
use serde_json::json;

use super::Coordinator;
use crate::outside::lock;
use crate::testing::{Runtime, Step, World};

struct Service {
    runtime: Runtime,
    coordinator: Arc<Coordinator>,
}

struct Client {
    requests: UnboundedSender<Request>,
    messages: Receiver<Outbound>,
}

impl Service {
    fn new(world: &World) -> Self {
        let (runtime, world, launch) = (Runtime::default(), world.clone(), world.launch.clone());
        let (clock, spawner): (Arc<dyn Clock>, Arc<dyn Spawner>) =
            (Arc::new(runtime.clock()), Arc::new(runtime.spawner()));
        let launch = Launch { flags: Flags { is_attended: true, ..Flags::default() }, ..launch };
        Self {
            runtime,
            coordinator: Coordinator::new(move |_| world.outside(clock.clone(), spawner.clone()), launch, 1),
        }
    }

    fn join(&mut self, session: SessionChoice, can_reconnect: bool, backlog: usize) -> Client {
        let ((requests, inbound), (outbound, messages)) = (unbounded(), channel(backlog));
        let link = Link { capabilities: Capabilities { can_reconnect }, inbound: inbound.map(Ok).boxed(), outbound };
        self.coordinator.spawner.spawn(Box::pin(self.coordinator.clone().serve(link)));
        let mut client = Client { requests, messages };
        for call in [
            Call::Hello { protocol: PROTOCOL, client: Some("me".into()) },
            Call::Send { command: Command::Open { session } },
        ] {
            self.call(&mut client, 0, call);
        }
        client
    }

    /// Gives all that the client has been sent since it last looked.
    fn call(&mut self, client: &mut Client, id: u64, call: Call) -> Vec<Outbound> {
        client.requests.unbounded_send(Request { id, call }).unwrap();
        let mut messages = Vec::new();
        self.runtime.settle();
        while let Some(Some(message)) = client.messages.next().now_or_never() {
            messages.push(message);
            self.runtime.settle();
        }
        messages
    }

    fn states(&mut self) -> (Vec<LiveState>, usize) {
        self.runtime.settle();
        let loaded = lock(&self.coordinator.state).slots.len();
        (self.coordinator.sessions().iter().map(|session| session.state).collect(), loaded)
    }
}

fn prompt() -> Call {
    Call::Send { command: Command::Prompt { prompt: "go".into(), delivery: Delivery::FollowUp } }
}

#[test]
fn a_turn_outlives_its_client_an_approval_waits_and_the_first_answer_wins() {
    let world = World::new([Step::calls("bash", json!({"command": "make", "access": "outside"})), Step::says("ok")]);
    let mut service = Service::new(&world);
    let mut first = service.join(SessionChoice::New, true, 99);
    service.call(&mut first, 1, prompt());
    drop(first);
    assert_eq!(service.states(), (vec![LiveState::Waiting], 1));

    let [mut a, mut b] = [(); 2].map(|()| service.join(SessionChoice::Latest, true, 99));
    assert!(format!("{:?}", service.call(&mut b, 0, Call::Subscribe)[0]).contains("Approval"));
    let answer = |answer| Call::Send { command: Command::Answer { call_id: "c".into(), answer } };
    service.call(&mut a, 2, answer(Answer::Once));
    let seen = service.call(&mut b, 3, answer(Answer::Always));
    assert_matches!(
        &seen[..],
        [
            Outbound::Event { event: Numbered { event: Event::Answered { answer: Some(Answer::Once), .. }, .. } },
            ..,
            Outbound::Error { .. }
        ]
    );
    drop((a, b));
    assert_eq!(service.states(), (vec![LiveState::Done], 0));
}

#[test]
fn where_nobody_can_come_back_the_turn_ends_with_its_client() {
    for (can_reconnect, expected) in [(true, (vec![LiveState::Working], 1)), (false, (vec![LiveState::Done], 0))] {
        let mut service = Service::new(&World::new([Step::Stall("")]));
        let mut client = service.join(SessionChoice::New, can_reconnect, 99);
        service.call(&mut client, 1, prompt());
        drop(client);
        assert_eq!(service.states(), expected);
    }
}

#[test]
fn a_command_that_is_sent_again_after_a_reconnect_runs_once() {
    let world = World::new([Step::says("ok")]);
    let mut service = Service::new(&world);
    for session in [SessionChoice::New, SessionChoice::Latest] {
        let mut client = service.join(session, true, 99);
        assert_eq!(service.call(&mut client, 7, prompt()), [Outbound::Result { id: 7, reply: None }]);
    }
    assert_eq!(world.record().requests.len(), 1);
}

#[test]
fn a_client_that_does_not_read_stalls_nothing_and_gets_a_snapshot_later() {
    let world =
        World::new((0..300).map(|_| Step::calls("bash", json!({"command": "ls"}))).chain([Step::says("the end")]));
    let mut service = Service::new(&world);
    let mut slow = service.join(SessionChoice::New, true, 3);
    service.call(&mut slow, 0, Call::Subscribe);
    slow.requests.unbounded_send(Request { id: 1, call: prompt() }).unwrap();
    assert_eq!(service.states().0, [LiveState::Done]);
    let late = service.call(&mut slow, 2, Call::Query { query: Query::Live });
    let is_whole = |message: &Outbound| matches!(message, Outbound::Snapshot { snapshot } if format!("{snapshot:?}").contains("the end"));
    assert!(late.len() < 10 && late.iter().any(is_whole), "{late:?}");
}

#[test]
fn stopping_is_refused_during_a_turn_unless_forced() {
    let world = World::new([Step::Stall("")]);
    let mut service = Service::new(&world);
    let mut client = service.join(SessionChoice::New, true, 99);
    service.call(&mut client, 1, prompt());
    assert_matches!(service.call(&mut client, 2, Call::Stop { force: false })[..], [Outbound::Error { .. }]);
    service.call(&mut client, 3, Call::Stop { force: true });
    assert!(
        service.coordinator.stopped.is_cancelled()
            && matches!(world.record().log.last(), Some(Entry::TurnEnded { .. }))
    );
}

#[test]
fn a_new_session_keeps_the_mode_and_the_model_as_it_does_in_process() {
    let mut service = Service::new(&World::new([]));
    let mut client = service.join(SessionChoice::New, true, 100);
    let model = Command::SetModel { model: "local/other".parse().unwrap(), effort: None, save: false };
    for (id, command) in
        (1..).zip([Command::SetMode { mode: Mode::ReadOnly }, model, Command::Open { session: SessionChoice::New }])
    {
        service.call(&mut client, id, Call::Send { command });
    }
    let status = |message| if let Outbound::Snapshot { snapshot } = message { Some(snapshot.status) } else { None };
    let status = service.call(&mut client, 9, Call::Subscribe).into_iter().find_map(status).unwrap();
    assert_eq!((status.mode, &*status.model.unwrap().name), (Mode::ReadOnly, "other"));
}

#[test]
fn a_prompt_that_waits_for_its_hook_holds_off_a_stop_and_a_restart() {
    let world = World::new([]);
    world.set(r#""hooks": {"prompt": [{"command": "hang"}]}"#);
    let mut service = Service::new(&world);
    let [mut client, mut other] = [(); 2].map(|()| service.join(SessionChoice::New, true, 100));
    service.call(&mut client, 1, prompt());
    assert_matches!(service.call(&mut other, 2, Call::Stop { force: false })[..], [Outbound::Error { .. }]);
    service.call(&mut other, 3, Call::Restart);
    assert!(!service.coordinator.stopped.is_cancelled());
    service.call(&mut client, 4, Call::Send { command: Command::Interrupt });
    assert!(service.coordinator.stopped.is_cancelled());
}

#[test]
fn an_interrupt_ends_a_prompts_hook_and_the_turn_never_starts() {
    let world = World::new([]);
    world.set(r#""hooks": {"prompt": [{"command": "hang"}]}"#);
    let mut service = Service::new(&world);
    let mut client = service.join(SessionChoice::New, true, 100);
    assert!(service.call(&mut client, 1, prompt()).is_empty());
    assert!(service.call(&mut client, 2, Call::Query { query: Query::Live }).is_empty());
    let answers = service.call(&mut client, 3, Call::Send { command: Command::Interrupt });
    assert!(
        matches!(&answers[..], [Outbound::Error { error, .. }, _, Outbound::Result { .. }] if error.message == "interrupted")
    );
}
