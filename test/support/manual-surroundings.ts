// What the guides' fragments take for granted. The engine's names have their real types; the game's own are made up.
import type * as playmesh from 'playmesh';
import type * as matches from 'playmesh/match';
import type * as matchmaking from 'playmesh/matchmaking';
import type * as motion from 'playmesh/motion';
import type * as rooms from 'playmesh/room';
import type * as socials from 'playmesh/social';
import type * as worlds from 'playmesh/world';
import type * as zod from 'zod';

type T = typeof playmesh.t;
type TableOf<Columns extends string> = playmesh.Holder<playmesh.Table<Record<Columns, T['f64']>>>;
type Input = Record<'run' | 'fire' | 'jump' | 'left', T['bool']>;
type State = {
  ships: TableOf<'x' | 'y' | 'heading' | 'health' | 'cloaked' | 'radarRange'>;
  bosses: TableOf<'x' | 'y'>;
};
type Callback = (...args: unknown[]) => void;

declare global {
  const connect: typeof playmesh.connect;
  const defineGame: typeof playmesh.defineGame;
  const openRequests: typeof playmesh.openRequests;
  const openTransfers: typeof playmesh.openTransfers;
  const sharedClock: typeof playmesh.sharedClock;
  const joinMatch: typeof matches.joinMatch;
  const localMatch: typeof matches.localMatch;
  const reproduceDesync: typeof matches.reproduceDesync;
  const defineQueue: typeof matchmaking.defineQueue;
  const findMatch: typeof matchmaking.findMatch;
  const findPlayers: typeof matchmaking.findPlayers;
  const hostRoom: typeof rooms.hostRoom;
  const joinRoom: typeof rooms.joinRoom;
  const joinWorld: typeof worlds.joinWorld;
  const z: typeof zod.z;

  const peer: playmesh.Peer;
  const game: playmesh.Game<Input, State>, race: typeof game, arena: typeof game;
  const input: playmesh.InputSource<Input>, keyboard: typeof input;
  const match: matches.Match<Input, State>;
  const realm: worlds.Realm;
  const queue: matchmaking.Queue;
  const found: matchmaking.FoundMatch;
  const social: socials.Social;
  const signal: AbortSignal;
  const at: playmesh.Point, me: playmesh.Point, kart: playmesh.Point;
  const bytes: Uint8Array;
  const code: string, friendId: string, hostId: string, hub: string, hubUrl: string, serverKey: string;

  const ourPlayerKey: string, worldKey: string;
  const atMs: number, auctionEndsMs: number, now: number, region: number;
  const x: number, y: number, heading: number, steer: number;
  const course: motion.Course;
  const receivers: { distance: number; range: number; sent?: motion.Course; send: Callback }[];
  const wall: { normal: playmesh.Point } | undefined;
  const schema: Input;
  const Offer: zod.ZodType<{ give: string; want: number }>;

  const draw: Callback, drawShip: Callback, download: Callback, play: Callback, show: Callback, onProgress: Callback;
  function askPlayer(...question: unknown[]): Promise<boolean>;
  function driveForAMinute(seed: number): motion.Observation[];
  function firstAlongRay(ships: playmesh.Values<State>['ships'], from: playmesh.Point): number;

  const canvas: HTMLCanvasElement, video: HTMLVideoElement, masterGain: GainNode;
  const file: File, disk: WritableStreamDefaultWriter;
  const keys: Set<string>, isSpaceDown: boolean;

  // A sample knows what its page has.
  interface ParentNode {
    querySelector<Tag extends keyof HTMLElementTagNameMap>(tag: Tag): HTMLElementTagNameMap[Tag];
  }
}
