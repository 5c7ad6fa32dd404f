// Checks that the manual's links lead to files and headings that exist.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { lexer, type MarkedToken, walkTokens } from 'marked';
import { ROOT, read } from './pages.js';

interface Outline {
  readonly anchors: string[];
  readonly links: string[];
}

export function checkLinks(pages: readonly string[]): string[] {
  const outlines = new Map<string, Outline>();
  const outline = (page: string): Outline => outlines.get(page) ?? outlines.set(page, outlineOf(page)).get(page)!;
  const resolves = (page: string, link: string): boolean => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return existsSync(join(ROOT, target)) && (anchor === undefined || outline(target).anchors.includes(anchor));
  };
  return pages.flatMap((page) =>
    outline(page)
      .links.filter((link) => !/^\w+:/.test(link) && !resolves(page, link))
      .map((link) => `${page}: the link to ${link} leads nowhere.`),
  );
}

function outlineOf(page: string): Outline {
  const slugger = new GithubSlugger();
  const outline: Outline = { anchors: [], links: [] };
  void walkTokens(lexer(read(page)), (found) => {
    const token = found as MarkedToken;
    if (token.type === 'heading') outline.anchors.push(slugger.slug(token.text));
    if (token.type === 'link' || token.type === 'image') outline.links.push(token.href);
  });
  return outline;
}
