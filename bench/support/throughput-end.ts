// One end of the `throughput` benchmark, as a process of its own. Its parent carries what the two ends tell each other.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DataChannel, DescriptionType } from 'node-datachannel';
import { connect } from 'playmesh';

const MESSAGE_BYTES = 100;
const WARM_UP_MS = 1500;
const MEASURE_MS = 3000;

export interface Task {
  readonly role: 'sender' | 'receiver';
  /** The hub, for playmesh. Without one, it is bare node-datachannel that fills its buffer up to `bufferBytes`. */
  readonly hub?: string;
  readonly bufferBytes?: number;
}

export interface Outcome {
  readonly perSecond: number;
}

interface Word {
  readonly id?: string;
  readonly description?: [string, DescriptionType];
  readonly candidate?: [string, string];
}

const tell = (message: Word | Outcome): void => void process.send!(message);
const { role, hub, bufferBytes = 0 } = JSON.parse(process.argv[2]!) as Task;
const message = Buffer.alloc(MESSAGE_BYTES);
let count = 0;

function nextMessage(): Buffer {
  message.writeUInt32LE(count++);
  return message;
}

function take(data: Uint8Array): void {
  const number = data[0]! | (data[1]! << 8) | (data[2]! << 16) | (data[3]! << 24);
  if (data.length !== MESSAGE_BYTES || number !== count++)
    throw new Error('A message was lost, altered or out of order.');
}

async function measure(): Promise<Outcome> {
  while (count === 0) await sleep(10);
  await sleep(WARM_UP_MS);
  const [startCount, startMs] = [count, performance.now()];
  await sleep(MEASURE_MS);
  return { perSecond: (1000 * (count - startCount)) / (performance.now() - startMs) };
}

async function viaPlaymesh(url: string): Promise<void> {
  const heard = role === 'sender' ? once(process, 'message') : undefined;
  const peer = await connect(url);
  const channel = peer.channel('numbers', { delivery: 'ordered' });
  const isDirect = (): boolean => peer.links()[0]?.path === 'direct';
  if (heard === undefined) {
    channel.on('message', ({ data }) => take(data));
    tell({ id: peer.id });
    const outcome = await measure();
    if (!isDirect() || peer.links()[0]!.bytesReceived < count * MESSAGE_BYTES)
      throw new Error('The path was not direct.');
    return tell(outcome);
  }
  const [{ id }] = (await heard) as [Required<Word>];
  await peer.channel('greeting').send(id, new Uint8Array());
  while (!isDirect()) await sleep(10);
  for (;;) await channel.send(id, nextMessage());
}

function flood(channel: DataChannel): void {
  const fill = (): void => {
    // It gives way now and then, or the buffer of a fast channel would never fill and no event would be handled.
    for (let left = 10_000; left > 0; left--) {
      if (channel.bufferedAmount() > bufferBytes) return;
      channel.sendMessageBinary(nextMessage());
    }
    setImmediate(fill);
  };
  channel.setBufferedAmountLowThreshold(bufferBytes / 2);
  channel.onBufferedAmountLow(fill);
  channel.onOpen(fill);
}

async function viaDataChannel(): Promise<void> {
  const early: Word[] = [];
  let hear = (word: Word): void => void early.push(word);
  process.on('message', (word: Word) => hear(word));
  const { PeerConnection } = await import('node-datachannel');
  const connection = new PeerConnection(role, { iceServers: [], bindAddress: '127.0.0.1' });
  connection.onLocalDescription((...description) => tell({ description }));
  connection.onLocalCandidate((...candidate) => tell({ candidate }));
  // Held, since a channel that is collected closes.
  const channels: DataChannel[] = [];
  connection.onDataChannel((channel) => {
    channels.push(channel);
    channel.onMessage((data) => take(data as Buffer));
  });
  hear = ({ description, candidate }) => {
    if (description) connection.setRemoteDescription(...description);
    if (candidate) connection.addRemoteCandidate(...candidate);
  };
  early.forEach(hear);
  if (role === 'receiver') return tell(await measure());
  channels.push(connection.createDataChannel('numbers'));
  flood(channels[0]!);
}

process.on('disconnect', () => process.exit());
await (hub === undefined ? viaDataChannel() : viaPlaymesh(hub));
