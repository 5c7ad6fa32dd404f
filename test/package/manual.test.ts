// The manual against the code.
import { readdirSync, readFileSync } from 'node:fs';
import { simulate } from 'playmesh/sim';
import { expect, test, vi } from 'vitest';

const root = new URL('../../', import.meta.url);
const read = (path) => readFileSync(new URL(path, root), 'utf8');

test('every error code in the source is listed', () => {
  const files = readdirSync(new URL('src', root), { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file));
  const source = files.map((file) => read(`src/${file}`)).join('\n');
  const codes = [...source.matchAll(/(?:PlaymeshError|wrapThrown|Checker|#reject)\(\s*'([a-z-]+)'/g)].map(
    ([, code]) => code,
  );
  expect(codes.length).toBeGreaterThan(50);
  expect(codes.filter((code) => !read('docs/limits.md').includes(`\`${code}\``))).toEqual([]);
});

test("the README's game is won by the player who holds a key", async () => {
  const [, sample] = /```js\n(.*?)```/s.exec(read('README.md'));
  const library = { ...(await import('playmesh')), ...(await import('playmesh/match')) };
  const titles = await simulate({ seed: 1, network: { rttMs: 50 } }, async (sim) => {
    const open = async () => {
      const brush = { clearRect: vi.fn(), fillRect: vi.fn() };
      const document = {
        createElement: () => ({ getContext: () => brush }),
        body: { appendChild: (canvas) => canvas },
      };
      const requestAnimationFrame = (draw) => sim.sleep(100).then(draw);
      const page = {
        ...library,
        connect: () => sim.connect(),
        document,
        requestAnimationFrame,
        onkeydown: null,
        onkeyup: null,
      };
      await new Function('page', `with (page) return (async () => {${sample.replace(/^import .*/gm, '')}})()`)(page);
      return { page, brush };
    };
    const tabs = await Promise.all([open(), open()]);
    tabs[1].page.onkeydown({ type: 'keydown' });
    await sim.sleep(6000);
    expect(tabs[0].brush.fillRect).toHaveBeenCalledWith(280, 30, 20, 20);
    return tabs.map(({ page }) => page.document.title);
  });
  expect(titles).toEqual(['You lost', 'You won']);
});
