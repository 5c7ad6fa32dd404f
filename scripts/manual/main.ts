// Writes the API reference from dist/, and checks the manual's samples and links. With --check it writes nothing.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { checkLinks } from './links.js';
import { guides, read, REFERENCE, ROOT } from './pages.js';
import { referencePage } from './reference.js';
import { checkSamples } from './samples.js';

process.chdir(ROOT);
const mistakes: string[] = [];

const reference = await referencePage(REFERENCE);
if (!process.argv.includes('--check')) writeFileSync(REFERENCE, reference);
else if (read(REFERENCE) !== reference) mistakes.push(`${REFERENCE} is out of date. Run \`npm run docs\`.`);

const readmes = readdirSync('examples')
  .map((name) => `examples/${name}/README.md`)
  .filter((page) => existsSync(page));
mistakes.push(...checkSamples(guides()), ...checkLinks([...guides(), REFERENCE, 'CONTRIBUTING.md', ...readmes]));

for (const mistake of mistakes) console.error(mistake);
process.exitCode = mistakes.length > 0 ? 1 : 0;
