// Building a page without a framework. Text is only ever added as text.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return element('button', { type: 'button', onclick }, label);
}

export function hint(text: string): HTMLElement {
  return element('p', { className: 'hint' }, text);
}

/** A heading, with controls at its far end. */
export function bar(heading: string, ...controls: Node[]): HTMLElement {
  return element('div', { className: 'bar' }, element('h2', {}, heading), ...controls);
}

/** Holds a view still, so that it can be read. */
export function freezeButton(): { root: HTMLElement; isFrozen: boolean } {
  const toggle = (): void => void (freeze.root.ariaPressed = String((freeze.isFrozen = !freeze.isFrozen)));
  const freeze = { root: button('Freeze', toggle), isFrozen: false };
  freeze.root.ariaPressed = 'false';
  return freeze;
}

/** Leaves an equal text alone, and with it a selection that the user has made. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Makes a parent have so many children. Those that stay keep their focus. */
export function resize(parent: Element, length: number, create: () => Element): Element[] {
  while (parent.childElementCount > length) parent.lastElementChild!.remove();
  while (parent.childElementCount < length) parent.append(create());
  return [...parent.children];
}

export function download(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes.slice()]));
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
