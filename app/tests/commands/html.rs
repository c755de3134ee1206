//! `report --html`.

use std::{fs, process::Command};

use crate::{check::drawn, support::*};

const MARKUP: &str = "</title></text></svg><script>document.body.remove()</script><img src=x> &lt;";

/// The page of a capture that freezes once, and whose game, entity and mark are named in markup.
fn page(folder: &Folder) -> String {
    let capture = fs::read_to_string(drawn(folder, 0.1)).unwrap();
    let capture = (capture.replace("\"harness\"", &format!("{MARKUP:?}")))
        .replace("\"runner\"", &format!("{MARKUP:?}"))
        .replace("\n])", &format!("\nMark(at: 21.0, text: {MARKUP:?}),\n])"));
    let (capture, page) = (folder.write("a&b.ron", capture), folder.path("page.html"));
    assert!(succeed(&mut snapscope(["report", &capture, "--html", &page])).contains("Link"));
    page
}

#[test]
fn the_page_has_the_verdict_and_plots_and_needs_nothing_else() {
    let folder = Folder::new();
    let page = fs::read_to_string(page(&folder)).unwrap();
    let report = json(["report", &folder.path("a&b.ron")]);
    assert!(page.contains(&format!("<h1>{}</h1>", report["headline"].as_str().unwrap())));
    assert_eq!(page.matches("<svg ").count(), 2);
    for foreign in ["<script", "<img", "<link", "url(", "http:", "https:", "NaN", "a&b"] {
        assert!(!page.contains(foreign), "{foreign}");
    }
    assert!(page.len() < 200_000);
}

#[test]
fn a_capture_with_nothing_in_it_still_gets_a_page() {
    let folder = Folder::new();
    let (capture, page) =
        (folder.write("e.jsonl", "{\"version\":1,\"header\":{}}\n"), folder.path("e.html"));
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
