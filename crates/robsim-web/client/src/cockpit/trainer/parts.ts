// The kinds of thing that a panel is made of. As in the orbiter, each label stands above its control.

import { make } from "../../dom";
import type { Switches } from "./switches";

export class Parts {
  private readonly followers: (() => void)[] = [];

  constructor(private readonly switches: Switches) {}

  update(): void {
    for (const follow of this.followers) follow();
  }

  follow(follower: () => void): void {
    this.followers.push(follower);
  }

  group(label: string, className: string, ...children: HTMLElement[]): HTMLElement {
    const group = make(
      "div",
      { className: "group" },
      make("h4", { textContent: label }),
      make("div", { className }, ...children),
    );
    group.setAttribute("role", "group");
    group.setAttribute("aria-label", label);
    return group;
  }

  /** Its positions count from `first`, clockwise over `sweep` degrees. */
  knob(label: string, control: string, names: readonly string[], { first = 1, sweep = 250 } = {}): HTMLElement {
    const angle = (index: number) => sweep * (index / (names.length - 1) - 0.5);
    const positions = this.positions(
      control,
      names.map((name, index) => [name, index + first]),
    );
    for (const [index, button] of positions.entries()) {
      const across = Math.sin((angle(index) * Math.PI) / 180);
      button.style.left = `calc(50% + ${(34 * across).toFixed(1)}px)`;
      // Evenly from top to bottom, or those near the ends would overlap.
      button.style.top = `${(Math.max(14, Math.abs(angle(index))) / 1.65).toFixed(1)}%`;
      button.style.translate = `${Math.abs(across) < 0.1 ? -50 : across > 0 ? 0 : -100}% -50%`;
    }
    const pointer = make("i", { className: "pointer" });
    this.follow(() =>
      pointer.style.setProperty("rotate", `${angle(this.switches.read(`controls/${control}`) - first)}deg`),
    );
    return this.group(label, "rotary", pointer, ...positions);
  }

  /** With its positions from top to bottom, and what stands above it. */
  toggle(
    label: string,
    control: string,
    positions: readonly (readonly [string, number])[],
    ...above: HTMLElement[]
  ): HTMLElement {
    return this.group(
      label,
      "stack",
      ...above,
      make("div", { className: "toggle" }, ...this.positions(control, positions)),
    );
  }

  button(textContent: string, control: string, title = ""): HTMLElement {
    return make("button", { className: "push", textContent, title, onclick: () => this.switches.press(control) });
  }

  /** It springs back. */
  drive(textContent: string, way: number): HTMLElement {
    const button = make("button", { textContent });
    button.addEventListener("pointerdown", ({ pointerId }) => {
      button.setPointerCapture(pointerId);
      this.switches.drive = way;
    });
    button.addEventListener("lostpointercapture", () => Object.assign(this.switches, { drive: 0 }));
    this.follow(() => button.setAttribute("aria-pressed", String(this.switches.read("controls/drive") === way)));
    return button;
  }

  light(textContent: string, className: string, ...paths: string[]): HTMLElement {
    const light = make("span", { className: `light ${className}`, textContent });
    this.follow(() =>
      light.classList.toggle(
        "lit",
        paths.some((path) => this.switches.read(path) > 0),
      ),
    );
    return light;
  }

  /** Grey while `isGrey`, and else striped. */
  talkback(label: string, isGrey: () => boolean): HTMLElement {
    const flag = make("i");
    const talkback = make("span", { className: "talkback" }, make("small", { textContent: label }), flag);
    flag.setAttribute("role", "img");
    this.follow(() => flag.setAttribute("aria-label", `${label} ${isGrey() ? "grey" : "striped"}`.trim()));
    return talkback;
  }

  private positions(control: string, positions: readonly (readonly [string, number])[]): HTMLElement[] {
    return positions.map(([textContent, value]) => {
      const button = make("button", { textContent, onclick: () => this.switches.set(control, value) });
      this.follow(() =>
        button.setAttribute("aria-pressed", String(this.switches.read(`controls/${control}`) === value)),
      );
      return button;
    });
  }
}
