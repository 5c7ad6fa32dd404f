// Signing up, in and out. A guest who signs up keeps their rating and all else.
import { button, element } from '../../shared/dom.js';
import { MAX_NAME_LENGTH } from '../../shared/profiles.js';
import type { Club } from './club.js';
import { field, heading, hint, row } from './widgets.js';

export function showAccount(club: Club): Node[] {
  const { accounts } = club.social;
  const change = (request: () => Promise<unknown>): void =>
    club.attempt(async () => {
      await request();
      await club.reloadAccount();
      club.tell('');
    });
  if (!club.me.guest) {
    return [
      heading(`Signed in as ${club.me.name}`),
      hint('Sign in with the same name and password on any other device.'),
      button('Sign out', () => change(() => accounts.signOut())),
    ];
  }

  const name = field('Name', { maxLength: MAX_NAME_LENGTH, autocomplete: 'username' });
  const password = field('Password', { type: 'password', minLength: 8, autocomplete: 'current-password' });
  const signUp = element('button', { className: 'primary' }, 'Sign up');
  const signIn = element('button', { className: 'primary' }, 'Sign in');
  const form = element('form', { className: 'part' }, name, password, row(signUp, signIn));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const credentials = { name: name.value, password: password.value };
    change(() => (event.submitter === signIn ? accounts.signIn(credentials) : accounts.signUp(credentials)));
  });
  return [
    heading(`You are ${club.me.name}`),
    hint('Guests can race in lobbies, on the ladder and in tournaments. Sign up to have a name, friends and coins.'),
    form,
  ];
}
