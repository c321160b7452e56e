// Bars for the way to the goal, and for the force and the torque on the tool.

import { Quaternion, type Vector3 } from "three";
import { element, make, setText } from "../dom";
import { armOf, type Context, type Panel } from "./context";
import { DEGREES, fixed } from "./figures";
import { AXES, type Hand } from "./hand";
import type { FlownArm } from "./messages";

/** From a camera's own axes to forward, left and up. */
const CAMERA_AHEAD = new Quaternion(0.5, -0.5, 0.5, 0.5);

/** The axes, in the world, that the hand controllers work in. */
export function controlAxes({ telemetry }: Context, { robot, camera }: FlownArm, axes: number): Quaternion {
  const [base, tool] = [telemetry.rotation(`${robot}/base`), telemetry.rotation(`${robot}/tool`)];
  if (axes === AXES.camera && camera !== null) return telemetry.rotation(camera).multiply(CAMERA_AHEAD);
  if (axes === AXES.tool || axes === AXES.camera) return tool;
  return axes === AXES.task ? telemetry.rotation(`${robot}/guidance/goal`) : base;
}

/** Six bars that grow from their middles, as the root of their values, so that small ones show. */
class Bars {
  private readonly rows: [HTMLElement, HTMLElement][];

  constructor(host: HTMLElement, names: readonly string[]) {
    this.rows = names.map((name, index) => {
      const [fill, readout] = [make("i", { className: `axis${index % 3}` }), make("output")];
      host.append(make("span", { textContent: name }), make("div", { className: "bar" }, fill), readout);
      return [fill, readout];
    });
  }

  /** `full` fills a bar. */
  show(half: number, vector: Vector3, full: number, write: (value: number) => string): void {
    for (const [axis, [fill, readout]] of this.rows.slice(3 * half, 3 * half + 3).entries()) {
      const value = vector.getComponent(axis);
      fill.style.transform = `scaleX(${fixed(Math.sign(value) * Math.min(1, Math.sqrt(Math.abs(value) / full)), 2)})`;
      setText(readout, write(value));
    }
  }
}

export class Instruments implements Panel {
  private readonly guidance: HTMLElement;
  private readonly force: HTMLElement;
  private readonly way: Bars;
  private readonly loads: Bars;
  /** What fills a bar of force and of torque. They grow to hold the greatest so far. */
  private readonly full = [20, 2];

  constructor(
    private readonly context: Context,
    private readonly hand: Hand,
  ) {
    [this.guidance, this.force] = [element(context.page, "#guidance"), element(context.page, "#force")];
    this.way = new Bars(element(this.guidance, ".bars"), ["Forward", "Left", "Up", "Roll", "Pitch", "Yaw"]);
    this.loads = new Bars(element(this.force, ".bars"), ["Fx", "Fy", "Fz", "Tx", "Ty", "Tz"]);
  }

  update(): void {
    const { context, guidance, force } = this;
    const [arm, telemetry] = [armOf(context), context.telemetry];
    const miss = telemetry.number(`${arm?.robot}/guidance/miss`);
    [guidance.hidden, force.hidden] = [miss === 0, !arm];
    if (!arm) return;
    const fromWorld = controlAxes(context, arm, this.hand.axes).invert();
    const fromBase = fromWorld.clone().multiply(telemetry.rotation(`${arm.robot}/base`));
    const way = (part: string) => telemetry.vector(`${arm.robot}/guidance/${part}`).applyQuaternion(fromBase);
    this.way.show(0, way("shift"), 0.3, (value) => `${fixed(1000 * value, 1)} mm`);
    this.way.show(1, way("turn"), 0.5, (value) => `${fixed(DEGREES * value, 1)}°`);
    guidance.classList.toggle("there", miss <= 1);
    setText(element(guidance, ".note"), miss <= 1 ? "there" : "");

    // With no sensor on the wrist, the truth stands in: all that touches the arm.
    const touches = context.setup.contacts.filter(([path]) => path.startsWith(`${arm.robot}/`));
    const tool = telemetry.vector(`${arm.robot}/tool/position`);
    const [push, twist] = [0, 3].map((first) => telemetry.vector(`${arm.robot}/tool/force`, first)) as [
      Vector3,
      Vector3,
    ];
    for (const [wrench, point] of arm.has_force ? [] : touches) {
      push.add(telemetry.vector(wrench));
      twist.add(telemetry.vector(point).sub(tool).cross(telemetry.vector(wrench)));
    }
    for (const [half, load] of [push, twist].entries()) {
      const full = Math.max(this.full[half] ?? 1, load.length());
      this.full[half] = full;
      this.loads.show(half, load.applyQuaternion(fromWorld), full, (value) =>
        half === 0 ? `${fixed(value, 1)} N` : `${fixed(value, 2)} N·m`,
      );
    }
    const strain = telemetry.vector(`${arm.robot}/tool/strain`).length();
    const source = arm.has_force ? `${arm.robot}'s sensor` : `contacts of ${arm.robot}`;
    setText(element(force, ".note"), strain > 0 ? `strain ${fixed(strain, 1)} N` : source);
  }
}
