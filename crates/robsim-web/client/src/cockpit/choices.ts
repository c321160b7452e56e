// What the person has chosen. It outlives a reload of the file.

import type { Lighting } from "../viewer/surroundings";
import type { Stance } from "../viewer/viewer";

export interface Choices {
  /** The robot to fly: `null` to watch, and `undefined` before any choice. */
  seat: string | null | undefined;
  followsTask: boolean;
  axes: number | undefined;
  /** By `ROBOT/JOINT`. */
  goals: Map<string, number>;
  layers: Map<string, boolean>;
  /** The camera that fills the view, or "" for the free one. */
  camera: string;
  stereo: string;
  lighting: Lighting | undefined;
  stance: Stance | undefined;
  plots: string[] | undefined;
  tab: string;
}

export function firstChoices(): Choices {
  return {
    seat: undefined,
    followsTask: true,
    axes: undefined,
    goals: new Map(),
    layers: new Map(),
    camera: "",
    stereo: "mono",
    lighting: undefined,
    stance: undefined,
    plots: undefined,
    tab: "plots",
  };
}
