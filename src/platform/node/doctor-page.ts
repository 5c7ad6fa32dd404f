// Serves the doctor's page, so that a player who cannot connect can be sent a link to any hub.
import { readFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { HUB_SOCKET_PATH } from '../../wire/hub-protocol.js';

/** Put there by the build. A hub that runs from source, or from someone's bundle, has none. */
const PAGE = new URL('../../doctor.html', import.meta.url);

export function withDoctorPage(otherwise: RequestListener): RequestListener {
  return (request, response) => {
    // Any prefix will do, as for the hub's socket.
    const isForPage = request.method === 'GET' && request.url?.split('?')[0]?.endsWith(`/${HUB_SOCKET_PATH}/doctor`);
    if (!isForPage) return otherwise(request, response);
    readFile(PAGE).then(
      (page) => response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page),
      () => otherwise(request, response),
    );
  };
}
