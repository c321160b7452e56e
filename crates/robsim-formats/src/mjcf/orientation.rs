//! Poses: `pos` with one of five forms of orientation, or `fromto`.

use robsim_base::display::names;
use robsim_base::{Diagnostic, Mat3, Pose, Quat, Vec3};

use super::compiler::Compiler;
use super::defaults::Styled;

const FORMS: [&str; 5] = ["axisangle", "xyaxes", "zaxis", "euler", "quat"];

pub(super) fn pose(styled: &Styled, compiler: &Compiler) -> Pose {
    Pose {
        rotation: rotation(styled, compiler).unwrap_or(Mat3::identity()),
        position: styled.vector("pos").unwrap_or(Vec3::zero()),
    }
}

/// The pose and the length that `fromto` gives. Its z axis points at the first end.
pub(super) fn span(styled: &Styled) -> Option<(Pose, f64)> {
    let ends: [f64; 6] = styled.numbers("fromto")?;
    let (from, to) = (Vec3::from_slice(&ends), Vec3::from_slice(&ends[3..]));
    let rotation = tilt(direction(styled, "fromto", from - to)?);
    Some((Pose { rotation, position: (from + to) * 0.5 }, (from - to).norm()))
}

pub(super) fn direction(styled: &Styled, name: &str, vector: Vec3) -> Option<Vec3> {
    vector.normalized().or_else(|| degenerate(styled, name))
}

fn degenerate<T>(styled: &Styled, name: &str) -> Option<T> {
    let fault = Diagnostic::error(format!("`{name}` gives no direction")).at(&styled.text(name)?.location);
    styled.element().context.faults.refuse(fault.remedy("check its numbers"))
}

pub(super) fn quaternion(styled: &Styled, name: &str) -> Option<Mat3> {
    let [w, x, y, z] = styled.numbers(name)?;
    let quaternion = Quat::from_slice(&[x, y, z, w]);
    if quaternion.norm_squared() > 1e-30 { Some(quaternion.to_matrix()) } else { degenerate(styled, name) }
}

pub(super) fn about(axis: Vec3, angle: f64) -> Mat3 {
    let (sin, cos) = (angle / 2.0).sin_cos();
    Quat { vector: axis * sin, w: cos }.to_matrix()
}

/// The shortest turn that takes z to the unit vector `goal`.
fn tilt(goal: Vec3) -> Mat3 {
    let across = Vec3::unit(2).cross(goal);
    about(across.normalized().unwrap_or(Vec3::unit(0)), across.norm().atan2(goal.z))
}

fn rotation(styled: &Styled, compiler: &Compiler) -> Option<Mat3> {
    let forms_in = |layer: usize| FORMS.into_iter().filter(move |form| styled.layers[layer].node.has_attribute(*form));
    if forms_in(0).count() > 1 {
        let fault = Diagnostic::error(format!("{} each give an orientation", names(forms_in(0))));
        styled.element().note(fault.remedy("keep one of them"));
    }
    match (0..styled.layers.len()).flat_map(forms_in).next()? {
        "axisangle" => {
            let [x, y, z, angle] = styled.numbers("axisangle")?;
            Some(about(direction(styled, "axisangle", Vec3::new(x, y, z))?, angle * compiler.angle))
        }
        "xyaxes" => {
            let axes: [f64; 6] = styled.numbers("xyaxes")?;
            let x = direction(styled, "xyaxes", Vec3::from_slice(&axes))?;
            let z = direction(styled, "xyaxes", x.cross(Vec3::from_slice(&axes[3..])))?;
            Some(Mat3::from_columns(x, z.cross(x), z))
        }
        "zaxis" => direction(styled, "zaxis", styled.vector("zaxis")?).map(tilt),
        "euler" => {
            let turns = styled.numbers::<3>("euler")?.into_iter().zip(compiler.euler_axes);
            Some(turns.fold(Mat3::identity(), |so_far, (angle, (axis, is_moving))| {
                let turn = about(Vec3::unit(axis), angle * compiler.angle);
                if is_moving { so_far * turn } else { turn * so_far }
            }))
        }
        _ => quaternion(styled, "quat"),
    }
}
