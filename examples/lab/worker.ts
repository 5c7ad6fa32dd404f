// The worker that owns one run. Its first message is the run, and it answers that and each order with one frame.
import { type Order, perform } from './perform.js';
import type { Run } from './run.js';

function nextMessage<Message>(): Promise<Message> {
  return new Promise((resolve) => (onmessage = ({ data }: MessageEvent<Message>) => resolve(data)));
}

nextMessage<Run>()
  .then((run) =>
    perform(run, (frame) => {
      postMessage(frame);
      return nextMessage<Order>();
    }),
  )
  // A rejection in a worker would never reach the page.
  .catch(reportError);
