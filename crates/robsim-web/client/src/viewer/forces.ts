// Arrows for the forces of contact. They are drawn over the shapes, since they start between them.

import { ConeGeometry, CylinderGeometry, Group, Mesh, MeshBasicMaterial, Vector3 } from "three";
import type { Moment } from "./scene";

/** The signals of a body's wrench, and of the point at which that acts. */
export type ContactPaths = readonly [string, string];

const ALONG = new Vector3(0, 1, 0);

export class Forces {
  readonly root = new Group();
  private readonly arrows: [Group, ContactPaths][];
  /** Of an arrow for one newton. Lengths go as the root of the force, so that light touches show beside heavy ones. */
  private unitLength = 0;
  private longest = 0;

  constructor(contacts: readonly ContactPaths[]) {
    const material = new MeshBasicMaterial({ color: 0xe0101c, depthTest: false, transparent: true });
    const shaft = new CylinderGeometry(0.025, 0.025, 0.75, 12).translate(0, 0.375, 0);
    const head = new ConeGeometry(0.08, 0.25, 16).translate(0, 0.875, 0);
    this.arrows = contacts.map((paths) => [
      new Group().add(new Mesh(shaft, material), new Mesh(head, material)),
      paths,
    ]);
    for (const [arrow] of this.arrows) this.root.add(arrow);
  }

  /** Gives the usual greatest force in `moments` an arrow of this `length`. */
  fit(moments: readonly Moment[], length: number): void {
    const greatest = (moment: Moment) => Math.max(0, ...this.arrows.map(([, [path]]) => vector(moment, path).length()));
    const sizes = moments.map(greatest).filter((size) => size > 0);
    this.longest = 2.5 * length;
    this.unitLength = length / Math.sqrt(sizes.sort((a, b) => a - b)[Math.floor(0.8 * sizes.length)] ?? 100);
  }

  move(moment: Moment): void {
    for (const [arrow, [wrench, point]] of this.arrows) {
      const force = vector(moment, wrench);
      arrow.visible = force.length() > 1e-6;
      arrow.scale.setScalar(Math.min(this.unitLength * Math.sqrt(force.length()), this.longest));
      arrow.position.copy(vector(moment, point));
      arrow.quaternion.setFromUnitVectors(ALONG, force.normalize());
    }
  }
}

function vector(moment: Moment, path: string): Vector3 {
  return new Vector3().fromArray(moment(path) ?? [0, 0, 0]);
}
