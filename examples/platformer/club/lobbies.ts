// The list of lobbies, and life inside one: getting ready, chatting and starting.
import type { Lobby, LobbyStart, Person } from 'playmesh/social';
import { button, element } from '../../shared/dom.js';
import { platformer } from '../game.js';
import type { Club } from './club.js';
import { field, heading, identified, item, list, prompt, row } from './widgets.js';

export function playLobby(club: Club, { code, peers }: LobbyStart): Promise<void> {
  return club.play('The race begins', () => ({ code, peers }));
}

export function showLobbies(club: Club): Node[] {
  const { lobbies } = club.social;
  const create = prompt(club, field("A new lobby's name", { maxLength: 48 }), 'Create', (name) =>
    lobbies.create({ game: platformer.name, name, capacity: platformer.maxPlayers }),
  );
  const say = prompt(club, field('Say something', { maxLength: 500 }), 'Send', (text) => lobbies.say({ text }));
  create.hidden = say.hidden = true;
  const place = club.live(['lobby', 'invitation', 'time'], async () => {
    const lobby = await lobbies.mine();
    [create.hidden, say.hidden] = [lobby !== null, lobby === null];
    return lobby ? inside(club, lobby) : outside(club);
  });
  const chat = club.live(['lobby', 'chat'], async () => {
    const messages = (await lobbies.mine()) ? await lobbies.chat() : [];
    const lines = messages.map(({ from, text }) => element('p', {}, element('b', {}, `${from.name}: `), text));
    return lines.length > 0 ? [element('div', {}, ...lines)] : [];
  });
  Object.assign(chat, { className: 'chat', role: 'log', ariaLabel: 'Chat', tabIndex: 0 });
  return [create, place, chat, say];
}

async function outside(club: Club): Promise<Node[]> {
  const { lobbies } = club.social;
  const [open, invitations] = await Promise.all([lobbies.list({ game: platformer.name }), lobbies.invitations()]);
  const entry = (lobby: string, name: string, note: string, hasRoom = true): HTMLElement =>
    identified(item(name, note, hasRoom && button('Join', () => club.attempt(() => lobbies.join({ lobby })))), lobby);
  const items = [
    ...invitations.map(({ id, name, from }) => entry(id, name, `${from.name} invites you`)),
    ...open
      .filter(({ id }) => !invitations.some((invitation) => invitation.id === id))
      .map(({ id, name, owner, size, capacity }) =>
        entry(id, name, `${owner.name} · ${size} of ${capacity}`, size < capacity),
      ),
  ];
  return [list(items, 'No lobby is open. Create one, and others will see it here.')];
}

function inside(club: Club, { name, owner, members }: Lobby): Node[] {
  const { lobbies } = club.social;
  const isOwner = owner.id === club.me.id;
  const ready = members.some((member) => member.id === club.me.id && member.ready);
  const items = members.map((member) => {
    const kick = button('Kick', () => club.attempt(() => lobbies.kick({ account: member.id })));
    const note = member.id === owner.id ? 'Owner' : member.ready ? 'Ready' : 'Not ready';
    const report = !club.me.guest && button('Report', () => club.attempt(() => reportAbuse(club, member)));
    return member.id === club.me.id ? item(member.name, note) : item(member.name, note, report, isOwner && kick);
  });
  const next = isOwner
    ? button('Start', () => club.attempt(() => lobbies.start()), 'primary')
    : button(ready ? 'Not ready' : 'Ready', () => club.attempt(() => lobbies.setReady({ ready: !ready })), 'primary');
  next.disabled = members.length < 2;
  const leave = button('Leave', () => club.attempt(() => lobbies.leave()));
  return [heading(name), list(items), row(next, leave)];
}

async function reportAbuse(club: Club, { id: account, name }: Person): Promise<void> {
  const note = window.prompt(`What did ${name} do? The hub's operator will read this.`);
  if (note === null) return;
  await club.social.reputation.report({ account, reason: 'abuse', note });
  club.tell(`${name} is reported.`);
}
