// The envelope of a replay file: a magic number, a version, and frames that tell a cut from an alteration.
import { PlaymeshError } from '../../base/errors.js';
import { fromHex, toHex } from '../../base/hex.js';
import { ByteReader, ByteWriter } from '../../wire/bytes.js';
import { digestOf } from './chain.js';

/** "PMRP". */
const MAGIC = [0x50, 0x4d, 0x52, 0x50];
const VERSION = 1;
const LENGTH_BYTES = 5;
/** Against accidents only: whoever forges a file can compute it again, and must be caught by the signatures. */
const CHECKSUM_BYTES = 4;

export function writeFrames(payloads: readonly Uint8Array[]): Uint8Array {
  const writer = new ByteWriter();
  writer.raw(Uint8Array.of(...MAGIC, VERSION));
  let checksum = '';
  for (const payload of payloads) {
    checksum = checksumOf(checksum, payload);
    writer.u32(payload.length);
    writer.u8(parityOf(payload.length));
    writer.raw(payload);
    writer.raw(fromHex(checksum));
  }
  return writer.copy();
}

/** The whole frames, and how many bytes follow them. */
export function readFrames(bytes: Uint8Array): { payloads: Uint8Array[]; looseBytes: number } {
  if (bytes.length === 0 || !bytes.subarray(0, MAGIC.length).every((byte, place) => byte === MAGIC[place])) {
    throw new PlaymeshError('bad-file', 'This is no replay. Use the bytes that saveReplay() gave, stored as binary.');
  }
  const version = bytes[MAGIC.length] ?? VERSION;
  if (version > VERSION) {
    const versions = `version ${version} of the format, and this playmesh reads version ${VERSION}`;
    throw new PlaymeshError('newer-format', `This replay is in ${versions}. Update playmesh to read it.`);
  }
  if (version < VERSION) throw altered('its version is unknown');
  const reader = new ByteReader(bytes.subarray(MAGIC.length + 1));
  const payloads: Uint8Array[] = [];
  for (let checksum = ''; ;) {
    const looseBytes = reader.remaining;
    if (looseBytes < LENGTH_BYTES) return { payloads, looseBytes };
    const where = payloads.length === 0 ? 'its header' : `the part at byte ${bytes.length - looseBytes}`;
    const length = reader.u32();
    // Without this, a length that was altered upwards would look like a file that is cut short.
    if (reader.u8() !== parityOf(length)) throw altered(`the length of ${where} fails its check`);
    if (reader.remaining < length + CHECKSUM_BYTES) return { payloads, looseBytes };
    const payload = reader.raw(length);
    checksum = checksumOf(checksum, payload);
    if (toHex(reader.raw(CHECKSUM_BYTES)) !== checksum) throw altered(`${where} fails its checksum`);
    payloads.push(payload);
  }
}

export function altered(evidence: string): PlaymeshError {
  return new PlaymeshError('replay-altered', `This replay was altered or damaged: ${evidence}. Get another copy.`);
}

function parityOf(length: number): number {
  return ~(length ^ (length >>> 8) ^ (length >>> 16) ^ (length >>> 24)) & 0xff;
}

/** Each builds on the one before, so that frames cannot be dropped or swapped. */
function checksumOf(previous: string, payload: Uint8Array): string {
  const writer = new ByteWriter(CHECKSUM_BYTES + payload.length);
  writer.raw(fromHex(previous));
  writer.raw(payload);
  return digestOf('frame', writer.view()).slice(0, 2 * CHECKSUM_BYTES);
}
