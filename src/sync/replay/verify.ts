// Verifying a replay: who signed which ticks, and, given the game, whether it goes and ends as the file says.
import type { Ed25519 } from '../../base/env.js';
import { toHex } from '../../base/hex.js';
import { defineGame } from '../../game/define.js';
import type { Game } from '../../game/types.js';
import { decodeValue } from '../../wire/value.js';
import { ENTRY_NAME } from '../entries.js';
import type { Stint } from '../stint.js';
import { Audit } from './audit.js';
import { linkOf, sameCodes } from './chain.js';
import { Overviews } from './endorsement.js';
import { type Bytes, gamePart, readReplay } from './file.js';
import { altered } from './frames.js';
import { firstTickOf, lengthOf, type ReplayFile } from './parts.js';
import { Playhead } from './playhead.js';
import { encodeResult } from './recorder.js';
import type { Action, TickRange, Verification, VerifiedSeat } from './types.js';
import { walk } from './walk.js';

interface Signed {
  player: string | undefined;
  readonly ranges: TickRange[];
}

export async function verify(ed25519: Ed25519, bytes: Bytes, game: Game | undefined): Promise<Verification> {
  const file = readReplay(bytes);
  const { charter, start, end } = file;
  const seats = await seatsOf(file, ed25519);
  const claimed = { result: end?.result && decodeValue(end.result)?.value, hash: file.blocks.at(-1)?.hash };
  return {
    game: {
      name: gamePart(charter, 'name'),
      version: gamePart(charter, 'version'),
      tickRate: Number(gamePart(charter, 'tickRate')),
    },
    match: charter.match,
    settings: decodeValue(file.premise.settings)?.value,
    firstTick: firstTickOf(file),
    length: lengthOf(file),
    stops: end?.reason ?? 'cut-short',
    seats,
    fullySigned:
      start.type === 'founding' &&
      end?.reason === 'ended' &&
      seats.some(({ endorsed }) => endorsed) &&
      seats.every(({ unsigned, ending, endorsed }) => unsigned.length === 0 && (ending === 'left' || endorsed)),
    recomputed: game !== undefined,
    ...(game === undefined ? claimed : recompute(defineGame(game), file)),
    actions: () => actionsOf(file),
  };
}

async function seatsOf(file: ReplayFile, ed25519: Ed25519): Promise<VerifiedSeat[]> {
  const audit = new Audit(file.charter, ed25519);
  const stints = new Map<Stint, Signed>();
  const overviews = new Overviews();
  for (const step of walk(file)) {
    overviews.add(step);
    for (const stint of step.log.stints) if (!stints.has(stint)) stints.set(stint, { player: undefined, ranges: [] });
    for (const { stint, player, links } of await audit.check(step)) {
      const signed = stints.get(stint)!;
      signed.player = player;
      for (const { link } of links) signed.ranges.push({ from: link.from, to: link.to });
    }
  }
  for (const endorsement of file.endorsements) {
    if (await overviews.holds(file.charter, endorsement, (stint) => stints.get(stint)?.player, ed25519)) continue;
    // Without a key there is nothing to check it against, and that seat shows as unsigned.
    const isKeyed = [...stints].some(([{ id }, { player }]) => id === endorsement.stint && player !== undefined);
    if (isKeyed) throw altered('its inputs are not those that a player endorsed at the end');
  }
  const [firstTick, length] = [firstTickOf(file), lengthOf(file)];
  return [...stints].flatMap(([stint, { player, ranges }]) => {
    if (stint.endTick <= firstTick || stint.startTick >= length) return [];
    const from = Math.max(firstTick, stint.startTick);
    const to = Math.min(length, stint.endTick);
    const ending = stint.endTick >= length ? 'stayed' : stint.leaves ? 'left' : 'dropped';
    const profile = decodeValue(stint.profile)?.value;
    const unsigned = gapsIn(ranges, { from, to });
    const endorsed =
      ending === 'stayed' && player !== undefined && file.endorsements.some((each) => each.stint === stint.id);
    return stint.seats.map((seat) => ({
      seat,
      peer: stint.peer,
      profile,
      player,
      from,
      to,
      ending,
      unsigned,
      endorsed,
    }));
  });
}

/** `ranges` are in order. */
function gapsIn(ranges: readonly TickRange[], whole: TickRange): TickRange[] {
  return [...ranges, { from: whole.to }]
    .map((next, place) => ({ from: ranges[place - 1]?.to ?? whole.from, to: next.from }))
    .filter(({ from, to }) => from < to);
}

function recompute(game: Game, file: ReplayFile): { result: unknown; hash: number } {
  const playhead = new Playhead(game, file, () => undefined);
  const { announcer } = playhead.stage;
  try {
    let result: unknown;
    announcer.listeners.on('end', (event) => (result = event.result));
    announcer.silentBefore = playhead.length - 1;
    playhead.advanceTo(playhead.length);
    announcer.flush();
    const claimed = file.end?.result;
    if (claimed && toHex(claimed) !== toHex(encodeResult(result) ?? new Uint8Array()))
      throw altered('the game gives another result than it claims');
    return { result, hash: playhead.hash };
  } finally {
    playhead.stage.dispose();
  }
}

function* actionsOf(file: ReplayFile): Generator<Action> {
  const held = new Map<number, { stint: Stint; codes: readonly number[] }>();
  for (const { spans } of walk(file)) {
    const actions: Action[] = [];
    for (const { stint, from, to } of spans) {
      linkOf(stint, from, to).seats.forEach((moves, place) => {
        const log = stint.logs[place]!;
        for (const { tick, codes } of moves) {
          const commands = log
            .commandsIn(tick, tick + 1)
            .filter(({ name }) => name !== ENTRY_NAME)
            .map(({ name, data }) => ({ name, data: decodeValue(data)?.value }));
          const before = held.get(log.seat);
          if (commands.length === 0 && before?.stint === stint && sameCodes(codes, before.codes)) continue;
          held.set(log.seat, { stint, codes });
          actions.push({ tick, seat: log.seat, input: log.at(tick).values, commands });
        }
      });
    }
    yield* actions.sort((a, b) => a.tick - b.tick || a.seat - b.seat);
  }
}
