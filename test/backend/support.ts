// Hubs on either database, and players on them. All is cleaned up when its test ends.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { joinMatch } from 'playmesh/match';
import { openAdmin, openSocial } from 'playmesh/social';
import { nameGuest } from '../../src/server/backend/areas/devices.js';
import { accountOfDevice } from '../../src/server/backend/areas/people.js';
import { runHub } from '../../src/server/backend/running-hub.js';
import { duel } from '../support/duel.js';
import { testPeer } from '../support/loopback.js';
import { findProgram, startPostgres } from '../support/servers.js';

export const DUEL = 'test/support/duel.ts';
const EVENTS =
  'account friends presence invitation lobby lobbyStart clan chat verdict tournament bout wallet trade reconnect'.split(
    ' ',
  );

/** Without these programs the tests are skipped, except under CI, where that is a failure. */
export function describeWith(programs, title, declare) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return describe(title, declare);
  test(title, ({ skip }) => {
    const reason = `${missing.join(' and ')} was not found; install it, or put it on PATH`;
    if (process.env.CI) throw new Error(reason);
    console.warn(`Skipped "${title}": ${reason}.`);
    skip(reason);
  });
}

/** Gives a function that makes an empty database. */
export function usePostgres() {
  let postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres?.stop());
  return () => postgres.database();
}

/** `declare` gets a function that starts a hub on an empty database. */
export function onBothDatabases(declare) {
  describe('embedded', () => declare(openHub));
  describeWith(['initdb'], 'PostgreSQL', () => {
    const database = usePostgres();
    declare(async (options) => openHub({ databaseUrl: await database(), ...options }));
  });
}

export async function openHub(options = {}) {
  const { hub, backend } = await runHub({ databaseUrl: '', redisUrl: '', stun: false, ...options }, 0);
  onTestFinished(() => hub.close());
  const guest = (peerOptions?, socialOptions?) => guestAt(hub.url, peerOptions, socialOptions);
  /** Signed up without a password, which would take a fifth of a second to hash. */
  async function member(name) {
    const player = await guest();
    const key = player.peer.player;
    await backend.transact(async (work) =>
      nameGuest({ ...work, me: await accountOfDevice(work, key), player: key }, name, null),
    );
    return player;
  }
  const members = (...names) => Promise.all(names.map(member));
  return { hub, backend, url: hub.url, admin: openAdmin(hub.url, hub.adminToken), guest, member, members };
}

export async function guestAt(url, peerOptions?, socialOptions?) {
  const peer = await testPeer(url, peerOptions);
  const social = await openSocial(peer, socialOptions);
  const events = [];
  const errors = [];
  for (const name of EVENTS) social.on(name, (event) => events.push({ name, event }));
  peer.on('error', ({ code }) => errors.push(code));
  const { id } = await social.accounts.me();
  const saw = (name) => events.filter((each) => each.name === name).map(({ event }) => event);
  return { ...social, peer, id, saw, errors };
}

export const refused = (request, code) => expect(request).rejects.toMatchObject({ code });

/** Starts a ranked duel in which only `winner` presses. */
export function startDuel(players, winner, options = {}, isOn = () => true) {
  const rules = { code: randomUUID(), ranked: true, peers: players.map(({ peer }) => peer.id), ...options };
  return Promise.all(
    players.map((player) =>
      joinMatch(player.peer, duel, { ...rules, input: () => ({ press: player === winner && isOn() }) }),
    ),
  );
}

export async function playDuel(players, winner, options?) {
  const matches = await startDuel(players, winner, options);
  return (await Promise.all(players.map((player, seat) => player.rank(matches[seat]))))[0];
}

/** What the typed client sends as its token, for requests that it would never make. */
export function rawRoutes(url, token) {
  return async (path, body = {}, headers = {}) => {
    const isRaw = typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(`${url}${path}`, {
      method: 'POST',
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, ...(response.headers.get('content-type')?.includes('json') && JSON.parse(text)) };
  };
}

export const tokenOf = ({ backend }, { peer }) => backend.tokens.issue({ player: peer.player, peer: peer.id });
