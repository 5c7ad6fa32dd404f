// The match between the mirrors of one room. It puts their turns in one order, and settles which of them hold the world.
//
// The world itself is no part of the match's state. A keyframe could not carry the past that `seenBy` looks at, and a
// match would save and hash all of it on every tick.
import { hashText } from '../../base/hash.js';
import { defineGame, identityOf, tickRateOf } from '../../game/define.js';
import { t } from '../../game/t.js';
import type { Game } from '../../game/types.js';
import type { Charter } from '../../room/protocol.js';
import { bytes, decode, u32, union, type ValueOf, varint } from '../../wire/codec.js';
import { MAX_GROUP_SIZE, type PeerId, peerId } from '../../wire/hub-protocol.js';

/** Each is one command of the match. */
export const Motion = union({
  /** Asks for the world as it is after this tick. If nobody holds one, the asker's own becomes it. */
  ask: { peer: peerId },
  /** The asker has what it asked for at that tick, and holds the world from now on. */
  ready: { askedAt: varint() },
  turn: { turn: bytes(Number.MAX_SAFE_INTEGER) },
  /** What the state hashed to at that many ticks of the world. */
  check: { ticks: varint(), hash: u32 },
});
export type Motion = ValueOf<typeof Motion>;

export interface Member {
  /** In the match. */
  readonly seat: number;
  readonly peer: PeerId;
  readonly askedAt: number;
  readonly holds: boolean;
}

/** What one tick of the match has settled. */
export interface Minutes {
  readonly tick: number;
  /** These differ between timelines. Minutes follow on from the last if `markBefore` is the `mark` of those. */
  readonly markBefore: number;
  readonly mark: number;
  /** In the order in which they asked. */
  readonly members: readonly Member[];
  /** The turns and checks of those who hold the world. */
  readonly motions: readonly (Motion & { readonly peer: PeerId })[];
}

/** Mirrors that would not compute the same room have different councils, and the match keeps them apart. */
export function councilOf(game: Game, charter: Charter, settled: (minutes: Minutes) => void): Game {
  const rules = JSON.stringify([identityOf(game), charter.stride, charter.maxRewindMs, charter.holdSeatMs]);
  return defineGame({
    name: 'mirrors',
    version: (hashText(0, rules) >>> 0).toString(16),
    tickRate: tickRateOf(game),
    maxPlayers: MAX_GROUP_SIZE,
    input: {},
    state: { mark: t.u32, members: t.plain((): Member[] => []) },
    step(state, _, { tick, seats, away, left, commands }) {
      const isPresent = ({ seat }: Member): boolean =>
        seats.includes(seat) && !away.includes(seat) && !left.includes(seat);
      let members = state.members.filter(isPresent).map((member) => ({ ...member }));
      const motions: Minutes['motions'][number][] = [];
      for (const { seat, data } of commands) {
        const motion = data instanceof Uint8Array ? decode(Motion, data) : undefined;
        const member = members.find((each) => each.seat === seat);
        if (motion?.type === 'ask') members = withAsker(members, { seat, peer: motion.peer, askedAt: tick });
        else if (motion?.type === 'ready' && member) member.holds ||= member.askedAt === motion.askedAt;
        // After a split, the match plays again what the losing side had issued. It no longer holds the world by then.
        else if (motion && member?.holds) motions.push({ ...motion, peer: member.peer });
      }
      const markBefore = state.mark;
      state.mark =
        hashText(markBefore, members.map(({ seat, askedAt, holds }) => [seat, askedAt, holds]).join() + '.') >>> 0;
      state.members = members.map((member) => ({ ...member }));
      settled({ tick, markBefore, mark: state.mark, members, motions });
    },
  });
}

/** A founder's world replaces whatever others were still being sent. */
function withAsker(members: readonly Member[], asker: Omit<Member, 'holds'>): Member[] {
  const others = members.filter(({ seat }) => seat !== asker.seat);
  return others.some(({ holds }) => holds) ? [...others, { ...asker, holds: false }] : [{ ...asker, holds: true }];
}

/** The first is the one that feeds newcomers, and whose state counts. */
export function holdersOf({ members }: Minutes): PeerId[] {
  return members.filter(({ holds }) => holds).map(({ peer }) => peer);
}
