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
  /** By camera: pan and tilt in degrees, and the logarithm of its zoom. */
  aims: Record<string, number[]>;
  /** The robots and objects that are not drawn. */
  hidden: string[];
  plots: string[] | undefined;
  tab: string | undefined;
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
    aims: {},
    hidden: [],
    tab: undefined,
  };
}
