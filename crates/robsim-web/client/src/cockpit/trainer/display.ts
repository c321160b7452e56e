// The computer's two pages, of 51 columns, and the line in which items are entered.

import { element, setText } from "../../dom";
import type { Context, Panel } from "../context";
import { DEGREES, FOOT, fixed, INCH } from "../figures";
import type { Switches } from "./switches";

const MOST_VALUES = 7;

/** The item, the count of its values, and those. What is no entry has an item that does not exist. */
export function entryOf(text: string): number[] {
  const [, item, rest = ""] =
    /^\s*(?:ITEM)?\s*(\d+)((?:\s*[-+]\s*[\d.]+)*)\s*(?:EXEC)?\s*$/i.exec(text.replaceAll("−", "-")) ?? [];
  const values = (rest.match(/[-+][^-+]+/g) ?? []).map((own) => Number(own.replace(/\s/g, "")));
  const isSound =
    item !== undefined && values.length <= MOST_VALUES && [Number(item), ...values].every((own) => Math.abs(own) < 1e9);
  const entry = isSound ? [Number(item), values.length, ...values] : [-1];
  return Array.from({ length: 2 + MOST_VALUES }, (_, index) => entry[index] ?? 0);
}

function columns(values: readonly number[], scale: number, decimals = 2): string {
  return values.map((value) => fixed(value * scale, decimals).padStart(10)).join("");
}

export class Display implements Panel {
  private readonly host: HTMLElement;
  private isStatus = false;

  constructor(
    private readonly context: Context,
    private readonly switches: Switches,
  ) {
    this.host = element(context.page, "#crt");
    this.host.hidden = false;
    for (const [index, button] of this.host.querySelectorAll(".pages button").entries()) {
      button.addEventListener("click", () => Object.assign(this, { isStatus: index === 1 }));
    }
    const line = element<HTMLInputElement>(this.host, "input");
    const execute = () => {
      if (!line.value.trim()) return;
      switches.set("item", ...entryOf(line.value));
      switches.press("execute");
      line.value = "";
      line.blur();
    };
    line.addEventListener("keydown", ({ key }) => key === "Enter" && execute());
    element(this.host, ".execute").addEventListener("click", execute);
  }

  update(): void {
    for (const [index, button] of this.host.querySelectorAll(".pages button").entries()) {
      button.setAttribute("aria-pressed", String(this.isStatus === (index === 1)));
    }
    setText(element(this.host, "pre"), (this.isStatus ? this.status() : this.control()).join("\n"));
    setText(element(this.host, ".error"), this.switches.read("display/error") > 0 ? "ILLEGAL ENTRY" : "");
  }

  private control(): string[] {
    const { switches, context } = this;
    const items = switches.readAll("display/items");
    const [value, star] = [(item: number) => items[item] ?? 0, (item: number) => `${item}${items[item] ? "*" : " "}`];
    const three = (first: number, names: string) =>
      [...names]
        .map((name, index) => `${name} ${first + index} ${fixed(value(first + index), 2).padStart(8)}`)
        .join("  ");
    const { payloads = [], sequences = [] } = context.setup.trainer ?? {};
    const name = payloads[value(3) - 1]?.[0].toUpperCase().slice(0, 20) ?? "BARE ARM";
    return [
      `SPEC 94  PDRS CONTROL   ${switches.arm().name.toUpperCase().slice(0, 20)}`,
      `PL ID 3 ${value(3)}  ${name}`,
      `SOFT STOP ENA ${star(7)} INH ${star(8)}   POHS ENA ${star(28)} INH ${star(29)}`,
      "",
      `AUTO ${[13, 14, 15, 16].map((item, index) => `${index + 1}: ${item} ${String(value(item) || "--").padEnd(2)}`).join("   ")}`,
      `START PT 17 ${value(17)}   LAST PT ${switches.read("display/last_point")}   STORED ${sequences.join(" ").slice(0, 15)}`,
      "",
      "OPR CMD",
      three(18, "XYZ"),
      three(21, "PYR"),
      `PL ID 24 ${value(24)}   CMD CK 25 ${["FAIL", "", "GOOD"][value(25) + 1]}`,
    ];
  }

  private status(): string[] {
    const { switches, context } = this;
    const { name, joints } = switches.arm();
    const angle = (joint: string) => context.telemetry.number(`${name}/joints/${joint}/position`);
    const initials = (joint: string) => joint.replace(/([^_])[^_]*_?/g, "$1").toUpperCase();
    const width = Math.floor(51 / joints.length);
    const marks = switches.readAll("reach").map((side) => ["-", "", "+"][side + 1] ?? "");
    const line = (cells: readonly string[]) => cells.map((cell) => cell.slice(0, width).padStart(width)).join("");
    const [actual, commanded] = [switches.readAll("velocity"), switches.readAll("commanded_velocity")];
    return [
      `DISP 169  PDRS STATUS${["X/P", "Y/Y", "Z/R"].map((own) => own.padStart(10)).join("")}`,
      `POSITION        IN   ${columns(switches.readAll("position"), 1 / INCH)}`,
      `ATTITUDE        DEG  ${columns(switches.readAll("attitude"), DEGREES)}`,
      `VELOCITY ACT    FT/S ${columns(actual.slice(0, 3), 1 / FOOT)}`,
      `         CMD         ${columns(commanded.slice(0, 3), 1 / FOOT)}`,
      `RATE     ACT    DEG/S${columns(actual.slice(3), DEGREES)}`,
      `         CMD         ${columns(commanded.slice(3), DEGREES)}`,
      "",
      line(joints.map(initials)),
      line(joints.map((joint) => fixed(angle(joint) * DEGREES, 1))),
      line(marks.map((mark) => mark && `LIM ${mark}`)),
    ];
  }
}
