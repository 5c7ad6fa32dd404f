// A link may close while one of its packets is being delivered.
import { expect, test, vi } from 'vitest';
import { DialMessage } from '../../src/peer/dialler.js';
import { encode } from '../../src/wire/codec.js';
import { linkUp, withPair } from '../support/peer-pair.js';

test('a signal in the rest of that packet opens no pipe, which nobody would close', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const [offering, answering] = a.id < b.id ? [a, b] : [b, a];
    const dial = vi.spyOn(answering.env, 'dial');
    const connection = answering.connections.find(offering.id);
    const signal = async (attempt) => {
      connection.deliver('dial', encode(DialMessage, { type: 'signal', attempt, text: '' }));
      await sim.sleep(10);
    };
    await signal(2);
    expect(dial).toHaveBeenCalledTimes(1);
    connection.close();
    await signal(3);
    expect(dial).toHaveBeenCalledTimes(1);
  }));
