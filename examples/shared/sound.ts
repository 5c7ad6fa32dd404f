// Sound effects, synthesized from a few notes each.

interface Tune {
  readonly wave: OscillatorType;
  readonly notesHz: readonly number[];
  readonly noteSeconds: number;
  /** Each note slides to this multiple of its pitch. */
  readonly slide?: number;
}

const TUNES: Readonly<Record<string, Tune>> = {
  jump: { wave: 'sine', notesHz: [300], noteSeconds: 0.13, slide: 2 },
  land: { wave: 'sine', notesHz: [130], noteSeconds: 0.06, slide: 0.6 },
  spring: { wave: 'triangle', notesHz: [180], noteSeconds: 0.3, slide: 5 },
  stomp: { wave: 'triangle', notesHz: [200, 420], noteSeconds: 0.08, slide: 0.6 },
  pop: { wave: 'triangle', notesHz: [520], noteSeconds: 0.3, slide: 0.15 },
  gem: { wave: 'sine', notesHz: [988, 1319], noteSeconds: 0.1 },
  checkpoint: { wave: 'sine', notesHz: [587, 784], noteSeconds: 0.08 },
  finish: { wave: 'triangle', notesHz: [523, 659, 784, 1047], noteSeconds: 0.1 },
  kick: { wave: 'sine', notesHz: [420], noteSeconds: 0.09, slide: 0.4 },
  shot: { wave: 'triangle', notesHz: [260], noteSeconds: 0.14, slide: 0.3 },
  bounce: { wave: 'sine', notesHz: [210], noteSeconds: 0.08, slide: 1.4 },
  knock: { wave: 'square', notesHz: [110], noteSeconds: 0.03, slide: 0.7 },
  zap: { wave: 'sawtooth', notesHz: [900], noteSeconds: 0.11, slide: 0.2 },
  cloak: { wave: 'sine', notesHz: [700], noteSeconds: 0.4, slide: 0.25 },
  ping: { wave: 'sine', notesHz: [1400], noteSeconds: 0.6 },
  beep: { wave: 'triangle', notesHz: [440], noteSeconds: 0.15 },
  go: { wave: 'triangle', notesHz: [880], noteSeconds: 0.4 },
  win: { wave: 'triangle', notesHz: [523, 523, 659, 784, 659, 784, 1047], noteSeconds: 0.14 },
};

export class Sound {
  isMuted = false;
  #audio: AudioContext | undefined;
  #shared: AudioNode | undefined;

  constructor() {
    // Browsers allow sound only after a gesture.
    for (const type of ['keydown', 'pointerup']) {
      addEventListener(type, () => {
        this.#audio ??= new AudioContext();
        if (this.#audio.state === 'suspended') void this.#audio.resume();
      });
    }
  }

  /** A node that carries all the sounds, even while the tab is hidden. */
  share(): AudioNode {
    return (this.#shared ??= new GainNode((this.#audio ??= new AudioContext())));
  }

  play(name: string, volume = 1): void {
    const audio = this.#audio;
    const tune = TUNES[name];
    if (this.isMuted || (document.hidden && !this.#shared) || audio?.state !== 'running' || tune === undefined) return;
    tune.notesHz.forEach((frequency, index) => {
      const start = audio.currentTime + index * tune.noteSeconds;
      const end = start + tune.noteSeconds;
      const oscillator = new OscillatorNode(audio, { type: tune.wave });
      oscillator.frequency.setValueAtTime(frequency, start);
      oscillator.frequency.exponentialRampToValueAtTime(frequency * (tune.slide ?? 1), end);
      const envelope = new GainNode(audio);
      envelope.gain.setValueAtTime(0.18 * volume, start).exponentialRampToValueAtTime(0.005, end);
      oscillator.connect(envelope);
      if (!document.hidden) envelope.connect(audio.destination);
      if (this.#shared) envelope.connect(this.#shared);
      oscillator.start(start);
      oscillator.stop(end);
    });
  }
}
