// The operator's switches: which robot, in which axes, about which point, and who is in charge.

import { element, make, setText } from "../dom";
import { type Context, type Panel, seatOf, stepsSeen } from "./context";
import { AXES, type Hand } from "./hand";

const HINTS = [
  "Forward, left and up are x, y and z of the robot's base.",
  "Forward, left and up are x, y and z of the tool.",
  "Forward is into the picture of the arm's camera.",
  "Forward, left and up are x, y and z of the step's goal.",
  "",
  "The joints go to their sliders. Any hand controller takes the tool again.",
];

export class Station implements Panel {
  private readonly panel: HTMLElement;
  private readonly robots: string[];
  private readonly seats: HTMLSelectElement;
  private readonly reference: HTMLInputElement[];
  private lastStep = "";

  constructor(
    private readonly context: Context,
    private readonly hand: Hand,
  ) {
    const { page, setup, choices, send } = context;
    this.panel = element(page, "#station");
    this.robots = [...(setup.trainer ? ["trainer"] : []), ...setup.arms.map(({ robot }) => robot), ...setup.flyers];
    this.panel.hidden = this.robots.length === 0;
    this.seats = element(this.panel, "#seat");
    this.seats.append(...this.robots.map((robot) => make("option", { value: robot })));
    this.seats.addEventListener("input", () => this.sit(this.seats.value || null));

    const follows = element<HTMLInputElement>(this.panel, "#follows");
    follows.checked = choices.followsTask;
    follows.addEventListener("input", () => Object.assign(choices, { followsTask: follows.checked }));
    element(this.panel, ".follows").hidden = setup.arms.length < 2 || setup.isIdle;

    for (const [axes, button] of this.panel.querySelectorAll(".axes button").entries()) {
      button.addEventListener("click", () => hand.choose(axes));
    }
    element(this.panel, "#take-over").addEventListener("click", () => this.toggleTakeOver());
    element(this.panel, "#proceed").addEventListener("click", () => send({ type: "proceed" }));
    element(this.panel, ".charge").hidden = setup.isIdle;
    this.reference = [...this.panel.querySelectorAll<HTMLInputElement>(".reference input")];
    element(this.panel, ".reference").addEventListener("change", () => {
      send({ type: "reference", point: this.reference.map((own) => (own.valueAsNumber || 0) / 1000) });
    });

    const wanted = this.robots.find((robot) => robot === choices.seat) ?? this.robots[0];
    if (choices.seat !== null && wanted !== undefined && this.isOpen(wanted)) this.sit(wanted);
  }

  toggleTakeOver(): void {
    this.context.send({ type: "takeOver", on: !this.hasTakenOver() });
  }

  nextSeat(): void {
    const next = this.robots.indexOf(seatOf(this.context) ?? "") + 1;
    const open = [...this.robots.slice(next), ...this.robots].find((robot) => this.isOpen(robot));
    if (open !== undefined) this.sit(open);
  }

  /** To the next six joints of an arm that has more. */
  nextJoints(): void {
    const count = this.context.setup.arms.find(({ robot }) => robot === seatOf(this.context))?.joints.length ?? 0;
    this.hand.firstJoint = this.hand.firstJoint + 6 < count ? this.hand.firstJoint + 6 : 0;
  }

  update(): void {
    const { context, hand, panel } = this;
    const seat = seatOf(context);
    const arm = context.setup.arms.find(({ robot }) => robot === seat);
    this.followTask(seat);
    for (const option of [...this.seats.options].slice(1)) {
      option.disabled = !this.isOpen(option.value);
      setText(option, option.disabled ? `${option.value} (another person's)` : option.value);
    }
    if (document.activeElement !== this.seats) this.seats.value = seat ?? "";
    element<HTMLFieldSetElement>(panel, "fieldset").disabled = seat === undefined;
    element(panel, ".arm-only").hidden = seat !== undefined && !arm;
    element(panel, ".reference").hidden = !arm;
    for (const [axes, button] of panel.querySelectorAll(".axes button").entries()) {
      button.setAttribute("aria-pressed", String(axes === hand.axes));
      button.toggleAttribute("disabled", axes === AXES.camera && !arm?.camera);
    }

    const joints = (arm?.joints ?? []).slice(hand.firstJoint, hand.firstJoint + 6);
    const pairs = ["W S", "A D", "R F", "O U", "I K", "J L"];
    const jointHint = joints.map((name, index) => `${pairs[index]}: ${name}`).join(" · ");
    let hint = hand.axes === AXES.joints ? jointHint : (HINTS[hand.axes] ?? "");
    if (hand.axes === AXES.camera && !arm?.camera) hint = HINTS[AXES.tool] ?? "";
    if (!arm) hint = seat === undefined ? "You are watching." : "Its thrusters push along its own axes, and turn it.";
    const vehicle = context.setup.fleet?.vehicles.find(({ name }) => name === seat);
    if (vehicle) {
      const turns = vehicle.steering === "omni" ? "A D go sideways, and J L turn" : "A D turn";
      hint = `W S drive, ${turns}.${vehicle.has_head ? " O U pan its head, and I K tilt it." : ""}`;
      if (vehicle.autonomy) hint += " It goes on by itself 3 s after you let go.";
    }
    if (seat === "trainer") hint = "Forward and right are aft and port, or as the mode has them.";
    setText(element(panel, ".hint"), hint);

    setText(element(panel, "#take-over span"), this.hasTakenOver() ? "Hand back" : "Take over");
    const isAsked = context.telemetry.number(`${seat}/guidance/awaits`) > 0;
    element(panel, "#proceed").classList.toggle("wanted", isAsked);
    const point = context.telemetry.read(`${seat}/controls/reference`) ?? [];
    if (!this.reference.some((input) => input === document.activeElement)) {
      for (const [axis, input] of this.reference.entries()) input.value = String(Math.round(1000 * (point[axis] ?? 0)));
    }
  }

  private isOpen(robot: string): boolean {
    const { status, you } = this.context;
    return !Object.hasOwn(status.seats, robot) || status.seats[robot] === you;
  }

  private sit(robot: string | null): void {
    [this.context.choices.seat, this.hand.firstJoint] = [robot, 0];
    this.context.send({ type: "sit", robot });
  }

  private hasTakenOver(): boolean {
    return this.context.telemetry.number(`${seatOf(this.context)}/controls/takes_over`) > 0;
  }

  /** As a step begins that an operator has a part in, one who flies an arm moves to that step's arm. */
  private followTask(seat: string | undefined): void {
    const { choices, telemetry, setup } = this.context;
    const step = stepsSeen(this.context).findLast((own) => own.outcome === "unfinished");
    const key = `${step?.start} ${step?.robot}`;
    if (!step?.robot || telemetry.number(`${step.robot}/guidance/mode`) === 0 || key === this.lastStep) return;
    if (!setup.arms.some(({ robot }) => robot === seat) || this.hasTakenOver()) return;
    this.lastStep = key;
    if (choices.followsTask && step.robot !== seat && this.isOpen(step.robot)) this.sit(step.robot);
  }
}
