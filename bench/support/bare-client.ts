// A client that speaks to the hub's socket with no peer behind it, so that one process can be ten thousand.
import { generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { WebSocket } from 'ws';
import { type Certificate, provedBytes } from '../../src/wire/certificate.js';
import { decode, encode } from '../../src/wire/codec.js';
import { FromHub, ToHub, WIRE_VERSION } from '../../src/wire/hub-protocol.js';

export class BareClient {
  certificate: Certificate | undefined;
  socket!: WebSocket;
  onRelay: (envelope: Uint8Array) => void = () => undefined;
  readonly #keys = generateKeyPairSync('ed25519');

  /** Keeps its id when it connects again. Any address in 127.0.0.0/8 can be its own. */
  connect(url: string, localAddress: string): Promise<void> {
    const socket = (this.socket = new WebSocket(`${url.replace('http', 'ws')}/playmesh`, {
      localAddress,
      perMessageDeflate: false,
    }));
    return new Promise((resolve, reject) => {
      socket.on('error', reject).on('close', () => reject(new Error('The hub closed the socket.')));
      socket.on('message', (bytes: Buffer) => {
        const message = decode(FromHub, bytes);
        if (message?.type === 'relay') this.onRelay(message.envelope);
        else if (message?.type === 'ping') this.send({ type: 'pong', token: message.token });
        else if (message?.type === 'challenge') this.#sayHello(message.nonce);
        else if (message?.type === 'welcome') {
          this.certificate = message.certificate;
          resolve();
        }
      });
    });
  }

  send(message: ToHub): void {
    this.socket.send(encode(ToHub, message));
  }

  #sayHello(nonce: string): void {
    const linkKey = randomBytes(32).toString('hex');
    const player = this.#keys.publicKey.export({ format: 'der', type: 'spki' }).subarray(-32).toString('hex');
    const proof = sign(null, provedBytes(nonce, linkKey), this.#keys.privateKey).toString('hex');
    this.send({
      type: 'hello',
      version: WIRE_VERSION,
      incarnation: 1,
      attempt: 0,
      player,
      linkKey,
      proof,
      earlier: this.certificate,
    });
  }
}
