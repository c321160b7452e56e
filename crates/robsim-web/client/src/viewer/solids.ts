// A scene's shapes as three.js meshes.

import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CapsuleGeometry,
  Color,
  CylinderGeometry,
  DoubleSide,
  Mesh,
  MeshLambertMaterial,
  MeshStandardMaterial,
  SphereGeometry,
  SRGBColorSpace,
} from "three";
import type { Drawn, Paint, Solid, Surface } from "./scene";

const UNPAINTED = 0xb4bec9;

export class Solids {
  private readonly surfaces = new Map<number, [BufferGeometry, Paint[]]>();

  /** What is not fine has fewer faces and no shine, which cost much with no graphics card. */
  constructor(private readonly isFine: boolean) {}

  meshOf({ solid, color }: Drawn): Mesh {
    const mesh =
      solid.type === "mesh"
        ? this.surfaceOf(solid, color)
        : new Mesh(geometryOf(solid, this.isFine ? 40 : 14), materialOf(color, this.isFine));
    if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
    mesh.castShadow = (color?.[3] ?? 1) > 0.5;
    mesh.receiveShadow = true;
    return mesh;
  }

  /** A mesh's own colours win over its link's, as they do in RViz. */
  private surfaceOf({ id, scale, surface }: Extract<Solid, { type: "mesh" }>, color: Paint): Mesh {
    if (surface) this.surfaces.set(id, [decode(surface), surface.colors.map(([, paint]) => paint)]);
    const [geometry, paints] = this.surfaces.get(id) ?? [new BufferGeometry(), []];
    // Files often have some faces inside out.
    const materials = paints.map((own) =>
      Object.assign(materialOf(own ?? color, this.isFine), { flatShading: true, side: DoubleSide }),
    );
    const mesh = new Mesh(geometry, materials);
    mesh.scale.fromArray(scale);
    return mesh;
  }
}

function materialOf(paint: Paint, isFine: boolean): MeshStandardMaterial | MeshLambertMaterial {
  const color = paint ? new Color().setRGB(paint[0], paint[1], paint[2], SRGBColorSpace) : UNPAINTED;
  const opacity = paint?.[3] ?? 1;
  const matt = { color, opacity, transparent: opacity < 1 };
  return isFine
    ? new MeshStandardMaterial({ ...matt, roughness: 0.55, metalness: 0.05 })
    : new MeshLambertMaterial(matt);
}

function decode({ origin, grain, vertices, triangles, colors }: Surface): BufferGeometry {
  const bytes = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;
  const geometry = new BufferGeometry()
    .setAttribute("position", new BufferAttribute(Float32Array.from(new Uint16Array(bytes(vertices))), 3))
    .setIndex(new BufferAttribute(new Uint32Array(bytes(triangles)), 1))
    .scale(grain, grain, grain)
    .translate(...origin);
  geometry.computeVertexNormals();
  let start = 0;
  for (const [index, [end]] of colors.entries()) {
    geometry.addGroup(3 * start, 3 * (end - start), index);
    start = end;
  }
  return geometry;
}

// three.js lays round solids along y.
function geometryOf(solid: Exclude<Solid, { type: "mesh" }>, sides: number): BufferGeometry {
  switch (solid.type) {
    case "box":
      return new BoxGeometry(...solid.size);
    case "cylinder":
      return new CylinderGeometry(solid.radius, solid.radius, solid.length, sides).rotateX(Math.PI / 2);
    case "capsule":
      return new CapsuleGeometry(solid.radius, solid.length, Math.round(sides / 5), sides).rotateX(Math.PI / 2);
    case "sphere":
      return new SphereGeometry(solid.radius, sides, sides / 2);
    case "ellipsoid":
      return new SphereGeometry(1, sides, sides / 2).scale(...solid.radii);
  }
}
