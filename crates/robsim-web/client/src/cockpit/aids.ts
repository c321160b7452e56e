// What is drawn to help a person: frames, inertias, the control axes, the goal and the predicted ghost.

import {
  BoxGeometry,
  ConeGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  SphereGeometry,
  Vector3,
} from "three";
import { Bodies, placed } from "../viewer/bodies";
import type { Moment } from "../viewer/scene";
import { armOf, type Context, seatOf } from "./context";
import { AXES } from "./hand";
import { controlAxes } from "./instruments";
import { AIDS } from "./screens";

function overlay(color: number, opacity: number): MeshBasicMaterial {
  return new MeshBasicMaterial({ color, opacity, transparent: true, depthTest: false, depthWrite: false });
}

function triad(length: number, opacity: number): Group {
  const shaft = new CylinderGeometry(0.02, 0.02, 0.8, 8).translate(0, 0.4, 0);
  const head = new ConeGeometry(0.065, 0.2, 12).translate(0, 0.9, 0);
  const arrows = [0xff5f56, 0x3ddc7a, 0x4d9bff].map((color, axis) => {
    const arrow = new Group().add(...[shaft, head].map((own) => new Mesh(own, overlay(color, opacity))));
    arrow.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), new Vector3().setComponent(axis, 1));
    arrow.scale.setScalar(length);
    return arrow;
  });
  return new Group().add(...arrows);
}

export function asAid<T extends Object3D>(object: T): T {
  object.traverse((part) => part.layers.set(AIDS));
  return object;
}

export class Aids {
  readonly root = new Group();
  readonly frames: Object3D[] = [];
  readonly inertias: Object3D[] = [];
  readonly ghost: Bodies;
  private readonly axes: Group;
  private readonly goal: Group;

  /** `size` is that of the scene. */
  constructor(
    private readonly context: Context,
    bodies: Bodies,
    size: number,
  ) {
    const { links, scene, arms } = context.setup;
    for (const { node, frame, inertia } of links) {
      const own = [placed(triad(size / 10, 1), frame)];
      this.frames.push(...own);
      if (inertia) {
        const box = new Mesh(new BoxGeometry(...inertia.size), overlay(0xffc857, 0.25));
        const center = new Mesh(new SphereGeometry(size / 110, 12, 8), overlay(0xffc857, 1));
        own.push(placed(new Group().add(box, center), inertia.pose));
        this.inertias.push(...own.slice(1));
      }
      bodies.frames[node]?.add(...own.map(asAid));
    }

    const moves: boolean[] = [];
    for (const { motion, parent } of scene) {
      const path = motion?.type === "turn" ? motion.angle : motion?.type === "slide" ? motion.distance : "";
      moves.push(arms.some(({ robot }) => path.startsWith(`${robot}/joints/`)) || moves[parent ?? -1] === true);
    }
    const glass = new MeshBasicMaterial({ color: 0x4dd0e1, opacity: 0.22, transparent: true, depthWrite: false });
    this.ghost = new Bodies(scene);
    for (const node of scene.keys()) {
      for (const mesh of this.ghost.meshesOf(node)) {
        Object.assign(mesh, { material: glass, visible: moves[node], castShadow: false });
      }
    }
    for (const { name, tool } of context.setup.robots.filter(({ name }) => arms.some(({ robot }) => robot === name))) {
      const link = links.find(({ node }) => scene[node]?.name === `${name}/${tool}`);
      if (link) this.ghost.frames[link.node]?.add(asAid(placed(triad(size / 9, 0.7), link.frame)));
    }
    [this.axes, this.goal] = [triad(size / 9, 1), triad(size / 9, 0.45)];
    this.goal.add(new Mesh(new SphereGeometry(size / 90, 12, 8), overlay(0xffffff, 0.7)));
    // The ghost shows in the cameras' pictures too, as it did on Langley's monitors.
    this.root.add(this.ghost.root, asAid(this.axes), asAid(this.goal));
  }

  /** It gives all that decides how they look. */
  move(axes: number): number[] {
    const { context } = this;
    const [arm, { telemetry, setup }] = [armOf(context), context];
    const predicted = new Map<string, number[]>(
      setup.arms.flatMap(({ robot, joints }) => {
        const all = telemetry.read(`${robot}/predicted`) ?? [];
        return joints.map(
          (joint, index) => [`${robot}/joints/${joint}/position`, all.slice(index, index + 1)] as const,
        );
      }),
    );
    const ahead: Moment = (path) => predicted.get(path) ?? telemetry.read(path);
    if (this.ghost.root.visible) this.ghost.move(ahead);
    this.axes.visible = arm !== undefined && arm.robot === seatOf(context) && axes < AXES.joints;
    this.goal.visible = telemetry.number(`${arm?.robot}/guidance/miss`) > 0;
    if (!arm) return [];

    const { robot } = arm;
    const [subject, goal] = [`${robot}/guidance/subject`, `${robot}/guidance/goal`];
    const reference = telemetry.vector(`${robot}/controls/reference`).applyQuaternion(telemetry.rotation(subject));
    this.axes.position.copy(reference.add(telemetry.vector(`${subject}/position`)));
    this.axes.quaternion.copy(controlAxes(context, arm, axes));
    this.goal.position.copy(telemetry.vector(`${goal}/position`));
    this.goal.quaternion.copy(telemetry.rotation(goal));
    const poses = [this.axes, this.goal].flatMap(({ visible, position, quaternion }) =>
      visible ? [...position, ...quaternion] : [0],
    );
    return this.ghost.root.visible ? poses.concat(...predicted.values()) : poses;
  }
}
