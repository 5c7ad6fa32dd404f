// Draws the three models side by side: a column for each, with every player's screen in it.
import { at, box, type Brush } from '../../shared/draw/brush.js';
import { FLAVORS } from '../../shared/flavors.js';
import { HISTORY_STEPS, MODELS, PLAYERS_PER_MATCH, seconds } from '../catalog.js';
import type { ModelsPicture, Screen } from '../scenes/models.js';
import { CHERRY, FAINT_TEXT, jelly, jellyKey, KEY_PX, label, line, MINT, outline } from './marks.js';
import type { Figures, Size, Spot, View } from './view.js';

const HEADINGS = {
  rollback: ['Rollback', 'guesses, then corrects'],
  lockstep: ['Lockstep', 'waits for every input'],
  bucket: ['Bucket', 'sends inputs in batches'],
} as const;
const TICK_COLORS = { rollback: MINT.color, stall: CHERRY.color };
const HEADING_PX = 36;
const CAPTION_PX = 20;
const STRIP_PX = 8;
const GAP_PX = 6;

export const modelsView: View<ModelsPicture> = {
  tab: 'Models',
  title: 'Three models, one network',
  lesson:
    'The same three players press the same keys in three matches. Watch how far each jelly trails its outline: ' +
    'rollback keeps close and jumps when it guessed wrong, while the others never guess and run late.',
  legend: {
    'As this screen shows it': jellyKey(CHERRY),
    'With no network': (brush, place) => outline(brush, place, KEY_PX - 2),
    'Rollback, in the last 4 s': (brush, { x, y }) => box(brush, TICK_COLORS.rollback, [x - 1.5, y - 6, 3, 12]),
    Stall: (brush, { x, y }) => box(brush, TICK_COLORS.stall, [x - 1.5, y - 6, 3, 12]),
    'Known to be away': jellyKey(CHERRY, true),
  },

  draw(brush, size, { ideal, screens }) {
    const width = (size.width - GAP_PX) / MODELS.length - GAP_PX;
    const height = (size.height - HEADING_PX) / PLAYERS_PER_MATCH - GAP_PX;
    return MODELS.flatMap((model, column) => {
      const left = GAP_PX + column * (width + GAP_PX);
      const [name, habit] = HEADINGS[model];
      const isWide = width > 250;
      const heading = { x: left + 8, y: HEADING_PX / 2 + 1 };
      label(brush, '#fff', name, heading, 16, 'left');
      if (isWide) label(brush, FAINT_TEXT, habit, { ...heading, x: left + width - 8 }, 11, 'right');
      return screens[column]!.flatMap((screen, seat) => {
        const top = HEADING_PX + seat * (height + GAP_PX);
        const caption = `${FLAVORS[seat]!.name}${screen.isCrashed ? ' has crashed' : ' sees'}`;
        at(brush, left, top, () =>
          drawScreen(brush, { width, height }, screen, ideal, seat, isWide ? caption : FLAVORS[seat]!.name),
        );
        return screens[column]!.map(({ isCrashed }, peer): Spot => ({
          x: left + width / 2,
          y: top + laneMiddle(height, peer),
          width,
          height: laneHeight(height),
          peer,
          name: `${FLAVORS[peer]!.name} (${model}, ${FLAVORS[seat]!.name}’s screen)`,
          isCrashed,
        }));
      });
    });
  },

  figures: ({ screens }) =>
    Object.fromEntries(MODELS.map((model, column) => [HEADINGS[model][0], figuresOf(screens[column]!)])),
};

const laneHeight = (height: number): number => (height - CAPTION_PX - STRIP_PX - GAP_PX) / PLAYERS_PER_MATCH;
const laneMiddle = (height: number, seat: number): number => CAPTION_PX + (seat + 0.5) * laneHeight(height);

function drawScreen(
  brush: Brush,
  { width, height }: Size,
  screen: Screen,
  ideal: ModelsPicture['ideal'],
  owner: number,
  caption: string,
): void {
  const px = Math.min(laneHeight(height) - 8, width / 8, 30);
  const margin = px / 2 + 8;
  if (screen.isCrashed) brush.globalAlpha = 0.4;
  box(brush, '#3a3168', [0, 0, width, height], 10);
  label(brush, FLAVORS[owner]!.color, caption, { x: 8, y: CAPTION_PX / 2 + 2 }, 11, 'left');
  screen.runners.forEach((runner, seat) => {
    const y = laneMiddle(height, seat);
    const placeOf = ({ x }: { x: number }): { x: number; y: number } => ({ x: margin + x * (width - 2 * margin), y });
    line(brush, { color: '#ffffff20', width: 2 }, placeOf({ x: 0 }), placeOf({ x: 1 }));
    if (!runner) return;
    jelly(brush, placeOf(runner), px, FLAVORS[seat]!, runner.isAway || (screen.isCrashed && seat === owner));
    if (ideal[seat] && !screen.isCrashed && !runner.isAway) outline(brush, placeOf(ideal[seat]), px);
  });

  const [stripTop, stepPx] = [height - STRIP_PX - GAP_PX, (width - 16) / HISTORY_STEPS];
  box(brush, '#251f47', [8, stripTop, width - 16, STRIP_PX], 2);
  screen.history.forEach((what, index) => {
    const x = width - 8 - (screen.history.length - index) * stepPx;
    if (what !== 'smooth') box(brush, TICK_COLORS[what], [x, stripTop, Math.max(1.5, stepPx), STRIP_PX]);
  });
}

/** The mean of those who still play. */
function figuresOf(screens: readonly Screen[]): Figures {
  const living = screens.filter(({ isCrashed }) => !isCrashed);
  const mean = (name: Exclude<keyof Screen, 'runners' | 'isCrashed' | 'history'>): number =>
    Math.round(living.reduce((sum, screen) => sum + screen[name] / living.length, 0));
  return {
    'Input delay': `${mean('inputDelayMs')} ms`,
    Rollbacks: mean('rollbacks'),
    Stalled: seconds(mean('stalledMs')),
    'Bytes/s sent': mean('bytesPerSecond'),
    'Packets/s': mean('packetsPerSecond'),
  };
}
