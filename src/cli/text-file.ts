// Reading a text file as people's programs save it.
import { readFile } from 'node:fs/promises';
import { wrapThrown } from '../base/errors.js';

export async function textOf(file: string): Promise<string> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw wrapThrown('bad-file', `${file} cannot be read`, cause);
  });
  // PowerShell's `>` and a spreadsheet's "Unicode text" write UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}
