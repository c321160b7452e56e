// Where the camera first stands.

import { type PerspectiveCamera, type Sphere, Vector3 } from "three";

export const UP = new Vector3(0, 0, 1);
export const TOWARDS_CAMERA = new Vector3(1, -0.4, 0.55).normalize();
/** Steep enough to see over the walls of a maze. */
export const ABOVE_ARENA = new Vector3(-0.1, -0.55, 1).normalize();
const SHARE_OF_VIEW = 0.88;

/** What to look at, and from how far, so that `points` fill the middle of the picture. */
export function vantage(
  points: readonly Vector3[],
  { center, radius }: Sphere,
  { fov, aspect }: PerspectiveCamera,
  towardsCamera: Vector3,
): { target: Vector3; distance: number } {
  const right = new Vector3().crossVectors(UP, towardsCamera).normalize();
  const above = new Vector3().crossVectors(towardsCamera, right);
  const offsets = points.map((point) => point.clone().sub(center));
  const upwardSlope = SHARE_OF_VIEW * Math.tan((fov * Math.PI) / 360);
  const target = center.clone();
  let distance = radius;
  for (const [axis, slope] of [
    [right, upwardSlope * aspect],
    [above, upwardSlope],
  ] as const) {
    // Each side of the view is a plane, pushed in until it touches a point. The camera is where two of them meet.
    const reach = (sign: number) =>
      offsets.reduce(
        (most, point) => Math.max(most, sign * point.dot(axis) + slope * point.dot(towardsCamera)),
        -radius,
      );
    const [one, other] = [reach(1), reach(-1)];
    target.addScaledVector(axis, (one - other) / 2);
    distance = Math.max(distance, (one + other) / (2 * slope));
  }
  return { target, distance };
}
