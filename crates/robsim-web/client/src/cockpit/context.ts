// What all panels share.

import type { Choices } from "./choices";
import type { FlownArm, Send, Setup, Status } from "./messages";
import type { Telemetry } from "./telemetry";

export interface Context {
  readonly page: HTMLElement;
  readonly setup: Setup;
  readonly telemetry: Telemetry;
  readonly choices: Choices;
  readonly send: Send;
  /** Ends what a panel has hung on the window. */
  readonly signal: AbortSignal;
  /** This connection's number. */
  readonly you: number;
  status: Status;
}

export interface Panel {
  update(): void;
}

/** The robot that this person flies. */
export function seatOf({ status, you }: Context): string | undefined {
  return Object.keys(status.seats).find((robot) => status.seats[robot] === you);
}

/** The arm whose instruments are shown: this person's, or for a watcher the one that the task is busy with. */
export function armOf(context: Context): FlownArm | undefined {
  const named = (name: string | null | undefined) => context.setup.arms.find(({ robot }) => robot === name);
  const seat = seatOf(context);
  return seat !== undefined ? named(seat) : (named(stepsSeen(context).at(-1)?.robot) ?? context.setup.arms[0]);
}

/** The task's steps as they were when what is shown was sent. */
export function stepsSeen({ status, telemetry }: Context): Status["steps"] {
  const { time } = telemetry.frame;
  const begun = status.steps.filter((step) => step.start <= time);
  return begun.map((step) =>
    step.end > time && status.phase !== "stopped" ? { ...step, outcome: "unfinished" } : step,
  );
}

/** What the steps under way ask of a person. */
export function promptsOf(context: Context): string[] {
  return stepsSeen(context).flatMap(({ outcome, prompt }) => (prompt && outcome === "unfinished" ? [prompt] : []));
}

export function mayControlRun(context: Context): boolean {
  return Object.keys(context.status.seats).length === 0 || seatOf(context) !== undefined;
}
