// The API reference: each subpath's declarations as the package ships them, with the types that they mention.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { format, resolveConfig } from 'prettier';
import ts from 'typescript';
import { Expander, isDerived } from './derived-types.js';

const HEAD = `# API reference

\`npm run docs\` writes this page from the declarations in the package, leaving out \`readonly\`. A type without \`export\` is
shown because another mentions it, and cannot be imported. [The guides](../README.md#manual) explain the parts.

\`close()\` and \`leave()\` return a promise where something is left to send or to save, and nothing where they are done at once.`;

export async function referencePage(file: string): Promise<string> {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8')) as {
    exports: Record<string, { types?: string }>;
  };
  const subpaths = Object.entries(exports).flatMap(([path, { types }]) =>
    types === undefined ? [] : [{ name: join('playmesh', path), types }],
  );
  const options = { strict: true, module: ts.ModuleKind.NodeNext, types: [] };
  const program = ts.createProgram(
    subpaths.map(({ types }) => types),
    options,
  );
  const checker = program.getTypeChecker();
  const original = (symbol: ts.Symbol): ts.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const modules = subpaths.map(({ name, types }) => ({
    name,
    symbols: checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(types)!)!).map(original),
  }));
  const exported = new Set(modules.flatMap(({ symbols }) => symbols));
  const expander = new Expander(checker, exported);
  const shown = new Set(exported);

  /** Adds to `pending` the package's own types that are named inside `node` and have no place yet. */
  function collect(node: ts.Node, pending: ts.Symbol[]): void {
    if (isDerived(node)) return;
    const named = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const symbol = named && original(named);
    if (symbol?.declarations?.some(isOwnStatement) && !shown.has(symbol)) {
      shown.add(symbol);
      pending.push(symbol);
    }
    node.forEachChild((child) => collect(child, pending));
  }

  const sections = modules.map(({ name, symbols }) => {
    const pending = symbols.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, 'en'));
    const texts: string[] = [];
    for (const symbol of pending) {
      // A schema shares its name with the type that it gives.
      const all = symbol.declarations!.map(statementOf);
      for (const node of all.some(ts.isTypeAliasDeclaration) ? all.filter(ts.isTypeAliasDeclaration) : all) {
        collect(node, pending);
        texts.push(tidy(expander.textOf(node), exported.has(symbol)));
      }
    }
    return `## ${name}\n\n\`\`\`ts\n${texts.join('\n\n')}\n\`\`\``;
  });
  const contents = modules.map(({ name }) => `[${name}](#${name.replace('/', '')})`).join(' · ');
  const style = { ...(await resolveConfig(file)), filepath: file, objectWrap: 'collapse' } as const;
  return format([HEAD, contents, ...sections].join('\n\n'), style);
}

/** What can be called or used comes before what only describes. */
function rank({ flags }: ts.Symbol): number {
  return flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias) ? 1 : 0;
}

function isOwnStatement(declaration: ts.Node): boolean {
  const file = declaration.getSourceFile();
  return statementOf(declaration).parent === file && resolve(file.fileName).startsWith(resolve('dist'));
}

function statementOf(declaration: ts.Node): ts.Node {
  return ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
}

function tidy(text: string, isExported: boolean): string {
  return text
    .replace(/^(export )?(declare )?(?=[a-z])/m, isExported ? 'export ' : '')
    .replace(/^ *(#private|readonly name = .*);\n/gm, '')
    .replace(/-?\breadonly |import\(".*?"\)\./g, '');
}
