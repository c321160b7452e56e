// Puts the panels together for one scenario, and binds the keys and buttons.

import { element, make, setText } from "../dom";
import { restoreAdjustments } from "./adjustments";
import { Alerts } from "./alerts";
import { Commands } from "./commands";
import type { Context, Panel } from "./context";
import { Diagnostics } from "./diagnostics";
import { Executive } from "./executive";
import { Gamepads } from "./gamepads";
import { AXES, Hand } from "./hand";
import { Hierarchy } from "./hierarchy";
import { Instruments } from "./instruments";
import { Joints } from "./joints";
import { Keyboard } from "./keyboard";
import { LiveMap } from "./map";
import { Plots } from "./plots";
import { Station } from "./station";
import { Steps } from "./steps";
import { Sticks } from "./sticks";
import { Display } from "./trainer/display";
import { ArmPanel } from "./trainer/panel";
import { Switches } from "./trainer/switches";
import { Transport } from "./transport";
import { View } from "./view";

/** In milliseconds. Text that changes faster cannot be read. */
const PANEL_PERIOD = 100;

export class Cockpit {
  readonly hand: Hand;
  readonly diagnostics: Diagnostics;
  readonly map: LiveMap | undefined;
  private readonly hierarchy: Hierarchy | undefined;
  private readonly executive: Executive | undefined;
  private readonly alerts: Alerts;
  private readonly commands: Commands;

  constructor(readonly context: Context) {
    const { page, signal, send, setup } = context;
    restoreAdjustments(context);
    page.classList.toggle("trainer", setup.trainer !== null);
    const switches = new Switches(context);
    const changed = () => this.hand.send(true);
    const hand = new Hand(
      context,
      () => [keyboard.rates(), sticks.rates(), gamepads.poll()],
      () => keyboard.sign() || switches.drive,
    );
    const [transport, station, plots] = [new Transport(context), new Station(context, hand), new Plots(context)];
    const [view, sticks] = [View.create(context, hand), new Sticks(element(page, ".sticks"), () => hand.send())];
    const help = element<HTMLDialogElement>(page, "#help");
    const toggleHelp = () => (help.open ? help.close() : help.showModal());
    const press = (control: string) => () => switches.press(control);
    // The first four are on a gamepad's A, B, X and Y.
    const own: [string, () => void][] = setup.trainer
      ? [
          ["KeyX", press("capture")],
          ["KeyB", press("release")],
          ["KeyV", () => switches.toggle("vernier")],
          ["KeyZ", press("rate_hold")],
          ["KeyE", press("enter")],
          ["KeyM", press("master_alarm")],
        ]
      : [
          ["KeyP", () => send({ type: "proceed" })],
          ["KeyT", () => station.toggleTakeOver()],
          ["", () => hand.choose((hand.axes + 1) % AXES.goals)],
          ["KeyN", () => station.nextSeat()],
          ["KeyG", () => element(page, "#ghost").click()],
          ["Digit6", () => station.nextJoints()],
        ];
    const keys = {
      ...Object.fromEntries([0, 1, 2, 3, 4].map((axes) => [`Digit${axes + 1}`, () => hand.choose(axes)])),
      ...Object.fromEntries(own.filter(([code]) => code)),
      Digit0: () => element(page, "#fill").click(),
      Space: () => transport.togglePause(),
      Period: (event: KeyboardEvent) => transport.step(event),
      Comma: () => transport.back(5),
      KeyC: () => view?.nextCamera(),
      KeyH: toggleHelp,
    };
    const keyboard = new Keyboard(keys, changed, signal);
    const gamepads = new Gamepads({ ...own.slice(0, 4).map(([, action]) => action), 8: keys.KeyC, 9: keys.Space });
    [this.hand, this.alerts, this.commands] = [hand, new Alerts(context), new Commands(context)];
    this.diagnostics = new Diagnostics(context, (path) => {
      plots.add(path);
      this.openTab("plots");
    });
    if (setup.hasExecutive) this.executive = new Executive(context, () => this.openTab("executive"));
    if (setup.fleet) {
      this.hierarchy = new Hierarchy(context, setup.fleet);
      this.map = new LiveMap(context, setup.fleet, (x, y) => {
        this.openTab("hierarchy");
        this.hierarchy?.offer(x, y);
      });
    }
    element(page, "#show-help").addEventListener("click", toggleHelp);
    help.addEventListener("click", (event) => event.target === help && help.close());
    element(page, "#warnings").append(...setup.warnings.map((textContent) => make("pre", { textContent })));
    this.connectTabs();
    this.keepKeysFlying();

    const panels: Panel[] = [transport, station, new Steps(context), new Instruments(context, hand)];
    panels.push(new Joints(context, hand), this.alerts, plots, this.diagnostics, ...(view ? [view] : []));
    if (this.map && this.hierarchy) panels.push(this.map, this.hierarchy);
    if (this.executive) panels.push(this.executive);
    if (setup.trainer) panels.push(new ArmPanel(context, switches), new Display(context, switches));
    let updated = -PANEL_PERIOD;
    const animate = (now: number) => {
      if (signal.aborted) return;
      requestAnimationFrame(animate);
      hand.send();
      view?.follow();
      sticks.show(hand.rates);
      if (now - updated < PANEL_PERIOD) return;
      updated = now;
      for (const panel of panels) panel.update();
      setText(element(page, "#device"), gamepads.name ?? "");
    };
    animate(0);
  }

  answer(text: string, isError: boolean): void {
    this.commands.tell(text, isError);
    if (this.executive?.tell(text, isError) || this.hierarchy?.tell(text, isError)) return;
    if (isError && document.activeElement?.id !== "command") this.alerts.refuse(text);
  }

  private connectTabs(): void {
    const { page, choices, setup } = this.context;
    const tabs = [...page.querySelectorAll<HTMLElement>("[data-tab]")];
    for (const button of tabs) {
      const { tab = "" } = button.dataset;
      button.addEventListener("click", () => this.openTab(tab === choices.tab ? "" : tab));
    }
    const count = setup.warnings.length;
    Object.assign(element(page, "[data-tab=warnings]"), { hidden: count === 0, textContent: `Warnings (${count})` });
    element(page, "[data-tab=panel]").hidden = !setup.trainer;
    element(page, "[data-tab=hierarchy]").hidden = !setup.fleet;
    element(page, "[data-tab=executive]").hidden = !setup.hasExecutive;
    const isThere = choices.tab === "" || tabs.some(({ dataset, hidden }) => dataset.tab === choices.tab && !hidden);
    const usual = setup.trainer ? "panel" : setup.fleet && setup.arms.length === 0 ? "hierarchy" : "plots";
    this.openTab((isThere ? choices.tab : undefined) ?? (setup.hasExecutive ? "executive" : usual));
  }

  private openTab(chosen: string): void {
    const { page, choices } = this.context;
    [choices.tab, page.dataset.open] = [chosen, chosen];
    for (const button of page.querySelectorAll<HTMLElement>("[data-tab]")) {
      button.setAttribute("aria-pressed", String(button.dataset.tab === chosen));
      element(page, `#${button.dataset.tab}`).hidden = button.dataset.tab !== chosen;
    }
  }

  /** What the mouse has used gives the keys back to the arm. */
  private keepKeysFlying(): void {
    const { page } = this.context;
    const giveBack = (selector: string) => {
      if (document.activeElement?.matches(selector)) (document.activeElement as HTMLElement).blur();
    };
    page.addEventListener(
      "click",
      ({ detail }) => detail > 0 && giveBack("button, summary, [type=range], [type=checkbox]"),
    );
    page.addEventListener("change", () => giveBack("select:hover, [type=number]"));
    page.addEventListener("keydown", ({ key }) => key === "Escape" && giveBack("*"));
    element(page, "#view").addEventListener("pointerdown", () => giveBack("input"));
  }
}
