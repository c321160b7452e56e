// The hand controllers on the screen. They spring back when they are let go.

import { element } from "../dom";

export class Sticks {
  private readonly own = [0, 0, 0, 0, 0, 0];
  /** Each knob, with the axes that leftwards and upwards are. */
  private readonly knobs: [HTMLElement, (Axis | undefined)[]][] = [];

  constructor(panel: HTMLElement, changed: () => void) {
    for (const stick of panel.querySelectorAll<HTMLElement>(".stick")) {
      const axes = [stick.dataset.left, stick.dataset.up].map(axisOf);
      const move = (event?: PointerEvent) => {
        const { left, top, width, height } = stick.getBoundingClientRect();
        const pushes = event ? [(left - event.clientX) / width, (top - event.clientY) / height] : [-0.5, -0.5];
        for (const [index, axis] of axes.entries()) {
          const push = Math.max(-1, Math.min(1, 2.4 * ((pushes[index] ?? 0) + 0.5)));
          if (axis) this.own[axis.index] = axis.sign * push * Math.abs(push) + 0;
        }
        changed();
      };
      stick.addEventListener("pointerdown", (event) => {
        stick.setPointerCapture(event.pointerId);
        move(event);
      });
      stick.addEventListener("pointermove", (event) => stick.hasPointerCapture(event.pointerId) && move(event));
      stick.addEventListener("lostpointercapture", () => move());
      this.knobs.push([element(stick, ".knob"), axes]);
    }
  }

  rates(): number[] {
    return this.own;
  }

  /** The knobs follow all controllers together. */
  show(rates: readonly number[]): void {
    for (const [knob, axes] of this.knobs) {
      const pushes = axes.map((axis) => (axis ? axis.sign * (rates[axis.index] ?? 0) : 0));
      const [left, top] = pushes.map((push) => `${50 - 36 * Math.sign(push) * Math.sqrt(Math.abs(push))}%`);
      Object.assign(knob.style, { left, top });
    }
  }
}

interface Axis {
  index: number;
  sign: number;
}

function axisOf(text: string | undefined): Axis | undefined {
  return text === undefined ? undefined : { index: Math.abs(Number(text)), sign: text.startsWith("-") ? -1 : 1 };
}
