// What the server and the cockpit tell each other. The types mirror `protocol.rs` and `setup.rs` in robsim-live.

import type { Pose, SceneNode, Triple } from "../viewer/scene";
import type { Lighting } from "../viewer/surroundings";

export interface SignalInfo {
  path: string;
  start: number;
  components: { name: string; unit: string }[];
}

export interface JointInfo {
  name: string;
  slides: boolean;
  limits: [number, number] | null;
  /** Whether its command can be written. */
  isFree: boolean;
}

export interface FlownArm {
  robot: string;
  joints: string[];
  has_force: boolean;
  camera: string | null;
}

export interface CameraInfo {
  name: string;
  /** From top to bottom, in radians. */
  angle: number;
  aspect: number;
  stereo: number | null;
}

/** A link's frame in its node, and the box that has its mass and inertia. */
export interface LinkInfo {
  node: number;
  frame: Pose;
  inertia: { pose: Pose; size: Triple } | null;
}

export interface Spot {
  x: number;
  y: number;
}

/** Square cells, row by row from the south-west corner. */
export interface Grid {
  origin: Spot;
  cell: number;
  columns: number;
  rows: number;
}

export interface Fleet {
  vehicles: { name: string; steering: string; radius: number; has_head: boolean; autonomy: string | null }[];
  ground: { grid: Grid; closed: [Spot, Spot][] } | null;
}

export interface NodeStatus {
  path: string;
  command: string;
  state: string;
  is_direct: boolean;
}

/** What the vehicles know, and where they mean to go. */
export interface MapNews {
  type: "map";
  /** A digit for each cell: unknown, free, searched, an obstacle, or driven over. */
  sheets: { grid: Grid; marks: string }[];
  victims: [number, number][];
  intents: Record<string, [number, number][]>;
}

export interface Setup {
  type: "setup";
  title: string;
  step: number;
  /** The names of the task's steps, each once. */
  plan: string[];
  /** Whether there is nothing to do but to look at a robot. */
  isIdle: boolean;
  hasExecutive: boolean;
  hasGravity: boolean;
  scene: SceneNode[];
  signals: SignalInfo[];
  robots: { name: string; tool: string; joints: JointInfo[] }[];
  arms: FlownArm[];
  /** The vehicles are among them. */
  flyers: string[];
  fleet: Fleet | null;
  /** Each payload with the places of its latches, in the vehicle's frame. */
  trainer: { vehicle: string; arms: string[]; payloads: [string, Triple[]][]; sequences: number[] } | null;
  link: { delays: [number, number]; jitter: number; loss: number; rate: number } | null;
  cameras: CameraInfo[];
  light: Lighting;
  links: LinkInfo[];
  bodies: string[];
  contacts: [string, string][];
  warnings: string[];
}

export interface Step {
  name: string;
  robot: string | null;
  start: number;
  end: number;
  outcome: "done" | "failed" | "stopped" | "skipped" | "unfinished";
  cause?: string;
  prompt?: string;
}

export interface Decision {
  time: number;
  kind: string;
  text: string;
  steps: { action: string; outcome: string }[];
}

export interface BlockInfo {
  name: string;
  /** Zero for every step, and null for once. */
  period: number | null;
  /** Each the first place in the row and a count. */
  inputs: [number, number][];
  outputs: [number, number][];
}

export interface Status {
  type: "status";
  /** It changes whenever the run jumps. */
  epoch: number;
  phase: "running" | "paused" | "rewinding" | "reporting" | "stopped";
  time: number;
  speed: number;
  achieved: number;
  people: number;
  seats: Record<string, number>;
  steps: Step[];
  /** How many came before `steps`. */
  earlierSteps: number;
  nodes: NodeStatus[];
  /** The executive's last few. */
  decisions: Decision[] | null;
  awaitsApproval: boolean;
  verdict: { passed: boolean; failures: string[] } | null;
  hasReport: boolean;
  /** Why the file, as it is now, does not load. */
  fault: string | null;
  timing: { lateness: Triple; overruns: number; ticks: number; blocks: Triple[] };
}

export type News =
  | Setup
  | Status
  | MapNews
  | { type: "hello"; you: number }
  | { type: "blocks"; blocks: BlockInfo[] }
  | { type: "answer"; text: string; isError: boolean };

export type Request =
  | { type: "seen"; frames: number }
  | { type: "run"; on: boolean }
  | { type: "step"; count: number }
  | { type: "speed"; times: number }
  | { type: "reset" }
  | { type: "rewind"; time: number }
  | { type: "sit"; robot: string | null }
  | { type: "fly"; epoch: number; axes: number; rates: number[]; joints: number[] }
  | { type: "takeOver"; on: boolean }
  | { type: "proceed" }
  | { type: "reference"; point: number[] }
  | { type: "write"; path: string; values: number[] }
  | { type: "do"; steps: string }
  | { type: "command"; node: string; text: string }
  | { type: "say"; text: string };

export type Send = (request: Request) => void;
