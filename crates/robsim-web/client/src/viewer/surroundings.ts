// Light, floor and world axes, sized to what is shown.

import {
  ArrowHelper,
  DirectionalLight,
  GridHelper,
  Group,
  HemisphereLight,
  Mesh,
  PlaneGeometry,
  ShadowMaterial,
  type Sphere,
  Vector3,
} from "three";
import type { Triple } from "./scene";

/** As in `[light]`: a matt surface that faces the light shows its colour times `ambient` plus `intensity`. */
export interface Lighting {
  towards: Triple;
  intensity: number;
  ambient: number;
  /** In fog. */
  visibility?: number | null;
}

/** With no `lighting`, it is a studio's. */
export function lights({ center, radius }: Sphere, lighting?: Lighting): Group {
  const sky = new HemisphereLight(0xffffff, 0x9aa1ab, lighting ? Math.PI * lighting.ambient : 1.7);
  sky.position.set(0, 0, 1);

  const sun = new DirectionalLight(0xfff6ea, lighting ? Math.PI * lighting.intensity : 2);
  sun.position
    .fromArray(lighting?.towards ?? [0.75, -0.8, 1.3])
    .setLength(2 * radius)
    .add(center);
  sun.target.position.copy(center);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.radius = 4;
  sun.shadow.normalBias = radius / 150;
  const view = { left: -radius, right: radius, top: radius, bottom: -radius, near: radius / 2, far: 8 * radius };
  Object.assign(sun.shadow.camera, view);

  const fill = new DirectionalLight(0xdfe9ff, 0.6);
  fill.position.set(-0.4, 1, 0.3);
  return new Group().add(sky, sun, sun.target, ...(lighting ? [] : [fill]));
}

export function floor(height: number, { center, radius }: Sphere, color: number, hasShadows: boolean): Group {
  const cell = 10 ** Math.round(Math.log10(radius / 6));
  const cells = 2 * Math.ceil((1.15 * radius) / cell);
  const grid = new GridHelper(cells * cell, cells, color, color).rotateX(Math.PI / 2);
  const shade = new ShadowMaterial({ opacity: 0.16, depthWrite: false });
  const shadows = new Mesh(new PlaneGeometry(6 * radius, 6 * radius), shade);
  [shadows.receiveShadow, shadows.visible] = [true, hasShadows];

  const group = new Group().add(grid, shadows);
  const onGrid = (value: number) => Math.round(value / cell) * cell;
  group.userData.cell = cell;
  // Just under what stands on it, so that the two do not flicker.
  group.position.set(onGrid(center.x), onGrid(center.y), height - radius / 1000);
  return group;
}

/** x red, y green and z blue, at the world's origin. */
export function worldAxes({ radius }: Sphere): Group {
  const arrows = [0xd1453b, 0x2e9b4f, 0x2f6fd0].map(
    (color, axis) => new ArrowHelper(new Vector3().setComponent(axis, 1), new Vector3(), radius / 4, color),
  );
  return new Group().add(...arrows);
}
