// The bytes of a saved room, and the name that they are kept under. docs/servers.md describes both; neither may change.
import { equalBytes } from '@noble/ciphers/utils.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { PlaymeshError, show } from '../base/errors.js';
import { toHex } from '../base/hex.js';
import { identityOf } from '../game/define.js';
import type { Game } from '../game/types.js';
import { type Genesis, Simulation } from '../room/host/simulation.js';
import { bytes, decode, encode, hex, list, struct, text, type ValueOf, varint } from '../wire/codec.js';
import { MAX_CODE_LENGTH, MAX_SETTINGS_BYTES } from '../wire/hub-protocol.js';

/** "PMRS". */
const MAGIC = Uint8Array.of(0x50, 0x4d, 0x52, 0x53);
const VERSION = 1;
const DIGEST_BYTES = 32;

const roomCode = text(MAX_CODE_LENGTH);
const Save = struct({
  code: roomCode,
  identity: list(struct({ name: text(32), value: text(128) }), 16),
  room: hex(8),
  seed: varint(),
  settings: bytes(MAX_SETTINGS_BYTES),
  checkpoint: bytes(Number.MAX_SAFE_INTEGER),
});
export type Save = ValueOf<typeof Save>;

/** The first part is for people. The digest keeps apart what a file system might not, such as "a" and "A". */
export function saveNameOf(code: string): string {
  const readable = code.slice(0, 24).replace(/[^a-z0-9]/gi, '_');
  return `${readable}-${toHex(sha256(encode(roomCode, code)).subarray(0, 16))}.room`;
}

export function writeSave(code: string, simulation: Simulation): Uint8Array {
  const { charter, seed } = simulation.genesis;
  const identity = Object.entries(identityOf(simulation.game)).map(([name, value]) => ({ name, value }));
  const { id: room, settings } = charter;
  const body = encode(Save, { code, identity, room, seed, settings, checkpoint: simulation.checkpoint() });
  const signed = concatBytes(MAGIC, Uint8Array.of(VERSION), body);
  return concatBytes(signed, sha256(signed));
}

/** Throws `bad-save` unless these are the whole bytes of a room with this code and game. */
export function readSave(file: Uint8Array, code: string, game: Game): Save {
  if (!equalBytes(file.subarray(0, MAGIC.length), MAGIC)) throw badSave(code, 'is no saved room');
  const version = file[MAGIC.length] ?? 0;
  if (version > VERSION) {
    throw badSave(
      code,
      `is in version ${version} of the format, and this playmesh reads ${VERSION}`,
      'Update playmesh',
    );
  }
  const signed = file.subarray(0, -DIGEST_BYTES);
  const isWhole = version === VERSION && equalBytes(sha256(signed), file.subarray(-DIGEST_BYTES));
  const save = isWhole ? decode(Save, signed.subarray(MAGIC.length + 1)) : undefined;
  if (save === undefined) throw badSave(code, 'is damaged');
  if (save.code !== code) throw badSave(code, `is that of the room ${show(save.code)}`);
  for (const [part, own] of Object.entries(identityOf(game))) {
    if (save.identity.some(({ name, value }) => name === part && value === own)) continue;
    throw badSave(code, `is of a game with another ${part}`, 'Serve the build that saved it');
  }
  return save;
}

/** What a save does not settle, such as the send rate, is taken from `fresh`. Throws what `setup` throws. */
export function restore(save: Save, game: Game, fresh: Genesis): Simulation {
  const charter = { ...fresh.charter, id: save.room, settings: save.settings.slice() };
  const simulation = new Simulation(game, { ...fresh, charter, seed: save.seed });
  if (simulation.restore(save.checkpoint)) return simulation;
  simulation.state.dispose();
  throw badSave(save.code, 'has constants or a state that this game does not make', 'Serve the build that saved it');
}

export function badSave(code: string, flaw: string, remedy = 'Put back a good copy'): PlaymeshError {
  const advice = `It is left as it is. ${remedy}, or move it away to start the room anew.`;
  return new PlaymeshError('bad-save', `The save ${saveNameOf(code)} ${flaw}. ${advice}`);
}
