// A slider for each joint. It shows where the joint is, and sends it elsewhere.

import { element, make, setText } from "../dom";
import { type Context, type Panel, seatOf } from "./context";
import { DEGREES, fixed } from "./figures";
import { AXES, type Hand } from "./hand";
import type { JointInfo } from "./messages";

interface Row {
  robot: string;
  joint: JointInfo;
  isFlown: boolean;
  slider: HTMLInputElement;
  readout: HTMLElement;
}

export class Joints implements Panel {
  private readonly rows: Row[] = [];
  private dragged: HTMLInputElement | undefined;

  constructor(
    private readonly context: Context,
    private readonly hand: Hand,
  ) {
    const { page, setup, signal } = context;
    const panel = element<HTMLDetailsElement>(page, "#joints");
    const isVehicle = (robot: string) => setup.fleet?.vehicles.some(({ name }) => name === robot);
    const robots = setup.robots.filter(({ name, joints }) => joints.length > 0 && !isVehicle(name));
    [panel.hidden, panel.open] = [robots.length === 0 || setup.trainer !== null, setup.isIdle];
    if (setup.isIdle) panel.parentElement?.prepend(panel);
    for (const { name, joints } of robots) {
      if (robots.length > 1) panel.append(make("h3", { textContent: name }));
      panel.append(...joints.map((joint) => this.add(name, joint)));
    }
    addEventListener("pointerup", () => Object.assign(this, { dragged: undefined }), { signal });
  }

  update(): void {
    const { telemetry, choices } = this.context;
    const seat = seatOf(this.context);
    for (const { robot, joint, isFlown, slider, readout } of this.rows) {
      const position = telemetry.number(`${robot}/joints/${joint.name}/position`);
      const goal = isFlown
        ? choices.goals.get(`${robot}/${joint.name}`)
        : telemetry.read(`${robot}/joints/${joint.name}/command/position`)?.[0];
      slider.disabled = isFlown ? robot !== seat : !joint.isFree;
      if (slider !== this.dragged) slider.valueAsNumber = (slider.disabled ? undefined : goal) ?? position;
      setText(readout, joint.slides ? `${fixed(1000 * position, 1)} mm` : `${fixed(DEGREES * position, 1)}°`);
    }
  }

  private add(robot: string, joint: JointInfo): HTMLElement {
    const { setup, choices, send } = this.context;
    const [min, max] = (joint.limits ?? (joint.slides ? [-1, 1] : [-Math.PI, Math.PI])).map(String);
    const slider = make("input", { type: "range", min, max, step: "any" });
    const isFlown = !joint.isFree && setup.arms.some((arm) => arm.robot === robot && arm.joints.includes(joint.name));
    slider.addEventListener("pointerdown", () => Object.assign(this, { dragged: slider }));
    slider.addEventListener("input", () => {
      const path = `${robot}/joints/${joint.name}/command/position`;
      if (!isFlown) return send({ type: "write", path, values: [slider.valueAsNumber] });
      this.hand.choose(AXES.goals);
      choices.goals.set(`${robot}/${joint.name}`, slider.valueAsNumber);
      this.hand.send();
    });
    const readout = make("output");
    this.rows.push({ robot, joint, isFlown, slider, readout });
    const name = make("span", { textContent: joint.name, title: joint.name });
    return make("label", { className: "joint" }, name, slider, readout);
  }
}
