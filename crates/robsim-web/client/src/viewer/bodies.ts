// The scene's nodes as three.js objects that signals move.

import { Group, Mesh, type Object3D, Vector3 } from "three";
import type { Moment, Motion, Pose, SceneNode } from "./scene";
import { Solids } from "./solids";

export class Bodies {
  readonly root = new Group();
  /** One for each node. */
  readonly frames: Object3D[] = [];
  private readonly moving: [Object3D, Motion][] = [];
  private readonly meshes: Mesh[] = [];

  constructor(nodes: readonly SceneNode[], isFine = true) {
    const { frames } = this;
    const solids = new Solids(isFine);
    for (const node of nodes) {
      const frame = new Group();
      const parent = node.parent === null ? undefined : frames[node.parent];
      (parent ?? this.root).add(placed(new Group(), node.pose).add(frame));
      frames.push(frame);
      if (node.motion) this.moving.push([frame, node.motion]);
      for (const mesh of node.shapes.map((drawn) => placed(solids.meshOf(drawn), drawn.pose))) {
        frame.add(mesh);
        this.meshes.push(mesh);
      }
    }
  }

  meshesOf(node: number): Mesh[] {
    return this.frames[node]?.children.filter((child) => child instanceof Mesh) ?? [];
  }

  showWires(wireframe: boolean): void {
    for (const material of this.meshes.flatMap((mesh) => mesh.material)) Object.assign(material, { wireframe });
  }

  /** A node whose signals are missing stays where it is. */
  move(moment: Moment): void {
    const axis = new Vector3();
    for (const [frame, motion] of this.moving) {
      if (motion.type === "turn") {
        const angle = moment(motion.angle)?.[0];
        if (angle !== undefined) frame.quaternion.setFromAxisAngle(axis.fromArray(motion.axis), angle);
      } else if (motion.type === "slide") {
        const distance = moment(motion.distance)?.[0];
        if (distance !== undefined) frame.position.fromArray(motion.axis).multiplyScalar(distance);
      } else if (motion.type === "scaled") {
        const [x = 0, y = 0, z = 0, roll = 0, pitch = 0, yaw = 0, ...radii] = moment(motion.figures) ?? [];
        frame.visible = radii.some((own) => own > 0);
        frame.position.set(x, y, z);
        frame.rotation.set(roll, pitch, yaw, "ZYX");
        frame.scale.fromArray(radii).max(new Vector3().setScalar(1e-3));
      } else {
        const position = motion.position === null ? undefined : moment(motion.position);
        const quaternion = moment(motion.quaternion);
        if (position) frame.position.fromArray(position);
        // A guest that has not yet come, or has gone, has no attitude.
        if (quaternion) frame.visible = quaternion.some((own) => own !== 0);
        if (quaternion) frame.quaternion.fromArray(quaternion).normalize();
      }
    }
  }

  /** The corners of a box around each shape, in the world, as they are now. */
  corners(withScaled = true): Vector3[] {
    this.root.updateMatrixWorld();
    const scaled = new Set(this.moving.filter(([, motion]) => motion.type === "scaled").map(([frame]) => frame));
    const meshes = this.meshes.filter(({ parent }) => withScaled || !parent || !scaled.has(parent));
    return meshes.flatMap(({ geometry, matrixWorld, parent }) => {
      if (!geometry.boundingBox || parent?.visible === false) return [];
      const { min, max } = geometry.boundingBox;
      return Array.from({ length: 8 }, (_, bits) =>
        new Vector3((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z).applyMatrix4(
          matrixWorld,
        ),
      );
    });
  }
}

export function placed<T extends Object3D>(object: T, pose: Pose): T {
  object.position.fromArray(pose);
  object.quaternion.fromArray(pose, 3);
  return object;
}
