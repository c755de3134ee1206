//! Listening for a game that dials.

use tungstenite::{Message, WebSocket, client::IntoClientRequest};

use super::*;
use crate::live::listen::is_allowed;

fn dial(live: &Live, text: &str) -> TcpStream {
    let mut game = TcpStream::connect(live.address()).unwrap();
    game.set_read_timeout(Some(TIMEOUT)).unwrap();
    game.write_all(text.as_bytes()).unwrap();
    game
}

fn answer_to(live: &Live, text: &str) -> String {
    std::io::read_to_string(dial(live, text)).unwrap()
}

fn open_page(live: &Live, origin: &str) -> Option<WebSocket<TcpStream>> {
    let mut request = format!("ws://{}", live.address()).into_client_request().unwrap();
    request.headers_mut().insert("Origin", origin.parse().unwrap());
    Some(tungstenite::client(request, dial(live, "")).ok()?.0)
}

fn with_token() -> Live {
    start(Source { token: Some("sesame".into()), ..Source::listen(ANY_PORT) })
}

#[test]
fn a_recorder_dials_in_and_takes_a_setting() {
    let live = with_token();
    let game = recorder().dial(live.address()).token("sesame").start().unwrap();
    let events = [vec![Tunable::new(0.0, "delay", 0.1).into()], play(0, 0..10)].concat();
    record(&game, &events);
    live.assert_becomes(&events);
    live.connection().send("delay", &0.25.into()).unwrap();
    assert_eq!(wait_for(|| game.poll_setting(1.0)).value, Value::Number(0.25));
}

#[test]
fn a_game_that_dials_before_anyone_listens_is_met_later_with_its_history() {
    let port = ClosedPort::new();
    let game = recorder().dial(port.address()).start().unwrap();
    record(&game, &play(0, 0..10));
    assert!(matches!(wait_for(|| game.take_error()), snapscope_recorder::Error::Dial { .. }));
    let live = start(Source::listen(ANY_PORT));
    forward_next(&port.open(), live.address().parse().unwrap());
    live.assert_becomes(&play(0, 0..10));
}

#[test]
fn one_port_takes_websocket_json_lines_and_ron() {
    let live = start(Source::listen(ANY_PORT));
    let mut page = open_page(&live, "http://localhost:5173").unwrap();
    let text = format!("token unneeded\n{}", stream(Syntax::Json, &header(), &play(0, 0..10)));
    let (start, rest) = text.split_at(200);
    page.send(Message::text(start)).unwrap();
    page.send(Message::text(rest)).unwrap();
    live.assert_becomes(&play(0, 0..10));
    live.connection().send("buffer", &true.into()).unwrap();
    assert_eq!(page.read().unwrap(), Message::text("set buffer true\n"));
    drop(page);

    let mut events = play(0, 0..10);
    for (run, syntax) in [(1, Syntax::Json), (2, Syntax::Ron)] {
        dial(&live, stream(syntax, &header(), &play(run, 0..10)).trim_end());
        events.extend([restart(f64::from(run) / 1024.0), play(run, 0..10)].concat());
        live.assert_becomes(&events);
    }
}

#[test]
fn a_page_from_elsewhere_is_refused_unless_allowed() {
    let allowed_origins = vec!["https://mine.example/".into()];
    let live = start(Source { allowed_origins, ..Source::listen(ANY_PORT) });
    assert!(open_page(&live, "https://other.example").is_none());
    live.wait_for_problem("--allow-origin");
    assert!(open_page(&live, "https://mine.example").is_some());

    for local in ["http://127.0.0.1:8080", "http://[::1]", "https://game.localhost"] {
        assert!(is_allowed(local, &[]), "{local}");
    }
    for foreign in ["null", "", "http://localhost.example", "http://127.0.0.1.example"] {
        assert!(!is_allowed(foreign, &[]), "{foreign}");
    }
}

#[test]
fn a_post_from_a_page_is_not_taken_for_a_game() {
    let live = start(Source::listen(ANY_PORT));
    let post =
        format!("POST / HTTP/1.1\r\n\r\n{}", stream(Syntax::Json, &header(), &play(0, 0..2)));
    assert!(answer_to(&live, &post).starts_with("refused "));
    assert!(live.take_update().is_none());
}

#[test]
fn a_wrong_or_missing_token_is_refused_and_an_idler_blocks_nobody() {
    let live = with_token();
    let _idler = dial(&live, "");
    let text = stream(Syntax::Ron, &header(), &play(0, 0..2));
    assert_eq!(answer_to(&live, &text), "refused this viewer needs a token\n");
    assert_eq!(answer_to(&live, &format!("token barley\n{text}")), "refused wrong token\n");
    let mut page = open_page(&live, "http://localhost").unwrap();
    page.send(Message::text("token barley\n")).unwrap();
    assert_eq!(page.read().unwrap(), Message::text("refused wrong token\n"));
    assert!(live.take_update().is_none());

    dial(&live, &format!("token sesame\n{text}"));
    live.assert_becomes(&play(0, 0..2));
}

#[test]
fn a_game_that_has_gone_silent_gives_way_to_the_next() {
    let live = start(Source::listen(ANY_PORT));
    let _silent = dial(&live, &stream(Syntax::Ron, &header(), &play(0, 0..4)));
    live.assert_becomes(&play(0, 0..4));
    let _again = dial(&live, &stream(Syntax::Ron, &header(), &play(0, 0..8)));
    live.assert_becomes(&play(0, 0..8));
}

#[test]
fn a_second_game_is_refused_while_the_first_plays() {
    let live = start(Source::listen(ANY_PORT));
    let mut first = dial(&live, &stream(Syntax::Ron, &header(), &play(0, 0..4)));
    live.assert_becomes(&play(0, 0..4));
    let second = dial(&live, &stream(Syntax::Ron, &header(), &play(1, 0..4)));
    let answer = thread::spawn(|| std::io::read_to_string(second).unwrap());
    wait_for(|| first.write_all(b"\n").ok().filter(|()| answer.is_finished()));
    assert_eq!(answer.join().unwrap(), "refused another game is connected to this viewer\n");
}

#[test]
fn a_port_in_use_and_an_open_address_without_a_token_are_errors() {
    let error = |address: &str| Live::start(Source::listen(address), None, || {}).err().unwrap();
    let first = start(Source::listen(ANY_PORT));
    assert!(error(&first.address()).to_string().contains("choose another"));
    assert!(error("0.0.0.0:0").to_string().contains("token"));
}
