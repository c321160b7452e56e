// The lines on a wrist camera's picture. They lie where the target does when the end effector is on its fixture.

import { BufferGeometry, LineBasicMaterial, LineSegments, Vector3 } from "three";
import { type Bodies, placed } from "../../viewer/bodies";
import type { Context } from "../context";
import { INCH } from "../figures";
import { OVERLAY } from "../screens";

/** In inches from the end effector's tip: the target's face, and its middle. */
const [AHEAD, ABOVE] = [1, 11.25];

export function addOverlays({ setup }: Context, bodies: Bodies): void {
  const corner = (across: number, up: number) => [
    [across, 0.4 * up],
    [across, up],
    [across, up],
    [0.75 * across, up],
  ];
  const cross = [
    [-9, 0],
    [-1.8, 0],
    [1.8, 0],
    [9, 0],
    [0, -6],
    [0, -1.8],
    [0, 1.8],
    [0, 6],
    [-0.4, 0],
    [0.4, 0],
    [0, -0.4],
    [0, 0.4],
  ];
  const lines = [...cross, ...[-6, 6].flatMap((across) => [-2.5, 2.5].flatMap((up) => corner(across, up)))];
  const points = lines.map(([across = 0, up = 0]) => new Vector3(AHEAD, across, -ABOVE - up).multiplyScalar(INCH));
  const material = new LineBasicMaterial({ color: 0x39ff6a, depthTest: false, transparent: true });
  for (const { name, tool } of setup.robots.filter((robot) => setup.trainer?.arms.includes(robot.name))) {
    const link = setup.links.find(({ node }) => setup.scene[node]?.name === `${name}/${tool}`);
    const overlay = new LineSegments(new BufferGeometry().setFromPoints(points), material);
    overlay.layers.set(OVERLAY);
    if (link) bodies.frames[link.node]?.add(placed(overlay, link.frame));
  }
}
