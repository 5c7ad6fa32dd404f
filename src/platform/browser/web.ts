// Requests to the hub's routes by `fetch`, which browsers and Node both have.
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import type { Web } from '../../social/client.js';

const PATIENCE_MS = 30_000;
/** `String.fromCharCode` takes its bytes as arguments, and there is a limit to those. */
const BYTES_PER_CALL = 8192;

export const web: Web = {
  async post(hubSocket, route, token, input) {
    const url = `${hubSocket.replace(/^ws/, 'http')}/api/${route}`;
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
      body: jsonOf(input),
      signal: AbortSignal.timeout(PATIENCE_MS),
    };
    const { isGood, output } = await exchange(url, request).catch((cause: unknown) => {
      throw wrapThrown(
        'hub-unreachable',
        `No answer came from ${url}, and the request may or may not have been done`,
        cause,
      );
    });
    if (isGood) return output;
    const { code, message } = (output as { error?: Partial<PlaymeshError> } | null)?.error ?? {};
    throw new PlaymeshError(
      code ?? 'hub-unreachable',
      message ?? `Something other than a hub answers at ${url}. Check the proxy.`,
    );
  },
  base64(bytes) {
    let binary = '';
    for (let at = 0; at < bytes.length; at += BYTES_PER_CALL)
      binary += String.fromCharCode(...bytes.subarray(at, at + BYTES_PER_CALL));
    return btoa(binary);
  },
};

function jsonOf(input: unknown): string {
  try {
    return JSON.stringify(input);
  } catch (cause) {
    throw wrapThrown('bad-request', 'A request must be plain JSON', cause);
  }
}

async function exchange(url: string, request: RequestInit): Promise<{ isGood: boolean; output: unknown }> {
  const response = await fetch(url, request);
  const type = response.headers.get('content-type') ?? '';
  if (type.includes('json')) return { isGood: response.ok, output: await response.json() };
  if (type.includes('csv')) return { isGood: response.ok, output: await response.text() };
  return { isGood: response.ok && type.includes('octet-stream'), output: new Uint8Array(await response.arrayBuffer()) };
}
