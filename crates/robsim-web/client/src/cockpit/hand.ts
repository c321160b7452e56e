// Adds up the hand controllers, and sends what they ask for. If that stops coming, the arm stops.

import { type Context, seatOf } from "./context";

/** In the order of the values of `controls/axes`. */
export const AXES = { base: 0, tool: 1, camera: 2, task: 3, joints: 4, goals: 5 } as const;

/** In milliseconds. */
const HEARTBEAT = 100;
const SHORTEST_GAP = 8;

export class Hand {
  rates = [0, 0, 0, 0, 0, 0];
  /** Of an arm with more than six joints: the one that the first axis moves. */
  firstJoint = 0;
  private sent = "";
  private sentAt = 0;

  constructor(
    private readonly context: Context,
    private readonly controllers: () => number[][],
    /** A trainer's switch for one joint. */
    private readonly drive: () => number,
  ) {}

  get axes(): number {
    return this.context.choices.axes ?? AXES.base;
  }

  /** Goals begin where the joints are told to be. */
  choose(axes: number): void {
    if (axes !== this.axes) this.context.choices.goals.clear();
    this.context.choices.axes = axes;
  }

  /** After a jump in time, they would send the arm back to where it was. */
  dropGoals(): void {
    if (this.axes === AXES.goals) this.choose(AXES.base);
  }

  /** With `isUrgent`, a change goes out however recent the last was. */
  send(isUrgent = false): void {
    const { context } = this;
    const [seat, all] = [seatOf(context), this.controllers()];
    const sum = (axis: number) => all.reduce((total, own) => total + (own[axis] ?? 0), 0);
    this.rates = this.rates.map((_, axis) => (seat === undefined ? 0 : Math.max(-1, Math.min(1, sum(axis))) + 0));
    if (seat === undefined || context.telemetry.frame.row.length === 0) return;
    if (this.rates.some((rate) => rate !== 0)) this.dropGoals();

    const names = context.setup.arms.find(({ robot }) => robot === seat)?.joints ?? [];
    const joints = names.map((name, index) => {
      if (this.axes === AXES.goals) return this.goal(seat, name, index);
      return this.axes === AXES.joints ? (this.rates[index - this.firstJoint] ?? 0) : 0;
    });
    if (seat === "trainer") joints.push(this.drive());
    const request = { type: "fly", epoch: context.status.epoch, axes: this.axes, rates: this.rates, joints } as const;
    const [text, gap] = [JSON.stringify(request), performance.now() - this.sentAt];
    if (gap < (text === this.sent ? HEARTBEAT : isUrgent ? 0 : SHORTEST_GAP)) return;
    [this.sent, this.sentAt] = [text, performance.now()];
    context.send(request);
  }

  private goal(robot: string, joint: string, index: number): number {
    const { choices, telemetry } = this.context;
    const goal = choices.goals.get(`${robot}/${joint}`) ?? telemetry.read(`${robot}/predicted`)?.[index] ?? 0;
    choices.goals.set(`${robot}/${joint}`, goal);
    return goal;
  }
}
