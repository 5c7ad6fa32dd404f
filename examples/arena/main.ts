// The page of Jelly Zap: from its address to a room, on a dedicated server or in a tab.
//
// Nothing here says goodbye when the page goes. The room holds the seat, and a reload joins straight back into it.
import { connect, type Peer, PlaymeshError } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { type Invitation, invitationSearch, randomCode, readInvitation } from '../shared/codes.js';
import { button, element } from '../shared/dom.js';
import { everyFrame, exposed } from '../shared/page.js';
import { Screens } from '../shared/screens.js';
import { createControls, HELP } from './controls.js';
import { menuScene } from './draw/scenes.js';
import { Stage } from './draw/stage.js';
import { arena, type ArenaRoom } from './game.js';
import { showRoom } from './page.js';

const TAGLINE =
  'Hide and zap among the hedges. The cloak hides you, the sensor finds anyone, and jam heals. Bots fill the free seats.';

const canvas = document.querySelector('canvas')!;
const stage = new Stage(canvas);
const screens = new Screens('Jelly Zap');
const input = createControls(canvas);
let shown: ReturnType<typeof showRoom> | undefined;

async function enter(peer: Peer, { code, inTab }: Invitation): Promise<ArenaRoom> {
  const options = { code, input, profile: { name: screens.name } };
  // If nobody has the code, the hub asks a dedicated server to open a room for it.
  if (!inTab) return joinRoom(peer, arena, options);
  try {
    // A game with `visible` has no standby unless it asks, since a standby is sent the whole state. So the room
    // outlives this tab, but one more player than the host could read where everyone hides. On a server, none can.
    return await hostRoom(peer, arena, { ...options, standby: true });
  } catch (error) {
    // A friend hosts, or the standby took over while this tab was reloading.
    if (error instanceof PlaymeshError && error.code === 'code-taken') return joinRoom(peer, arena, options);
    throw error;
  }
}

async function play(invitation: Invitation): Promise<void> {
  screens.show(element('p', { role: 'status' }, 'Connecting…'));
  const peer = (exposed.peer = await connect());
  const room = (exposed.room = await enter(peer, invitation));
  room.on('error', fail);
  screens.hide();
  // A code that was typed does not say where its room is, and a reload or a friend should find it in the same place.
  const isInTab = room.host === peer.id || room.roster.some((member) => member.peer === room.host);
  const found: Invitation = { code: invitation.code, ...(isInTab && { inTab: true }) };
  history.replaceState(null, '', invitationSearch(found));
  shown = showRoom(peer, room, found, stage);
}

function fail(error: unknown): void {
  screens.showError(error, shown && 'The room is lost');
  shown?.close();
  shown = undefined;
}

function showMenu(): void {
  const start = (label: string, where: Partial<Invitation>): HTMLElement =>
    button(label, () => location.assign(invitationSearch({ code: randomCode(), ...where })), 'primary');
  screens.show(
    element('p', {}, TAGLINE),
    screens.nameField(),
    element('h2', {}, 'Start a game'),
    element('div', { className: 'row' }, start('On the server', {}), start('Host in this tab', { inTab: true })),
    element('h2', {}, 'Or join a friend'),
    screens.joinForm(),
    element('p', { className: 'hint' }, HELP),
    element('a', { className: 'more', href: '../' }, 'More games'),
  );
}

everyFrame((nowSeconds, elapsedSeconds) => {
  if (shown) shown.draw(elapsedSeconds);
  else stage.draw(menuScene(nowSeconds), elapsedSeconds);
});

const invitation = readInvitation(location.search, arena.maxPlayers);
if (invitation) play(invitation).catch(fail);
else showMenu();
