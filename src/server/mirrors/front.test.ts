import { expect, test } from 'vitest';
import { defineGame } from '../../game/define.js';
import { t } from '../../game/t.js';
import { coreOf } from '../../peer/peer.js';
import { NO_CONTROLS } from '../../room/host/place.js';
import { Simulation } from '../../room/host/simulation.js';
import { simulate } from '../../sim/simulate.js';
import { encode } from '../../wire/codec.js';
import { encodeValue } from '../../wire/value.js';
import { Front } from './front.js';
import { World } from './world.js';

const game = defineGame({ name: 'idle', maxPlayers: 4, input: {}, state: { count: t.u32 }, step() {} });
const charter = {
  id: '0'.repeat(32),
  settings: encodeValue(undefined, ''),
  stride: 2,
  maxRewindMs: 0,
  holdSeatMs: 5000,
};

test.each(['first', 'second'])(
  'a seat that two mirrors gave away is free once both have left, if ours came %s',
  (order) =>
    simulate({ seed: 1, network: { rttMs: 20 } }, async (sim) => {
      const [own, rival, guest, rivalsGuest] = await Promise.all([0, 1, 2, 3].map(() => sim.connect()));
      const world = new World(new Simulation(game, { charter, seed: 1, seats: [] }));
      const holders = [own.id, rival.id];
      const members = holders.map((peer, seat) => ({ seat, peer, askedAt: 0, holds: true }));
      const front = new Front(coreOf(own), 'CODE', 'key', world, holders);
      const motionOf = ({ id }, turn) => ({ type: 'turn', peer: id, turn: encode(world.turnCodec, turn) });
      const rivalsTurn = (change) => motionOf(rival, { changes: [change], moves: [], commands: [] });
      const settle = (motions) => front.publish(world.advance({ members, motions }), holders);

      const place = front.host.admit(0, guest.id, new Uint8Array());
      const joins = [
        motionOf(own, front.collect(0)),
        rivalsTurn({ type: 'join', seat: 0, peer: rivalsGuest.id, profile: new Uint8Array() }),
      ];
      place.leaving = NO_CONTROLS;
      const leave = motionOf(own, front.collect(1));
      settle(order === 'first' ? joins : joins.reverse());
      settle([leave, rivalsTurn({ type: 'leave', seat: 0 })]);
      expect([front.host.places, front.host.freeSeats]).toEqual([[], [0, 2]]);
      await front.close(undefined);
    }),
);
