// The pages that every hub serves: the doctor's, for a player who cannot connect, and the admin's.
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { HUB_SOCKET_PATH } from '../../../wire/hub-protocol.js';

const ADMIN_POLICY = "frame-ancestors 'none'; form-action 'none'; base-uri 'none'; connect-src 'self'";

/** The build puts them in dist/. A hub that runs from source, or from someone's bundle, may have them among its files. */
export function servePage(
  name: string,
  request: IncomingMessage,
  response: ServerResponse,
  fromFiles: () => void,
): void {
  if (name === 'admin') response.setHeader('content-security-policy', ADMIN_POLICY);
  readFile(new URL(`../../../${name}.html`, import.meta.url)).then(
    (page) => response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page),
    () => {
      request.url = `/${HUB_SOCKET_PATH}/${name}.html`;
      fromFiles();
    },
  );
}
