// A 3D view of a scene, z up. It knows nothing of recordings or of time: it shows the moment that it is given.

import { Box3, Group, Light, PerspectiveCamera, Scene, Sphere, Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { Bodies } from "./bodies";
import { type ContactPaths, Forces } from "./forces";
import type { Moment, SceneNode } from "./scene";
import { floor, type Lighting, lights, worldAxes } from "./surroundings";
import { TOWARDS_CAMERA, UP, vantage } from "./vantage";

export interface Look {
  hasFloor: boolean;
  /** For a dark page of its own, which is drawn all the time. */
  isLive?: boolean;
  towardsCamera?: Vector3;
}

/** Where the camera is, and what it turns about. */
export type Stance = [Vector3, Vector3];

/** `distance` is that from the camera to what it turns about. */
type Painter = (renderer: WebGLRenderer, scene: Scene, camera: PerspectiveCamera, distance: number) => void;

/** Whether WebGL runs with no graphics card. */
function isEmulated(): boolean {
  const probe = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const name = probe?.getParameter(
    probe.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? probe.RENDERER,
  );
  probe?.getExtension("WEBGL_lose_context")?.loseContext();
  return !probe || /swiftshader|llvmpipe/i.test(name);
}

export class Viewer {
  readonly bodies: Bodies;
  painter: Painter = (renderer, scene, camera) => renderer.render(scene, camera);
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera(24);
  private readonly controls: OrbitControls;
  private readonly resizing = new ResizeObserver(() => this.resize());
  private lights = new Group();
  private forces = new Forces([]);
  private surroundings: Group[] = [];
  private keptInView: Vector3[] = [];
  private readonly extent = new Sphere(new Vector3(), 1);
  private isMovedByUser = false;
  private isDrawPending = false;

  /** Fills `host`, or gives `undefined` if the browser has no WebGL. Call `frame` next. */
  static create(host: HTMLElement, nodes: readonly SceneNode[], look: Look): Viewer | undefined {
    // An operator needs a quick picture more than a fine one.
    const isFine = !(look.isLive && isEmulated());
    const canvas = document.createElement("canvas");
    // The kept buffer is what gets printed.
    const context = canvas.getContext("webgl2", { antialias: isFine, preserveDrawingBuffer: true });
    if (!context) return undefined;
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", "3D view of the scene");
    host.append(canvas);
    return new Viewer(new WebGLRenderer({ canvas, context, alpha: true }), nodes, look, isFine);
  }

  private constructor(
    private readonly renderer: WebGLRenderer,
    nodes: readonly SceneNode[],
    private readonly look: Look,
    private readonly isFine: boolean,
  ) {
    const canvas = renderer.domElement;
    renderer.shadowMap.enabled = isFine;
    this.bodies = new Bodies(nodes, isFine);
    this.scene.add(this.bodies.root);
    this.camera.up.copy(UP);

    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.drawSoon());
    this.controls.addEventListener("start", () => {
      this.isMovedByUser = true;
    });
    // Until the view is clicked, the wheel scrolls the page.
    const allowZoom = (isAllowed: boolean) => () => {
      this.controls.enableZoom = isAllowed || look.isLive === true;
    };
    allowZoom(false)();
    canvas.addEventListener("pointerdown", allowZoom(true), { capture: true });
    canvas.addEventListener("pointerleave", allowZoom(false));
    canvas.addEventListener("webglcontextrestored", () => this.drawSoon());
    this.resizing.observe(canvas);
  }

  /** The radius of what is kept in view. */
  get size(): number {
    return this.extent.radius;
  }

  /** `unmixed` is the nearest moment that was recorded: between two, a contact that begins would be in the wrong place. */
  show(moment: Moment, unmixed = moment): void {
    this.bodies.move(moment);
    this.forces.move(unmixed);
    this.drawSoon();
  }

  /** Fits the camera, the light and the floor to all that the scene covers in `moments`, and to `more` points. */
  frame(moments: readonly Moment[], more: readonly Vector3[] = []): void {
    if (moments[0]) this.bodies.move(moments[0]);
    // At z = 0, unless something starts below that. Another federate's bounds may well do so.
    const floorHeight = this.bodies.corners(false).reduce((lowest, corner) => Math.min(lowest, corner.z), 0);
    const corners = moments.map((moment) => {
      this.bodies.move(moment);
      return this.bodies.corners();
    });
    this.keptInView = corners.flat().concat(more);
    if (this.keptInView.length === 0) this.keptInView = [new Vector3(-1, -1, 0), new Vector3(1, 1, 1)];
    new Box3().setFromPoints(this.keptInView).getBoundingSphere(this.extent);
    this.extent.radius ||= 1;

    this.scene.remove(...this.surroundings);
    this.surroundings = this.look.isLive ? [] : [worldAxes(this.extent)];
    const grid = this.look.isLive ? 0x2c394b : 0xd3d9e1;
    if (this.look.hasFloor) this.surroundings.push(floor(floorHeight, this.extent, grid, this.isFine));
    for (const group of this.surroundings) this.scene.add(group);
    this.light();
    this.resetView();
  }

  /** Follows `frame`. */
  light(lighting?: Lighting): void {
    for (const old of this.lights.removeFromParent().children) if (old instanceof Light) old.dispose();
    this.lights = lights(this.extent, lighting);
    this.add(this.lights);
  }

  /** Follows `frame`. */
  addForces(contacts: readonly ContactPaths[], moments: readonly Moment[]): Group {
    this.scene.remove(this.forces.root);
    this.forces = new Forces(contacts);
    this.forces.fit(moments, this.extent.radius / 5);
    this.scene.add(this.forces.root);
    return this.forces.root;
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
    const { towardsCamera = TOWARDS_CAMERA } = this.look;
    const { target, distance } = vantage(this.keptInView, this.extent, this.camera, towardsCamera);
    this.camera.position.copy(target).addScaledVector(towardsCamera, distance);
    this.camera.near = this.extent.radius / 50;
    this.camera.far = 20 * distance;
    this.camera.updateProjectionMatrix();
    this.controls.maxDistance = 10 * distance;
    this.controls.target.copy(target);
    this.controls.update();
    this.isMovedByUser = false;
    this.drawSoon();
  }

  /** Moves the camera as something has moved. With no `from`, it turns about `to` from now on. The floor comes along. */
  goAlong(from: Vector3 | undefined, to: Vector3): void {
    const shift = to.clone().sub(from ?? this.controls.target);
    this.stand([this.camera.position.clone().add(shift), this.controls.target.clone().add(shift)]);
    for (const { position, userData } of this.surroundings) {
      const cell = Number(userData.cell ?? 1);
      position.set(Math.round(to.x / cell) * cell, Math.round(to.y / cell) * cell, position.z);
    }
  }

  /** None if the person has left the camera where it was put. */
  stance(): Stance | undefined {
    return this.isMovedByUser ? [this.camera.position.clone(), this.controls.target.clone()] : undefined;
  }

  stand([position, target]: Stance): void {
    this.camera.position.copy(position);
    this.controls.target.copy(target);
    this.controls.update();
    this.isMovedByUser = true;
  }

  draw(): void {
    this.isDrawPending = false;
    this.painter(this.renderer, this.scene, this.camera, this.controls.getDistance());
  }

  drawSoon(): void {
    if (!this.isDrawPending) requestAnimationFrame(() => this.isDrawPending && this.draw());
    this.isDrawPending = true;
  }

  /** A browser has only so many contexts to give. */
  dispose(): void {
    this.painter = () => {};
    this.resizing.disconnect();
    this.controls.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement;
    if (width === 0 || height === 0) return;
    this.renderer.setPixelRatio(this.isFine ? Math.min(devicePixelRatio, 2) : 0.7);
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    if (!this.isMovedByUser) this.resetView();
    // A new size wipes the picture, and a page on its way to a printer gets no further frame.
    this.draw();
  }
}
