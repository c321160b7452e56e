// The rows that a report carries, and values between them.

import type { ContactPaths } from "../viewer/forces";
import type { Moment, SceneNode } from "../viewer/scene";

export interface Step {
  name: string;
  start: number;
  end: number;
  /** Steps that go on side by side have lanes of their own. */
  lane: number;
  /** Of a failure. */
  cause: string | null;
}

/** `report/replay.rs` writes this. */
export interface ReportData {
  scene: SceneNode[];
  hasGravity: boolean;
  hasArena: boolean;
  tools: string[];
  contacts: ContactPaths[];
  steps: Step[];
  times: number[];
  /** Each has a value for every time, or a single one if it never changes. */
  columns: number[][];
  signals: Record<string, number[]>;
}

export class Recorded {
  readonly start: number;
  readonly end: number;

  constructor(private readonly data: ReportData) {
    this.start = data.times[0] ?? 0;
    this.end = data.times.at(-1) ?? 0;
  }

  /** The time of the row nearest to `time`, or of one that is `offset` rows from that. */
  rowTime(time: number, offset = 0): number {
    const [row, share] = this.locate(time);
    return this.data.times[Math.max(0, row + Math.round(share) + offset)] ?? this.end;
  }

  /** The value of any column at `time`. */
  columnsAt(time: number): (column: number) => number {
    const [row, share] = this.locate(time);
    return (column) => {
      const values = this.data.columns[column] ?? [];
      const before = values[row] ?? values[0] ?? 0;
      return before + share * ((values[row + 1] ?? before) - before);
    };
  }

  momentAt(time: number): Moment {
    const valueIn = this.columnsAt(time);
    return (path) => this.data.signals[path]?.map(valueIn);
  }

  /** Moments from the first row to the last, about `most` of them if there are more rows. */
  moments(most = Number.POSITIVE_INFINITY): Moment[] {
    const { times } = this.data;
    const stride = Math.max(1, Math.ceil(times.length / most));
    return times.filter((_, row) => row % stride === 0 || row === times.length - 1).map((time) => this.momentAt(time));
  }

  /** The last row that is not after `time`, and how far `time` is on the way to the next. */
  private locate(time: number): [number, number] {
    const { times } = this.data;
    let [low, high] = [0, times.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((times[middle] ?? 0) <= time) low = middle;
      else high = middle - 1;
    }
    const [before = 0, after = before] = [times[low], times[low + 1]];
    return [low, after > before ? Math.max(0, (time - before) / (after - before)) : 0];
  }
}
