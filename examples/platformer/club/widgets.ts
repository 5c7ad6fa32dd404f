// Lists and forms for the club's tabs.
import { element } from '../../shared/dom.js';

export type Content = Node | string;

export const heading = (text: string): HTMLElement => element('h2', {}, text);
export const hint = (text: string): HTMLElement => element('p', { className: 'aside' }, text);

export function row(...contents: Content[]): HTMLElement {
  return element('div', { className: 'row' }, ...contents);
}

export function list(items: readonly HTMLElement[], ifEmpty = ''): HTMLElement {
  return items.length > 0 ? element('ul', {}, ...items) : hint(ifEmpty);
}

/** Those of `actions` that are false are left out. */
export function item(title: string, note: string, ...actions: (HTMLElement | false)[]): HTMLElement {
  const words = element('span', {}, element('b', {}, title), element('small', {}, note));
  return element('li', {}, words, ...actions.filter((action) => action !== false));
}

export function field(label: string, settings: Partial<HTMLInputElement> = {}): HTMLInputElement {
  return element('input', { placeholder: label, ariaLabel: label, required: true, autocomplete: 'off', ...settings });
}

/** One field and its button. The field is emptied once `task` has succeeded. */
export function prompt(
  club: { attempt(task: () => Promise<unknown>): void },
  input: HTMLInputElement,
  verb: string,
  task: (text: string) => Promise<unknown>,
): HTMLFormElement {
  const form = element('form', { className: 'row' }, input, element('button', {}, verb));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const text = input.value;
    club.attempt(async () => {
      await task(text);
      if (input.value === text) input.value = '';
    });
  });
  return form;
}

/** News may come at any time, and must not take the keyboard's place or a button from under a finger. */
export function replaceKeepingFocus(root: HTMLElement, contents: readonly Content[]): void {
  const fresh = element('div', {}, ...contents);
  if (fresh.innerHTML === root.innerHTML) return;
  const keyOf = (node: Element): string => `${node.closest('li')?.querySelector('b')?.textContent} ${node.textContent}`;
  const focused = root.contains(document.activeElement) ? keyOf(document.activeElement!) : undefined;
  root.replaceChildren(...Array.from(fresh.childNodes));
  if (focused === undefined) return;
  (Array.from(root.querySelectorAll('button')).find((each) => keyOf(each) === focused) ?? root).focus();
}

/** `id` is of what the item stands for. With it, two items that read alike are still told apart on a redraw. */
export function identified(node: HTMLElement, id: string): HTMLElement {
  node.dataset.id = id;
  return node;
}
