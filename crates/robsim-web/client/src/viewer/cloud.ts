// Coloured cubes at points in the world, of which any can be left out.

import {
  BoxGeometry,
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshLambertMaterial,
  SphereGeometry,
  type Vector3,
} from "three";

export class Cloud {
  readonly root = new Group();
  private readonly cubes: InstancedMesh;

  constructor(
    private readonly points: readonly Vector3[],
    side: number,
  ) {
    this.cubes = new InstancedMesh(new BoxGeometry(side, side, side), new MeshLambertMaterial(), points.length);
    this.cubes.frustumCulled = false;
    this.root.add(this.cubes);
  }

  /** A point with no colour is left out. */
  paint(colorOf: (index: number, point: Vector3) => string | undefined): void {
    const [matrix, color] = [new Matrix4(), new Color()];
    let count = 0;
    for (const [index, point] of this.points.entries()) {
      const name = colorOf(index, point);
      if (name === undefined) continue;
      this.cubes.setMatrixAt(count, matrix.setPosition(point));
      this.cubes.setColorAt(count, color.set(name));
      count += 1;
    }
    this.cubes.count = count;
    this.cubes.instanceMatrix.needsUpdate = true;
    if (this.cubes.instanceColor) this.cubes.instanceColor.needsUpdate = true;
  }

  /** It shows through all else. */
  addBall(point: Vector3, radius: number, color: string): void {
    const material = new MeshLambertMaterial({ color, depthTest: false, transparent: true });
    const ball = new Mesh(new SphereGeometry(radius), material);
    ball.position.copy(point);
    this.root.add(ball);
  }
}
