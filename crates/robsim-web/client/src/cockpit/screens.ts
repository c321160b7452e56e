// Paints the free view and the pictures of the scenario's cameras, each into its own part of one canvas.

import {
  Euler,
  Fog,
  PerspectiveCamera,
  Quaternion,
  type Scene,
  StereoCamera,
  type Vector3,
  type WebGLRenderer,
} from "three";
import { element, make, setText } from "../dom";
import type { Context } from "./context";
import { DEGREES } from "./figures";
import type { CameraInfo } from "./messages";

/** The layer of what helps a person and is not in the world. A camera's picture goes without. */
export const AIDS = 3;
/** That of the lines on a wrist camera's picture. */
export const OVERLAY = 4;
/** three.js looks down its z axis, with y up. */
const ABOUT_X = new Quaternion(1, 0, 0, 0);

/** From the left and the bottom, and the width and the height. */
type Area = [number, number, number, number];

/** Something to look through. */
export interface Eye extends CameraInfo {
  /** The nearest and the furthest that it sees. */
  range: [number, number];
  /** None while it has nothing to show. */
  label(): string | undefined;
  pose(): [Vector3, Quaternion];
  /** If it can tell, this changes whenever its picture does. Its window is drawn only then. */
  contents?(): string;
}

export function cameraEyes({ setup, telemetry }: Context): Eye[] {
  return setup.cameras.map((camera) => ({
    ...camera,
    range: setup.trainer ? [0.1, 200] : [0.01, 500],
    label: () => {
      const found = telemetry.read(`${camera.name}/target/found`)?.[0];
      return found === undefined ? camera.name : `${camera.name} · ${found > 0 ? "target in sight" : "no target"}`;
    },
    pose: () => [telemetry.vector(`${camera.name}/position`), telemetry.rotation(camera.name).multiply(ABOUT_X)],
  }));
}

/** What a camera sees where there is nothing: in clear air, and in fog. */
const NIGHT = 0x05070a;
const VEIL = 0xb0b0b0;

export class Screens {
  private readonly insets: [HTMLElement, Eye][] = [];
  /** Each has a canvas of its own, and what that was last drawn for. */
  private readonly windows: { canvas: HTMLCanvasElement; eye: Eye; drawn: string }[] = [];
  private readonly buttons: [HTMLElement, Eye][] = [];
  private readonly lens = new PerspectiveCamera();
  private readonly eyes = new StereoCamera();
  /** Only cameras are in it. */
  private readonly fog: Fog | null;

  constructor(
    private readonly context: Context,
    private readonly all: readonly Eye[],
    choose: (camera: string) => void,
  ) {
    const { page, choices, setup } = context;
    this.fog = setup.light.visibility ? new Fog(VEIL, 0, 0.7 * setup.light.visibility) : null;
    for (const eye of all) {
      const onclick = () => choose(choices.camera === eye.name ? "" : eye.name);
      const button = make("button", { title: "Show this in the large view", onclick }, make("span"));
      if (eye.contents) this.windows.push({ canvas: button.appendChild(make("canvas")), eye, drawn: "" });
      else if (this.insets.length < (setup.trainer ? 2 : 4)) this.insets.push([button, eye]);
      else continue;
      button.style.aspectRatio = String(eye.aspect);
      element(page, eye.contents ? "#windows" : "#insets").append(button);
      this.buttons.push([button, eye]);
    }
  }

  /** The camera that fills the view has the free one in its inset. */
  label(): void {
    for (const [button, eye] of this.buttons) {
      const label = this.context.choices.camera === eye.name && !eye.contents ? "free view" : eye.label();
      button.hidden = label === undefined;
      setText(element(button, "span"), label ?? "");
    }
  }

  /** Whether a window has come to show something else, though nothing has moved. */
  isStale(): boolean {
    return this.windows.some(
      ({ canvas, eye, drawn }) => canvas.clientWidth > 0 && !drawn.startsWith(`${eye.contents?.()} `),
    );
  }

  /** `distance` is that of what the free camera turns about. */
  paint(renderer: WebGLRenderer, scene: Scene, free: PerspectiveCamera, distance: number): void {
    const { choices } = this.context;
    const whole = renderer.domElement.getBoundingClientRect();
    const clear = (area: Area, alpha: number, color = NIGHT) => {
      renderer.setScissor(...area);
      renderer.setClearColor(color, alpha);
      renderer.clear();
    };
    const draw = (area: Area, camera: PerspectiveCamera) => {
      renderer.setViewport(...area);
      renderer.setScissor(...area);
      scene.fog = camera.layers.isEnabled(AIDS) ? null : this.fog;
      if (scene.fog) clear(area, 1, VEIL);
      renderer.render(scene, camera);
    };
    const chosen = this.all.find(({ name }) => name === choices.camera);
    const all: Area = [0, 0, whole.width, whole.height];
    const halves = [0, 1].map((eye): Area => [(eye * whole.width) / 2, 0, whole.width / 2, whole.height]);
    const areas = (choices.stereo === "pair" ? halves : [all]).map((own) =>
      chosen ? fitted(own, chosen.aspect) : own,
    );
    const [first = all] = areas;
    renderer.autoClear = false;
    renderer.setScissorTest(true);
    const looks = JSON.stringify([choices.lighting, choices.hidden, choices.layers.get("wires")]);
    for (const own of this.windows) {
      const { canvas, eye } = own;
      const area: Area = [0, 0, canvas.clientWidth, canvas.clientHeight];
      const contents = `${eye.contents?.()} ${area} ${looks}`;
      if (contents === own.drawn || canvas.clientWidth === 0) continue;
      own.drawn = contents;
      clear(area, 1);
      draw(area, this.aimed(eye));
      const [width = 0, height = 0] = area.slice(2).map((size) => Math.floor(size * renderer.getPixelRatio()));
      const from = renderer.domElement;
      Object.assign(canvas, { width, height })
        .getContext("2d")
        ?.drawImage(from, 0, height - from.height);
    }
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

  private aimed({ name, angle, aspect, range: [near, far], pose }: Eye): PerspectiveCamera {
    const [[position, rotation], [pan = 0, tilt = 0, zoom = 0] = []] = [pose(), this.context.choices.aims[name]];
    Object.assign(this.lens, { fov: DEGREES * angle, aspect, zoom: 2 ** zoom, near, far });
    this.lens.layers.set(0);
    if (name.endsWith("wrist")) this.lens.layers.enable(OVERLAY);
    this.lens.position.copy(position);
    this.lens.quaternion.setFromEuler(new Euler(tilt / DEGREES, -pan / DEGREES, 0, "YXZ")).premultiply(rotation);
    this.lens.updateProjectionMatrix();
    return this.lens;
  }
}

function fitted([left, bottom, width, height]: Area, aspect: number): Area {
  const across = Math.min(width, height * aspect);
  return [left + (width - across) / 2, bottom + (height - across / aspect) / 2, across, across / aspect];
}
