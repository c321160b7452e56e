//! Recordings, as MCAP files. `docs/results.md` describes the layout.
//!
//! One message holds one tick's whole row, in ROS 2's CDR encoding: for doubles that is their bytes as they are, so
//! recording costs a copy and MCAP viewers can still plot every field.

mod read;
mod write;

pub use read::Recording;
pub use write::Recorder;

const TOPIC: &str = "/signals";
/// The key, in the channel's metadata, of the signal table as JSON.
const TABLE_KEY: &str = "robsim.signals";
/// CDR's encapsulation header for plain little-endian data.
const CDR_HEADER: [u8; 4] = [0, 1, 0, 0];

#[cfg(test)]
mod tests {
    use robsim_base::units::Kind;

    use super::*;
    use crate::{Shape, SignalTable, Time};

    #[test]
    fn a_recording_cut_anywhere_gives_the_rows_before_the_cut() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut table) = (folder.path().join("run.mcap"), SignalTable::default());
        table.add("a/position".into(), Shape::Vector(Kind::Length));
        let mut recorder = Recorder::create(&path, &table, &[("first.json", b"{}")]).unwrap();
        let time_of = |tick: usize| Time(tick as u64 * 10_000_000);
        (0..500).for_each(|tick| recorder.record(time_of(tick), &[tick as f64, 1.0, 2.0]).unwrap());
        recorder.finish(&[("last.json", b"[]")]).unwrap();

        let whole = std::fs::read(&path).unwrap();
        let mut most = 0;
        for length in (0..whole.len()).step_by(97).chain([whole.len()]) {
            std::fs::write(&path, &whole[..length]).unwrap();
            let Ok(recording) = Recording::open(&path) else {
                assert_eq!(most, 0, "a cut at {length} lost all");
                continue;
            };
            let mut rows = 0;
            let check = |time, row: &[f64]| {
                assert_eq!((time, row), (time_of(rows), &[rows as f64, 1.0, 2.0][..]));
                rows += 1;
            };
            recording.replay(check).unwrap();
            assert!(rows >= most && *recording.signals() == table.packed());
            assert_eq!(recording.attachment("first.json"), Some(&b"{}"[..]));
            most = rows;
        }
        assert_eq!(most, 500);
        assert_eq!(Recording::open(&path).unwrap().attachment("last.json"), Some(&b"[]"[..]));
    }
}
