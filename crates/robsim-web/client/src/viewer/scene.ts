// What a viewer is told. The types mirror `manifest/scene.rs` in robsim-scenario.

export type Triple = [number, number, number];

/** A position, and a quaternion as x, y, z, w. */
export type Pose = [...Triple, number, number, number, number];

export type Motion =
  | { type: "turn"; axis: Triple; angle: string }
  | { type: "slide"; axis: Triple; distance: string }
  | { type: "free"; position: string | null; quaternion: string }
  | { type: "scaled"; figures: string };

/** Centred on its origin. Round solids lie along z. */
export type Solid =
  | { type: "box"; size: Triple }
  | { type: "cylinder" | "capsule"; radius: number; length: number }
  | { type: "sphere"; radius: number }
  | { type: "ellipsoid"; radii: Triple }
  | { type: "mesh"; id: number; scale: Triple; surface: Surface | null };

export type Paint = [...Triple, number] | null;

/** Only the first mesh with each `id` carries this. `manifest/surface.rs` explains its numbers. */
export interface Surface {
  origin: Triple;
  grain: number;
  vertices: string;
  triangles: string;
  colors: [number, Paint][];
}

export interface Drawn {
  solid: Solid;
  pose: Pose;
  color: Paint;
}

/** A frame. Its pose in its parent's is `pose`, and then its `motion`. */
export interface SceneNode {
  name: string;
  parent: number | null;
  pose: Pose;
  motion: Motion | null;
  shapes: Drawn[];
}

/** The numbers of a signal at one moment, in SI units, whether they come from a recording or from a live run. */
export type Moment = (path: string) => readonly number[] | undefined;
