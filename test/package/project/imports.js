// Imports every entry point in the way that is named, and prints their exports and whatever they started.
import { createHook } from 'node:async_hooks';
import { isMainThread, Worker } from 'node:worker_threads';

const STARTED = /^(Timeout|Immediate|TCP|UDP|GETADDRINFO|WORKER$)/;
const [way, ...names] = process.argv.slice(2);

if (way === 'worker' && isMainThread) new Worker(new URL(import.meta.url), { argv: process.argv.slice(2) });
else {
  const started = [];
  const hook = createHook({ init: (_, type) => STARTED.test(type) && started.push(type) }).enable();
  const modules = await Promise.all(names.map((name) => import(name)));
  hook.disable();
  console.log(JSON.stringify({ started, exports: modules.flatMap(Object.keys) }));
}
