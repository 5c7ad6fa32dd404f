// A process inside a namespace that takes calls from the lab: the hub, a Node peer, or the driver of a browser.
// When the lab hangs up it closes what it has opened, and must then end by itself.
import { startHub } from 'playmesh/hub';
import * as actor from './nat-actor.js';

/** Two seconds, in beats rather than by the clock, so that a process which is held up loses only one. */
const EXIT_PATIENCE = { beats: 20, everyMs: 100 };

async function hub(options) {
  const started = await startHub(options);
  return { call: () => started.stats, close: () => started.close() };
}

/** Its exit code tells if anything kept it running for long after it was closed. */
function node() {
  function close() {
    let beats = 0;
    setInterval(() => ++beats === EXIT_PATIENCE.beats && (process.exitCode = 1), EXIT_PATIENCE.everyMs).unref();
    return actor.leave();
  }
  return { call: (name, values) => actor[name](...values), close };
}

/** Puppeteer reaches Firefox through a port, so it has to run in the same namespace. */
async function browser({ url, ...options }) {
  const { launch } = await import('puppeteer-core');
  const launched = await launch(options);
  const close = () => launched.close();
  try {
    const page = await launched.newPage();
    page.on('pageerror', (error) => console.error(error));
    await page.goto(url);
    return { call: (name, values) => page.evaluate(`actor.${name}(...${JSON.stringify(values)})`), close };
  } catch (error) {
    await close();
    throw error;
  }
}

const [role, options] = JSON.parse(process.argv[2]);
const ready = Promise.resolve(options).then({ hub, node, browser }[role]);

process.on('message', async ({ id, name, values }) => {
  const reply = await ready
    .then(({ call }) => name && call(name, values))
    .then(
      (result) => ({ id, result }),
      (error) => ({ id, error: String(error?.stack ?? error) }),
    );
  if (process.connected) process.send(reply);
});
process.on('disconnect', async () => (await ready).close());
