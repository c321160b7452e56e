// Paints the free view and the pictures of the scenario's cameras, each into its own part of one canvas.

import { PerspectiveCamera, Quaternion, type Scene, StereoCamera, type WebGLRenderer } from "three";
import { element, make } from "../dom";
import type { Context } from "./context";
import { DEGREES } from "./figures";
import type { CameraInfo } from "./messages";

/** The layer of what helps a person and is not in the world. A camera's picture goes without. */
export const AIDS = 3;
/** three.js looks down its z axis, with y up. */
const ABOUT_X = new Quaternion(1, 0, 0, 0);
const MOST_INSETS = 4;

/** From the left and the bottom, and the width and the height. */
type Area = [number, number, number, number];

export class Screens {
  private readonly insets: [HTMLElement, CameraInfo][];
  private readonly lens = new PerspectiveCamera(50, 1, 0.01, 500);
  private readonly eyes = new StereoCamera();

  constructor(
    private readonly context: Context,
    choose: (camera: string) => void,
  ) {
    const host = element(context.page, "#insets");
    this.insets = context.setup.cameras.slice(0, MOST_INSETS).map((camera) => {
      const onclick = () => choose(context.choices.camera === camera.name ? "" : camera.name);
      const inset = host.appendChild(make("button", { title: "Show this in the large view", onclick }, make("span")));
      inset.style.aspectRatio = String(camera.aspect);
      return [inset, camera];
    });
  }

  /** Names each inset. The camera that fills the view has the free one in its place. */
  label(): void {
    const { choices, telemetry } = this.context;
    for (const [inset, { name }] of this.insets) {
      const found = telemetry.read(`${name}/target/found`)?.[0];
      const label = found === undefined ? name : `${name} · ${found > 0 ? "target in sight" : "no target"}`;
      element(inset, "span").textContent = choices.camera === name ? "free view" : label;
    }
  }

  /** `distance` is that of what the free camera turns about. */
  paint(renderer: WebGLRenderer, scene: Scene, free: PerspectiveCamera, distance: number): void {
    const { choices, setup } = this.context;
    const whole = renderer.domElement.getBoundingClientRect();
    const draw = (area: Area, camera: PerspectiveCamera) => {
      renderer.setViewport(...area);
      renderer.setScissor(...area);
      renderer.render(scene, camera);
    };
    const clear = (area: Area, alpha: number) => {
      renderer.setScissor(...area);
      renderer.setClearColor(0x05070a, alpha);
      renderer.clear();
    };
    const chosen = setup.cameras.find(({ name }) => name === choices.camera);
    const all: Area = [0, 0, whole.width, whole.height];
    const halves = [0, 1].map((eye): Area => [(eye * whole.width) / 2, 0, whole.width / 2, whole.height]);
    const areas = (choices.stereo === "pair" ? halves : [all]).map((own) =>
      chosen ? fitted(own, chosen.aspect) : own,
    );
    const [first = all] = areas;
    renderer.autoClear = false;
    renderer.setScissorTest(true);
    clear(all, 0);
    if (chosen || choices.stereo === "anaglyph") for (const area of areas) clear(area, 1);
    const main = chosen ? this.aimed(chosen) : this.like(free, first[2] / first[3]);
    if (choices.stereo === "mono") {
      draw(first, main);
    } else {
      // The eyes of a camera look the same way, as those of its pictures do. The free ones meet at the target.
      [main.focus, this.eyes.eyeSep] = chosen ? [1e6, chosen.stereo ?? 0] : [distance, distance / 60];
      main.updateMatrixWorld();
      this.eyes.update(main);
      for (const [index, eye] of [this.eyes.cameraL, this.eyes.cameraR].entries()) {
        eye.layers.mask = main.layers.mask;
        renderer.clearDepth();
        if (choices.stereo === "anaglyph") renderer.getContext().colorMask(index === 0, index > 0, index > 0, true);
        draw(areas[index] ?? first, eye);
      }
      renderer.getContext().colorMask(true, true, true, true);
    }
    element(this.context.page, "#insets").hidden = choices.stereo === "pair";
    for (const [inset, camera] of this.insets) {
      const { left, bottom, width, height } = inset.getBoundingClientRect();
      const area: Area = [left - whole.left, whole.bottom - bottom, width, height];
      if (width === 0) continue;
      clear(area, 1);
      draw(area, camera === chosen ? this.like(free, width / height) : this.aimed(camera));
    }
  }

  private like(free: PerspectiveCamera, aspect: number): PerspectiveCamera {
    this.lens.copy(free).layers.enable(AIDS);
    // A narrower picture takes in as much from side to side.
    this.lens.zoom = Math.min(1, aspect / free.aspect);
    this.lens.aspect = aspect;
    this.lens.updateProjectionMatrix();
    return this.lens;
  }

  private aimed({ name, angle, aspect }: CameraInfo): PerspectiveCamera {
    const { telemetry } = this.context;
    Object.assign(this.lens, { fov: DEGREES * angle, aspect, zoom: 1, near: 0.01, far: 500 });
    this.lens.layers.set(0);
    this.lens.position.copy(telemetry.vector(`${name}/position`));
    this.lens.quaternion.copy(telemetry.rotation(name).multiply(ABOUT_X));
    this.lens.updateProjectionMatrix();
    return this.lens;
  }
}

function fitted([left, bottom, width, height]: Area, aspect: number): Area {
  const across = Math.min(width, height * aspect);
  return [left + (width - across) / 2, bottom + (height - across / aspect) / 2, across, across / aspect];
}
