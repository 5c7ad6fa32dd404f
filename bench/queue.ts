// How the cost of one pass over a queue grows with its length.
import { Random } from '../src/base/random.js';
import { coordinateAt } from '../src/latency/location.js';
import { formMatches } from '../src/matchmaking/forming/form.js';
import type { Waiting } from '../src/matchmaking/forming/units.js';
import { rulesOf } from '../src/matchmaking/queue.js';
import type { Queue } from '../src/matchmaking/types.js';
import { internetOf } from './support/internet.js';
import { race, timeMs } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';
import { waitingTicket } from './support/tickets.js';

const QUEUES: Queue[] = [
  { name: 'duels', players: 2 },
  { name: 'two teams of four', players: 8, teams: 2 },
  { name: 'nobody fits', players: 2, ratingWindow: { initial: 0, perSecond: 0 } },
];
const MODES = ['race', 'tag', 'gems'];

export function queue({ data, seeds: rounds = 15 }: Setting): Report {
  const { locations, credit } = internetOf(data);
  const random = new Random().seed(1);
  const ticketsOf = (length: number): Waiting[] =>
    Array.from({ length }, (_, index) =>
      waitingTicket(String(index), {
        rating: 1500 + 600 * (random.next() + random.next() + random.next() - 1.5),
        waitedMs: random.below(10_000),
        coordinate: coordinateAt(locations[random.below(locations.length)]!),
        attributes: [{ name: 'mode', values: [MODES[random.below(MODES.length)]!] }],
      }),
    );
  const [short, long] = [ticketsOf(1000), ticketsOf(10_000)];
  const figures = QUEUES.flatMap((definition): Figure[] => {
    const rules = rulesOf(definition);
    const pass = (tickets: Waiting[]) => () => timeMs(() => formMatches(rules, tickets, random));
    const costs = race({ short: pass(short), long: pass(long) }, rounds, 100);
    const matched = formMatches(rules, long, random).length * rules.players;
    return [
      { name: `${rules.name}: 10,000 against 1,000`, value: costs.long / costs.short, unit: 'times', atMost: 15 },
      { name: `${rules.name}: a pass over 10,000`, value: costs.long / 1000, unit: 'ms' },
      { name: `${rules.name}: matched in that pass`, value: matched / 100, unit: '%' },
    ];
  });
  return { figures, notes: ['Three modes, ratings of 1,500 ± 300 and waits of up to 10 s.', credit] };
}
