//! A ROS occupancy map, as `map_server` reads it: a YAML file that names a picture. Its occupied cells become walls.

use std::collections::BTreeMap;
use std::path::Path;

use robsim_base::{Diagnostic, Pose, Source, Vec3, limits, rectangles};
use robsim_model::Mesh;
use yaml_rust2::parser::{Event, Parser};

use crate::{grey, in_any_case};

/// The values of each key, and its line. No alias is followed, so nothing can expand.
fn entries(source: &Source) -> Result<BTreeMap<String, (Vec<String>, usize)>, Diagnostic> {
    let (mut parser, mut all) = (Parser::new_from_str(source.text()), BTreeMap::new());
    let (mut depth, mut key) = (0, None::<String>);
    loop {
        let (event, marker) = parser.next_token().map_err(|why| {
            Diagnostic::error(format!("this is not valid YAML: {}", why.info()))
                .at(&source.locate_line(why.marker().line()))
        })?;
        match event {
            Event::StreamEnd => return Ok(all),
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => (depth, key) = (depth - 1, key.filter(|_| depth > 2)),
            Event::Scalar(text, ..) => match key.take() {
                None => key = Some(text),
                Some(own) => {
                    all.entry(own.clone()).or_insert((Vec::new(), marker.line())).0.push(text);
                    key = (depth > 1).then_some(own);
                }
            },
            _ => {}
        }
    }
}

/// With `is_unknown_solid`, what has not been seen free is wall too.
pub(crate) fn read(path: &Path, height: f64, is_unknown_solid: bool) -> Result<Mesh, Diagnostic> {
    let source = Source::read(path)?;
    let entries = entries(&source)?;
    let entry = |key: &str| {
        let fault = || Diagnostic::error(format!("`{}` has no `{key}`", source.name()));
        entries
            .get(key)
            .ok_or_else(|| fault().remedy("give the YAML file that ROS's map saver writes beside its picture"))
    };
    let wrong = |key: &str, line: usize, what: &str| {
        Diagnostic::error(format!("`{key}` must be {what}")).at(&source.locate_line(line))
    };
    let numbers = |key: &str, count: usize, range: [f64; 2], what: &str| {
        let (texts, line) = entry(key)?;
        let number = |text: &String| text.parse().ok().filter(|own| (range[0]..=range[1]).contains(own));
        texts
            .iter()
            .map(number)
            .collect::<Option<Vec<f64>>>()
            .filter(|own| own.len() == count)
            .ok_or_else(|| wrong(key, *line, what))
    };
    let cell = numbers("resolution", 1, [1e-6, 1e6], "a length in metres, above zero")?[0];
    let origin = numbers("origin", 3, [-1e9, 1e9], "three numbers: x, y and yaw")?;
    let threshold =
        numbers(if is_unknown_solid { "free_thresh" } else { "occupied_thresh" }, 1, [0.0, 1.0], "from 0 to 1")?[0];
    let word = |key: &str| entries.get(key).map(|own| (own.0[0].to_ascii_lowercase(), own.1));
    let is_negated = match word("negate") {
        Some((own, line)) if !["0", "1", "false", "true"].contains(&own.as_str()) => {
            return Err(wrong("negate", line, "0 or 1"));
        }
        own => own.is_some_and(|own| own.0 == "1" || own.0 == "true"),
    };
    let is_raw = word("mode").is_some_and(|own| own.0 == "raw");

    let ((names, line), folder) = (entry("image")?, path.parent().unwrap_or(Path::new("")));
    let name = names[0].replace('\\', "/");
    // The saver writes the path that it was given, which may be of another computer.
    let beside = || in_any_case(folder, Path::new(Path::new(&name).file_name()?));
    let file =
        Some(folder.join(&name)).filter(|own| own.exists()).or_else(beside).unwrap_or_else(|| folder.join(&name));
    let picture = grey::read(&file).map_err(|fault| fault.at(&source.locate_line(*line)))?;
    let is_solid = |&level: &f32| {
        let occupancy = f64::from(if is_raw {
            level * 2.55
        } else if is_negated {
            level
        } else {
            1.0 - level
        });
        if is_raw && occupancy > 1.001 {
            is_unknown_solid
        } else if is_unknown_solid {
            occupancy >= threshold
        } else {
            occupancy > threshold
        }
    };
    let cells = picture.levels.chunks_exact(picture.width).rev().flatten().map(is_solid).collect();
    let (most, all) = (limits::TRIANGLES / 12, rectangles(cells, picture.width));
    let solid: Vec<_> = all.take(most + 1).collect();
    if solid.len() > most {
        return Err(Diagnostic::error(format!("this map's walls have more than {} triangles", limits::TRIANGLES))
            .remedy("use a coarser map"));
    }
    let pose = Pose::from_rpy(Vec3::new(origin[0], origin[1], 0.0), Vec3::unit(2) * origin[2]);
    let mesh = walls(solid, &pose, [cell, height]);
    if mesh.triangles.is_empty() {
        let fault = Diagnostic::error(format!("`{}` has no occupied cell", source.name()));
        return Err(fault.remedy("check its `negate` and `occupied_thresh`"));
    }
    Ok(mesh)
}

/// Each is open below, so that a mesh of them has no inside to be searched for.
fn walls(rectangles: Vec<[usize; 4]>, pose: &Pose, [cell, height]: [f64; 2]) -> Mesh {
    const FACES: [[u32; 4]; 5] = [[4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]];
    let mut mesh = Mesh::default();
    for own in rectangles {
        let first = mesh.vertices.len() as u32;
        let corner = |bits: usize| {
            Vec3::new(own[bits & 1] as f64 * cell, own[2 + (bits >> 1 & 1)] as f64 * cell, (bits >> 2) as f64 * height)
        };
        mesh.vertices.extend((0..8).map(|bits| *pose * corner(bits)));
        mesh.triangles.extend(
            FACES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|own| own.map(|own| first + own)),
        );
    }
    mesh
}
