// The test vectors of docs/wire.md for the overlay and for stores.
import { concatBytes } from '@noble/hashes/utils.js';
import { NOWHERE } from '../../src/latency/coordinate.js';
import { HELLO, ROUTE, SEARCH } from '../../src/overlay/protocol.js';
import { ACCEPT, Card } from '../../src/store/durable/protocol.js';
import { Body, parseEntry } from '../../src/store/entry.js';
import { PUSH, ROSTER } from '../../src/store/groups/protocol.js';
import { encode } from '../../src/wire/codec.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const [player, peer, origin] = ['11'.repeat(32), '33'.repeat(16), { x: 0, y: 0 }];
const routed = { key: 300, hops: 1, patienceMs: 4000, code: 6, body: new Uint8Array(), warrant: Uint8Array.of(0xaa) };

testVectors('overlay', {
  hello: vectorOf(HELLO.request, { card: Uint8Array.of(0xaa), coordinates: NOWHERE, leaves: [peer], needed: true }),
  route: vectorOf(ROUTE.request, routed),
  search: vectorOf(SEARCH.request, { ...routed, id: 7, width: 3, reach: 9 }),
});

const body = {
  ...{ format: 1, key: 'a', version: 1, owner: player, grant: undefined, writer: player, at: origin },
  ...{ writtenAtMs: 300, expiresAtMs: undefined, kind: 'plain', trail: [], value: Uint8Array.of(0xaa) },
};
const parcel = { id: '44'.repeat(16), entry: undefined };
const members = [{ id: peer, capacity: 300, isLight: false }];

testVectors('store', {
  card: vectorOf(Card, { disk: '22'.repeat(8), capacity: 300, isFull: false, isSure: true, isKeeper: false }),
  body: vectorOf(Body, body),
  push: vectorOf(PUSH.request, { entry: parseEntry(concatBytes(encode(Body, body), new Uint8Array(64).fill(0x55))) }),
  accept: vectorOf(ACCEPT.request, { key: 'a', epoch: 2, ballot: 3, step: 1, next: undefined, parcel }),
  roster: vectorOf(ROSTER.request, { group: 7, serial: 2, centre: origin, members, nearby: [], isMerging: false }),
});
