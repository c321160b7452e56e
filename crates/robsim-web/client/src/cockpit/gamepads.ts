// Gamepads and six-axis devices, through the Gamepad API.

const DEAD_ZONE = 0.12;

/** Gentle near the middle, and whole at the stop. */
function shaped(value: number): number {
  const size = Math.max(0, (Math.abs(value) - DEAD_ZONE) / (1 - DEAD_ZONE));
  return Math.sign(value) * size * (0.35 + 0.65 * size);
}

export class Gamepads {
  name: string | undefined;
  /** An axis counts only once it has been at its middle, since a throttle or a trigger rests at one end. */
  private readonly centred = new Set<string>();
  private readonly pressed = new Set<string>();

  /** `actions` are by the number of a button in the standard layout. */
  constructor(private readonly actions: Record<number, () => void>) {}

  /** Forward, left, up, roll, pitch and yaw. It also acts on the buttons that have gone down. */
  poll(): number[] {
    const all = document.hidden ? [] : (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
    this.name = all[0]?.id;
    const each = all.map((pad) => this.read(pad));
    return Array.from({ length: 6 }, (_, axis) => each.reduce((sum, own) => sum + (own[axis] ?? 0), 0));
  }

  private read(pad: Gamepad): number[] {
    const axis = (index: number) => {
      const [value, key] = [shaped(pad.axes[index] ?? 0), `${pad.index} ${pad.id} ${index}`];
      if (value === 0) this.centred.add(key);
      return this.centred.has(key) ? value : 0;
    };
    const button = (index: number) => shaped(pad.buttons[index]?.value ?? 0);
    for (const [index, { pressed }] of pad.buttons.entries()) {
      const key = `${pad.index} ${index}`;
      if (pressed && !this.pressed.has(key) && (pad.mapping === "standard" || index < 2)) this.actions[index]?.();
      if (pressed) this.pressed.add(key);
      else this.pressed.delete(key);
    }
    // A six-axis device has x to the right, y towards the hand and z down, as USB's HID tables lay down.
    return pad.mapping === "standard"
      ? [-axis(1), -axis(0), button(7) - button(6), button(5) - button(4), -axis(3), -axis(2)]
      : [1, 0, 2, 4, 3, 5].map((index) => -axis(index));
  }
}
