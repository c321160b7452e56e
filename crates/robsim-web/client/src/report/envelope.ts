// The 3D view of where a tool can go.

import { Box3, Vector3 } from "three";
import { element, make, setText } from "../dom";
import { Cloud } from "../viewer/cloud";
import type { SceneNode, Triple } from "../viewer/scene";
import { stage } from "./stage";

interface Scale {
  title: string;
  unit: string;
  top: number;
  levels: number[];
}

/** `report/envelope.rs` writes this. */
export interface EnvelopeData {
  scene: SceneNode[];
  hasGravity: boolean;
  signals: Record<string, number[]>;
  cell: number;
  hasVolume: boolean;
  center: Triple;
  points: number[];
  scales: Scale[];
  colors: string[];
  targets: [Triple, boolean][];
}

export function connectEnvelope(section: HTMLElement, data: EnvelopeData): void {
  const viewer = stage(section, data, "The slices below show the same.");
  if (!viewer) return;
  const center = new Vector3(...data.center);
  const points = Array.from({ length: data.points.length / 3 }, (_, index) =>
    new Vector3()
      .fromArray(data.points, 3 * index)
      .multiplyScalar(data.cell / 10)
      .add(center),
  );
  const [cloud, box] = [new Cloud(points, data.cell * (data.hasVolume ? 0.45 : 0.8)), new Box3().setFromPoints(points)];
  const targets = data.targets.map(([at, isReached]) => [new Vector3(...at), isReached] as const);
  const radius = box.getSize(new Vector3()).length() / 150;
  for (const [at, isReached] of targets) cloud.addBall(at, radius, isReached ? "#111111" : "#e0101c");
  viewer.frame([(path) => data.signals[path]], [...points, ...targets.map(([at]) => at)]);

  const form = element(section, "form");
  const [measure, axis] = [element<HTMLSelectElement>(form, ".measure"), element<HTMLSelectElement>(form, ".axis")];
  const [cut, slice] = [element<HTMLInputElement>(form, ".cut"), element<HTMLInputElement>(form, ".slice")];
  for (const { title } of data.scales) measure.add(new Option(title));
  const layerOf = (point: Vector3) =>
    Math.round((point.getComponent(axis.selectedIndex) - center.getComponent(axis.selectedIndex)) / data.cell);
  const resetCut = () => {
    [cut.min, cut.max] = [String(layerOf(box.min)), String(layerOf(box.max))];
    cut.value = data.hasVolume ? "-1" : cut.max;
  };
  const paint = () => {
    const scale = data.scales[measure.selectedIndex];
    if (!scale) return;
    const layer = cut.valueAsNumber;
    const isShown = (own: number) => (slice.checked ? own === layer : own <= layer);
    cloud.paint((index, point) => (isShown(layerOf(point)) ? data.colors[scale.levels[index] ?? 0] : undefined));
    setText(element(form, ".at"), `${(center.getComponent(axis.selectedIndex) + layer * data.cell).toFixed(3)} m`);
    element(form, ".scale").replaceChildren(...legend(scale, data.colors));
    viewer.add(cloud.root);
  };
  axis.addEventListener("input", resetCut);
  form.addEventListener("input", paint);
  form.hidden = false;
  resetCut();
  paint();
}

function legend({ top, unit }: Scale, colors: readonly string[]): HTMLElement[] {
  const label = (text: string) => make("span", { textContent: text });
  const patches = colors.map((color) => {
    const patch = make("i");
    patch.style.background = color;
    return patch;
  });
  return [label("0"), ...patches, label(`${Number(top.toPrecision(3))} ${unit}`)];
}
