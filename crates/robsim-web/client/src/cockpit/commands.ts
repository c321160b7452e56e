// A line in which any free signal can be written, and any step of a task begun.

import { element, setText } from "../dom";
import type { Context } from "./context";
import type { Request } from "./messages";

/** Or why the text is none. */
function requestOf(text: string): Request | string {
  if (/^[{[]/.test(text)) return { type: "do", steps: text };
  if (/^do\s*=/.test(text)) return { type: "do", steps: `{ ${text} }` };
  const [, path, numbers] = /^(.+?)\s*=([^=]*)$/.exec(text) ?? [];
  if (path === undefined || numbers === undefined) return 'Write PATH = NUMBERS, or a step: do = "wait", time = "1 s"';
  const words = numbers.split(/[\s,[\]]+/).filter(Boolean);
  const odd = words.find((word) => !Number.isFinite(Number(word)));
  return odd === undefined ? { type: "write", path, values: words.map(Number) } : `${odd} is no number. Units are SI.`;
}

export class Commands {
  private readonly answer: HTMLElement;

  constructor({ page, send }: Context) {
    const line = element<HTMLInputElement>(page, "#command");
    this.answer = element(page, "#answer");
    line.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter" || !line.value.trim()) return;
      const request = requestOf(line.value.trim());
      if (typeof request === "string") return this.tell(request, true);
      this.tell("", false);
      send(request);
      line.select();
    });
  }

  tell(text: string, isError: boolean): void {
    setText(this.answer, text);
    this.answer.classList.toggle("error", isError);
  }
}
