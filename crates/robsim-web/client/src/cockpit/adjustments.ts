// Aims the cameras, hides models, and keeps that and the light in the browser.

import { element, make } from "../dom";
import type { Bodies } from "../viewer/bodies";
import type { Choices } from "./choices";
import type { Context } from "./context";

type Saved = Pick<Choices, "aims" | "hidden" | "lighting"> & { layers: [string, boolean][] };

/** All lessons on one vehicle share a set-up. */
function keyOf({ setup }: Context): string {
  return `robsim set-up of ${setup.trainer?.vehicle ?? setup.title}`;
}

export function restoreAdjustments(context: Context): void {
  try {
    const saved: Saved | null = JSON.parse(localStorage.getItem(keyOf(context)) ?? "null");
    if (saved && context.choices.tab === undefined)
      Object.assign(context.choices, saved, { layers: new Map(saved.layers) });
  } catch {
    // A browser may refuse its storage, and the usual set-up then serves.
  }
}

export class Adjustments {
  private readonly sliders: HTMLInputElement[];
  private readonly aim: HTMLFieldSetElement;

  constructor(
    private readonly context: Context,
    private readonly bodies: Bodies,
    changed: () => void,
  ) {
    const { page, choices, setup } = context;
    const menu = element<HTMLDetailsElement>(page, "#adjust");
    this.aim = element(menu, ".aim");
    this.sliders = [...this.aim.querySelectorAll("input")];
    this.aim.addEventListener("input", () => {
      choices.aims = { ...choices.aims, [choices.camera]: this.sliders.map((slider) => slider.valueAsNumber) };
      changed();
    });
    for (const name of new Set(setup.scene.map((node) => ownerOf(node.name)))) {
      const box = make("input", { type: "checkbox", checked: !choices.hidden.includes(name) });
      box.addEventListener("input", () => {
        choices.hidden = choices.hidden.filter((own) => own !== name).concat(box.checked ? [] : [name]);
        this.hideModels();
        changed();
      });
      element(menu, ".models").append(make("label", { textContent: name }, box));
    }
    element(menu, ".save").addEventListener("click", () => {
      const saved: Saved = {
        aims: choices.aims,
        hidden: choices.hidden,
        lighting: choices.lighting,
        layers: [...choices.layers],
      };
      localStorage.setItem(keyOf(context), JSON.stringify(saved));
      menu.open = false;
    });
    element(menu, ".forget").addEventListener("click", () => {
      localStorage.removeItem(keyOf(context));
      location.reload();
    });
    this.hideModels();
  }

  /** The sliders are those of the camera that fills the view. */
  showCamera(): void {
    const { choices, setup } = this.context;
    this.aim.disabled = !setup.cameras.some(({ name }) => name === choices.camera);
    for (const [index, slider] of this.sliders.entries())
      slider.valueAsNumber = choices.aims[choices.camera]?.[index] ?? 0;
  }

  private hideModels(): void {
    const { setup, choices } = this.context;
    for (const [index, { name }] of setup.scene.entries()) {
      for (const mesh of this.bodies.meshesOf(index)) mesh.visible = !choices.hidden.includes(ownerOf(name));
    }
  }
}

function ownerOf(node: string): string {
  return node.split("/")[0] ?? node;
}
