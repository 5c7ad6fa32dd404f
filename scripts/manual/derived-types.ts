// Types that are computed from a schema or a list, as all of the backend's are, say nothing as written. This spells them out.
import ts from 'typescript';
import { API } from '../../src/social/api/index.js';
import type { Operation } from '../../src/social/api/operation.js';

type Routes = Partial<Record<string, Operation>>;

const AREAS: Partial<Record<string, Routes>> = API;

export function isDerived(node: ts.Node): boolean {
  return ts.isTypeNode(node) && /^(z\.|ValueOf<|\(typeof |(Omit<|Pick<)?Client<)/.test(node.getText());
}

export class Expander {
  readonly #checker: ts.TypeChecker;
  /** By their members' text, since a schema gives a new type wherever it is used. */
  readonly #names = new Map<string, string>();

  constructor(checker: ts.TypeChecker, exported: Iterable<ts.Symbol>) {
    this.#checker = checker;
    const derived = [...exported].filter(({ declarations }) =>
      declarations?.some((node) => ts.isTypeAliasDeclaration(node) && isDerived(node.type)),
    );
    // The name of one may shorten the text of another, which the second round then knows it by.
    for (const symbol of [...derived, ...derived]) {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      if (!type.isUnion()) this.#names.set(this.#members(type), symbol.name);
    }
  }

  /** A declaration with its comment. Members that an interface inherits from a derived type are moved into it. */
  textOf(node: ts.Node): string {
    const base = ts.isInterfaceDeclaration(node) ? node.heritageClauses?.[0]?.types.find(isDerived) : undefined;
    let text = node.getFullText().trim();
    if (base) text = text.replace(`extends ${base.getText()} {`, () => `{\n${this.#membersAt(base)}`);
    const visit = (child: ts.Node): void => {
      if (!isDerived(child)) child.forEachChild(visit);
      else if (child !== base) text = text.replace(child.getText(), () => this.#typeAt(child));
    };
    visit(node);
    return text;
  }

  #typeAt(node: ts.Node): string {
    const type = this.#checker.getTypeAtLocation(node);
    return type.isUnion() ? this.#print(type) : `{\n${this.#membersAt(node)}}`;
  }

  #membersAt(node: ts.Node): string {
    const area = /Api\['(\w+)'\]/.exec(node.getText())?.[1] ?? '';
    return this.#members(this.#checker.getTypeAtLocation(node), AREAS[area]);
  }

  #members(type: ts.Type, routes: Routes = {}): string {
    const indexes = this.#checker
      .getIndexInfosOfType(type)
      .map((index) => `[key: string]: ${this.#print(index.type)};`);
    const properties = type.getProperties().map(({ name, flags }) => {
      const member = this.#checker.getTypeOfSymbol(type.getProperty(name)!);
      const route = routes[name];
      if (route) return `/** ${route.summary}. */\n${name}${this.#signature(member.getCallSignatures()[0]!)};`;
      return `${name}${flags & ts.SymbolFlags.Optional ? '?' : ''}: ${this.#print(member)};`;
    });
    return [...indexes.filter((text) => !text.endsWith(': never;')), ...properties].join('\n');
  }

  #signature(call: ts.Signature): string {
    const input = call.getTypeParameterAtPosition(0);
    const mark = input.isUnion() && input.types.some(isUndefined) ? '?' : '';
    const parameter = this.#print(input) === '{}' ? '' : `input${mark}: ${this.#print(input)}`;
    return `(${parameter}): Promise<${this.#print(this.#checker.getAwaitedType(call.getReturnType())!)}>`;
  }

  #print(type: ts.Type): string {
    const checker = this.#checker;
    if (type.isUnion()) {
      const parts = type.types.filter((part) => !isUndefined(part)).map((part) => this.#print(part));
      return parts.sort().join(' | ').replace('false | true', 'boolean');
    }
    if (!(type.flags & ts.TypeFlags.Object) || type.getSymbol()?.name === 'Uint8Array')
      return checker.typeToString(type);
    if (checker.isArrayType(type)) return `(${this.#print(checker.getTypeArguments(type as ts.TypeReference)[0]!)})[]`;
    const members = this.#members(type);
    return this.#names.get(members) ?? `{${members}}`;
  }
}

function isUndefined(type: ts.Type): boolean {
  return (type.flags & ts.TypeFlags.Undefined) !== 0;
}
