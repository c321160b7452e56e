// Puts a viewer into its place on the page.

import { element, make } from "../dom";
import type { SceneNode } from "../viewer/scene";
import { ABOVE_ARENA, TOWARDS_CAMERA } from "../viewer/vantage";
import { Viewer } from "../viewer/viewer";

/** `rest` says what works in a browser that can have no viewer. */
export function stage(
  section: HTMLElement,
  { scene, hasGravity, hasArena }: { scene: SceneNode[]; hasGravity: boolean; hasArena?: boolean },
  rest: string,
): Viewer | undefined {
  const host = element(section, ".viewer");
  const viewer = Viewer.create(host, scene, {
    hasFloor: hasGravity,
    towardsCamera: hasArena ? ABOVE_ARENA : TOWARDS_CAMERA,
  });
  if (!viewer) {
    const textContent = `The 3D view needs WebGL 2, which this browser does not offer. ${rest}`;
    host.replaceWith(make("p", { className: "notice", textContent }));
    return undefined;
  }
  host.hidden = false;
  element(section, ".help").hidden = false;
  element(host, ".reset").addEventListener("click", () => viewer.resetView());
  return viewer;
}
