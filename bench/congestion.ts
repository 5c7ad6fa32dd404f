// What a bulk transfer gets of a slow uplink, what it costs a match beside it, and how two transfers share.
import { defineGame, type Peer, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { type Sim, simulate } from 'playmesh/sim';
import { quantile } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const RTT_MS = 100;
const BYTES_PER_SECOND = 125_000;
const LOSSES = [0, 0.02];
const MESSAGE_BYTES = 16 * 1024;
const PERIOD_MS = 20_000;
const SETTLE_MS = 5000;

const game = defineGame({
  name: 'congestion',
  maxPlayers: 2,
  input: { press: t.bool },
  state: { ticks: t.u32 },
  step: (state) => state.ticks++,
});

interface Cost {
  readonly share: number;
  readonly addedMs: number;
  readonly confirmMs: number;
}

/** Sends without end. The function that it returns says how many bytes have arrived. */
function transfer(from: Peer, to: Peer, name: string): () => number {
  let bytes = 0;
  to.channel(name).on('message', ({ data }) => (bytes += data.length));
  const message = new Uint8Array(MESSAGE_BYTES);
  const send = (): void =>
    void from
      .channel(name)
      .send(to.id, message)
      .then(send, () => undefined);
  send();
  return () => bytes;
}

/** The share of the uplink, and the delay added to the sender's inputs, at full capacity and after it has halved. */
async function besideMatch(sim: Sim, toThirdPeer: boolean): Promise<Cost[]> {
  const sender = await sim.connect({ uploadBytesPerSecond: BYTES_PER_SECOND });
  const opponent = await sim.connect();
  const receiver = toThirdPeer ? await sim.connect() : opponent;
  const askedAtMs: number[] = [];
  const input = (tick: number): { press: boolean } => ({ press: tick % 20 < 10 });
  const [, match] = await Promise.all([
    joinMatch(sender, game, { code: 'BULK', input: (tick) => ((askedAtMs[tick] ??= sim.nowMs), input(tick)) }),
    joinMatch(opponent, game, { code: 'BULK', input }),
  ]);
  let delaysMs: number[] = [];
  match.on('confirmed', ({ tick }) => delaysMs.push(sim.nowMs - (askedAtMs[tick] ?? sim.nowMs)));
  // A match confirms only once a frame, so a message of an input's size each tick shows the delay more finely.
  let transitsMs: number[] = [];
  const probe = sender.channel('probe', { delivery: 'unreliable' });
  opponent.channel('probe').on('message', ({ data }) => transitsMs.push(sim.nowMs - new Float64Array(data.buffer)[0]!));
  const watch = async (ms: number): Promise<[number, number]> => {
    [delaysMs, transitsMs] = [[], []];
    for (const endMs = sim.nowMs + ms; sim.nowMs < endMs; await sim.sleep(1000 / 60)) {
      void probe.send(opponent.id, new Uint8Array(Float64Array.of(sim.nowMs).buffer));
    }
    return [quantile(delaysMs, 0.95), quantile(transitsMs, 0.95)];
  };
  await sim.sleep(SETTLE_MS);
  const [quietDelayMs, quietTransitMs] = await watch(PERIOD_MS / 2);
  const arrived = transfer(sender, receiver, 'bulk');
  const measure = async (bytesPerSecond: number): Promise<Cost> => {
    const before = arrived();
    const [delayMs, transitMs] = await watch(PERIOD_MS);
    const share = (arrived() - before) / ((bytesPerSecond * PERIOD_MS) / 1000);
    return { share, addedMs: transitMs - quietTransitMs, confirmMs: delayMs - quietDelayMs };
  };
  const full = await measure(BYTES_PER_SECOND);
  sim.setUpload(sender, BYTES_PER_SECOND / 2);
  await sim.sleep(SETTLE_MS);
  return [full, await measure(BYTES_PER_SECOND / 2)];
}

const PAIRS = [
  { name: 'on one link', oneLink: true, lateMs: 0, rttsMs: [RTT_MS, RTT_MS] },
  { name: 'on two links', oneLink: false, lateMs: 0, rttsMs: [RTT_MS, RTT_MS] },
  { name: 'one 10 s late', oneLink: false, lateMs: 10_000, rttsMs: [RTT_MS, RTT_MS] },
  { name: 'at 30 and 200 ms', oneLink: false, lateMs: 0, rttsMs: [30, 200] },
  { name: 'at 30 and, late, 200 ms', oneLink: false, lateMs: 10_000, rttsMs: [30, 200] },
  { name: 'at 200 and, late, 30 ms', oneLink: false, lateMs: 10_000, rttsMs: [200, 30] },
];

/** The larger of two transfers over the smaller, and their joint share of the uplink. */
async function sharing(sim: Sim, oneLink: boolean, lateMs: number): Promise<{ ratio: number; share: number }> {
  const sender = await sim.connect({ uploadBytesPerSecond: BYTES_PER_SECOND });
  const receiver = await sim.connect();
  const first = transfer(sender, receiver, 'first');
  await sim.sleep(lateMs);
  const second = transfer(sender, oneLink ? receiver : await sim.connect(), 'second');
  await sim.sleep(SETTLE_MS);
  const before = [first(), second()] as const;
  await sim.sleep(PERIOD_MS);
  const [a, b] = [first() - before[0], second() - before[1]];
  return { ratio: Math.max(a / b, b / a), share: (a + b) / ((BYTES_PER_SECOND * PERIOD_MS) / 1000) };
}

export async function congestion({ seeds = 5, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  async function overSeeds<Result>(name: string, run: (seed: number) => Promise<Result>): Promise<Result[]> {
    const results: Result[] = [];
    for (let seed = 1; seed <= seeds; seed++) {
      progress(name, seed - 1, seeds);
      results.push(await run(seed));
    }
    return results;
  }
  const leastShare = (name: string, results: { share: number }[]): Figure => ({
    name: `${name}: share`,
    value: 100 * Math.min(...results.map(({ share }) => share)),
    unit: '%',
    atLeast: 75,
  });
  for (const loss of LOSSES) {
    for (const toThirdPeer of [false, true]) {
      const name = `${100 * loss}% loss, to ${toThirdPeer ? 'a third peer' : 'the opponent'}`;
      const runs = await overSeeds(name, (seed) =>
        simulate({ seed, network: { rttMs: RTT_MS, loss } }, (sim) => besideMatch(sim, toThirdPeer)),
      );
      for (const [phase, title] of [name, `${name}, halved`].entries()) {
        const results = runs.map((run) => run[phase]!);
        const addedMs = Math.max(...results.map((result) => result.addedMs));
        const confirmMs = Math.max(...results.map((result) => result.confirmMs));
        figures.push(
          leastShare(title, results),
          { name: `${title}: added to a tick's packet`, value: addedMs, unit: 'ms', atMost: 30 },
          { name: `${title}: added to confirming`, value: confirmMs, unit: 'ms', atMost: 30 },
        );
      }
    }
    for (const { name: pair, oneLink, lateMs, rttsMs } of PAIRS) {
      const name = `${100 * loss}% loss, two transfers ${pair}`;
      const network = (from: number, to: number): { rttMs: number; loss: number } => ({
        rttMs: rttsMs[Math.max(from, to) - 1]!,
        loss,
      });
      const results = await overSeeds(name, (seed) =>
        simulate({ seed, network }, (sim) => sharing(sim, oneLink, lateMs)),
      );
      const value = Math.max(...results.map(({ ratio }) => ratio));
      figures.push({ name: `${name}: ratio`, value, unit: 'to 1', atMost: 2 }, leastShare(name, results));
    }
  }
  const method =
    `The worst of ${seeds} seeds, each over 20 s on an uplink of 1 Mbit/s with a buffer of a second. Delays are 95th ` +
    'percentiles, less those without the transfer. One transfer is measured from its start; two, and a halved uplink, from 5 s on.';
  return { figures, notes: [method] };
}
