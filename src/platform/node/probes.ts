// The doctor's probes in Node.
import type { Probes } from '../../doctor/types.js';
import { formatIp } from './addresses.js';
import { udpServersOf } from './ice-urls.js';
import { StunClient } from './stun-client.js';
import { probeTurn } from './turn-probe.js';
import { UdpSocket } from './udp-socket.js';
import { loadWebRtc } from './webrtc-module.js';

export const nodeProbes: Probes = {
  webRtc: () => (loadWebRtc(() => undefined) ? 'ok' : 'missing'),

  async stun(urls, signal) {
    const client = new StunClient();
    const bind = (host: string): Promise<UdpSocket> => UdpSocket.bind(host, 0, (datagram) => client.receive(datagram));
    // One socket for all the servers, to see whether the router gives it one port or many.
    const socket = await bind('::')
      .catch(() => bind('0.0.0.0'))
      .catch(() => undefined);
    const answers = await Promise.all(
      urls.map(async (url) => {
        const [server] = udpServersOf([{ urls: url }]);
        return socket && server && client.ask(socket, server, signal);
      }),
    );
    await socket?.close();
    const seen = answers.flatMap((answer) => (answer ? { address: formatIp(answer.ip), port: answer.port } : []));
    // Servers that saw different addresses were reached by different routes, and cannot be compared.
    const differences = seen.flatMap((one, index) =>
      seen.slice(0, index).flatMap((other) => (other.address === one.address ? other.port !== one.port : [])),
    );
    return {
      answered: answers.map(Boolean),
      portVaries: differences.length > 0 ? differences.includes(true) : undefined,
    };
  },

  turn: probeTurn,
};
