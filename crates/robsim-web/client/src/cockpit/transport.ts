// The bar at the top: the clock, and what stops it and turns it back.

import { element, setText } from "../dom";
import { type Context, mayControlRun, type Panel } from "./context";
import { duration, figure, fixed } from "./figures";

export class Transport implements Panel {
  private readonly bar: HTMLElement;
  private readonly timeline: HTMLInputElement;
  private readonly speed: HTMLSelectElement;
  private isDragging = false;

  constructor(private readonly context: Context) {
    const { page, setup, send } = context;
    this.bar = element(page, "header");
    [this.timeline, this.speed] = [element(this.bar, "#timeline"), element(this.bar, "#speed")];
    document.title = `${setup.title} · robsim`;
    Object.assign(element(this.bar, "h1"), { textContent: setup.title, title: setup.title });
    element(this.bar, "#play").addEventListener("click", () => this.togglePause());
    element(this.bar, "#step").addEventListener("click", (event) => this.step(event));
    element(this.bar, "#reset").addEventListener("click", () => send({ type: "reset" }));
    this.speed.addEventListener("input", () => send({ type: "speed", times: Number(this.speed.value) }));
    this.timeline.addEventListener("input", () => Object.assign(this, { isDragging: true }));
    this.timeline.addEventListener("change", () => {
      this.isDragging = false;
      send({ type: "rewind", time: this.timeline.valueAsNumber });
    });
    element<HTMLAnchorElement>(this.bar, "#report").href = `report${location.search}`;

    const { link } = setup;
    const flaws = link && [
      link.delays.some(Boolean) ? `${duration(link.delays[0])} up, ${duration(link.delays[1])} down` : "",
      link.jitter > 0 ? `jitter ${duration(link.jitter)}` : "",
      link.loss > 0 ? `${figure(100 * link.loss)} % lost` : "",
      link.rate < 50 ? `${figure(link.rate)} Hz` : "",
    ];
    setText(element(this.bar, "#link"), flaws?.filter(Boolean).join(" · ") ?? "");
  }

  togglePause(): void {
    this.context.send({ type: "run", on: this.context.status.phase !== "running" });
  }

  /** One time step, or with Shift a tenth of a second. */
  step({ shiftKey }: { shiftKey: boolean }): void {
    this.context.send({ type: "step", count: shiftKey ? Math.ceil(0.1 / this.context.setup.step - 1e-9) : 1 });
  }

  back(seconds: number): void {
    this.context.send({ type: "rewind", time: Math.max(0, this.context.status.time - seconds) });
  }

  update(): void {
    const { bar, timeline, context } = this;
    const { status } = context;
    const isRunning = status.phase === "running";
    const now = isRunning ? context.telemetry.frame.now : status.time;
    element<HTMLFieldSetElement>(bar, "fieldset").disabled = !mayControlRun(context);
    element(bar, "#play").setAttribute("aria-label", isRunning ? "Pause" : "Play");
    if (!this.isDragging) Object.assign(timeline, { max: String(now), valueAsNumber: now });
    const decimals = isRunning ? 1 : Math.max(2, Math.ceil(-Math.log10(context.setup.step) - 1e-9));
    setText(element(bar, "#clock"), `${fixed(this.isDragging ? timeline.valueAsNumber : now, decimals)} s`);
    if (document.activeElement !== this.speed) this.speed.value = String(status.speed);
    const lags = isRunning && status.achieved < 0.9 * status.speed;
    setText(element(bar, "#lag"), lags ? `only ${figure(status.achieved, 2)}×` : "");
    setText(element(bar, "#people"), status.people > 1 ? `${status.people} people` : "");
    element(bar, "#report").hidden = !status.hasReport;
  }
}
