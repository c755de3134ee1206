//! `report --html`.

use std::{fs, process::Command};

use serde_json::json;

use crate::{check::drawn, support::*};

const MARKUP: &str = "</title></text></svg><script>document.body.remove()</script><img src=x> &lt;";

/// The page of a capture that freezes once, and whose game, entity and mark are named in markup.
fn page(folder: &Folder) -> String {
    let capture = fs::read_to_string(drawn(folder, 0.1)).unwrap();
    let capture = (capture.replace("\"harness\"", &format!("{MARKUP:?}")))
        .replace("\"runner\"", &format!("{MARKUP:?}"))
        .replace("\n])", &format!("\nMark(at: 21.0, text: {MARKUP:?}),\n])"));
    let capture = folder.write("a&b.ron", capture);
    let page = folder.path("page.html");
    assert!(succeed(&mut snapscope(["report", &capture, "--html", &page])).contains("Link"));
    page
}

#[test]
fn the_page_has_the_verdict_and_plots_and_needs_nothing_else() {
    let folder = Folder::new();
    let page = fs::read_to_string(page(&folder)).unwrap();
    let report = json(["report", &folder.path("a&b.ron")]);
    assert!(page.contains(&format!("<h1>{}</h1>", report["headline"].as_str().unwrap())));
    // The main tracks, the folded ones, and the incident.
    assert_eq!(page.matches("<svg ").count(), 3);
    assert!(page.contains(": margin, ms") && page.contains(": playback rate"));
    for foreign in ["<script", "<img", "<link", "url(", "http:", "https:", "NaN", "a&b"] {
        assert!(!page.contains(foreign), "{foreign}");
    }
    assert!(page.len() < 200_000);
}

#[test]
fn speed_is_plotted_in_metres_and_a_respawn_does_not_flatten_it() {
    for is_flagged in [true, false] {
        // Two metres a second, in centimetres, and after five seconds a kilometre at once.
        let mut capture = "{\"version\":1,\"header\":{\"units_per_metre\":100}}\n".to_owned();
        for seq in 0..200 {
            let sent = f64::from(seq) / 20.0;
            let x = 200.0 * sent + if seq >= 100 { 1e5 } else { 0.0 };
            let ball =
                json!({"id": "ball", "pos": [x, 0, 0], "teleport": is_flagged && seq == 100});
            let snapshot = json!({"at": sent + 0.03, "sent": sent, "seq": seq, "entities": [ball]});
            capture += &format!("{}\n", json!({"Snapshot": snapshot}));
        }
        let folder = Folder::new();
        let page = folder.path("page.html");
        succeed(&mut snapscope(["report", &folder.write("ball.jsonl", capture), "--html", &page]));

        let page = fs::read_to_string(page).unwrap();
        let (_, from_speed) = page.split_once("ball: drawn speed, m/s").unwrap();
        let (plot, _) = from_speed.split_once("</g>").unwrap();
        let texts = plot.split("</text>").filter_map(|text| text.rsplit('>').next());
        let top = texts.filter_map(|label| label.parse::<f64>().ok()).fold(0.0, f64::max);
        let expected = if is_flagged { 2.0..=3.0 } else { 6.0..=10.0 };
        assert!(expected.contains(&top), "{top}");
    }
}

#[test]
fn names_between_backticks_are_code_and_control_characters_are_dropped() {
    let folder = Folder::new();
    let header = json!({"version": 1, "header": {"notes": ["It lacks `<seq>`\u{202e}."]}});
    let capture = folder.write("noted.jsonl", format!("{header}\n"));
    let page = folder.path("page.html");
    succeed(&mut snapscope(["report", &capture, "--html", &page]));
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("It lacks <code>&lt;seq&gt;</code> .") && !page.contains('`'));
}

#[test]
fn a_capture_with_nothing_in_it_still_gets_a_page() {
    let folder = Folder::new();
    let capture = folder.write("e.jsonl", "{\"version\":1,\"header\":{}}\n");
    let page = folder.path("e.html");
    succeed(&mut snapscope(["report", &capture, "--html", &page]));
    assert!(!fs::read_to_string(page).unwrap().contains("<svg"));
    assert!(refusal(["report", &capture, "--html", &capture]).contains("is the input"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_markup_in_names_and_marks_as_text() {
    let folder = Folder::new();
    let dom = succeed(Command::new("chromium").args([
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--dump-dom",
        &format!("--user-data-dir={}", folder.path("profile")),
        &page(&folder),
    ]));
    let as_text = MARKUP.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    for place in
        [format!("<td>{as_text}</td>"), format!(">{as_text}: margin"), format!("· {as_text} ·")]
    {
        assert!(dom.contains(&place), "{place}");
    }
    assert!(!dom.contains("<script") && !dom.contains("<img"));
}
