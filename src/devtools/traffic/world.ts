// Weighs what a world sends: reports of players, and events. A part weighs what its own codec makes of it.
import type { InputSchema } from '../../game/input.js';
import { type Codec, encode, f32, f64, varint } from '../../wire/codec.js';
import { frameCodec, Letter, type News, NOTICE } from '../../world/protocol.js';
import type { Rules } from '../../world/realm.js';
import { type Scale, scaleOf, type Weights, weighNamed } from './scale.js';

const F32_BYTES = 4;

export function worldScales(rules: Rules, tieLane: string): (lane: string) => Scale | undefined {
  const reports = scaleOf(frameCodec(rules), ({ messages }) =>
    messages.flatMap((message) => ('news' in message ? weighNews(message.news, rules.avatar) : [])),
  );
  const events = scaleOf(Letter, (letter) => (letter.name === NOTICE ? [] : [weighNamed('event', letter)]));
  return (lane) => (lane === tieLane ? reports : lane.slice(0, -1) === tieLane ? events : undefined);
}

function weighNews({ terms, avatar }: News, { names, types }: InputSchema): Weights {
  const avatarWeights = (avatar?.codes ?? []).map((code, field) => {
    const { maxCode, bits } = types[field]!;
    const codec: Codec<number> = maxCode === undefined ? (bits === 32 ? f32 : f64) : varint(maxCode);
    return [`avatar.${names[field]}`, encode(codec, code).length] as const;
  });
  return [['x', F32_BYTES], ['y', F32_BYTES], ['course', F32_BYTES * terms.length], ...avatarWeights];
}
