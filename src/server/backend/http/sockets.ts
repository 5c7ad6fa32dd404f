// Joining a WebSocket to the hub's core.
import type { WebSocket } from 'ws';
import type { Socket } from '../../../base/env.js';
import type { HubCore } from '../../../hub/hub.js';
import type { Meter } from './doorman.js';

export function admitSocket(
  core: HubCore,
  socket: WebSocket,
  address: string | undefined,
  meter: Meter | undefined,
): void {
  const events = core.accept(new SessionSocket(socket), address);
  const isWithinLimit = (data: Buffer): boolean => {
    if (meter?.(data.length) ?? true) return true;
    core.drops.count('overLimit');
    socket.terminate();
    return false;
  };
  socket.on('message', (data: Buffer) => isWithinLimit(data) && events.message(data));
  socket.on('ping', isWithinLimit).on('pong', isWithinLimit);
  socket.on('close', () => events.close());
  socket.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code?.startsWith('WS_ERR')) core.drops.count(code.endsWith('_LENGTH') ? 'oversized' : 'malformed');
    events.close();
  });
}

/** A class, since an object with closures of its own costs several times as much, and there are ten thousand. */
class SessionSocket implements Socket {
  readonly #socket: WebSocket;

  constructor(socket: WebSocket) {
    this.#socket = socket;
  }

  get bufferedBytes(): number {
    return this.#socket.bufferedAmount;
  }

  send(message: Uint8Array): void {
    this.#socket.send(message);
  }

  close(): void {
    this.#socket.close();
  }
}
