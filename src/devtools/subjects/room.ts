// Watches a room, in which this peer may be a client now and the host later.
import type { Client } from '../../room/client/client.js';
import type { Hosting } from '../../room/host/hosting.js';
import type { RoomPlay } from '../../room/play.js';
import { count, shortId } from '../format.js';
import { roomScales } from '../traffic/room.js';
import { Chronicle, type Figure } from './chronicle.js';
import { nameIn, type NameOf, type Subject } from './subject.js';

export function watchRoom(room: RoomPlay, nameOf: NameOf): Subject {
  const { peer, game } = room;
  const isHost = (): boolean => room.host === peer.id;
  const nameOfPeer = (id: string): string | undefined =>
    nameIn(room.roster, id, nameOf) ?? (id === room.host ? 'The server' : undefined);
  const called = (id: string): string => nameOfPeer(id) ?? shortId(id);
  const whoIs = (id: string): string => (id === peer.id ? 'You' : called(id));

  // A client goes back to each snapshot and computes on. Only a result that differs is shown as a rollback.
  let baseTicks: number | undefined;
  const catchUp = (ticks: number): void => chronicle.reach(ticks, (isHost() ? undefined : baseTicks) ?? ticks);
  room.onRebase = (from, ticks, isCorrection) => {
    catchUp(ticks);
    baseTicks = from;
    if (isCorrection)
      chronicle.rolledBack(from, ticks - from, `Corrected by the host, ${count(ticks - from, 'tick')} back`);
  };
  const chronicle = new Chronicle(room.ticks, (): Figure[] => {
    const { tickMs, lagMs, corrections } = room.stats;
    catchUp(room.ticks);
    return [
      ['Host', whoIs(room.host)],
      ['Standby', room.standby ? whoIs(room.standby) : 'Nobody'],
      ['Players', String(room.roster.length)],
      ['Predicted', count(chronicle.columns.at(-1)?.predicted ?? 0, 'tick')],
      ['Corrections', String(corrections)],
      isHost() ? ['Last tick took', `${tickMs.toFixed(1)} ms`] : ['Others lag by', `${Math.round(lagMs)} ms`],
    ];
  });
  const stops = [
    ...chronicle.follow(room, nameOf),
    room.on('host', ({ peer: host, tick }) => chronicle.note(tick, `${called(host)} hosts`)),
    room.on('silence', ({ silent }) => chronicle.note(room.ticks, `The host is ${silent ? 'silent' : 'heard'}`)),
    room.on('suspect', ({ tick }) => chronicle.note(tick, "The host's state does not follow from the inputs")),
  ];

  const hasVisit = (visit: string): boolean => {
    const { stay, host } = room.role as Partial<Pick<Client, 'stay'> & Pick<Hosting, 'host'>>;
    return host ? host.places.some(({ guest }) => guest?.knock.visit === visit) : stay?.visit.id === visit;
  };
  return {
    peer,
    game,
    chronicle,
    nameOfPeer,
    state: () => room.state,
    scaleFor: roomScales(game.state, room.inputSchema, hasVisit),
    channelOf: (lane) => (/^(brief|turns|report) /.test(lane) ? 'standby' : undefined),
    headline: () => (isHost() ? 'You host' : `${called(room.host)} hosts`),
    close() {
      room.onRebase = undefined;
      for (const stop of stops) stop();
    },
  };
}
