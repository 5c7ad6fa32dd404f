// A room on the screen: its picture, words, sounds and tools. The same code serves a client and a host.
import type { Peer } from 'playmesh';
import { openDevtools } from 'playmesh/devtools';
import type { Invitation } from '../shared/codes.js';
import { button, element, setPlaying } from '../shared/dom.js';
import { Hud } from '../shared/hud.js';
import { soundButton } from '../shared/page.js';
import { showInvitation } from '../shared/share.js';
import { Sound } from '../shared/sound.js';
import { HELP } from './controls.js';
import { roomScene } from './draw/scenes.js';
import type { Stage } from './draw/stage.js';
import { showEffects } from './effects.js';
import type { ArenaRoom } from './game.js';
import { describeRound, Names, showGadgets } from './hud.js';

/** Seats go away and come back as a new host takes over, and that must not cover the greater news. */
const HOST_NEWS_MS = 3000;

const sound = new Sound();

export function showRoom(
  peer: Peer,
  room: ArenaRoom,
  invitation: Invitation,
  stage: Stage,
): { draw(elapsedSeconds: number): void; close(): void } {
  const names = new Names(room);
  const hud = new Hud();
  const tools = element(
    'nav',
    { className: 'tools' },
    soundButton(sound),
    button('Invite', () => showInvitation(invitation)),
    button('Leave', () => void room.leave().finally(() => location.assign(location.pathname))),
  );
  document.body.append(hud.root, tools);
  const devtools = openDevtools(room, { nameOf: (seat) => names.ofPlayer(seat) });
  setPlaying(true);
  hud.notify(HELP);

  showEffects(room, names, stage, sound);
  let hostChangedAtMs = -Infinity;
  room.on('host', ({ peer: host }) => {
    hostChangedAtMs = performance.now();
    hud.notify(host === peer.id ? 'The host has gone. You host now.' : `The host has gone. ${names.host} hosts now.`);
  });
  const tell = (news: string) => (event: { seat: number }) => {
    if (event.seat === room.seat || performance.now() - hostChangedAtMs < HOST_NEWS_MS) return;
    hud.notify(`${names.ofPlayer(event.seat)} ${news}`);
  };
  room.on('join', tell('has joined.'));
  room.on('away', tell('is away. A bot stands in.'));
  room.on('back', tell('is back.'));
  room.on('leave', tell('has left.'));

  return {
    draw(elapsedSeconds) {
      const stall = room.hostSilent && { status: 'No host…', isUrgent: true };
      stage.draw(roomScene(room, names), elapsedSeconds);
      hud.update({ ...describeRound(room, names), ...stall });
      showGadgets(room);
    },
    close() {
      for (const part of [hud.root, tools]) part.remove();
      devtools.close();
      setPlaying(false);
    },
  };
}
