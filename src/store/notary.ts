// Signs this player's entries, and judges those of others: who may write, and what the game's rule allows.
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { checkOption } from '../base/check.js';
import { wrapThrown } from '../base/errors.js';
import { fromHex } from '../base/hex.js';
import { Recent } from '../base/recent.js';
import type { Point } from '../game/types.js';
import { loadPlayerSecret } from '../identity/player-key.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId, PlayerId } from '../peer/types.js';
import { copyOf } from '../wire/bytes.js';
import { encode } from '../wire/codec.js';
import { Body, ENTRY_FORMAT, idOf, isLive, parseEntry, type Signed, trailAfter } from './entry.js';
import type { Settings } from './options.js';
import type { Reporter } from './reporter.js';
import { isWellSigned, namedOwnerOf, statementOf } from './statements.js';
import type { Entry } from './types.js';

const NONCE_BYTES = 24;
const MAX_LIARS = 256;
/** How far a writer's idea of the hub's clock may be from a holder's. */
const CLOCK_SLACK_MS = 60_000;

/** What a writer wants, before it is known which version that will be. Without a value, a delete. */
export interface Draft {
  readonly key: string;
  readonly value: Uint8Array | undefined;
  readonly at?: Point | undefined;
  readonly writers?: 'owner' | 'anyone' | undefined;
  readonly lifetimeMs?: number | undefined;
  readonly encrypt?: boolean | undefined;
}

export type Objection = 'forbidden' | 'invalid';

export class Notary {
  /** Called for each forgery, also one whose source is not known. */
  forged: () => void = () => undefined;
  readonly #peer: PeerCore;
  readonly #settings: Settings;
  readonly #reporter: Reporter;
  readonly #liars = new Recent<PeerId, true>(MAX_LIARS);
  #cipherKey: Uint8Array | undefined;

  constructor(peer: PeerCore, settings: Settings, reporter: Reporter) {
    this.#peer = peer;
    this.#settings = settings;
    this.#reporter = reporter;
  }

  get dateMs(): number {
    return Math.floor(this.#peer.hub.judge.dateMs);
  }

  /** `here` is where a new object lies, unless the draft says. */
  async sign(draft: Draft, previous: Signed | undefined, here: Point): Promise<Signed | Objection> {
    const { key, value, lifetimeMs, encrypt = previous?.kind === 'encrypted' } = draft;
    const { player } = this.#peer;
    const owner = previous?.owner ?? namedOwnerOf(key) ?? player;
    if (owner !== player && (!previous?.grant || (encrypt && value))) return 'forbidden';
    const writtenAtMs = this.dateMs;
    const body = encode(Body, {
      format: ENTRY_FORMAT,
      key,
      version: (previous?.version ?? 0) + 1,
      owner,
      grant: !previous && draft.writers === 'anyone' ? await this.attest('grant', key) : previous?.grant,
      writer: player,
      at: draft.at ?? (isLive(previous, writtenAtMs) ? previous.at : here),
      writtenAtMs,
      expiresAtMs: !value ? writtenAtMs : lifetimeMs === undefined ? undefined : writtenAtMs + Math.ceil(lifetimeMs),
      kind: !value ? 'deleted' : encrypt ? 'encrypted' : 'plain',
      trail: trailAfter(previous),
      value: value && encrypt ? this.#encrypt(key, value) : (value ?? new Uint8Array()),
    });
    return parseEntry(concatBytes(body, await this.attest('entry', idOf(body))))!;
  }

  attest(purpose: string, subject: string): Promise<Uint8Array> {
    return this.#peer.hub.credentials.playerKey.sign(this.#statement(purpose, subject));
  }

  isAttested(player: PlayerId, purpose: string, subject: string, signature: Uint8Array): Promise<boolean> {
    return this.#peer.env.crypto.ed25519.verify(fromHex(player), this.#statement(purpose, subject), signature);
  }

  /** Whether a player who may write `key` has signed this. If not, `source` is reported and avoided. */
  async isAuthentic(entry: Signed, key: string, source?: PeerId): Promise<boolean> {
    const { ed25519 } = this.#peer.env.crypto;
    // The highest version would end a key, so there is a ceiling that rises. Clocks differ, so nobody is blamed.
    if (entry.version > this.dateMs) {
      this.#peer.drops.count('overLimit');
      return false;
    }
    if (entry.key === key && (await isWellSigned(ed25519, this.#settings.name, entry))) return true;
    this.#peer.drops.count('forged');
    this.forged();
    if (source !== undefined) this.accuse(source, key);
    return false;
  }

  accuse(peer: PeerId, key: string): void {
    if (this.isLiar(peer)) return;
    this.#liars.set(peer, true);
    this.#reporter.emit('liar', { peer, key });
  }

  isLiar(peer: PeerId): boolean {
    return this.#liars.has(peer);
  }

  /** Nothing could follow such an entry until its date has come. */
  isPostdated({ writtenAtMs }: Signed): boolean {
    return writtenAtMs > this.dateMs + CLOCK_SLACK_MS;
  }

  /** What is wrong with an authentic entry as the one after `previous`. */
  objection(entry: Signed, previous: Signed | undefined): Objection | undefined {
    if (previous && (entry.owner !== previous.owner || entry.grant?.join() !== previous.grant?.join()))
      return 'forbidden';
    const isTrailTrue = trailAfter(previous).every(
      ({ id, writer }, step) => entry.trail[step]?.id === id && entry.trail[step].writer === writer,
    );
    // An entry that is born long expired would be forgotten at once, and its key's owner with it.
    const earliestMs = (previous?.writtenAtMs ?? 0) - CLOCK_SLACK_MS;
    const isTimely = entry.writtenAtMs >= earliestMs && !this.isPostdated(entry);
    if (!isTrailTrue || !isTimely || (entry.expiresAtMs ?? Infinity) < entry.writtenAtMs) return 'invalid';
    const { validate } = this.#settings;
    if (!validate) return undefined;
    const shown = (each: Signed | undefined): Entry | undefined =>
      isLive(each, entry.writtenAtMs) ? entryOf(each, copyOf(each.value)) : undefined;
    try {
      const change = { key: entry.key, writer: entry.writer, entry: shown(entry), previous: shown(previous) };
      const verdict: unknown = validate(change);
      // A promise is truthy, and would allow everything.
      checkOption.that(!(verdict instanceof Promise), 'Its answer', 'true or false at once', verdict);
      return verdict ? undefined : 'invalid';
    } catch (cause) {
      this.#reporter.report(wrapThrown('listener-threw', "The store's validate threw", cause));
      return 'invalid';
    }
  }

  /** As a user sees it: undefined if it is deleted or has expired. */
  present(entry: Signed | undefined): Entry | undefined {
    return isLive(entry, this.dateMs) ? this.reveal(entry) : undefined;
  }

  reveal(entry: Signed): Entry {
    const isMine = entry.kind === 'encrypted' && entry.owner === this.#peer.player;
    return entryOf(entry, (isMine ? this.#decrypt(entry) : undefined) ?? copyOf(entry.value));
  }

  #statement(purpose: string, subject: string): Uint8Array {
    return statementOf(this.#settings.name, purpose, subject);
  }

  #cipher(key: string, nonce: Uint8Array): ReturnType<typeof xchacha20poly1305> {
    this.#cipherKey ??= hkdf(sha256, loadPlayerSecret(this.#peer.env), undefined, this.#statement('cipher', ''), 32);
    return xchacha20poly1305(this.#cipherKey, nonce, this.#statement('value', key));
  }

  #encrypt(key: string, value: Uint8Array): Uint8Array {
    const nonce = this.#peer.env.randomBytes(NONCE_BYTES);
    return concatBytes(nonce, this.#cipher(key, nonce).encrypt(value));
  }

  #decrypt({ key, value }: Signed): Uint8Array | undefined {
    try {
      return this.#cipher(key, value.subarray(0, NONCE_BYTES)).decrypt(value.subarray(NONCE_BYTES));
    } catch {
      // Another writer has only called it encrypted.
      return undefined;
    }
  }
}

function entryOf(
  { key, version, owner, writer, grant, at, kind, expiresAtMs, trail }: Signed,
  value: Uint8Array,
): Entry {
  const rest = { writers: grant ? 'anyone' : 'owner', at: { ...at }, encrypted: kind === 'encrypted' } as const;
  return { key, value, version, owner, writer, ...rest, expiresAtMs, earlierWriters: trail.map((link) => link.writer) };
}
