// A window on each trunnion and its guide, from a place that no real camera has.

import { Matrix4, Quaternion, Vector3 } from "three";
import type { Context } from "../context";
import { INCH } from "../figures";
import type { Eye } from "../screens";

/** In inches: how far off a window's eye is, how much it sees before and behind its latch, and how high above that. */
const [DISTANCE, DEPTH, HEIGHT] = [400, 9, 60];
const UP = new Vector3(0, 0, 1);

/** The payload whose trunnions are shown: the one in the arm, or else the one whose ID is entered, or the first. */
function chosen({ setup, telemetry }: Context): [string, number[][]] | undefined {
  const all = setup.trainer?.payloads ?? [];
  const held = all.find(([name]) => telemetry.number(`trainer/payloads/${name}/held`) > 0);
  return held ?? all[(telemetry.read("trainer/display/items")?.[3] ?? 0) - 1] ?? all[0];
}

export function trunnionEyes(context: Context): Eye[] {
  const { setup, telemetry } = context;
  const count = Math.max(0, ...(setup.trainer?.payloads ?? []).map(([, places]) => places.length));
  const vehicle = `${setup.trainer?.vehicle}/base`;
  return Array.from({ length: count }, (_, index) => {
    const place = () => {
      const places = (chosen(context)?.[1] ?? []).map((own) => new Vector3().fromArray(own));
      const own = places[index];
      const middle = places.reduce((sum, each) => sum.add(each), new Vector3()).divideScalar(places.length);
      return own && { own, aside: own.clone().sub(middle) };
    };
    const isOnSide = (aside: Vector3) => Math.abs(aside.y) > 10 * INCH;
    return {
      name: `latch ${index + 1}`,
      label: () => {
        const aside = place()?.aside;
        if (!aside) return undefined;
        const end = Math.abs(aside.x) < 10 * INCH ? "" : aside.x < 0 ? "fwd " : "aft ";
        return `${end}${isOnSide(aside) ? (aside.y < 0 ? "port" : "stbd") : end ? "" : "keel"}`;
      },
      aspect: 0.8,
      angle: 2 * Math.atan((0.5 * (HEIGHT + 10)) / DISTANCE),
      stereo: null,
      range: [(DISTANCE - DEPTH) * INCH, (DISTANCE + DEPTH) * INCH],
      pose: () => {
        const { own = new Vector3(), aside = new Vector3() } = place() ?? {};
        const target = own.clone().addScaledVector(UP, 0.5 * (HEIGHT - 10) * INCH);
        // All on the sides are seen from port, so that aft is to the right in each.
        const eye = target
          .clone()
          .addScaledVector(isOnSide(aside) ? new Vector3(0, -1, 0) : new Vector3(-1, 0, 0), DISTANCE * INCH);
        const turn = telemetry.rotation(vehicle);
        const facing = new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(eye, target, UP));
        return [eye.applyQuaternion(turn).add(telemetry.vector(`${vehicle}/position`)), turn.multiply(facing)];
      },
      contents: () => {
        const name = chosen(context)?.[0];
        const turn = telemetry
          .rotation(vehicle)
          .invert()
          .multiply(telemetry.rotation(String(name)));
        const pose = [...telemetry.vector(`trainer/payloads/${name}/offset`), ...turn];
        return `${name} ${pose.map((own) => Math.round(2000 * own))}`;
      },
    };
  });
}
