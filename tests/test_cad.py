"""STEP and IGES parts, written and weighed by gmsh's OpenCASCADE kernel."""

import math
import re
import sys
from pathlib import Path

import gmsh
import numpy as np
import pytest
import robsim
from solids import load, mutate_and_load, properties

occ = gmsh.model.occ
SAMPLES = Path(sys.prefix) / "share/doc/gmsh/examples"


def cut(solid, tool):
    occ.cut([(3, solid)], [(3, tool)])


def vase():
    p = [occ.addPoint(x, 0, z) for x, z in [(0, 0), (10, 0), (14, 8), (6, 18), (8, 25), (0, 25)]]
    edges = [occ.addLine(p[0], p[1]), occ.addSpline(p[1:5]), occ.addLine(p[4], p[5]), occ.addLine(p[5], p[0])]
    profile = [(2, occ.addPlaneSurface([occ.addCurveLoop(edges)]))]
    occ.revolve(profile, 0, 0, 0, 0, 0, 1, 2 * math.pi)
    occ.remove(profile, recursive=True)


PARTS = {
    "box with a hole": lambda: cut(occ.addBox(0, 0, 0, 40, 30, 20), occ.addCylinder(15, 12, -1, 0, 0, 30, 6)),
    "cylinder": lambda: occ.addCylinder(1, 2, 3, 0, 0, 30, 8),
    "cone": lambda: occ.addCone(0, 0, 0, 0, 0, 30, 10, 0),
    "frustum": lambda: occ.addCone(0, 0, 0, 0, 0, 30, 4, 10),
    "sphere": lambda: occ.addSphere(1, 2, 3, 10),
    "dome": lambda: occ.addSphere(0, 0, 0, 10, angle1=-0.4),
    "three quarters of a sphere": lambda: occ.addSphere(0, 0, 0, 10, angle3=1.5 * math.pi),
    "drilled sphere": lambda: cut(occ.addSphere(0, 0, 0, 10), occ.addCylinder(-20, 1, 2, 40, 0, 9, 4)),
    "torus": lambda: occ.addTorus(0, 0, 0, 20, 5),
    "elbow": lambda: occ.addTorus(0, 0, 0, 20, 5, angle=2),
    "filleted block": lambda: occ.fillet([occ.addBox(0, 0, 0, 40, 30, 20)], [t for _, t in occ.getEntities(1)], [4]),
    "drilled shaft": lambda: cut(occ.addCylinder(0, 0, 0, 0, 0, 40, 10), occ.addCylinder(-20, 2, 20, 40, 0, 0, 5)),
    "cavity": lambda: cut(occ.addBox(0, 0, 0, 40, 30, 20), occ.addSphere(12, 12, 10, 7)),
    "slanted oval": lambda: occ.extrude([(2, occ.addDisk(0, 0, 0, 12, 5))], 3, 0, 20),
    "egg": lambda: occ.dilate([(3, occ.addSphere(0, 0, 0, 10))], 0, 0, 0, 1, 0.6, 1.5),
    "loft": lambda: occ.addThruSections(
        [occ.addWire([occ.addCircle(x, 0, z, r)]) for x, z, r in [(0, 0, 10), (3, 10, 6), (0, 25, 9)]]
    ),
    "vase": vase,
    "stacked boxes": lambda: (occ.addBox(0, 0, 0, 4, 3, 2), occ.addBox(0, 0, 2, 4, 3, 5)),
}


@pytest.fixture(autouse=True)
def kernel():
    gmsh.initialize(readConfigFiles=False, interruptible=False)
    gmsh.option.setNumber("General.Terminal", 0)
    yield
    gmsh.finalize()


def write(name, file):
    PARTS[name]()
    occ.rotate(occ.getEntities(3), 0, 0, 0, 1, 2, 3, 0.7)
    occ.translate(occ.getEntities(3), 5, -7, 11)
    occ.synchronize()
    gmsh.write(str(file))
    return file


def assert_weighs_as_in_gmsh(file, folder, unit=1e-3):
    solids = occ.getEntities(3)
    volumes = np.array([occ.getMass(*solid) for solid in solids])
    centers = np.array([occ.getCenterOfMass(*solid) for solid in solids])
    center = volumes @ centers / volumes.sum()
    inertia = sum(
        np.reshape(occ.getMatrixOfInertia(*solid), (3, 3)) + volume * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        for solid, volume, arm in zip(solids, volumes, centers - center, strict=True)
    )
    ours = properties(load(file, folder))
    assert ours[0] / unit**3 == pytest.approx(volumes.sum(), rel=2e-3)
    assert np.linalg.norm(ours[1] / unit - center) < 1e-3 * volumes.sum() ** (1 / 3)
    assert np.abs(ours[2] / unit**5 - inertia).max() < 4e-3 * inertia.max()


@pytest.mark.parametrize("ending", ["step", "iges"])
@pytest.mark.parametrize("name", PARTS)
def test_a_part_weighs_what_gmsh_says_in_millimetres_and_inches(tmp_path, name, ending):
    file = write(name, tmp_path / f"part.{ending}")
    assert_weighs_as_in_gmsh(file, tmp_path)
    inch = (
        "(CONVERSION_BASED_UNIT('INCH',#900001) LENGTH_UNIT() NAMED_UNIT(*));\n"
        "#900001 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(2.54),#900002);\n"
        "#900002 = (LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.CENTI.,.METRE.));"
    )
    text = re.sub(r"\( LENGTH_UNIT\(\) NAMED_UNIT\(\*\) SI_UNIT\(.MILLI.,.METRE.\) \);", inch, file.read_text())
    file.write_text(text.replace(",2,2HMM,", ",1,2HIN,"))
    assert_weighs_as_in_gmsh(file, tmp_path, unit=0.0254)


@pytest.mark.parametrize("name", ["boolean/as1-tu-203.stp", "boolean/component8.step"])
def test_a_part_and_an_assembly_from_other_programs_weigh_what_gmsh_says(tmp_path, name):
    occ.importShapes(str(SAMPLES / name))
    assert_weighs_as_in_gmsh(SAMPLES / name, tmp_path)


@pytest.mark.parametrize(
    ("ending", "old", "new", "named"),
    [
        ("step", "CYLINDRICAL_SURFACE", "OFFSET_SURFACE", "OFFSET_SURFACE"),
        ("step", "= CIRCLE", "= CLOTHOID", "CLOTHOID"),
        ("step", "MANIFOLD_SOLID_BREP", "TESSELLATED_SOLID", "TESSELLATED_SOLID"),
        ("step", "END-ISO-10303-21", "", "cut short"),
        ("iges", "\n     120", "\n     118", "118 .ruled surface"),
        ("iges", "\n     144", "\n     143", "143 .bounded surface"),
    ],
)
def test_what_is_not_handled_is_named(tmp_path, ending, old, new, named):
    file = write("box with a hole", tmp_path / f"part.{ending}")
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(robsim.InputError, match=named):
        load(file, tmp_path)


@pytest.mark.parametrize("ending", ["step", "iges"])
def test_a_missing_face_is_never_silent(tmp_path, ending):
    occ.remove([(3, occ.addCylinder(0, 0, 0, 0, 0, 3, 2))])
    occ.remove([(2, 2)])
    occ.synchronize()
    gmsh.write(str(tmp_path / f"part.{ending}"))
    with pytest.warns(robsim.InputWarning) as caught:
        load(tmp_path / f"part.{ending}", tmp_path)
    assert any("do not close into solids" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("ending", ["step", "iges"])
@pytest.mark.parametrize("name", ["cone", "drilled shaft", "slanted oval", "loft"])
def test_damage_causes_no_panic(tmp_path, name, ending):
    assert 0 < mutate_and_load(write(name, tmp_path / f"part.{ending}"), 60) < 60


def balls(count):
    for index in range(count):
        occ.addSphere(30 * index, 0, 0, 10)


@pytest.mark.parametrize("ending", ["step", "iges"])
def test_too_many_triangles_are_refused_from_a_forecast(tmp_path, ending):
    balls(250)
    occ.synchronize()
    gmsh.write(str(tmp_path / f"part.{ending}"))
    # A sphere is 96 by 48 cells of two triangles, less one row at each pole: 2.26 million in all.
    with pytest.raises(robsim.InputError, match=r"about 2\.[23] million triangles"):
        load(tmp_path / f"part.{ending}", tmp_path)
