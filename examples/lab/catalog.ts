// The scenes and their settings. The page reads this too, so it imports nothing of the engine.

export interface Setting {
  readonly label: string;
  readonly unit: string;
  readonly min: number;
  readonly max: number;
  readonly usual: number;
}

export const MODELS = ['rollback', 'lockstep', 'bucket'] as const;
export const PLAYERS_PER_MATCH = 3;
/** How far back a player's rollbacks, stalls and traffic are kept. */
export const HISTORY_STEPS = 200;
export const CHESTS = ['A', 'B', 'C', 'D'] as const;
export const COPIES = { group: 6, overlay: 9 };
/** The size of the world's and the store's map. */
export const MAP = { width: 1000, height: 560 };

const rtt = (usual: number): Setting => ({ label: 'Round trip', unit: ' ms', min: 0, max: 400, usual });
const loss = (usual: number): Setting => ({ label: 'Loss', unit: '%', min: 0, max: 30, usual });
const peers = (min: number, max: number, usual: number): Setting => ({ label: 'Peers', unit: '', min, max, usual });

/** A scene is moved on, drawn, and open to crashes every `stepMs` of virtual time. */
export const SCENES = {
  models: { stepMs: 20, settings: { rtt: rtt(160), loss: loss(5) } },
  world: {
    stepMs: 50,
    settings: {
      peers: peers(2, 80, 24),
      nimbus: { label: 'Nimbus', unit: '', min: 50, max: 400, usual: 210 },
      rtt: rtt(60),
      loss: loss(1),
    },
  },
  // A group splits beyond 42 members.
  store: { stepMs: 100, settings: { peers: peers(10, 100, 48), rtt: rtt(60), loss: loss(1) } },
  ring: { stepMs: 50, settings: { peers: peers(4, 48, 24), rtt: rtt(60), loss: loss(1) } },
} satisfies Record<string, { stepMs: number; settings: Record<string, Setting> }>;

export type SceneName = keyof typeof SCENES;
export type SettingsOf<Name extends SceneName> = Record<keyof (typeof SCENES)[Name]['settings'], number>;
export const SCENE_NAMES = Object.keys(SCENES) as SceneName[];

/** Peers are numbered from 0 in the code, and from 1 on the page and in its address. */
export const nameOf = (peer: number): string => `Peer ${peer + 1}`;

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
