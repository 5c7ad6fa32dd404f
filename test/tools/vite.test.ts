// The Vite plugin's hub, as a page's socket reaches it.
import { once } from 'node:events';
import { connect } from 'node:net';
import { createLogger, createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import playmesh from 'playmesh/vite';
import { HUB_SOCKET_PATH } from '../../src/wire/hub-protocol.js';
import { temporaryFolder } from '../support/loopback.js';
import { freePort } from '../support/servers.js';

test('a tab that resets its socket is not logged as an error', async () => {
  const errors = [];
  const customLogger = { ...createLogger('silent'), error: (line) => errors.push(line) };
  const server = { host: '127.0.0.1', port: await freePort(), watch: null };
  const vite = await createServer({
    root: temporaryFolder(),
    configFile: false,
    customLogger,
    plugins: [playmesh()],
    server,
  });
  onTestFinished(() => vite.close());
  await vite.listen();

  // Vite goes on to the next port if this one has been taken meanwhile.
  const tab = connect(vite.httpServer.address().port, server.host);
  const headers = [
    'Host: localhost',
    'Connection: Upgrade',
    'Upgrade: websocket',
    'Sec-WebSocket-Version: 13',
    `Sec-WebSocket-Key: ${btoa('sixteen letters.')}`,
  ];
  tab.write([`GET /${HUB_SOCKET_PATH} HTTP/1.1`, ...headers, '', ''].join('\r\n'));
  const [[, socket], [answer]] = await Promise.all([once(vite.httpServer, 'upgrade'), once(tab, 'data')]);
  expect(String(answer)).toContain('101');
  tab.resetAndDestroy();
  expect(await once(socket, 'error')).toMatchObject([{ code: 'ECONNRESET' }]);
  vite.config.logger.error('Something else');
  expect(errors).toEqual(['Something else']);
});
