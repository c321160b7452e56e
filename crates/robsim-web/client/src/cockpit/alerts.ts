// What the operator must know at once, over the view.

import { element, make } from "../dom";
import { type Context, type Panel, promptsOf, seatOf } from "./context";
import { capital, duration, figure, fixed } from "./figures";
import type { FlownArm } from "./messages";

type Alert = ["danger" | "caution" | "good" | "plain" | "prompt", string];

const SINGULAR = 0.05;
/** In newtons. */
const HARD = 100;
/** In seconds, beyond the link's delay. */
const SILENCE = 0.6;
/** The trainer's counts of what a student should not do. */
const LAPSES = {
  contacts: "a contact",
  haste: "a move during a capture or a release",
  speeding: "the coarse rate where VERNIER is needed",
};

export class Alerts implements Panel {
  private readonly host: HTMLElement;
  private shown = "";
  private refusal: [string, number] = ["", 0];

  constructor(private readonly context: Context) {
    this.host = element(context.page, "#alerts");
  }

  refuse(text: string): void {
    this.refusal = [text, performance.now() + 3000];
  }

  update(): void {
    const all = [...this.ofRun(), ...this.context.setup.arms.flatMap((arm) => [...this.ofArm(arm)])];
    if (JSON.stringify(all) === this.shown) return;
    this.shown = JSON.stringify(all);
    this.host.replaceChildren(...all.map(([className, textContent]) => make("p", { className, textContent })));
  }

  private hardestTouch(robot: string): { body: string; force: number } | undefined {
    const { setup, telemetry } = this.context;
    const touches = setup.contacts.flatMap(([path]) => {
      const body = path.startsWith(`${robot}/`) ? setup.bodies[telemetry.number(`${path}_with`, -1)] : undefined;
      return body === undefined ? [] : [{ body, force: telemetry.vector(path).length() }];
    });
    return touches.sort((a, b) => b.force - a.force)[0];
  }

  private *ofRun(): Generator<Alert> {
    const { status, setup, telemetry } = this.context;
    const { now, time } = telemetry.frame;
    if (performance.now() < this.refusal[1]) yield ["caution", capital(this.refusal[0])];
    if (status.fault) yield ["danger", `The file has changed, but does not load.\n${status.fault}`];
    if (status.phase === "reporting") yield ["plain", "Writing the report…"];
    else if (status.phase === "rewinding") yield ["plain", "Rewinding…"];
    else if (status.verdict?.passed) yield ["good", `Done in ${fixed(status.time, 1)} s, and every check has passed.`];
    else if (status.verdict) yield ["danger", status.verdict.failures.slice(0, 3).map(capital).join("\n")];
    else if (status.phase === "paused") yield ["plain", "Paused. Space goes on."];
    for (const prompt of promptsOf(this.context)) yield ["prompt", prompt];
    const [bodies, gap] = [telemetry.read("trainer/clearance_between"), telemetry.number("trainer/clearance", 1)];
    if (gap === 0 && !status.verdict)
      yield ["danger", `Contact: ${bodies?.map((own) => setup.bodies[own]).join(" and ")}.`];
    const lapses = Object.entries(LAPSES).filter(([path]) => telemetry.number(`trainer/${path}`) > 0);
    if (lapses.length > 0 && setup.plan.length > 0 && !status.verdict)
      yield [
        "caution",
        `The debrief will show ${lapses.map(([, own]) => own).join(" and ")}. The comma key goes back 5 s.`,
      ];
    const { link } = setup;
    const arrival = (link?.delays[0] ?? 0) + (link?.delays[1] ?? 0);
    if (arrival > 2 && now < arrival)
      yield ["plain", `What you do shows ${duration(arrival)} later. G shows it now, as a ghost.`];
    if (link && status.phase === "running" && now - time > link.delays[1] + link.jitter + 3 / link.rate + SILENCE) {
      yield ["danger", `Nothing has come down the link: this picture is ${fixed(now - time, 0)} s old.`];
    }
  }

  private *ofArm({ robot, joints }: FlownArm): Generator<Alert> {
    const { telemetry, setup, status } = this.context;
    const number = (part: string, otherwise = 0) => telemetry.number(`${robot}/${part}`, otherwise);
    const [isMine, isAutomatic] = [robot === seatOf(this.context), number("guidance/mode") === 0];
    if (number("controls/takes_over") > 0) {
      yield [
        "caution",
        isMine ? "You have taken over, and the task waits. T hands back." : `The task waits for ${robot}.`,
      ];
    } else if (isMine && number("guidance/awaits") > 0) {
      yield ["plain", "Press P when you are ready to go on."];
    } else if (isMine && isAutomatic && telemetry.read(`${robot}/controls/rates`)?.some((rate) => rate !== 0)) {
      yield ["plain", `The task has ${robot} now. T takes over.`];
    }
    if (isAutomatic || status.verdict) return;
    // A warning is as old as the picture.
    const soon = (part: string) => Math.max(0, number(part) - (telemetry.frame.now - telemetry.frame.time));
    const [body, joint] = [
      setup.bodies[number("warnings/collision_with", -1)],
      joints[number("warnings/limit_of", -1)],
    ];
    const touch = this.hardestTouch(robot);
    if (touch) {
      const text = `${robot} presses on ${touch.body} with ${figure(touch.force, 2)} N.`;
      yield touch.force > HARD ? ["danger", `${text} The comma key goes back 5 s.`] : ["caution", text];
    } else if (body !== undefined) {
      const left = soon("warnings/collision");
      yield [left < 1 ? "danger" : "caution", `${robot} will touch ${body} in ${fixed(left, 1)} s.`];
    }
    if (joint !== undefined) {
      const left = soon("warnings/limit");
      yield [
        "caution",
        `${joint} of ${robot} ${left > 0 ? `reaches its limit in ${fixed(left, 1)} s` : "is at its limit"}.`,
      ];
    }
    const isFlyingTool = number("controls/axes") < 4 && telemetry.read(`${robot}/controls/rates`)?.some(Boolean);
    if (isFlyingTool && number("warnings/singularity_margin", 1) < SINGULAR) {
      yield ["caution", `${robot} is near a singularity: it stops in some directions. 5 flies the joints.`];
    }
  }
}
