// A channel of plain data in place of bytes.
import { checkOption } from '../base/check.js';
import { type Emitter, Listeners } from '../base/emitter.js';
import { coreOf } from '../peer/peer.js';
import type { ChannelEvents, ChannelOptions, Peer, PeerId } from '../peer/types.js';
import { encodeValue } from '../wire/value.js';
import { parserOf, type Validator } from './validate.js';

export interface MessagesOptions<Data> extends ChannelOptions {
  /** What it refuses is dropped. Without it, `Data` is only a hope. */
  validate?: Validator<Data>;
}

export interface MessageEvents<Data> extends Pick<ChannelEvents, 'lost'> {
  message: { from: PeerId; data: Data };
}

export interface Messages<Data> extends Emitter<MessageEvents<Data>> {
  /** As a channel's `send`. It throws at once if `data` is not plain. */
  send(to: PeerId, data: Data): Promise<void>;
}

/** `peer.channel(name)`, carrying plain data. */
export function openMessages<Data = unknown>(
  peer: Peer,
  name: string,
  options: MessagesOptions<Data> = {},
): Messages<Data> {
  const core = coreOf(peer);
  checkOption.object('The options of openMessages', options, ['validate', 'delivery', 'priority']);
  const { validate, ...channelOptions } = options;
  const parse = parserOf(core, 'validate', validate);
  const channel = core.channel(name, channelOptions);
  const listeners = new Listeners<MessageEvents<Data>>((error) => core.report(error));

  const forward = {
    lost: () => channel.on('lost', (event) => listeners.emit('lost', event)),
    message: () =>
      channel.on('message', ({ from, data }) => {
        const parsed = parse(data);
        if (parsed) listeners.emit('message', { from, data: parsed.value });
      }),
  };
  // The channel outlives this object, and holds on to it only while it has listeners.
  const forwarding = new Map<keyof typeof forward, () => void>();

  return {
    send: (to, data) => channel.send(to, encodeValue(data, 'data')),
    on(event, listener) {
      checkOption.oneOf('The event', event, Object.keys(forward));
      const remove = listeners.on(event, listener);
      if (!forwarding.has(event)) forwarding.set(event, forward[event]());
      return () => {
        remove();
        if (listeners.has(event)) return;
        forwarding.get(event)?.();
        forwarding.delete(event);
      };
    },
  };
}
