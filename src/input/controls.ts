// Keyboard, gamepad and touch, merged into named buttons.
import { checkOption } from '../base/check.js';
import { Button } from './button.js';

export interface Binding {
  /** `KeyboardEvent.code`, so that WASD keeps its place on any layout. */
  readonly keys?: readonly string[];
  /** In the standard gamepad mapping. */
  readonly padButtons?: readonly number[];
  /** A stick that is pushed well over towards `sign`. */
  readonly padAxis?: { readonly index: number; readonly sign: 1 | -1 };
}

export interface ControlsOptions {
  /** Elements inside it name their button in `data-button`, and have the class `down` while it is. */
  readonly touchPad?: HTMLElement | null;
  /** Which of the connected gamepads are this player's. By default all. */
  readonly usesPad?: (index: number) => boolean;
  /** Whether a key is the game's. By default it is, unless it is typed into a field or with Ctrl, Alt or Meta. */
  readonly takesKey?: (event: KeyboardEvent) => boolean;
}

export interface Controls<Name extends string> {
  /** Call it once for each tick, as a match's `input` is. */
  readonly read: () => Record<Name, boolean>;
  close(): void;
}

const STICK_DEAD_ZONE = 0.4;
/** Far shorter than any tap. */
const PAD_POLL_MS = 8;
const POINTER_EVENTS = ['pointerdown', 'pointermove', 'pointerup', 'pointercancel'] as const;

/** Browsers only. Merges keyboard, gamepad and touch into named buttons. Pass its `read` as a game's `input`. */
export function openControls<Name extends string>(
  bindings: Record<Name, Binding>,
  options: ControlsOptions = {},
): Controls<Name> {
  checkOption.object('The bindings', bindings);
  checkOption.object('The options of openControls', options, ['touchPad', 'usesPad', 'takesKey']);
  const { touchPad, usesPad = () => true, takesKey = isForGame } = options;
  const entries = Object.entries<Binding>(bindings).map(([name, binding]) => {
    checkOption.object(`The binding ${name}`, binding, ['keys', 'padButtons', 'padAxis']);
    checkOption.that(Array.isArray(binding.keys ?? []), `${name}.keys`, "an array, such as ['Space']", binding.keys);
    return { name, binding, button: new Button() };
  });

  const onKey = (event: KeyboardEvent): void => {
    const down = event.type === 'keydown';
    if (down && !takesKey(event)) return;
    for (const { button } of entries.filter(({ binding }) => binding.keys?.includes(event.code))) {
      button.set(event.code, down);
      if (down) event.preventDefault();
    }
  };
  // Goes by what is under the finger now, so that a thumb can slide from one button to the next.
  const onPointer = (event: PointerEvent): void => {
    const isTouching = event.type === 'pointerdown' || (event.type === 'pointermove' && event.buttons > 0);
    const under = isTouching ? document.elementFromPoint(event.clientX, event.clientY) : null;
    if (event.type === 'pointerdown') touchPad!.setPointerCapture(event.pointerId);
    for (const key of touchPad!.querySelectorAll<HTMLElement>('[data-button]')) {
      const button = entries.find(({ name }) => name === key.dataset.button)?.button;
      button?.set(`pointer ${event.pointerId}`, key.contains(under));
      key.classList.toggle('down', button?.down ?? false);
    }
  };

  const closing = new AbortController();
  const { signal } = closing;
  let padTimer: ReturnType<typeof setTimeout> | undefined;
  // A gamepad's buttons send no events, so while one is connected it is also asked between ticks.
  const pollPads = (): void => {
    // Some browsers keep gamepads from plain-HTTP pages.
    const connected =
      'getGamepads' in navigator && !signal.aborted ? navigator.getGamepads().filter((pad) => pad !== null) : [];
    const pads = connected.filter((_, index) => usesPad(index));
    for (const { binding, button } of entries) {
      const isDown = pads.some((pad) => isPressed(pad, binding));
      button.set('gamepad', isDown);
    }
    clearTimeout(padTimer);
    if (connected.length > 0) padTimer = setTimeout(pollPads, PAD_POLL_MS);
  };
  const letGo = (): void => entries.forEach(({ button }) => button.reset());
  for (const type of ['keydown', 'keyup'] as const) addEventListener(type, onKey, { signal });
  addEventListener('gamepadconnected', pollPads, { signal });
  // A key that is let go in another window sends nothing here.
  addEventListener('blur', letGo, { signal });
  for (const type of POINTER_EVENTS) touchPad?.addEventListener(type, onPointer, { signal });
  touchPad?.addEventListener('contextmenu', (event) => event.preventDefault(), { signal });

  return {
    read() {
      pollPads();
      return Object.fromEntries(entries.map(({ name, button }) => [name, button.read()])) as Record<Name, boolean>;
    },
    close() {
      closing.abort();
      letGo();
    },
  };
}

function isPressed(pad: Gamepad, { padButtons = [], padAxis }: Binding): boolean {
  if (padAxis && (pad.axes[padAxis.index] ?? 0) * padAxis.sign > STICK_DEAD_ZONE) return true;
  return padButtons.some((index) => pad.buttons[index]?.pressed);
}

function isForGame({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isTyping =
    target instanceof HTMLElement && (target.isContentEditable || target.matches('input, textarea, select'));
  return !(ctrlKey || metaKey || altKey || isTyping);
}
