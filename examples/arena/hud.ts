// The words over the garden: names, scores, the clock, the result, and how ready the gadgets are.
import { FLAVORS } from '../shared/flavors.js';
import { clockOf, type HudView, type Line, type Results } from '../shared/hud.js';
import { readName } from '../shared/profiles.js';
import type { ArenaRoom } from './game.js';
import { GADGETS } from './rules/fighters.js';
import { TICK_RATE } from './rules/schema.js';

const URGENT_SECONDS = 15;

export class Names {
  readonly #room: ArenaRoom;
  /** The roster forgets those who leave, before the page has said so. */
  readonly #last = new Map<number, string>();

  constructor(room: ArenaRoom) {
    this.#room = room;
  }

  /** A dedicated server has no seat. */
  get host(): string {
    const member = this.#room.roster.find(({ peer }) => peer === this.#room.host);
    return member ? this.ofPlayer(member.seat) : 'The server';
  }

  ofPlayer(seat: number): string {
    const member = this.#room.roster.find((each) => each.seat === seat);
    if (member) this.#last.set(seat, readName(member.profile));
    return (this.#last.get(seat) ?? '') || FLAVORS[seat]!.name;
  }

  of(id: number): string {
    if (id === this.#room.seat) return 'You';
    return this.#room.roster.some(({ seat }) => seat === id) ? this.ofPlayer(id) : `${FLAVORS[id]!.name} bot`;
  }
}

export function describeRound({ state, seat }: ArenaRoom, names: Names): HudView {
  const seconds = Math.ceil(state.ticksLeft / TICK_RATE);
  const lines = [...state.scores.ids()].map((id): Line => {
    const { zaps, isAway } = state.scores.row(id);
    return { seat: id, name: names.of(id), score: zaps, isAway, isOwn: id === seat };
  });
  lines.sort((a, b) => b.score - a.score);
  const withSplats = (line: Line): Line => ({ ...line, remark: `splatted ${state.scores.row(line.seat).splats}×` });
  return {
    scores: lines,
    status: state.isBreak ? `Next in ${seconds}` : clockOf(seconds),
    isUrgent: !state.isBreak && seconds <= URGENT_SECONDS,
    callout: '',
    results: state.isBreak ? resultsOf(lines.map(withSplats)) : undefined,
  };
}

function resultsOf(lines: readonly Line[]): Results {
  const [first, second] = lines;
  if (first === undefined || first.score === second?.score) return { heading: 'A draw', lines };
  return { heading: first.isOwn ? 'You win!' : `${first.name} wins!`, lines };
}

export function showGadgets({ state: { fighters }, seat }: ArenaRoom): void {
  if (!fighters.has(seat)) return;
  const own = fighters.row(seat);
  for (const gadget of ['cloak', 'sensor'] as const) {
    const key = document.querySelector<HTMLElement>(`[data-button='${gadget}']`)!;
    const waitTicks = own[`${gadget}WaitTicks`];
    key.style.setProperty('--charge', (1 - waitTicks / GADGETS[gadget].waitTicks).toFixed(2));
    key.dataset.state = own[`${gadget}Ticks`] > 0 ? 'on' : waitTicks > 0 ? 'charging' : 'ready';
  }
}
