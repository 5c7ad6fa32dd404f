// The test vectors of docs/wire.md for matchmaking.
import { Coordinate } from '../../src/latency/coordinate.js';
import { VOTE } from '../../src/matchmaking/pact.js';
import { FromHubQueues, ToHubQueues } from '../../src/matchmaking/protocol.js';
import { testVectors, vectorOf } from '../support/vectors.js';

const ticket = { queue: 'q', id: 7 };

testVectors('queue', {
  coordinate: vectorOf(Coordinate, { position: [1, 0, 0, 0, 0], heightMs: 4, errorMs: 25 }),
  cancel: vectorOf(ToHubQueues, { type: 'cancel', ...ticket }),
  queued: vectorOf(FromHubQueues, { type: 'desk', news: { type: 'queued', ...ticket, others: 3 } }),
  vote: vectorOf(VOTE.request, { key: '11'.repeat(10), stance: 'yes', proposal: undefined }),
});
