// The 3D view, with its cameras, its layers and its light.

import { type Object3D, Vector3 } from "three";
import { element, make } from "../dom";
import type { Lighting } from "../viewer/surroundings";
import { ABOVE_ARENA } from "../viewer/vantage";
import { Viewer } from "../viewer/viewer";
import { Adjustments } from "./adjustments";
import { Aids, asAid } from "./aids";
import { type Context, seatOf } from "./context";
import { DEGREES } from "./figures";
import type { Hand } from "./hand";
import { cameraEyes, Screens } from "./screens";
import { addOverlays } from "./trainer/overlay";
import { trunnionEyes } from "./trainer/windows";

/** From the robots' right and a little behind, so that forward is to the right. */
const TOWARDS_CAMERA = new Vector3(-0.3, -1, 0.55).normalize();
/** In metres and radians: a change that no pixel would show. */
const UNSEEN = 2e-5;

export class View {
  private readonly screens: Screens;
  private readonly aids: Aids;
  private readonly adjustments: Adjustments;
  private readonly moving: string[];
  private drawn: number[] = [];
  private isFollowing = false;
  private mostOthers = 0;
  /** Where the vehicle that the view goes along with last was. */
  private followed: Vector3 | undefined;

  /** The telemetry has its first frame. */
  static create(context: Context, hand: Hand): View | undefined {
    const { page, setup } = context;
    const look = {
      hasFloor: setup.hasGravity,
      isLive: true,
      towardsCamera: setup.fleet?.ground ? ABOVE_ARENA : TOWARDS_CAMERA,
    };
    const viewer = Viewer.create(element(page, "#view"), setup.scene, look);
    element(page, "#no-view").hidden = viewer !== undefined;
    element(page, "#tools").hidden = viewer === undefined;
    return viewer && new View(context, hand, viewer);
  }

  private constructor(
    private readonly context: Context,
    private readonly hand: Hand,
    private readonly viewer: Viewer,
  ) {
    const { page, setup, telemetry, choices, signal } = context;
    const isRobotAlone = setup.isIdle && !setup.trainer && !setup.fleet;
    viewer.frame([telemetry.read], isRobotAlone ? this.room() : this.range());
    if (choices.stance) viewer.stand(choices.stance);
    const eyes = [...cameraEyes(context), ...trunnionEyes(context)];
    this.adjustments = new Adjustments(context, viewer.bodies, () => viewer.drawSoon());
    addOverlays(context, viewer.bodies);
    this.screens = new Screens(context, eyes, (camera) => this.lookThrough(camera));
    viewer.painter = (...all) => this.screens.paint(...all);
    this.aids = new Aids(context, viewer.bodies, viewer.size);
    viewer.add(this.aids.root);
    const paths = setup.scene.flatMap(({ motion }) => Object.values(motion ?? {}));
    this.moving = [...paths, ...setup.contacts.flat()].filter((own) => typeof own === "string");

    const cameras = element<HTMLSelectElement>(page, "#camera");
    cameras.append(...eyes.map(({ name }) => make("option", { value: name, textContent: name })));
    cameras.addEventListener("input", () => this.lookThrough(cameras.value));
    cameras.hidden = setup.cameras.length === 0;
    const stereo = Object.assign(element<HTMLSelectElement>(page, "#stereo"), { value: choices.stereo });
    stereo.addEventListener("input", () => {
      choices.stereo = stereo.value;
      viewer.drawSoon();
    });
    element(page, "#fit").addEventListener("click", () => this.fit());
    const shown = (objects: readonly Object3D[]) => (isOn: boolean) => {
      for (const object of objects) object.visible = isOn;
    };
    this.addLayer("ghost", shown([this.aids.ghost.root]));
    this.addLayer("forces", shown([asAid(viewer.addForces(setup.contacts, []))]), !setup.fleet);
    this.addLayer("frames", shown(this.aids.frames), isRobotAlone);
    this.addLayer("inertias", shown(this.aids.inertias));
    this.addLayer("wires", (isOn) => viewer.bodies.showWires(isOn));
    this.addLayer(
      "follow",
      (isOn) => Object.assign(this, { isFollowing: isOn, followed: undefined }),
      !setup.fleet?.ground && setup.fleet?.vehicles.length === 1,
    );
    element(page, "#follow").hidden = !setup.fleet;
    this.addLayer("fill", (isOn) => page.classList.toggle("filled", isOn));
    element(page, "#ghost").hidden = setup.arms.length === 0;
    this.connectLight(choices.lighting ?? setup.light);
    this.lookThrough(eyes.some(({ name }) => name === choices.camera) ? choices.camera : "");
    signal.addEventListener("abort", () => {
      choices.stance = viewer.stance();
      viewer.dispose();
    });
  }

  /** A picture costs much, so one is drawn only if something has moved. */
  follow(): void {
    const { telemetry } = this.context;
    const state = this.moving.flatMap((path) => telemetry.read(path) ?? []).concat(this.aids.move(this.hand.axes));
    const isSame = (value: number, index: number) => Math.abs(value - (this.drawn[index] ?? 0)) < UNSEEN;
    if (state.length === this.drawn.length && state.every(isSame)) return;
    this.drawn = state;
    this.fitNewcomers();
    this.goAlong();
    this.viewer.show(telemetry.read);
    this.viewer.draw();
  }

  update(): void {
    this.screens.label();
    if (this.context.setup.trainer && this.screens.isStale()) this.viewer.drawSoon();
  }

  nextCamera(): void {
    const names = ["", ...this.context.setup.cameras.map(({ name }) => name)];
    this.lookThrough(names[names.indexOf(this.context.choices.camera) + 1] ?? "");
  }

  private fit(): void {
    this.viewer.frame([this.context.telemetry.read], this.range());
    this.followed = undefined;
    this.viewer.light(this.context.choices.lighting ?? this.context.setup.light);
    this.lookThrough("");
  }

  /** A federation's things are found only once it runs. */
  private fitNewcomers(): void {
    const { setup, telemetry } = this.context;
    const radii = setup.scene.map(({ motion }) => motion?.type === "scaled" && telemetry.read(motion.figures)?.[6]);
    const count = radii.filter(Boolean).length;
    if (count > this.mostOthers && (this.isFollowing || !this.viewer.stance())) this.fit();
    this.mostOthers = Math.max(count, this.mostOthers);
  }

  /** With this person's vehicle, or else with the first. */
  private goAlong(): void {
    const names = this.context.setup.fleet?.vehicles.map(({ name }) => name) ?? [];
    const name = names.find((own) => own === seatOf(this.context)) ?? names[0];
    if (!this.isFollowing || name === undefined) return;
    const place = this.context.telemetry.vector(`${name}/base/position`);
    this.viewer.goAlong(this.followed, place);
    this.followed = place;
  }

  /** Points around vehicles that have no arena to stay in. */
  private range(): Vector3[] {
    const { setup, telemetry } = this.context;
    const places = setup.fleet?.ground ? [] : (setup.fleet?.vehicles ?? []);
    const reach = setup.isIdle ? 1.5 : 5;
    return places.flatMap(({ name }) =>
      [-reach, reach].map((way) => telemetry.vector(`${name}/base/position`).add(new Vector3(way, way, 0))),
    );
  }

  /** Points above and beside a robot, which its sliders may take it to. */
  private room(): Vector3[] {
    this.viewer.bodies.move(this.context.telemetry.read);
    const reach = 0.75 * Math.max(0, ...this.viewer.bodies.corners().map((corner) => corner.length()));
    return [new Vector3(0, 0, reach), new Vector3(reach, 0, 0), new Vector3(-reach, 0, 0)];
  }

  private lookThrough(camera: string): void {
    this.context.choices.camera = camera;
    element<HTMLSelectElement>(this.context.page, "#camera").value = camera;
    this.adjustments.showCamera();
    this.viewer.drawSoon();
  }

  private addLayer(name: string, apply: (isOn: boolean) => void, isUsual = false): void {
    const [button, { layers }] = [element(this.context.page, `#${name}`), this.context.choices];
    const show = () => {
      const isOn = layers.get(name) ?? isUsual;
      button.setAttribute("aria-pressed", String(isOn));
      apply(isOn);
      this.drawn = [Number.NaN];
    };
    button.addEventListener("click", () => {
      layers.set(name, !(layers.get(name) ?? isUsual));
      show();
    });
    show();
  }

  private connectLight(lighting: Lighting): void {
    const form = element(this.context.page, "#light");
    const [[x, y, z], sliders] = [lighting.towards, [...form.querySelectorAll("input")]];
    const first = [DEGREES * Math.atan2(y, x), DEGREES * Math.asin(z), lighting.intensity, lighting.ambient];
    for (const [index, slider] of sliders.entries()) slider.valueAsNumber = first[index] ?? 0;
    form.addEventListener("input", () => {
      const [round = 0, up = 0, intensity = 0, ambient = 0] = sliders.map((slider) => slider.valueAsNumber);
      const [level, height] = [Math.cos(up / DEGREES), Math.sin(up / DEGREES)];
      const towards: Lighting["towards"] = [
        level * Math.cos(round / DEGREES),
        level * Math.sin(round / DEGREES),
        height,
      ];
      this.context.choices.lighting = { towards, intensity, ambient };
      this.viewer.light(this.context.choices.lighting);
    });
    this.viewer.light(lighting);
  }
}
