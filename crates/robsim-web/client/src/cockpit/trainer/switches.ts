// The trainer's signals, as the panel's parts read and set them.

import type { Context } from "../context";

export class Switches {
  /** The hand that holds the DRIVE switch: −1, 0 or 1. */
  drive = 0;
  private presses = 0;

  constructor(private readonly context: Context) {}

  read(path: string): number {
    return this.context.telemetry.number(`trainer/${path}`);
  }

  readAll(path: string): readonly number[] {
    return this.context.telemetry.read(`trainer/${path}`) ?? [];
  }

  set(control: string, ...values: number[]): void {
    this.context.send({ type: "write", path: `trainer/controls/${control}`, values });
  }

  /** Any change is a press. */
  press(control: string): void {
    this.presses = Math.max(this.presses, this.read(`controls/${control}`)) + 1;
    this.set(control, this.presses);
  }

  toggle(control: string): void {
    this.set(control, Number(this.read(`controls/${control}`) === 0));
  }

  /** The selected arm's name and joints. */
  arm(): { name: string; joints: string[] } {
    const { trainer, robots } = this.context.setup;
    const name = trainer?.arms[this.read("controls/arm") - 1] ?? trainer?.arms[0] ?? "";
    return { name, joints: robots.find((robot) => robot.name === name)?.joints.map((joint) => joint.name) ?? [] };
  }
}
