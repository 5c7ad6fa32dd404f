// Floods a hub on loopback from one address, in every way at once, and prints how much it got out.
import { Agent, request } from 'node:http';
import { setPriority } from 'node:os';
import { setImmediate as turn } from 'node:timers/promises';
import { BareClient } from './bare-client.js';

const ADDRESS = '127.0.0.2';
const LANES = 32;
const url = `http://127.0.0.1:${Number(process.argv[2])}`;
const sent = { requests: 0, sockets: 0, messages: 0 };

async function floodRoutes(agent: Agent): Promise<void> {
  for (;;) {
    sent.requests++;
    await new Promise((done) => {
      const asking = request(`${url}/api/ladders/page`, { method: 'POST', agent }, (response) =>
        response.resume().on('close', done),
      );
      asking.on('error', done).end('{"game":"any"}');
    });
  }
}

async function floodSockets(): Promise<void> {
  for (const client = new BareClient(); ; await turn()) {
    sent.sockets++;
    await client.connect(url, ADDRESS).catch(() => undefined);
    for (const { socket, certificate } = client; certificate && socket.readyState === socket.OPEN; await turn()) {
      for (let burst = 0; burst < 50 && socket.bufferedAmount < 1e6; burst++, sent.messages++) {
        client.send({ type: 'relay', peer: certificate.id, envelope: new Uint8Array(burst % 2 === 0 ? 1 : 1000) });
      }
    }
  }
}

// A real flooder has its own machine, and takes no processor time from the hub's.
setPriority(19);
process.on('SIGUSR2', () => {
  for (let lane = 0; lane < LANES; lane++)
    void Promise.all([floodRoutes(new Agent({ localAddress: ADDRESS, keepAlive: true })), floodSockets()]);
});
process.on('SIGTERM', () => process.stdout.write(`${JSON.stringify(sent)}\n`, () => process.exit()));
setTimeout(() => process.exit(1), 300_000);
console.log('Ready');
