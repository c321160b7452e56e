// The arm's panel, A8U, with the few switches of its neighbours that the lessons need.

import { element, make, setText } from "../../dom";
import { type Context, type Panel, seatOf } from "../context";
import { FOOT, fixed } from "../figures";
import { Parts } from "./parts";
import type { Switches } from "./switches";

const MODES = [
  "OPR CMD",
  "AUTO 1",
  "AUTO 2",
  "AUTO 3",
  "AUTO 4",
  "ORB UNL",
  "END EFF",
  "ORB LD",
  "PL",
  "SINGLE",
  "DIRECT",
  "TEST",
];
/** Row by row. */
const MODE_LIGHTS = [
  "AUTO 4",
  "ORB UNL",
  "AUTO 3",
  "END EFF",
  "AUTO 2",
  "ORB LD",
  "AUTO 1",
  "PL",
  "OPR CMD",
  "SINGLE",
  "TEST",
  "DIRECT",
];
/** Those with no signal are never lit: their faults are not simulated. */
const ALARMS: string[][] = [
  ["MCIU"],
  ["DERIGIDIZE", "derigidize"],
  ["ABE"],
  ["RELEASE", "release"],
  ["GPC DATA"],
  [""],
  ["SINGULAR", "singular"],
  ["CHECK CRT", "soft_stop", "hard_stop"],
  ["CONTR ERR", "control_error"],
  ["REACH LIM", "reach_limit"],
  ["STBD TEMP"],
  ["PORT TEMP"],
];
const TALKBACKS = {
  RIGID: "rigid",
  CLOSE: "closed",
  CAPTURE: "captured",
  DERIGID: "derigidized",
  OPEN: "open",
  EXTEND: "extended",
};
const PARAMETERS = ["TEST", "POSITION", "ATTITUDE", "JOINT ANGLE", "VEL", "RATE"];
const LEAST_ZOOM = 0.75;

export class ArmPanel implements Panel {
  private readonly parts: Parts;
  private readonly host: HTMLFieldSetElement;
  private room = 0;

  constructor(
    private readonly context: Context,
    private readonly switches: Switches,
  ) {
    this.parts = new Parts(switches);
    this.host = element(context.page, "#panel");
    const row = (...children: HTMLElement[]) => make("div", { className: "strip" }, ...children);
    this.host.append(row(...this.upperRow()), row(...this.lowerRow()));
  }

  update(): void {
    this.host.disabled = seatOf(this.context) !== "trainer";
    this.parts.update();
    this.fit();
  }

  /** A laptop's screen is narrower than the panel. */
  private fit(): void {
    const room = this.host.parentElement?.clientWidth ?? 0;
    if (this.host.hidden || room === this.room) return;
    this.room = room;
    this.host.style.zoom = "1";
    this.host.style.zoom = String(Math.max(LEAST_ZOOM, Math.min(1, room / (this.host.scrollWidth + 10))));
  }

  private isOn(path: string, wanted = true): () => boolean {
    return () => this.switches.read(path) > 0 === wanted;
  }

  private upperRow(): HTMLElement[] {
    const { parts } = this;
    const modes = MODE_LIGHTS.map((name) =>
      parts.light(name, "plain", `modes/${name.toLowerCase().replace(" ", "_")}`),
    );
    const alarms = ALARMS.map(([name = "", ...own]) =>
      parts.light(name, "caution", ...own.map((each) => `alarms/${each}`)),
    );
    const master = parts.button("MASTER ALARM", "master_alarm", "Key M");
    parts.follow(() => master.classList.toggle("sounding", this.isOn("alarms/master")()));
    const flags = Object.entries(TALKBACKS).map(([name, own]) =>
      parts.talkback(name, this.isOn(`end_effector/${own}`)),
    );
    const sequence = [
      parts.light("READY", "plain", "lights/ready"),
      parts.light("IN PROG", "plain", "lights/in_progress"),
    ];
    return [
      parts.group("MODE LIGHTS", "lights", ...modes),
      parts.toggle(
        "BRAKES",
        "brakes",
        [
          ["ON", 1],
          ["OFF", 0],
        ],
        parts.talkback("", this.isOn("controls/brakes")),
      ),
      parts.toggle(
        "SAFING",
        "safing",
        [
          ["SAFE", 1],
          ["AUTO", 0],
          ["CANCEL", -1],
        ],
        parts.talkback("", this.isOn("lights/safed", false)),
      ),
      parts.group("SOFTWARE STOP", "stack narrow", parts.talkback("", this.isOn("lights/software_stop", false))),
      parts.group("AUTO SEQ", "stack", ...sequence, parts.button("PROCEED", "proceed"), parts.button("STOP", "stop")),
      parts.group("CAUTION", "lights", ...alarms),
      parts.group("ALARM", "stack", master),
      parts.toggle(
        "RATE",
        "vernier",
        [
          ["COARSE", 0],
          ["VERNIER", 1],
        ],
        this.rateMeter(),
      ),
      parts.group(
        "RATE HOLD",
        "stack",
        parts.talkback("", this.isOn("lights/rate_hold")),
        parts.button("HOLD", "rate_hold", "Key Z"),
      ),
      parts.group(
        "END EFFECTOR",
        "flags",
        ...flags,
        parts.button("CAPTURE", "capture", "Key X"),
        parts.button("RELEASE", "release", "Key B"),
      ),
    ];
  }

  private lowerRow(): HTMLElement[] {
    const { parts, switches } = this;
    const { arms = [], payloads = [] } = this.context.setup.trainer ?? {};
    const joints = switches
      .arm()
      .joints.map((name) => name.replace("elbow_pitch", "elbow").replaceAll("_", " ").toUpperCase());
    const latches = (label: string, control: string, path: string, ...above: HTMLElement[]) => {
      const talkback = parts.talkback("", () => switches.read(path) === switches.read(`controls/${control}`));
      return parts.toggle(
        label,
        control,
        [
          ["RELEASE", 0],
          ["LATCH", 1],
        ],
        talkback,
        ...above,
      );
    };
    const ofPayloads = payloads.flatMap(([name, places]) => {
      const ready = make("small");
      parts.follow(() => setText(ready, `${switches.read(`payloads/${name}/ready`)} of ${places.length} ready`));
      return places.length > 0
        ? [latches(`${name.toUpperCase()} LATCHES`, `latches/${name}`, `payloads/${name}/latches`, ready)]
        : [];
    });
    const selector = parts.toggle(
      "ARM",
      "arm",
      arms.map((name, index) => [name.toUpperCase(), index + 1]),
    );
    return [
      parts.knob("MODE", "mode", MODES, { sweep: 300 }),
      parts.group("MODE ENTRY", "stack narrow", parts.button("ENTER", "enter", "Key E")),
      this.readouts(),
      parts.knob("PARAMETER", "parameter", PARAMETERS, { first: 0, sweep: 220 }),
      parts.knob("JOINT", "joint", joints, { sweep: 220 }),
      parts.group("DRIVE", "stack", make("div", { className: "toggle" }, parts.drive("+", 1), parts.drive("−", -1))),
      ...(arms.length > 1 ? [selector] : []),
      latches("ARM LATCHES", "arm_latches", "arm_latches"),
      ...ofPayloads,
    ];
  }

  private readouts(): HTMLElement {
    const rows = ["X/PITCH", "Y/YAW", "Z/ROLL"].flatMap((textContent, index) => {
      const readout = make("output");
      readout.setAttribute("aria-label", textContent);
      this.parts.follow(() => setText(readout, fixed(this.switches.readAll("readouts")[index] ?? 0, 2)));
      return [make("small", { textContent }), readout];
    });
    return make("div", { className: "readouts" }, ...rows);
  }

  private rateMeter(): HTMLElement {
    const meter = make("small", { className: "meter", title: "Actual and commanded, in ft/s" });
    const speed = (path: string) => fixed(Math.hypot(...this.switches.readAll(path).slice(0, 3)) / FOOT, 2);
    this.parts.follow(() => setText(meter, `ACT ${speed("velocity")}\nCMD ${speed("commanded_velocity")}`));
    return meter;
  }
}
