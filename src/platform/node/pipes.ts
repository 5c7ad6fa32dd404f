// The pipes of a Node peer: UDP to other Node peers, and WebRTC to browsers.
import type { Env } from '../../base/env.js';
import { UdpPipe } from './udp-pipe.js';
import { UdpPort, type UdpSettings } from './udp-port.js';
import { dialBrowser } from './webrtc-pipe.js';

export function nodePipes(settings: UdpSettings): Pick<Env, 'transports' | 'dial' | 'close'> {
  const port = new UdpPort(settings);
  return {
    transports: ['udp', 'webrtc'],
    dial(dial, events) {
      // Either kind of pipe would show this machine's address.
      if (dial.relayOnly) return undefined;
      return dial.transport === 'udp' ? new UdpPipe(port, dial, events) : dialBrowser(settings, dial, events);
    },
    close: () => port.close(),
  };
}
