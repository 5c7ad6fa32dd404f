// Weighs what a match sends: inputs and commands, between players and to those who follow. docs/wire.md has the formats.
import type { InputSchema } from '../../game/input.js';
import { Knock } from '../../match/door.js';
import { readInputHeader } from '../../match/input-packet.js';
import { Echo, Notice } from '../../match/notices.js';
import { MAX_SEATS } from '../../sync/limits.js';
import { Tail } from '../../sync/tail.js';
import { BitReader } from '../../wire/bits.js';
import { decode } from '../../wire/codec.js';
import { weighCommand, weighInputs } from './inputs.js';
import { type Scale, scaleOf, type Weights } from './scale.js';

const WHOLE_STATES = '(whole states)';

export function matchScales(matchId: string, schema: InputSchema): (lane: string) => Scale | undefined {
  const weighTail = (tail: Tail | undefined): Weights =>
    (tail?.seats ?? []).flatMap(({ inputs, commands }) => [
      ...weighInputs(new BitReader(inputs), schema),
      ...commands.flatMap(weighCommand),
    ]);
  const weighNotice = (notice: Notice): Weights => {
    if (notice.type === 'command') return weighCommand(notice);
    if (notice.type === 'tail') return weighTail(notice.tail);
    if (notice.type === 'reveal') return weighTail(decode(Tail, notice.tail));
    return 'state' in notice ? [[WHOLE_STATES, notice.state.length]] : [];
  };
  const weighKnock = (knock: Knock): Weights => {
    if (knock.type === 'keyframe') return [[WHOLE_STATES, knock.keyframe.state.length]];
    return knock.type === 'excerpt' ? knock.excerpt.tails.flatMap(weighTail) : [];
  };
  const scales = new Map<string | undefined, Scale>([
    ['inputs', (message) => weighInputPacket(message, schema)],
    ['notice', scaleOf(Notice, weighNotice)],
    ['echo', scaleOf(Echo, (notices) => notices.flatMap(weighNotice))],
    ['door', scaleOf(Knock, weighKnock)],
  ]);
  return (lane) => {
    const [kind, id] = lane.split(' ');
    return id === matchId ? scales.get(kind) : undefined;
  };
}

function weighInputPacket(packet: Uint8Array, schema: InputSchema): Weights | undefined {
  const reader = new BitReader(packet);
  readInputHeader(reader, 0);
  const weights: Weights = [];
  // There is a run for each of the sender's seats. The padding reads as empty ones.
  for (let seat = 0; seat < MAX_SEATS && reader.bitsRead < 8 * packet.length; seat++)
    weights.push(...weighInputs(reader, schema));
  return reader.failed ? undefined : weights;
}
