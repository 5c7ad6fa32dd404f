// The templates under the Vite plugin, in a real browser: two players side by side, and a restart when the game changes.
import { appendFileSync, cpSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { createServer } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import playmesh from 'playmesh/vite';
import { aliasesFor } from '../../scripts/aliases.js';
import { describeInBrowsers, findChromium, FLAGS } from '../support/browser.js';
import { temporaryFolder } from '../support/loopback.js';
import { freePort } from '../support/servers.js';

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const alias = aliasesFor('browser');

async function develop(template) {
  const root = realpathSync(temporaryFolder());
  for (const part of ['shared', template]) cpSync(inRepository(`templates/${part}`), root, { recursive: true });
  const vite = await createServer({
    root,
    configFile: false,
    logLevel: 'silent',
    plugins: [playmesh()],
    resolve: { alias },
    optimizeDeps: { noDiscovery: true },
    server: { host: '127.0.0.1', port: await freePort(), fs: { strict: false } },
  });
  onTestFinished(() => vite.close());
  return { root, url: (await vite.listen()).resolvedUrls.local[0] };
}

describeInBrowsers('the templates', () => {
  let browser;
  // The dev server is in this process, outside the lab's network. Without UDP, all stays on loopback, by the hub's relay.
  const args = [...FLAGS, '--webrtc-ip-handling-policy=disable_non_proxied_udp'];
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: findChromium(), args })));
  afterAll(() => browser?.close());

  test.each(['match', 'room', 'world'])(
    'in a %s, two players meet, also after the game has changed',
    async (template) => {
      const { root, url } = await develop(template);
      const page = await browser.newPage({ viewport: { width: 640, height: 300 } });
      onTestFinished(() => page.close());
      const frames = [1, 2].map((player) => page.frameLocator(`[title="Player ${player}"]`));
      const bothSay = (text) => Promise.all(frames.map((frame) => frame.getByText(text).waitFor({ timeout: 40_000 })));
      await page.goto(`${url}players`);
      await bothSay('Players: 2.');
      if (template !== 'match') return;

      writeFileSync(join(root, 'players.js'), 'export const own = 1;');
      expect(await (await fetch(`${url}players.js`)).text()).toContain('export const own');

      appendFileSync(join(root, 'game.js'), "document.body.append('The new rules');\n");
      await bothSay('The new rules');
      await bothSay('Players: 2.');
      expect(await frames[1].getByRole('status').textContent()).toBe('Players: 2. Your coins: 0.');
    },
  );
});
