// The one time that the slider, the plots and the 3D view share.

import type { Recorded } from "./recorded";

export class Playhead {
  time: number;
  speed = 1;
  private request: number | undefined;
  private readonly listeners: (() => void)[] = [];

  constructor(readonly recorded: Recorded) {
    this.time = recorded.start;
  }

  get isPlaying(): boolean {
    return this.request !== undefined;
  }

  /** Calls `listener` now, and after every change. */
  watch(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  /** Stops on a recorded row, so that what is read there is a true value and no interpolation. */
  seek(time: number, offsetInRows = 0): void {
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.request = undefined;
    this.moveTo(this.recorded.rowTime(time, offsetInRows));
  }

  togglePlaying(): void {
    if (this.isPlaying) {
      this.seek(this.time);
    } else {
      this.request = requestAnimationFrame((now) => this.advance(now, now));
      this.moveTo(this.time < this.recorded.end ? this.time : this.recorded.start);
    }
  }

  private advance(before: number, now: number): void {
    // A hidden tab gets no frames, and should not skip ahead when it is shown again.
    const time = this.time + this.speed * Math.min((now - before) / 1000, 0.5);
    if (time >= this.recorded.end) {
      this.seek(time);
    } else {
      this.request = requestAnimationFrame((next) => this.advance(now, next));
      this.moveTo(time);
    }
  }

  private moveTo(time: number): void {
    this.time = time;
    for (const listener of this.listeners) listener();
  }
}
