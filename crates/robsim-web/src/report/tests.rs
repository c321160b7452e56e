use super::{Evidence, page};
use crate::test_runs::{Run, chain};

const CLIENT: &str = "/* the client */";

fn page_of(run: &Run, client: &str) -> String {
    page(&run.summary.digest(), &run.manifest, Evidence::Recording(&run.summary, &run.recording), client).unwrap()
}

fn client_data(page: &str) -> serde_json::Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_verdict_comes_before_the_tables_and_the_plots() {
    let page = page_of(&chain(2, "slide", 101), CLIENT);
    let places = ["Failed: 1 finding.", "<table>", "<svg", "id=\"setup\""].map(|part| page.find(part).unwrap());
    assert!(places.is_sorted(), "{places:?}");
    assert!(page.contains("check <code>slide</code> fails") && page.contains("aria-label=\"Flagged\""));
    for unit in ["deg", "m", "N·m", "N", "deg/s", "m/s", "W", "Time (s)"] {
        assert!(page.contains(&format!(">\n{unit}\n</text>")), "no axis is in {unit}");
    }
}

#[test]
fn names_stay_text() {
    let name = "<script><!--<img src=x>\"'&{{ 1 }}";
    let page = page_of(&chain(1, name, 101), CLIENT);
    assert!(!page.contains("<img") && !page.contains("<!--"));
    assert_eq!(page.matches("<script").count(), 2);
    assert_eq!(client_data(&page)["steps"][0]["name"], name);
}

#[test]
fn without_the_client_the_plots_stay_and_the_page_says_how_to_get_it() {
    let page = page_of(&chain(1, "hinge", 101), "");
    assert!(page.contains("<table>") && page.contains("<polyline") && page.contains("Node.js"));
    assert!(!page.contains("<script"));
}

#[test]
fn without_a_recording_there_are_tables_alone() {
    let run = chain(1, "hinge", 101);
    let page = page(&run.summary.digest(), &run.manifest, Evidence::None, CLIENT).unwrap();
    assert!(page.contains("<table>") && !page.contains("<svg") && !page.contains("<script"));
}

#[test]
fn a_recording_that_was_cut_short_shows_what_it_has() {
    for (rows, words) in [(0, "holds no rows"), (1, "ends at 0 s of 1 s"), (31, "ends at 0.3 s of 1 s")] {
        let page = page_of(&chain(2, "slide", rows), CLIENT);
        assert!(page.contains(words) && !page.contains("NaN"), "{rows} rows");
        assert_eq!(page.contains("<svg"), rows > 0);
    }
}

#[test]
fn of_fifty_joints_twelve_are_plotted_and_all_are_replayed() {
    let page = page_of(&chain(50, "last", 101), CLIENT);
    assert!(page.contains("Only 12 of the 50 joints of <code>arm</code>"));
    assert!(page.matches("<svg").count() < 50);
    assert!(client_data(&page)["signals"]["arm/joints/last/position"].is_array());
}

#[test]
fn an_hour_makes_a_small_page() {
    let page = page_of(&chain(1, "hinge", 360_001), CLIENT);
    assert!(page.len() < 1_000_000, "{} bytes", page.len());
    assert_eq!(client_data(&page)["times"].as_array().unwrap().last().unwrap(), 3600.0);
}
