// The test vectors of docs/wire.md for calls and for the time.
import { ToCallee, ToCaller } from '../../src/messaging/call.js';
import { Offer } from '../../src/messaging/transfer-format.js';
import { TimeMessage } from '../../src/peer/timekeeper.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const body = Uint8Array.of(0xaa);

testVectors('call', {
  start: vectorOf(ToCallee, { type: 'call', id: 300, body }),
  cancel: vectorOf(ToCallee, { type: 'cancel', id: 300 }),
  reply: vectorOf(ToCaller, { type: 'reply', id: 300, body }),
  fail: vectorOf(ToCaller, { type: 'fail', id: 300, failure: 'declined' }),
  offer: vectorOf(Offer, { size: 5, meta: Uint8Array.of(0) }),
});

testVectors('time', { tell: vectorOf(TimeMessage, { type: 'tell', askedMs: 1, toldMs: 2 }) });
