// `hostRoom` and `joinRoom`: from a code to a running room.
import { checkOption } from '../base/check.js';
import { wrapThrown } from '../base/errors.js';
import { isHex, toHex } from '../base/hex.js';
import { defineGame, tickRateOf } from '../game/define.js';
import { GameState } from '../game/state.js';
import type { Fields, Game, Scalars } from '../game/types.js';
import { Listing } from '../peer/listing.js';
import { coreOf, type PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { ByteReader } from '../wire/bytes.js';
import { MAX_CODE_LENGTH, MAX_PROFILE_BYTES, MAX_SETTINGS_BYTES, PEER_ID_BYTES } from '../wire/hub-protocol.js';
import { encodeWithin } from '../wire/within.js';
import { Client } from './client/client.js';
import { Hosting } from './host/hosting.js';
import { checkInterest } from './host/senses.js';
import { type Genesis, Simulation } from './host/simulation.js';
import { RoomPlay } from './play.js';
import { doorLane, MAX_HOLD_MS, MAX_REWIND_MS } from './protocol.js';
import { beginReign, deputyFor } from './succession/succession.js';
import { roomError } from './terms.js';
import type { HostRoomOptions, JoinRoomOptions, Room } from './types.js';

export const HOST_OPTIONS = [
  'code',
  'input',
  'profile',
  'settings',
  'sendRate',
  'bytesPerSecond',
  'maxRewindMs',
  'holdSeatMs',
  'signal',
];
const HUB_PATIENCE_MS = 10_000;

/** Resolves when the room is open and has computed its first tick. It then ticks by itself. */
export async function hostRoom<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: HostRoomOptions<I>,
): Promise<Room<I, S>> {
  const core = coreOf(peer);
  checkOption.object('The options of hostRoom', options, [...HOST_OPTIONS, 'standby']);
  const { standby = defineGame(game).visible === undefined } = options;
  checkOption.oneOf('standby', standby, [true, false, 'verify']);
  const simulation = new Simulation(game, genesisOf(core, game, options));
  const prepare = (hosting: Hosting): void => (standby ? beginReign(hosting, standby === 'verify') : undefined);
  return (await openHosting(core, simulation, options, prepare)).play as unknown as Room<I, S>;
}

/** Resolves when this player has a seat and a picture. The room then ticks by itself. */
export async function joinRoom<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: JoinRoomOptions<I>,
): Promise<Room<I, S>> {
  const core = coreOf(peer);
  checkOption.object('The options of joinRoom', options, ['code', 'input', 'profile', 'predict', 'standby', 'signal']);
  const { code, predict = true, standby = true, signal } = options;
  checkShared(game, options);
  checkOption.callback('input', options.input);
  checkOption.oneOf('predict', predict, [true, false]);
  checkOption.oneOf('standby', standby, [true, false]);
  const play = playOf(core, game, options, blankState(game));
  // After a reload, the host that holds this peer's seat may be one of many under the code.
  const earlier = core.env.peerShelf.get(doorLane(code));
  await play.open(signal, () => {
    const client = (play.role = new Client(play, predict, predict && standby ? deputyFor(play) : undefined));
    client.seek(isHex(earlier, PEER_ID_BYTES) ? [earlier] : [], undefined);
    return undefined;
  });
  return play as unknown as Room<I, S>;
}

/** Checks a host's options, and settles what a new room is. */
export function genesisOf({ env }: PeerCore, game: Game, options: HostRoomOptions<Scalars>): Genesis {
  const { input, sendRate = 20, bytesPerSecond = 256 * 1024, maxRewindMs = 1000, holdSeatMs = 60_000 } = options;
  checkShared(game, options);
  if (input !== undefined) checkOption.callback('input', input);
  checkOption.number('sendRate', sendRate, 1, 240);
  checkOption.integer('bytesPerSecond', bytesPerSecond, 256, 2 ** 24);
  checkOption.integer('maxRewindMs', maxRewindMs, 0, MAX_REWIND_MS);
  checkOption.integer('holdSeatMs', holdSeatMs, 0, MAX_HOLD_MS);
  const settings = encodeWithin(options.settings, 'settings', MAX_SETTINGS_BYTES);
  const stride = Math.max(1, Math.round(tickRateOf(game) / sendRate));
  const id = toHex(env.randomBytes(8));
  const charter = { id, settings, stride, bytesPerSecond, maxRewindMs, holdSeatMs, outlivesHost: false };
  const random = new ByteReader(env.randomBytes(8));
  return { charter, seed: random.u32() + 2 ** 32 * (random.u32() >>> 11), seats: input ? [0] : [] };
}

/** Lists a simulation at the hub and starts it. `prepare` is called before the first tick. */
export async function openHosting(
  peer: PeerCore,
  simulation: Simulation,
  options: HostRoomOptions<Scalars> & { sharedKey?: string | undefined; listedAs?: string },
  prepare?: (hosting: Hosting) => void,
): Promise<Hosting> {
  const { code, input, signal, sharedKey, listedAs = simulation.genesis.charter.id } = options;
  const play = playOf(peer, simulation.game, options, simulation.state);
  let hosting!: Hosting;
  await play.open(signal, () => {
    const listing = new Listing(peer, { code, room: listedAs, heir: undefined, sharedKey, rank: 1 });
    hosting = play.role = new Hosting(play, simulation, listing);
    const cancel = peer.env.after(HUB_PATIENCE_MS, () => play.close(peer.hub.unreachable()));
    listing.onAnswer = (granted) => {
      listing.onAnswer = undefined;
      if (!granted) return play.close(roomError('taken', code));
      play.run(hosting, () => {
        if (input) hosting.sit(0);
        prepare?.(hosting);
        hosting.start();
      });
      play.opened();
    };
    return cancel;
  });
  return hosting;
}

function checkShared(game: Game, { code, signal }: { code: string; signal?: AbortSignal }): void {
  checkInterest(defineGame(game));
  checkOption.text('code', code, MAX_CODE_LENGTH);
  checkOption.signal('signal', signal);
}

function playOf(peer: PeerCore, game: Game, options: HostRoomOptions<Scalars>, state: GameState): RoomPlay {
  const { code, input } = options;
  peer.assertOpen();
  return new RoomPlay(
    peer,
    game,
    code,
    { input, profile: encodeWithin(options.profile, 'profile', MAX_PROFILE_BYTES) },
    state,
  );
}

function blankState(game: Game): GameState {
  try {
    return new GameState(game.state);
  } catch (cause) {
    throw wrapThrown('setup-threw', `Setting up "${game.name}" failed`, cause);
  }
}
