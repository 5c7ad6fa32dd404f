// Binding the hub's ports: one for HTTP, and one for STUN, which has the same number unless another is asked for.
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { checkOption } from '../../base/check.js';
import type { Drops } from '../../base/drops.js';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import type { CoreHubOptions } from '../../hub/types.js';
import { serveStun } from './stun-server.js';
import type { UdpSocket } from './udp-socket.js';

/** A port that the system finds free for TCP is seldom taken for UDP. */
const MAX_TRIES = 20;
const STUN_ADVICE = 'give the option stun another port, or false';

interface Ports extends Pick<CoreHubOptions, 'stun'> {
  readonly host: string;
  readonly port: number;
}

export function checkStunOptions(stun: CoreHubOptions['stun']): void {
  if (stun === undefined || stun === false) return;
  checkOption.object('stun, unless it is false,', stun, ['port']);
  checkOption.integer('stun.port', stun.port, 0, 65_535);
}

/** Gives the STUN server, if there is to be one. If it rejects, nothing is left bound. */
export async function bindPorts(
  server: Server,
  { host, port, stun }: Ports,
  drops: Drops,
): Promise<UdpSocket | undefined> {
  for (let tries = 1; ; tries++) {
    await listen(server, port, host);
    if (stun === false) return undefined;
    const bound = server.address() as AddressInfo;
    const stunPort = stun?.port ?? bound.port;
    try {
      return await serveStun(bound.address, stunPort, drops);
    } catch (cause) {
      server.close();
      const where = `${host}, UDP port ${stunPort}`;
      if (!isInUse(cause))
        throw wrapThrown('cannot-listen', `The hub cannot answer STUN on ${where}; ${STUN_ADVICE}`, cause);
      if (port === 0 && stun === undefined && tries < MAX_TRIES) continue;
      throw new PlaymeshError('port-in-use', `${where} is in use. Stop what is using it, or ${STUN_ADVICE}.`, {
        cause,
      });
    }
  }
}

function listen(server: Server, port: number, host: string): Promise<void> {
  return new Promise((done, fail) => {
    // The listener stays, since a later error, such as too many open files, must not end the process.
    server.removeAllListeners('error').on('error', (cause) => {
      const inUse = `Port ${port} is in use on ${host}. Stop what is using it, or choose another port; 0 picks a free one.`;
      if (isInUse(cause)) fail(new PlaymeshError('port-in-use', inUse, { cause }));
      else fail(wrapThrown('cannot-listen', `The hub cannot listen on ${host}, port ${port}; choose another`, cause));
    });
    server.listen(port, host, done);
  });
}

function isInUse(cause: unknown): boolean {
  return (cause as NodeJS.ErrnoException).code === 'EADDRINUSE';
}
