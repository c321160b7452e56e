// Numbers as people read them.

export const DEGREES = 180 / Math.PI;
export const INCH = 0.0254;
export const FOOT = 12 * INCH;

/** The unit in which a signal is shown, and how many of it make the SI one. */
export function customary(unit: string): [string, number] {
  return unit.startsWith("rad") ? [unit.replace("rad", "deg"), DEGREES] : [unit, 1];
}

export function figure(value: number, digits = 3): string {
  if (Math.abs(value) < 1e-9) return "0";
  const size = Math.abs(value);
  return size >= 1e6 || size < 1e-4 ? value.toExponential(digits - 2) : String(Number(value.toPrecision(digits)));
}

/** With no sign on what rounds to zero. */
export function fixed(value: number, decimals: number): string {
  return (Number(value.toFixed(decimals)) + 0).toFixed(decimals);
}

export function duration(seconds: number): string {
  if (seconds === 0 || seconds >= 1) return `${figure(seconds)} s`;
  return seconds >= 1e-3 ? `${figure(seconds * 1e3)} ms` : `${figure(seconds * 1e6, 2)} µs`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
