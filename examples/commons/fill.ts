// Bots in a process of their own, which outlive the hub: npx tsx examples/commons/fill.ts http://localhost:8080 30
import { PlaymeshError } from 'playmesh';
import { readBotCount, startBots } from './bots.js';

try {
  const [hubUrl = 'http://localhost:8080', count = '30'] = process.argv.slice(2);
  const stop = await startBots(hubUrl, readBotCount(count));
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => void stop().finally(() => process.exit(0)));
  }
  console.log(`${count} bots are in the commons. Press Ctrl-C to stop.`);
} catch (error) {
  if (!(error instanceof PlaymeshError)) throw error;
  console.error(error.message);
  process.exit(1);
}
