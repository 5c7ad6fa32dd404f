// Serves a game's files over HTTP.
import { statSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { resolve } from 'node:path';
import sirv from 'sirv';
import { checkOption } from '../../base/check.js';
import { PlaymeshError } from '../../base/errors.js';

export function serveFolder(folder: string): RequestListener {
  checkOption.text('files', folder, 4096);
  const root = resolve(folder);
  if (!isFolder(root)) {
    const advice = 'Build the game first, or name another.';
    throw new PlaymeshError('bad-option', `There is no folder at ${root} to serve. ${advice}`);
  }
  // In development mode it reads the disk for each request, so a rebuilt game needs no restart.
  const serve = sirv(root, { dev: true, etag: true });
  return (request, response) => {
    const [path = '', query] = (request.url ?? '').split('?');
    const refuse = (status: number): void => void response.writeHead(status).end();
    if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405);
    if (!path.startsWith('/')) return refuse(400);
    if (!isSimpleRange(request.headers.range ?? '')) delete request.headers.range;
    // sirv looks after neither: an unreadable file would end the process, and a broken download keep its file open.
    response.on('pipe', (file) => {
      file.on('error', () => response.destroy());
      response.on('close', () => file.destroy());
    });
    try {
      const file = decodeURIComponent(path);
      // Hidden files, such as .env and .git, are never part of a game.
      if (/[\\/]\./.test(file)) return refuse(404);
      if (path.endsWith('/') || !isFolder(root + file)) return serve(request, response);
      // Without its slash, a page's relative links would start from the folder above.
      const location = `./${path.slice(path.lastIndexOf('/') + 1)}/${query === undefined ? '' : `?${query}`}`;
      response.writeHead(301, { location }).end();
    } catch {
      if (response.headersSent) response.destroy();
      else refuse(400);
    }
  };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The ranges that sirv gets right. For any other, HTTP allows the whole file as the answer. */
function isSimpleRange(range: string): boolean {
  const [, first, last] = /^bytes=(\d{1,15})-(\d{0,15})$/.exec(range) ?? [];
  return first !== undefined && (last === '' || Number(last) >= Math.max(1, Number(first)));
}
