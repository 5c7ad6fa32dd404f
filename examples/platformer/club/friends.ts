// Friends: asking and answering, who is online, and inviting them to a lobby.
import type { Friend, Person } from 'playmesh/social';
import { button } from '../../shared/dom.js';
import type { Club } from './club.js';
import { field, hint, item, list, prompt } from './widgets.js';

export function showFriends(club: Club): Node[] {
  if (club.me.guest)
    return [hint('Friends need a name to find you by.'), button('Sign up', () => club.open('Account'))];
  const { accounts, friends, lobbies } = club.social;
  const action = (label: string, task: () => Promise<unknown>): HTMLElement => button(label, () => club.attempt(task));
  const removal = (label: string, { id }: Person): HTMLElement => action(label, () => friends.remove({ account: id }));
  const invite = async ({ id, name }: Friend): Promise<void> => {
    await lobbies.invite({ account: id });
    club.tell(`${name} is invited.`);
  };

  const ask = prompt(club, field("A friend's name"), 'Add', async (name) =>
    friends.request({ account: (await accounts.find({ name })).id }),
  );
  const people = club.live(['friends', 'presence', 'lobby'], async () => {
    const [all, lobby] = await Promise.all([friends.list(), lobbies.mine()]);
    const items = [
      ...all.incoming.map((person) => {
        const accept = action('Accept', () => friends.accept({ account: person.id }));
        return item(person.name, 'Wants to be your friend', accept, removal('Decline', person));
      }),
      ...all.friends.map((friend) => {
        const invitation = friend.online && lobby !== null && action('Invite', () => invite(friend));
        return item(friend.name, friend.online ? 'Online' : 'Offline', invitation, removal('Remove', friend));
      }),
      ...all.outgoing.map((person) => item(person.name, 'Has not answered yet', removal('Withdraw', person))),
    ];
    return [list(items, 'No friends yet.')];
  });
  return [ask, people];
}
