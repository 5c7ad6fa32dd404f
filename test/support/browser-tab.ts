// A tab that can really be hidden. Playwright keeps each of its own pages visible, so this one is driven directly.
import type { Browser } from 'playwright-core';

export async function openPlainTab(browser: Browser, url: string) {
  const session = await browser.newBrowserCDPSession();
  const { targetId } = await session.send('Target.createTarget', { url });
  const { sessionId } = await session.send('Target.attachToTarget', { targetId, flatten: false });
  const targets = [targetId];
  const replies = new Map<number, (value: unknown) => void>();
  let nextId = 1;
  session.on('Target.receivedMessageFromTarget', ({ message }) => {
    const { id, result } = JSON.parse(message);
    replies.get(id)?.(result?.exceptionDetails ? undefined : result?.result?.value);
  });

  return {
    /** Undefined if the expression throws, as it may while the page is loading. */
    evaluate<Value>(expression: string) {
      const id = nextId++;
      const params = { expression, awaitPromise: true, returnByValue: true };
      const message = JSON.stringify({ id, method: 'Runtime.evaluate', params });
      return new Promise<Value | undefined>((resolve, reject) => {
        replies.set(id, (value) => resolve(value as Value));
        session.send('Target.sendMessageToTarget', { sessionId, message }).catch(reject);
      });
    },
    /** Opens another tab in front of it. */
    async hide() {
      targets.push((await session.send('Target.createTarget', { url: 'about:blank' })).targetId);
    },
    async close() {
      for (const targetId of targets) await session.send('Target.closeTarget', { targetId });
    },
  };
}
