// `joinWorld`.
import { onAbort } from '../base/abort.js';
import { checkOption } from '../base/check.js';
import { PlaymeshError, show } from '../base/errors.js';
import type { Scalars } from '../game/types.js';
import { coreOf, type PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { aurasOf, avatarWith, checkPlace, nimbiOf } from './checks.js';
import { rulesOf } from './realm.js';
import { Self } from './self.js';
import type { JoinWorldOptions, Realm, World } from './types.js';
import { LiveWorld } from './world.js';

const OPTIONS = ['at', 'nimbus', 'aura', 'avatar', 'maxLinks', 'maxLinksAsLeader', 'signal'];
/** Fewer would not hold a cell's enclosing neighbours. More would leave other features none of a peer's 256. */
const LINKS = { least: 10, usual: 64, leader: 100, most: 224 };
const LEADER_UPLOAD = 256 * 1024;
const HUB_PATIENCE_MS = 10_000;

/** Resolves when this player has met those around it, or has found that it is the first. */
export async function joinWorld<A extends Scalars>(
  peer: Peer,
  realm: Realm<A>,
  options: JoinWorldOptions<A>,
): Promise<World<A>> {
  const core = coreOf(peer);
  const rules = rulesOf(realm);
  checkOption.object('The options of joinWorld', options, OPTIONS);
  const { at, nimbus, aura = Infinity, avatar, maxLinks = LINKS.usual, signal } = options;
  const { maxLinksAsLeader = isFitToLead(core) ? Math.max(LINKS.leader, maxLinks) : 0 } = options;
  checkPlace('at', at, rules);
  checkOption.integer('maxLinks', maxLinks, LINKS.least, LINKS.most);
  if (maxLinksAsLeader !== 0) checkOption.integer('maxLinksAsLeader', maxLinksAsLeader, maxLinks, LINKS.most);
  checkOption.signal('signal', signal);
  const stance = {
    nimbi: nimbiOf(nimbus, rules),
    auras: aurasOf(aura, rules),
    leaps: 0,
    canLead: maxLinksAsLeader > 0,
    post: undefined,
  };
  const self = new Self(core.env, rules, core.id, at, avatarWith(avatar, rules.avatar.neutral, rules), stance);
  core.assertOpen();
  if (core.engagements.has(rules.key)) {
    throw new PlaymeshError(
      'already-joined',
      `This peer is in the world ${show(rules.name)}. Leave it first, or connect another.`,
    );
  }

  let world: LiveWorld<A> | undefined;
  const cleanUps: (() => void)[] = [];
  try {
    await new Promise<void>((resolve, failed) => {
      cleanUps.push(onAbort(signal, 'Joining the world', failed));
      if (signal?.aborted) return;
      let differing: string | undefined;
      const arrived = (): void => {
        // One peer with another build is no reason to stay out. That all have another is.
        if (differing === undefined || world!.overlay.view.nearest) return resolve();
        const advice = 'All players need the same build; give a changed world a new version.';
        failed(
          new PlaymeshError('game-differs', `The others in ${show(rules.name)} differ in its ${differing}. ${advice}`),
        );
      };
      world = new LiveWorld(core, rules, self, [maxLinks, maxLinksAsLeader], {
        arrived,
        failed,
        differs: (term) => (differing = term),
      });
      cleanUps.push(core.env.after(HUB_PATIENCE_MS, () => failed(core.hub.unreachable())));
    });
    return world!;
  } catch (error) {
    void world?.leave();
    throw error;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

function isFitToLead({ options, env }: PeerCore): boolean {
  return options.uploadBudget >= LEADER_UPLOAD && !options.relayOnly && env.transports.length > 0;
}
