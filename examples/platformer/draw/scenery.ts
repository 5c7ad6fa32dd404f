// The parts of a level that never move: sky, hills, ground, planks and spikes.
import { at, box, type Brush, oval, polygon } from '../../shared/draw/brush.js';
import { drawGround, drawLandscape } from '../../shared/draw/landscape.js';
import type { Theme } from '../../shared/draw/themes.js';
import type { Area } from '../../shared/draw/viewport.js';
import { COLUMNS, GROUND, type Level, PLANK, ROWS, SPIKES, tileAt } from '../rules/level.js';

/** Where the area reaches beyond the level, the edge tiles repeat. */
export function drawScenery(brush: Brush, level: Level, theme: Theme, area: Area): void {
  drawLandscape(brush, theme, area);
  const isGround = (x: number, y: number): boolean =>
    tileAt(level, Math.max(0, Math.min(x, COLUMNS - 1)), Math.min(y, ROWS - 1)) === GROUND;
  // From the bottom up, so that turf and flowers lie over the tile below and beside them.
  for (let y = Math.ceil(area.bottom); y >= 0; y--) {
    for (let x = Math.floor(area.left); x < area.right; x++) {
      at(brush, x, y, () => {
        if (isGround(x, y)) drawGround(brush, theme, x * 31 + y * 7, (dx, dy) => isGround(x + dx, y + dy));
        else if (tileAt(level, x, y) === PLANK) drawPlank(brush);
        else if (tileAt(level, x, y) === SPIKES) drawSpikes(brush);
      });
    }
  }
}

function drawPlank(brush: Brush): void {
  box(brush, '#8a5636', [0.02, 0, 0.96, 0.36], 0.1);
  box(brush, '#dfa468', [0.02, 0, 0.96, 0.26], 0.1);
  for (const x of [0.2, 0.8]) oval(brush, '#8a5636', x, 0.13, 0.035);
}

function drawSpikes(brush: Brush): void {
  for (const x of [0.18, 0.5, 0.82]) {
    polygon(brush, '#5d5987', [x - 0.21, 1], [x, 0.34], [x + 0.21, 1]);
    polygon(brush, '#f2f3fb', [x - 0.13, 0.96], [x, 0.52], [x + 0.03, 0.96]);
  }
}
