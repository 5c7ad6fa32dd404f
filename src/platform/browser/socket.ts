// A WebSocket as a Socket. Node's `ws` has the browser's interface, so both platforms use this.
import type { Socket, SocketEvents } from '../../base/env.js';

export type StandardSocket = Pick<
  WebSocket,
  'binaryType' | 'bufferedAmount' | 'readyState' | 'send' | 'close' | 'onopen' | 'onmessage' | 'onclose' | 'onerror'
>;

const CONNECTING = 0;
const OPEN = 1;

export function openSocket(create: () => StandardSocket, events: SocketEvents): Socket {
  let socket: StandardSocket | undefined;
  let closed = false;
  const early: Uint8Array[] = [];
  const send = (message: Uint8Array): void => {
    if (socket?.readyState === OPEN) socket.send(message as Uint8Array<ArrayBuffer>);
    else if (socket?.readyState === CONNECTING) early.push(message);
  };
  const lose = (): void => {
    if (!closed) events.close();
    closed = true;
  };
  try {
    socket = create();
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => early.splice(0).forEach(send);
    socket.onclose = socket.onerror = lose;
    socket.onmessage = ({ data }: MessageEvent<unknown>) => {
      // Text is no message of ours; as an empty one it is counted with the other malformed.
      if (!closed) events.message(typeof data === 'string' ? new Uint8Array() : new Uint8Array(data as ArrayBuffer));
    };
  } catch {
    // A browser refuses some addresses outright, such as ws: from a secure page.
    queueMicrotask(lose);
  }
  return {
    get bufferedBytes() {
      return socket?.bufferedAmount ?? 0;
    },
    send,
    close() {
      closed = true;
      socket?.close();
    },
  };
}
