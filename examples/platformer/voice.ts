// Push-to-talk. The microphone's track is sent only while the key is held, so a track arriving means someone talks.
import type { Fields, Peer, PeerId, Scalars } from 'playmesh';
import { type Media, openMedia } from 'playmesh/media';
import { isForGame } from '../shared/controls.js';
import { element } from '../shared/dom.js';
import { FLAVORS } from '../shared/flavors.js';
import type { Session } from '../shared/session.js';

const KEY = 'KeyV';
const NOTE_MS = 7000;

/** Lasts until `signal` fires. */
export function startVoice<I extends Scalars, S extends Fields>(
  peer: Peer,
  session: Session<I, S>,
  signal: AbortSignal,
): void {
  if (session.ownSeats.length > 0) void new Voice(peer.id, session, signal).open(peer);
}

class Voice<I extends Scalars, S extends Fields> {
  readonly #ownId: PeerId;
  readonly #session: Session<I, S>;
  readonly #signal: AbortSignal;
  readonly #button = element(
    'button',
    { type: 'button', className: 'talk', tabIndex: -1 },
    'Hold ',
    element('kbd', {}, 'V'),
    ' to talk',
  );
  readonly #list = element('ul', { ariaLabel: 'Talking now' });
  readonly #note = element('p', { role: 'alert' });
  readonly #talking = new Set<PeerId>();
  readonly #speakers = new Map<PeerId, HTMLAudioElement>();
  #media: Media | undefined;
  #whyNoMedia = '';
  #microphone: MediaStreamTrack | undefined;
  #isAsking = false;
  #isHeld = false;
  #stopSending: (() => void) | undefined;
  #noteTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(ownId: PeerId, session: Session<I, S>, signal: AbortSignal) {
    this.#ownId = ownId;
    this.#session = session;
    this.#signal = signal;
    const root = element('aside', { className: 'voice' }, this.#note, this.#list, this.#button);
    document.body.append(root);
    this.#listenToPlayer();
    signal.addEventListener('abort', () => {
      this.#media?.close();
      this.#microphone?.stop();
      root.remove();
    });
  }

  async open(peer: Peer): Promise<void> {
    const media = await openMedia(peer, 'voice').catch((error: unknown) => {
      this.#whyNoMedia = (error as Error).message;
    });
    if (!media || this.#signal.aborted) return media?.close();
    this.#media = media;
    media.on('track', ({ from, track }) => {
      if (track.kind !== 'audio') return;
      const speaker = this.#speakers.get(from) ?? new Audio();
      this.#speakers.set(from, Object.assign(speaker, { srcObject: new MediaStream([track]) }));
      this.#playSpeakers();
      this.#showTalking(from, true);
    });
    media.on('trackRemoved', ({ from }) => this.#showTalking(from, false));
    media.on('failed', ({ peer: other, error }) => {
      const seat = this.#seatOf(other);
      if (error.code !== 'link-lost' && seat !== undefined)
        this.#say(`Voice cannot reach ${this.#session.nameOf(seat)}.`);
    });
    const { match } = this.#session;
    const listPlayers = (): void => {
      if (!this.#signal.aborted) media.setPeers(match.roster.map((member) => member.peer));
    };
    for (const change of ['join', 'back', 'leave', 'resync'] as const) match.on(change, listPlayers);
    listPlayers();
  }

  #listenToPlayer(): void {
    const options = { signal: this.#signal };
    const onKey = (event: KeyboardEvent): void => {
      if (event.code === KEY && !event.repeat) this.#hold(event.type === 'keydown' && isForGame(event));
    };
    for (const type of ['keydown', 'keyup'] as const) addEventListener(type, onKey, options);
    // A key that is let go in another window sends nothing here.
    addEventListener('blur', () => this.#hold(false), options);
    this.#button.onpointerdown = ({ pointerId }) => {
      this.#button.setPointerCapture(pointerId);
      this.#hold(true);
    };
    this.#button.onpointerup = this.#button.onpointercancel = () => this.#hold(false);
    this.#button.oncontextmenu = (event) => event.preventDefault();
    // Browsers keep a page silent until it has been touched.
    for (const type of ['keydown', 'pointerup']) addEventListener(type, () => this.#playSpeakers(), options);
  }

  #hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    this.#button.classList.toggle('down', isHeld);
    if (isHeld && this.#microphone?.readyState !== 'live') void this.#askForMicrophone();
    else this.#transmit();
  }

  #transmit(): void {
    this.#stopSending?.();
    this.#stopSending = this.#isHeld && this.#microphone ? this.#media?.addTrack(this.#microphone) : undefined;
    this.#showTalking(this.#ownId, this.#stopSending !== undefined);
  }

  async #askForMicrophone(): Promise<void> {
    if (!isSecureContext)
      return this.#say('You can listen, but browsers allow a microphone only on HTTPS or localhost.');
    if (!this.#media || this.#isAsking) return this.#say(this.#whyNoMedia);
    this.#isAsking = true;
    try {
      [this.#microphone] = (await navigator.mediaDevices.getUserMedia({ audio: true })).getTracks();
      if (this.#signal.aborted) this.#microphone?.stop();
      else this.#transmit();
    } catch (error) {
      const isRefused = error instanceof DOMException && error.name === 'NotAllowedError';
      this.#say(
        isRefused
          ? 'The microphone is blocked. Allow it for this site, beside the address bar.'
          : 'No microphone could be opened. Plug one in, or close what is using it.',
      );
    } finally {
      this.#isAsking = false;
    }
  }

  #playSpeakers(): void {
    for (const speaker of this.#speakers.values()) if (speaker.paused) speaker.play().catch(() => undefined);
  }

  #seatOf(peer: PeerId): number | undefined {
    return this.#session.match.roster.find((member) => member.peer === peer)?.seat;
  }

  #showTalking(peer: PeerId, isTalking: boolean): void {
    this.#talking[isTalking ? 'add' : 'delete'](peer);
    const items = [...this.#talking]
      .flatMap((each) => this.#seatOf(each) ?? [])
      .map((seat) => {
        const verb = this.#session.isYou(seat) ? 'are' : 'is';
        const item = element('li', {}, `${this.#session.tagOf(seat)} ${verb} talking`);
        item.style.setProperty('--seat', FLAVORS[seat]!.color);
        return item;
      });
    this.#list.replaceChildren(...items);
  }

  #say(text: string): void {
    this.#note.textContent = text;
    clearTimeout(this.#noteTimer);
    this.#noteTimer = setTimeout(() => this.#note.replaceChildren(), NOTE_MS);
  }
}
