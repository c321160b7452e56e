"""STL, OBJ, COLLADA and glTF, against coal, trimesh and closed forms."""

import json
import struct
import warnings

import coal
import numpy as np
import pytest
import robsim
import trimesh
from peer import EXAMPLE_ROBOTS, assert_close
from solids import load, mutate_and_load, properties

CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
SQUARES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FORMATS = ["stl", "stl_ascii", "obj", "dae", "glb", "gltf", "gltf_embedded"]
Z_UP = trimesh.transformations.rotation_matrix(np.pi / 2, [1, 0, 0])


def words(rows):
    return " ".join(str(number) for row in rows for number in row)


def collada(scene, library=""):
    """With a unit cube in centimetres, half as a polylist and half as polygons."""
    vertex = '<input semantic="NORMAL" source="#n" offset="0"/><input semantic="VERTEX" source="#v" offset="1"/>'
    indices = [words((0, corner) for corner in square) for square in SQUARES]
    return f"""<COLLADA><asset><unit meter="0.01"/><up_axis>Y_UP</up_axis></asset>
    <library_geometries><geometry id="cube"><mesh>
      <source id="p"><float_array id="a">{words(CORNERS)}</float_array>
        <technique_common><accessor source="#a" count="8" stride="3"/></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
      <polylist>{vertex}<vcount>4 4 4</vcount><p>{" ".join(indices[:3])}</p></polylist>
      <polygons>{vertex}<p>{"</p><p>".join(indices[3:])}</p></polygons>
    </mesh></geometry></library_geometries><library_nodes>{library}</library_nodes>
    <library_visual_scenes><visual_scene id="s">{scene}</visual_scene></library_visual_scenes></COLLADA>"""


def export(folder, form):
    """A part placed twice, written by trimesh. Returns the file and what it should hold."""
    part, scene = trimesh.creation.cone(0.1, 0.3, sections=7), trimesh.Scene()
    scene.add_geometry(
        part, geom_name="part", node_name="first", transform=trimesh.transformations.euler_matrix(1, 2, 3)
    )
    inner = trimesh.transformations.compose_matrix(scale=[1, 2, 3], angles=[0.3, 0, 1], translate=[1, 2, 0])
    scene.graph.update("second", "first", matrix=inner, geometry="part")
    file, whole = folder / f"part.{form.split('_')[0]}", scene.to_mesh()
    if form.startswith("gltf"):
        for name, data in trimesh.exchange.gltf.export_gltf(scene, embed_buffers=form != "gltf").items():
            (file if name.endswith(".gltf") else folder / name).write_bytes(data)
    else:
        data = (scene if form == "glb" else whole).export(file_type=form)
        file.write_bytes(data.encode() if isinstance(data, str) else data)
    return file, whole.apply_transform(Z_UP) if form.startswith("gl") else whole


@pytest.mark.parametrize("form", FORMATS)
def test_what_trimesh_writes_is_read_whatever_its_ending(tmp_path, form):
    file, whole = export(tmp_path, form)
    body = load(file.rename(file.with_suffix(".obj" if form == "stl" else ".stl")), tmp_path)
    assert_close(body.collision_bounds("part"), whole.bounds, 1e-6)
    for ours, theirs in zip(properties(body), [whole.volume, whole.center_mass, whole.moment_inertia], strict=True):
        assert_close(ours, theirs, 1e-5)


def test_public_meshes_have_the_bounds_that_coal_finds(tmp_path):
    files = [file for file in EXAMPLE_ROBOTS.rglob("*") if file.suffix.lower() in (".stl", ".obj", ".dae")]
    assert len(files) > 700
    for file in sorted(files)[::4]:
        shape = f'<collision><geometry><mesh filename="{file}"/></geometry></collision>'
        (tmp_path / "robot.urdf").write_text(f'<robot name="r"><link name="part">{shape}</link></robot>')
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", robsim.InputWarning)
            bounds = robsim.Robot.load(tmp_path / "robot.urdf").collision_bounds("part")
        peer = coal.MeshLoader().load(str(file))
        assert_close(bounds, np.array([peer.vertices().min(axis=0), peer.vertices().max(axis=0)]), 1e-5)


def test_a_binary_stl_may_start_with_solid(tmp_path):
    file, whole = export(tmp_path, "stl")
    file.write_bytes(b"solid part\n".ljust(80) + file.read_bytes()[80:] + b"\r\n")
    assert properties(load(file, tmp_path))[0] == pytest.approx(whole.volume, rel=1e-5)


def test_obj_counts_back_from_the_vertices_so_far(tmp_path):
    faces = "".join("f " + " \\\n".join(f"{corner - 8}//1" for corner in square) + "\n" for square in SQUARES)
    cubes = ["".join(f"v {x + shift} {y} {z}\n" for x, y, z in CORNERS) + faces for shift in (0, 3)]
    (tmp_path / "part.obj").write_text("".join(cubes))
    volume, center, _ = properties(load(tmp_path / "part.obj", tmp_path))
    assert [volume, *center] == pytest.approx([2, 2, 0.5, 0.5])


def test_collada_places_a_geometry_twice_and_mirrors_it(tmp_path):
    library = '<node id="n"><scale>1 2 3</scale><instance_geometry url="#cube"/></node>'
    turned = '<node><translate>10 0 0</translate><rotate>0 0 1 90</rotate><instance_node url="#n"/></node>'
    mirrored = '<node><matrix>-1 0 0 0 0 1 0 5 0 0 1 0 0 0 0 1</matrix><node><instance_node url="#n"/></node></node>'
    (tmp_path / "part.dae").write_text(collada(turned + mirrored, library))
    body = load(tmp_path / "part.dae", tmp_path)
    assert_close(body.collision_bounds("part"), np.array([[-1, 0, 0], [10, 7, 3]]) / 100)
    assert body.mass == pytest.approx(12e-6)


def doubling(leaf):
    twice = "".join(f'<node id="n{i}">' + f'<instance_node url="#n{i + 1}"/>' * 2 + "</node>" for i in range(60))
    return collada('<instance_node url="#n0"/>', f'{twice}<node id="n60">{leaf}</node>')


REFUSED = {
    "Git LFS": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    "is empty": "",
    "raw file": "<html><body/></html>",
    "before `endsolid`": "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\n",
    "after 1 of its 2 triangles": bytes(80) + struct.pack("<I", 2) + bytes(50),
    "limit of 2500000": bytes(80) + struct.pack("<I", 3_000_000),
    "part.stl:2:3.*not one of its 1 vertices": "v 0 0 0\nf 1 1 2\n",
    "not a number": "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "KHR_draco_mesh_compression": json.dumps({"extensionsRequired": ["KHR_draco_mesh_compression"]}),
    "contains itself": json.dumps({"scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}),
    "placed nodes": doubling(""),
    "placed nodes and parts": doubling('<instance_geometry url="#cube"/>'),
}


@pytest.mark.parametrize("named", REFUSED)
def test_a_bad_file_is_refused_at_once_with_its_cause(tmp_path, named):
    data = REFUSED[named]
    (tmp_path / "part.stl").write_bytes(data.encode() if isinstance(data, str) else data)
    with pytest.raises(robsim.InputError, match=named):
        load(tmp_path / "part.stl", tmp_path)


@pytest.mark.parametrize("form", FORMATS)
def test_damage_causes_no_panic(tmp_path, form):
    assert 0 < mutate_and_load(export(tmp_path, form)[0], 300) < 300
