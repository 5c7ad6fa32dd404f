// Messages that carry their own number and can be checked byte for byte, and a record of what a channel receives.

export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** At least four bytes long. */
export function numbered(number: number, length = 4) {
  const data = new Uint8Array(length);
  for (let index = 4; index < length; index++) data[index] = Math.imul(index + number, 0x9e3779b1) >>> 24;
  new DataView(data.buffer).setUint32(0, number);
  return data;
}

/** The number of an intact message, and NaN for any other. */
export function numberOf(data: Uint8Array) {
  if (data.length < 4) return NaN;
  const number = new DataView(data.buffer, data.byteOffset).getUint32(0);
  return Buffer.compare(data, numbered(number, data.length)) === 0 ? number : NaN;
}

export const ascending = (numbers: number[]) => [...numbers].sort((a, b) => a - b);

/** The numbers of the messages that arrive on a peer's channel from now on. */
export function collect(peer, name = 'data', options?) {
  const numbers: number[] = [];
  peer.channel(name, options).on('message', ({ data }) => numbers.push(numberOf(data)));
  return numbers;
}

/** The events of this name from now on. */
export function record(emitter, name: string) {
  const events = [];
  emitter.on(name, (event) => events.push(event));
  return events;
}

export const sumOf = (counts: object) => Object.values(counts).reduce((sum, count) => sum + count, 0);
