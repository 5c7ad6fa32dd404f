// The links of a peer, and the sliders that make them worse.
import type { Impairment, LinkInfo, Peer, PeerId } from '../../peer/types.js';
import { shortId, showBytes } from '../format.js';
import type { Subject } from '../subjects/subject.js';
import { bar, button, element, hint, setText } from '../widgets/dom.js';
import { type Row, Table } from '../widgets/table.js';
import type { View } from './view.js';

const SLIDERS = [
  { name: 'rttMs', label: 'Add latency', max: 500, step: 10, unit: ' ms', scale: 1 },
  { name: 'jitterMs', label: 'Add jitter', max: 50, step: 5, unit: ' ms', scale: 1 },
  { name: 'loss', label: 'Add loss', max: 30, step: 1, unit: '%', scale: 0.01 },
] as const;

export class NetworkView implements View {
  readonly title = 'Network';
  readonly root: HTMLElement;
  readonly #peer: Peer;
  readonly #subject: Subject;
  readonly #impairment: Impairment = {};
  readonly #notes = hint('');
  readonly #links = new Table('Links', ['Peer', 'Path', 'Ping', 'Jitter', 'Loss', 'Sent', 'Received'], {
    whenEmpty: 'This peer has no links yet.',
    className: 'links',
  });

  constructor(peer: Peer, subject: Subject) {
    this.#peer = peer;
    this.#subject = subject;
    const sliders = SLIDERS.map((slider) => this.#slider(slider));
    const reset = button('Reset', () => sliders.forEach((slider) => slider.reset()));
    this.root = element(
      'div',
      {},
      bar('Make it worse', reset),
      ...sliders.map(({ root }) => root),
      bar('Links'),
      this.#links.root,
      this.#notes,
    );
  }

  get isImpaired(): boolean {
    return Object.values(this.#impairment).some((value) => value > 0);
  }

  /** The slowest link, of the game's if it has any. */
  get headline(): string {
    const links = this.#peer.links();
    const named = links.filter(({ peer }) => this.#subject.nameOfPeer?.(peer) !== undefined);
    const [slowest] = (named.length > 0 ? named : links).sort((a, b) => b.rttMs - a.rttMs);
    return slowest ? `${slowest.path} ${Math.round(slowest.rttMs)} ms` : '';
  }

  refresh(): void {
    const { id, dropped, relayedBytes } = this.#peer;
    const drops = Object.entries(dropped).flatMap(([reason, number]) => (number > 0 ? `${number} ${reason}` : []));
    this.#links.show(this.#peer.links(), (link) => this.#rowOf(link));
    setText(
      this.#notes,
      `This peer is ${shortId(id)}. Relayed for others: ${showBytes(relayedBytes)}. Thrown away: ${drops.join(', ') || 'nothing'}.`,
    );
  }

  close(): void {
    if (this.isImpaired) this.#peer.impair({});
  }

  #rowOf({ peer, path, via, rttMs, jitterMs, loss, bytesSent, bytesReceived }: LinkInfo): Row {
    const nameOf = (id: PeerId): string => this.#subject.nameOfPeer?.(id) ?? shortId(id);
    const times = [rttMs, jitterMs].map((ms) => `${Math.round(ms)} ms`);
    const traffic = [bytesSent, bytesReceived].map(showBytes);
    return {
      cells: [nameOf(peer), via ? `via ${nameOf(via)}` : path, ...times, `${Math.round(100 * loss)}%`, ...traffic],
    };
  }

  #slider({ name, label, max, step, unit, scale }: (typeof SLIDERS)[number]): { root: HTMLElement; reset(): void } {
    const input = element('input', {
      type: 'range',
      ariaLabel: label,
      max: String(max),
      step: String(step),
      value: '0',
    });
    const reading = element('span', { ariaHidden: 'true' }, `0${unit}`);
    const apply = (): void => {
      reading.textContent = input.ariaValueText = input.value + unit;
      this.#impairment[name] = input.valueAsNumber * scale;
      this.#peer.impair(this.#impairment);
    };
    input.oninput = apply;
    return {
      root: element('label', { className: 'slider' }, label, input, reading),
      reset() {
        input.value = '0';
        apply();
      },
    };
  }
}
