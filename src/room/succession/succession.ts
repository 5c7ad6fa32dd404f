// Changing roles: a standby becomes the host, and a host that has lost becomes a client. The user's room stays the same.
import type { PeerId } from '../../peer/types.js';
import { Client, type Deputy } from '../client/client.js';
import type { Stay } from '../client/stay.js';
import { Hosting } from '../host/hosting.js';
import { Listing } from '../../peer/listing.js';
import { NO_CONTROLS } from '../host/place.js';
import type { RoomPlay } from '../play.js';
import { Reign } from './reign.js';
import { Standby } from './standby.js';

/** Clients notice the silence when the standby does, and then need a few round trips. */
const GATHERING_MS = 1000;

/** Has a host keep a standby. */
export function beginReign(hosting: Hosting, verifies: boolean, predecessor?: PeerId): void {
  const { play, simulation } = hosting;
  new Reign(hosting, verifies, predecessor, (visit, welcome) => {
    const plays = hosting.seat >= 0;
    const client = (play.role = new Client(play, plays, plays ? deputyFor(play) : undefined));
    client.shownTicks = simulation.ticks;
    void hosting.close({ type: 'moved', peer: visit.host, room: welcome.charter.id });
    if (simulation.state !== play.screen.state) simulation.state.dispose();
    client.found(visit, welcome);
  });
}

/** Lets a client stand by for whichever host it has. */
export function deputyFor(play: RoomPlay): Deputy {
  let current: { client: Client; stay: Stay; standby: Standby } | undefined;
  const takeOver = (): boolean => {
    if (!current?.standby.understudy?.hasState || !play.isOpen) return false;
    const { client, stay, standby } = current;
    play.run(client, () => promote(client, stay, standby));
    return true;
  };
  return {
    welcomed(client, stay) {
      current?.standby.close();
      current = { client, stay, standby: new Standby(play, stay, takeOver) };
    },
    takeOver,
    close: () => current?.standby.close(),
  };
}

function promote(client: Client, { visit, welcome }: Stay, standby: Standby): void {
  const { play } = client;
  const { peer, code } = play;
  const { simulation, isHandedOver } = standby.understudy!;
  const { members } = simulation.roster;
  // Taken, so that closing the client does not dispose of it.
  standby.understudy = undefined;
  void client.close();
  const listing = new Listing(peer, { code, room: welcome.charter.id, heir: undefined, sharedKey: undefined, rank: 1 });
  const hosting = (play.role = new Hosting(play, simulation, listing));
  play.effects.abandon();
  play.raise('host', { peer: peer.id, tick: simulation.ticks });
  play.jumpTo(members, simulation.ticks, true);
  for (const { seat } of members.filter((member) => member.seat !== welcome.seat)) {
    const isOldHost = simulation.roster.at(seat)!.peer === visit.host;
    const place = hosting.host.adopt(seat, isOldHost ? -GATHERING_MS : GATHERING_MS);
    if (isOldHost && isHandedOver) place.leaving = NO_CONTROLS;
  }
  hosting.sit(welcome.seat!);
  beginReign(hosting, standby.verifies, isHandedOver ? undefined : visit.host);
  hosting.start();
}
