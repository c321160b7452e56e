// The keyboard as a six-axis hand controller. Keys go by their places, so any layout has the same shape.

/** For each of the six axes: the keys that move it one way and the other. */
export const KEYS = [
  ["KeyW", "KeyS"],
  ["KeyA", "KeyD"],
  ["KeyR", "KeyF"],
  ["KeyO", "KeyU"],
  ["KeyI", "KeyK"],
  ["KeyJ", "KeyL"],
] as const;

const FINE = 0.2;

function isTaken({ target, code, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return ctrlKey || metaKey || altKey;
  return target.matches(
    code === "Space" ? "input, select, button, summary" : "input:not([type=range], [type=checkbox])",
  );
}

export class Keyboard {
  private readonly held = new Set<string>();
  private isFine = false;

  /** `actions` are by key code. */
  constructor(actions: Record<string, (event: KeyboardEvent) => void>, changed: () => void, signal: AbortSignal) {
    const note = (event: KeyboardEvent, isDown: boolean) => {
      this.isFine = event.shiftKey;
      if (isDown) this.held.add(event.code);
      else this.held.delete(event.code);
      changed();
    };
    const press = (event: KeyboardEvent) => {
      if (isTaken(event)) return;
      const action = actions[event.code];
      if (action || KEYS.flat().some((own) => own === event.code)) event.preventDefault();
      if (event.repeat && event.code !== "Period") return;
      action?.(event);
      note(event, true);
    };
    // A key that goes up in another window is never heard of.
    const letGo = () => {
      this.held.clear();
      changed();
    };
    addEventListener("keydown", press, { signal });
    addEventListener("keyup", (event) => (event.key === "Meta" ? letGo() : note(event, false)), { signal });
    addEventListener("blur", letGo, { signal });
    document.addEventListener("visibilitychange", letGo, { signal });
  }

  /** 1 while a key for plus is down, and −1 for minus. */
  sign(): number {
    const isDown = (...codes: string[]) => Number(codes.some((code) => this.held.has(code)));
    return isDown("Equal", "NumpadAdd") - isDown("Minus", "NumpadSubtract");
  }

  rates(): number[] {
    const size = this.isFine ? FINE : 1;
    return KEYS.map(([more, less]) => size * (Number(this.held.has(more)) - Number(this.held.has(less))));
  }
}
