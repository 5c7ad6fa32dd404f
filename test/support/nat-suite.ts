// Declares tests that share a NAT lab, with pages that Playwright drives in its homes.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findChromium, FLAGS } from './browser.js';
import { labObstacle, NatLab } from './nat-lab.js';
import type { Place } from './nat-network.js';

export class NatSuite {
  lab!: NatLab;
  /** For the hubs to serve. */
  files = '';
  readonly browsers = new Map<Place, Promise<Browser>>();

  /** A page in a fresh profile, which must throw nothing until its test ends. */
  async page(place: Place, options = {}) {
    if (!this.browsers.has(place)) {
      const executablePath = join(this.files, `.chromium-${this.browsers.size}`);
      const script = `#!/bin/sh\nexec ${place.prefix.join(' ')} '${findChromium('shell')}' "$@"\n`;
      writeFileSync(executablePath, script, { mode: 0o755 });
      this.browsers.set(place, chromium.launch({ executablePath, args: FLAGS }));
    }
    const page = await (await this.browsers.get(place)!).newPage(options);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  }
}

/** Without a lab they are skipped, except under CI, where that is a failure. */
export function describeBehindNats(title: string, declare: (suite: NatSuite) => void) {
  const obstacle = labObstacle();
  if (obstacle !== undefined) {
    return test(title, ({ skip }) => {
      if (process.env.CI) throw new Error(obstacle);
      console.warn(`Skipped "${title}": ${obstacle}.`);
      skip(obstacle);
    });
  }
  describe(title, () => {
    const suite = new NatSuite();
    beforeAll(async () => {
      suite.files = mkdtempSync(join(tmpdir(), 'playmesh-pages-'));
      suite.lab = await NatLab.open();
    });
    afterAll(async () => {
      await Promise.allSettled([...suite.browsers.values()].map(async (browser) => (await browser).close()));
      await suite.lab?.close();
      rmSync(suite.files, { recursive: true, force: true });
    });
    declare(suite);
  });
}
