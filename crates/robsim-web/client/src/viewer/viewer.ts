// A 3D view of a scene, z up. It knows nothing of recordings or of time: it shows the moment that it is given.

import { Box3, type Group, PerspectiveCamera, Scene, Sphere, Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { Bodies } from "./bodies";
import { type ContactPaths, Forces } from "./forces";
import type { Moment, SceneNode } from "./scene";
import { floor, lights, worldAxes } from "./surroundings";
import { TOWARDS_CAMERA, UP, vantage } from "./vantage";

export class Viewer {
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera(24);
  private readonly controls: OrbitControls;
  private readonly bodies: Bodies;
  private forces = new Forces([]);
  private surroundings: Group[] = [];
  private keptInView: Vector3[] = [];
  private readonly extent = new Sphere(new Vector3(), 1);
  private isMovedByUser = false;
  private isDrawPending = false;

  /** Fills `host`, or gives `undefined` if the browser has no WebGL. Call `frame` next. */
  static create(host: HTMLElement, nodes: readonly SceneNode[], hasFloor: boolean): Viewer | undefined {
    const canvas = document.createElement("canvas");
    // The kept buffer is what gets printed.
    const context = canvas.getContext("webgl2", { antialias: true, preserveDrawingBuffer: true });
    if (!context) return undefined;
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", "3D view of the scene");
    host.append(canvas);
    return new Viewer(new WebGLRenderer({ canvas, context, alpha: true }), nodes, hasFloor);
  }

  private constructor(
    private readonly renderer: WebGLRenderer,
    nodes: readonly SceneNode[],
    private readonly hasFloor: boolean,
  ) {
    const canvas = renderer.domElement;
    renderer.shadowMap.enabled = true;
    this.bodies = new Bodies(nodes);
    this.scene.add(this.bodies.root);
    this.camera.up.copy(UP);

    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.drawSoon());
    this.controls.addEventListener("start", () => {
      this.isMovedByUser = true;
    });
    // Until the view is clicked, the wheel scrolls the page.
    const allowZoom = (isAllowed: boolean) => () => {
      this.controls.enableZoom = isAllowed;
    };
    this.controls.enableZoom = false;
    canvas.addEventListener("pointerdown", allowZoom(true), { capture: true });
    canvas.addEventListener("pointerleave", allowZoom(false));
    canvas.addEventListener("webglcontextrestored", () => this.drawSoon());
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  /** `unmixed` is the nearest moment that was recorded: between two, a contact that begins would be in the wrong place. */
  show(moment: Moment, unmixed = moment): void {
    this.bodies.move(moment);
    this.forces.move(unmixed);
    this.drawSoon();
  }

  /** Fits the camera, the light and the floor to all that the scene covers in `moments`, and to `more` points. */
  frame(moments: readonly Moment[], more: readonly Vector3[] = []): void {
    const corners = moments.map((moment) => {
      this.bodies.move(moment);
      return this.bodies.corners();
    });
    // At z = 0, unless something starts below that.
    const floorHeight = (corners[0] ?? []).reduce((lowest, corner) => Math.min(lowest, corner.z), 0);
    this.keptInView = corners.flat().concat(more);
    if (this.keptInView.length === 0) this.keptInView = [new Vector3(-1, -1, 0), new Vector3(1, 1, 1)];
    new Box3().setFromPoints(this.keptInView).getBoundingSphere(this.extent);
    this.extent.radius ||= 1;

    this.scene.remove(...this.surroundings);
    this.surroundings = [lights(this.extent), worldAxes(this.extent)];
    if (this.hasFloor) this.surroundings.push(floor(floorHeight, this.extent));
    this.scene.add(...this.surroundings);
    this.resetView();
  }

  /** Follows `frame`. */
  addForces(contacts: readonly ContactPaths[], moments: readonly Moment[]): void {
    this.scene.remove(this.forces.root);
    this.forces = new Forces(contacts);
    this.forces.fit(moments, this.extent.radius / 5);
    this.scene.add(this.forces.root);
  }

  /** Adding it again draws it anew. */
  add(group: Group): void {
    this.scene.add(group);
    this.drawSoon();
  }

  /** Draws a line through points in the world, given as x, y, z, x, y, z, ... */
  addPath(coordinates: number[]): void {
    if (coordinates.length < 6) return;
    const geometry = new LineGeometry().setPositions(coordinates);
    this.scene.add(new Line2(geometry, new LineMaterial({ color: 0xc2257c, linewidth: 2 })));
    this.drawSoon();
  }

  resetView(): void {
    const { target, distance } = vantage(this.keptInView, this.extent, this.camera);
    this.camera.position.copy(target).addScaledVector(TOWARDS_CAMERA, distance);
    this.camera.near = this.extent.radius / 50;
    this.camera.far = 20 * distance;
    this.camera.updateProjectionMatrix();
    this.controls.maxDistance = 10 * distance;
    this.controls.target.copy(target);
    this.controls.update();
    this.isMovedByUser = false;
    this.drawSoon();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement;
    if (width === 0 || height === 0) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    if (!this.isMovedByUser) this.resetView();
    // A new size wipes the picture, and a page on its way to a printer gets no further frame.
    this.renderer.render(this.scene, this.camera);
  }

  private drawSoon(): void {
    if (this.isDrawPending) return;
    this.isDrawPending = true;
    requestAnimationFrame(() => {
      this.isDrawPending = false;
      this.renderer.render(this.scene, this.camera);
    });
  }
}
