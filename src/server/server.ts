// A dedicated server: it opens the rooms that the hub asks for, from their saves if they have any.
import { checkOption } from '../base/check.js';
import { Listeners } from '../base/emitter.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { DAY_MS } from '../base/time.js';
import type { Fields, Game, Scalars } from '../game/types.js';
import { coreOf, type PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { type Genesis, Simulation } from '../room/host/simulation.js';
import { genesisOf } from '../room/open.js';
import type { Excuse } from '../wire/hub-protocol.js';
import { Keeper } from './keeper.js';
import { openMirror } from './mirrors/mirror.js';
import { Offer, type OfferOwner } from './offer.js';
import { type Policy, policyOf } from './options.js';
import { badSave, readSave, restore, type Save, saveNameOf } from './save-format.js';
import type { RoomServer, ServeRoomsOptions, ServerEvents } from './types.js';
import { inRoom, openVenue } from './venue.js';

/** Docker kills a process ten seconds after SIGTERM. */
const DRAIN_MS = 8000;
/** Clients can ask again and again for a room that does not open, so each fault is reported only so often. */
const REPORT_EVERY_MS = 60_000;
/** After any other error, another server may do better. */
const EXCUSES: Record<string, Excuse> = {
  'bad-save': 'bad-save',
  'setup-threw': 'failed',
  'step-threw': 'failed',
  'hook-threw': 'failed',
};

/** Resolves when the hub has agreed to send players here. */
export async function serveRooms<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: ServeRoomsOptions = {},
): Promise<RoomServer> {
  const server = new Server(coreOf(peer), game, policyOf(options));
  await server.offer.granted.catch(async (error: unknown) => {
    await server.drain(0);
    throw error;
  });
  return server;
}

/** One code, from when it is asked for until its room has closed. */
class Slot {
  /** What has been asked for and not yet looked into. */
  wantsAny = false;
  wantedRoom: string | undefined;
  keeper: Keeper | undefined;
  done!: Promise<void>;
}

class Server implements RoomServer, OfferOwner {
  readonly offer: Offer;
  readonly #peer: PeerCore;
  readonly #game: Game;
  readonly #policy: Policy;
  readonly #slots = new Map<string, Slot>();
  readonly #listeners: Listeners<ServerEvents>;
  readonly #reported = new Set<string>();
  readonly #forgetPeer: () => void;
  #reportedSinceMs = -Infinity;
  #stopByMs = Infinity;
  #allSaved = true;

  constructor(peer: PeerCore, game: Game, policy: Policy) {
    peer.assertOpen();
    this.#peer = peer;
    this.#game = game;
    this.#policy = policy;
    // A wrong game or option is the caller's to hear of, and not the first player's.
    this.#genesis();
    peer.connections.makeRoomFor(policy.maxRooms * game.maxPlayers);
    this.#listeners = new Listeners((error) => peer.report(error));
    this.#forgetPeer = peer.beforeClose(() => this.drain(0));
    this.offer = new Offer(peer, { game: game.name, key: policy.serverKey, copies: policy.mirrors }, this);
  }

  get load(): number {
    return this.#slots.size;
  }

  get rooms(): RoomServer['rooms'] {
    const keepers = [...this.#slots.values()].flatMap(({ keeper }) => keeper ?? []);
    return keepers.map(({ code, players, venue }) => ({ code, players, tickMs: venue.tickMs }));
  }

  on<Name extends keyof ServerEvents>(name: Name, listener: (event: ServerEvents[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  async drain(withinMs = DRAIN_MS): Promise<boolean> {
    checkOption.number('The time to drain', withinMs, 0, DAY_MS);
    this.#stopByMs = Math.min(this.#stopByMs, this.#peer.env.nowMs() + withinMs);
    this.offer.withdraw();
    for (const { keeper } of this.#slots.values()) keeper?.drain(this.#stopByMs);
    await Promise.all([...this.#slots.values()].map(({ done }) => done));
    this.#forgetPeer();
    return this.#allSaved;
  }

  asked(code: string, room: string | undefined): void {
    const known = this.#slots.get(code);
    if (!known && this.#slots.size >= this.#policy.maxRooms) return this.offer.decline(code, 'busy');
    const slot = known ?? new Slot();
    // The hub may ask before it has heard that the room is open.
    if (slot.keeper?.isClosing === false) return this.offer.tellLoad();
    slot.wantsAny ||= room === undefined;
    slot.wantedRoom = room ?? slot.wantedRoom;
    if (known) return this.offer.tellLoad();
    this.#slots.set(code, slot);
    slot.done = this.#attend(code, slot);
  }

  dismissed(): void {
    this.#listeners.emit('dismissed', undefined);
  }

  /** A code may be asked for again while its room is closing. */
  async #attend(code: string, slot: Slot): Promise<void> {
    while ((slot.wantsAny || slot.wantedRoom !== undefined) && this.#stopByMs === Infinity) {
      try {
        await this.#open(code, slot);
      } catch (error) {
        [slot.wantsAny, slot.wantedRoom] = [false, undefined];
        this.#decline(code, error instanceof PlaymeshError ? error : wrapThrown('hook-threw', 'Opening failed', error));
      }
      if (slot.keeper === undefined) continue;
      const { reason, isSaved } = await slot.keeper.closed;
      slot.keeper = undefined;
      if (reason === 'stopped' && !isSaved) this.#allSaved = false;
      this.#listeners.emit('roomClose', { code, reason });
    }
    this.#slots.delete(code);
    this.offer.tellLoad();
  }

  async #open(code: string, slot: Slot): Promise<void> {
    const save = await this.#read(code);
    const isWanted = slot.wantsAny || (save !== undefined && save.room === slot.wantedRoom);
    if (isWanted) {
      if (!save) await this.#checkSpace();
      const simulation = save
        ? restore(save, this.#game, this.#genesis())
        : new Simulation(this.#game, this.#genesis());
      const { mirrors, shards, serverKey } = this.#policy;
      const venue = await (mirrors > 1
        ? openMirror(this.#peer, code, simulation, serverKey)
        : openVenue(this.#peer, code, simulation, shards ? serverKey : undefined));
      slot.keeper = new Keeper(this.#peer, this.#policy, code, venue);
      if (this.#stopByMs < Infinity) slot.keeper.drain(this.#stopByMs);
      this.offer.tellLoad();
      this.#listeners.emit('roomOpen', { code, restored: save !== undefined });
    }
    [slot.wantsAny, slot.wantedRoom] = [false, undefined];
  }

  #genesis(): Genesis {
    const { room, saves } = this.#policy;
    const genesis = genesisOf(this.#peer, this.#game, { ...room, code: 'any' });
    return { ...genesis, charter: { ...genesis.charter, outlivesHost: saves !== undefined } };
  }

  async #read(code: string): Promise<Save | undefined> {
    const file = await this.#policy.saves?.read(saveNameOf(code)).catch((cause: unknown) => {
      throw badSave(code, `cannot be read (${cause instanceof Error ? cause.message : 'no reason given'})`);
    });
    return file && readSave(file, code, this.#game);
  }

  /** Old saves never make way, or a stranger could wipe them out by naming new codes. */
  async #checkSpace(): Promise<void> {
    const { saves, maxSaves } = this.#policy;
    if (saves === undefined) return;
    if (new Set([...(await saves.names()), ...[...this.#slots.keys()].map(saveNameOf)]).size <= maxSaves) return;
    const advice = 'Remove old saves, or raise maxSaves.';
    throw new PlaymeshError('server-busy', `There are ${maxSaves} saves, so new codes are turned away. ${advice}`);
  }

  #decline(code: string, error: PlaymeshError): void {
    this.offer.decline(code, EXCUSES[error.code] ?? 'busy');
    const nowMs = this.#peer.env.nowMs();
    if (nowMs - this.#reportedSinceMs > REPORT_EVERY_MS) {
      this.#reportedSinceMs = nowMs;
      this.#reported.clear();
    }
    if (error.code === 'code-taken' || this.#reported.has(error.message)) return;
    this.#reported.add(error.message);
    this.#peer.report(inRoom(code, error));
  }
}
