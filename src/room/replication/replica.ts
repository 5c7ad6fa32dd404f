// A client's copy of the sheets. It decodes the host's packets into tracks, and says which it has had.
import { BitReader, unwrap } from '../../wire/bits.js';
import {
  ACK_BITS,
  type Acks,
  END,
  FRESH,
  GAP_ORDER_BITS,
  GONE,
  readStatus,
  REBASED,
  SERIAL_BITS,
  type Status,
  TIME_ORDER,
} from './format.js';
import { guess, readResidual, readTuning, usualTuning, wordOf } from './residuals.js';
import type { Sheet } from './sheets.js';
import { Track } from './track.js';

const USUAL = -1;
/** A host that reuses an id faster than this within the picture's lag has some of those rows never drawn. */
const MAX_TRACKS_PER_ID = 8;

export class Replica {
  readonly sheets: readonly Sheet[];
  /** For each sheet, the newest track of each id. */
  readonly tracks: readonly Map<number, Track>[];
  /** For each sheet, the newest snapshot that has told of it. */
  readonly toldAt: number[];
  /** The newest snapshot of which a packet has come. */
  snapshot = 0;
  #newestSerial = -1;
  #earlierSerials = 0;

  constructor(sheets: readonly Sheet[]) {
    this.sheets = sheets;
    this.toldAt = sheets.map(() => 0);
    this.tracks = sheets.map(() => new Map<number, Track>());
  }

  get acks(): Acks | undefined {
    return this.#newestSerial < 0 ? undefined : { newest: this.#newestSerial, earlier: this.#earlierSerials };
  }

  /** Gives the status if the packet has one. A packet of an older snapshot is 'stale', and is not acknowledged. */
  receive(packet: Uint8Array): Status | 'rows' | 'stale' | 'malformed' {
    const reader = new BitReader(packet);
    const serial = unwrap(
      reader.bits(SERIAL_BITS),
      SERIAL_BITS,
      this.#newestSerial + (1 << SERIAL_BITS) - ACK_BITS - 1,
    );
    const snapshot = reader.golomb(TIME_ORDER);
    if (reader.failed || snapshot === 0) return 'malformed';
    if (snapshot < this.snapshot) return 'stale';
    const status = reader.flag() ? readStatus(reader, snapshot) : undefined;
    for (let sheet = -1, step = reader.golomb(0); step > 0; step = reader.golomb(0)) {
      if ((sheet += step) < this.sheets.length) this.#readSheet(reader, sheet, snapshot);
      else reader.fail();
    }
    if (!reader.finish()) return 'malformed';
    this.snapshot = snapshot;
    this.#note(serial);
    return status ?? 'rows';
  }

  /** Lets go of the rows that were gone by `time`. */
  forget(time: number): void {
    for (const tracks of this.tracks) {
      for (const [id, track] of tracks) {
        if (track.goneAt <= time) tracks.delete(id);
        else if (track.earlier && track.earlier.goneAt <= time) track.earlier = undefined;
      }
    }
  }

  #note(serial: number): void {
    const ahead = serial - this.#newestSerial;
    if (ahead < 0) this.#earlierSerials |= 1 << (-ahead - 1);
    if (ahead <= 0) return;
    const shifted = ahead < ACK_BITS ? this.#earlierSerials << ahead : 0;
    this.#earlierSerials = shifted | (ahead <= ACK_BITS && this.#newestSerial >= 0 ? 1 << (ahead - 1) : 0);
    this.#newestSerial = serial;
  }

  #readSheet(reader: BitReader, sheet: number, snapshot: number): void {
    const { layout, capacity } = this.sheets[sheet]!;
    const { width, bits } = layout;
    const tracks = this.tracks[sheet]!;
    this.toldAt[sheet] = snapshot;
    const { slopes, orders } = reader.flag() ? readTuning(reader, layout) : usualTuning(layout);
    const gapOrder = capacity === 1 ? 0 : reader.bits(GAP_ORDER_BITS);
    let [newer, older] = [0, 0];
    for (let id = -1; !reader.failed;) {
      const kind = reader.flag() ? USUAL : reader.bits(2);
      if (kind === END) return;
      id += 1 + reader.golomb(gapOrder);
      const track = tracks.get(id);
      if (id >= capacity || (track?.newestSnapshot ?? 0) >= snapshot) return void reader.fail();
      if (kind === GONE) {
        if (track) track.goneAt = Math.min(track.goneAt, snapshot);
      } else if (kind === FRESH) {
        const fresh = this.#trackFor(sheet, id, readResidual(reader, 0, 32) >>> 0, snapshot);
        const at = fresh.append(snapshot);
        for (let word = 0; word < width; word++) fresh.words[at + word] = reader.bits(bits[word]!);
      } else {
        if (kind === REBASED) {
          newer = snapshot - 1 - reader.golomb(1);
          older = newer - reader.golomb(1);
        }
        if (track === undefined || track.sampleAt(older) < 0) return void reader.fail();
        const [newerAt, olderAt] = [track.offsetOf(track.sampleAt(newer)), track.offsetOf(track.sampleAt(older))];
        const reach = newer === older ? 0 : (snapshot - newer) / (newer - older);
        const { words } = track;
        track.restUntil(newer);
        const at = track.append(snapshot);
        for (let word = 0; word < width; word++) {
          const held = words[newerAt + word]!;
          const guessed = slopes[word] ? guess(held, words[olderAt + word]!, reach, bits[word]!) : held;
          words[at + word] = wordOf(readResidual(reader, orders[word]!, bits[word]!), guessed, bits[word]!);
        }
      }
    }
  }

  #trackFor(sheet: number, id: number, generation: number, snapshot: number): Track {
    const known = this.tracks[sheet]!.get(id);
    if (known?.generation === generation && known.goneAt === Infinity) return known;
    const track = new Track(generation, this.sheets[sheet]!.layout.width);
    if (known) known.goneAt = Math.min(known.goneAt, snapshot);
    track.earlier = known;
    let last: Track | undefined = track;
    for (let depth = 1; depth < MAX_TRACKS_PER_ID; depth++) last = last?.earlier;
    if (last) last.earlier = undefined;
    this.tracks[sheet]!.set(id, track);
    return track;
  }
}
