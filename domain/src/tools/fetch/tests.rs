use ports::*;
use serde_json::json;

use crate::testing::{Step, World};

fn world(allow: &[&str], urls: &[&str]) -> World {
    let mut world =
        World::new(urls.iter().map(|url| Step::calls("web_fetch", json!({"url": url}))).chain([Step::says("ok")]));
    world.launch.flags.allow = allow.iter().map(|rule| (*rule).to_owned()).collect();
    let page = WebReply { status: 200, media_type: "text/html".into(), text: "<h1>Hi".into(), ..WebReply::default() };
    let moved = |to: &str| WebReply { status: 302, location: Some(to.into()), ..WebReply::default() };
    world.record().pages = [
        ("https://a.test/", moved("/page")),
        ("https://a.test/page", page.clone()),
        ("https://a.test/out", moved("https://b.test/")),
        ("https://a.test/in", moved("http://inner.test/")),
        ("https://a.test/file", moved("file:///etc/passwd")),
        ("https://a.test/loop", moved("/loop")),
        ("https://a.test/zip", WebReply { media_type: "application/zip".into(), ..page.clone() }),
        ("https://b.test/", page.clone()),
        ("http://inner.test/", page),
    ]
    .into();
    world
}

#[test]
fn each_new_host_is_asked_about_before_it_is_even_looked_up() {
    let mut world = world(&[], &["https://A.test", "https://a.test/out"]);
    world.launch.flags.is_attended = true;
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    assert!(world.record().looked_up.is_empty());
    assert_eq!(running.answer(Answer::Always).rules, ["fetch:a.test"]);
    assert_eq!(
        running.answer(Answer::No { comment: String::new() }).subject,
        Subject::Fetch { url: "https://b.test/".into() }
    );
    assert_eq!(world.contents()[0], "https://a.test/page (HTTP 200)\n\n# Hi");
    assert!(world.record().fetched.iter().all(|request| request.url.contains("a.test") && request.only_at.is_some()));
}

#[test]
fn private_addresses_are_refused_however_they_are_spelled_or_reached() {
    let hosts = "127.1 0x7f000001 2130706433 0.0.0.0 [::1] [::ffff:10.0.0.1] [fd00::1] [64:ff9b::a00:1] 169.254.0.9 100.64.0.1 inner.test";
    let mut urls: Vec<_> = hosts.split(' ').map(|host| format!("http://{host}/")).collect();
    urls.push("https://a.test/in".into());
    let world = world(&["fetch:*", "fetch:inner.test"], &urls.iter().map(String::as_str).collect::<Vec<_>>());
    world.run();
    assert!(world.contents().iter().all(|result| result.contains("private address")), "{:#?}", world.contents());
    assert_eq!(world.record().fetched.len(), 1);

    let allowed = self::world(&["private:inner.test"], &["http://inner.test"]);
    allowed.run();
    assert!(allowed.results()[0].success);
}

#[test]
fn what_is_no_page_is_refused_with_its_cause() {
    let mut world = world(
        &["fetch:*.test"],
        &["https://a.test/file", "https://a.test/loop", "https://a.test/zip", "https://a.test/?token-12345678"],
    );
    world.launch.environment.set("MY_TOKEN", "token-12345678");
    world.run();
    let expected = ["not an http", "more than 10 times", "is not text", "holds a secret"];
    assert!(
        world.contents().iter().zip(expected).all(|(result, words)| result.contains(words)),
        "{:#?}",
        world.contents()
    );
}
