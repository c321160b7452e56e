// The signals as they have come down the link, and their recent past.

import { Quaternion, Vector3 } from "three";
import type { Moment } from "../viewer/scene";
import type { SignalInfo } from "./messages";

export interface Frame {
  /** The simulation's time, and the earlier one that the numbers are of. */
  now: number;
  time: number;
  row: Float32Array;
}

export const PAST_SECONDS = 20;
const PAST_FRAMES = 1000;

export class Telemetry {
  frame: Frame = { now: 0, time: 0, row: new Float32Array() };
  readonly past: Frame[] = [];
  readonly signals: ReadonlyMap<string, SignalInfo>;

  constructor(signals: readonly SignalInfo[]) {
    this.signals = new Map(signals.map((signal) => [signal.path, signal]));
  }

  take(frame: Frame): void {
    this.frame = frame;
    while ((this.past.at(-1)?.time ?? -1) > frame.time) this.past.pop();
    if (frame.time - (this.past.at(-1)?.time ?? -1) > (0.95 * PAST_SECONDS) / PAST_FRAMES) this.past.push(frame);
    while ((this.past[0]?.time ?? frame.time) < frame.time - PAST_SECONDS) this.past.shift();
  }

  readonly read: Moment = (path) => {
    const signal = this.signals.get(path);
    if (!signal || signal.start >= this.frame.row.length) return undefined;
    return Array.from(this.frame.row.subarray(signal.start, signal.start + signal.components.length));
  };

  number(path: string, otherwise = 0): number {
    return this.read(path)?.[0] ?? otherwise;
  }

  vector(path: string, first = 0): Vector3 {
    const numbers = this.read(path);
    return numbers ? new Vector3().fromArray(numbers, first) : new Vector3();
  }

  /** Of the frame whose signals start with `stem`. */
  rotation(stem: string): Quaternion {
    return new Quaternion().fromArray(this.read(`${stem}/quaternion`) ?? [0, 0, 0, 1]).normalize();
  }
}
