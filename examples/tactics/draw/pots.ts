// A jam pot seen from above, with its guard, its key and the count of the player's jellies posted there.
import { at, box, type Brush, INK, oval, TURN } from '../../shared/draw/brush.js';
import { FLAVORS } from '../../shared/flavors.js';
import { fullGuardOf, radiusOf, SITES } from '../rules/map.js';

export interface PotView {
  readonly owner: number;
  readonly guard: number;
  readonly ownJellies: number;
  readonly isSelected: boolean;
  readonly tag?: string | undefined;
}

/** The keys lie on a keyboard as the pots do on the field. */
export const POT_LETTERS: readonly string[] = Array.from('QWERTASDFGZXCVB');

const UNCLAIMED = { color: '#e9e2f3', shade: '#8d85ab' };
const hasKeyboard = matchMedia('(pointer: fine)');

export function drawPot(brush: Brush, pot: number, { owner, guard, isSelected }: PotView): void {
  const site = SITES[pot]!;
  const radius = radiusOf(site);
  const { color, shade } = FLAVORS[owner] ?? UNCLAIMED;
  if (isSelected) {
    oval(brush, '#ffffff', 0, 0, 2.3);
    oval(brush, '#ffe27a', 0, 0, 2.12);
  }
  oval(brush, '#2b235030', 0, 0.22, radius + 0.06);
  oval(brush, '#fffaf0', 0, 0, radius);
  brush.strokeStyle = shade;
  brush.lineWidth = 0.16;
  brush.beginPath();
  brush.arc(0, 0, radius - 0.08, -TURN / 4, TURN * (guard / fullGuardOf(site) - 1 / 4));
  brush.stroke();
  oval(brush, color, 0, 0, radius - 0.24);
  oval(brush, '#ffffff80', -0.38 * radius, -0.42 * radius, 0.14 * radius, 0.09 * radius);
}

/** Drawn after the jellies, which would hide them. */
export function drawLabels(
  brush: Brush,
  pot: number,
  { owner, guard, ownJellies, tag }: PotView,
  ownSeat: number,
): void {
  const radius = radiusOf(SITES[pot]!);
  at(brush, 0, 0, () => write(brush, String(guard), 0.25 + 0.5 * radius, INK));
  if (tag !== undefined) pill(brush, tag, 0, -radius - 0.5, FLAVORS[owner]!.shade, 0.55);
  if (ownJellies > 0) pill(brush, String(ownJellies), 0, radius + 0.2, FLAVORS[ownSeat]!.shade, 0.5);
  if (ownSeat >= 0 && hasKeyboard.matches) pill(brush, POT_LETTERS[pot]!, radius * 0.85, -radius * 0.75, INK, 0.36);
}

function pill(brush: Brush, text: string, x: number, y: number, color: string, size: number): void {
  at(brush, x, y, () => {
    const width = size * (0.8 + 0.62 * text.length);
    box(brush, color, [-width / 2, -0.7 * size, width, 1.4 * size], 0.5 * size);
    write(brush, text, size, '#ffffff');
  });
}

function write(brush: Brush, text: string, size: number, color: string): void {
  // Browsers round or refuse fonts smaller than a pixel.
  brush.scale(size / 20, size / 20);
  brush.font = '800 20px ui-rounded, system-ui, sans-serif';
  brush.textAlign = 'center';
  brush.fillStyle = color;
  brush.fillText(text, 0, 7);
}
