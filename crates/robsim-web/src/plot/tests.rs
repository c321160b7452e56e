use super::{ImageFormat, PlotRequest, plot};
use crate::test_runs::{Run, chain};

fn image(runs: &[&Run], patterns: &[&str], from: Option<f64>, format: ImageFormat) -> Result<Vec<u8>, String> {
    let named = |(run, name): (&&'_ Run, &str)| (name.to_owned(), run.recording.clone());
    let owned: Vec<_> = runs.iter().zip(["before", "after"]).map(named).collect();
    let recordings: Vec<_> = owned.iter().map(|(name, recording)| (name.clone(), recording)).collect();
    let patterns: Vec<String> = patterns.iter().map(|&pattern| pattern.into()).collect();
    let title = Some("<a> & \u{1}");
    plot(&PlotRequest { recordings: &recordings, patterns: &patterns, title, from, until: None, format })
        .map_err(|error| error.to_string())
}

/// All the text in an SVG plot, which must be well-formed XML.
fn words(runs: &[&Run], patterns: &[&str], from: Option<f64>) -> Vec<String> {
    let svg = String::from_utf8(image(runs, patterns, from, ImageFormat::Svg).unwrap()).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().trim().to_owned()).collect()
}

fn assert_has(words: &[String], wanted: &[&str]) {
    assert!(wanted.iter().all(|wanted| words.iter().any(|word| word == wanted)), "{wanted:?} are not in {words:?}");
}

#[test]
fn by_default_each_kind_of_joint_signal_gets_a_panel() {
    let words = words(&[&chain(3, "<b>&", 101)], &[], None);
    assert_has(&words, &["<a> & \u{fffd}", "arm/joints/*/effort", "<b>&", "deg", "m", "deg/s", "m/s", "N·m", "N"]);
    assert!(!words.iter().any(|word| word.contains("command")));
}

#[test]
fn recordings_are_told_apart_within_the_window() {
    let words = words(&[&chain(1, "hinge", 101), &chain(1, "hinge", 81)], &["arm/joints/hinge/position"], Some(0.6));
    assert_has(&words, &["before", "after", "0.60", "1.00"]);
    assert!(!words.contains(&"0.50".into()));
}

#[test]
fn a_png_decodes_and_shows_its_curve() {
    let file = image(&[&chain(1, "hinge", 101)], &["*/effort"], None, ImageFormat::Png).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 1920);
    let [_, curve @ ..] = crate::chart::Color::CURVES[0].0.to_be_bytes();
    assert!(pixels.chunks(3).filter(|pixel| *pixel == curve).count() > 1920);
}

#[test]
fn faults_are_named() {
    let (run, long, empty) = (chain(1, "hinge", 101), chain(90, "last", 2), chain(1, "hinge", 0));
    let cases: [(&[&Run], &[&str], _, _); 7] = [
        (&[&run], &["arm/joints/hinge/efort"], None, "did you mean `arm/joints/hinge/effort`?"),
        (&[&run], &[], Some(5.0), "nothing was recorded from 5 s"),
        (&[&run], &[], Some(f64::NAN), "between 0 s and 1 s"),
        (&[&long], &[], None, "45 curves in deg are too many"),
        (&[&run, &long], &["*/hinge/effort"], None, "`after` has none of these signals"),
        (&[&empty], &[], None, "before it recorded a row"),
        (&[], &[], None, "no recording"),
    ];
    for (runs, patterns, from, words) in cases {
        let message = image(runs, patterns, from, ImageFormat::Svg).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
