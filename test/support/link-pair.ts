// Two links joined by a faulty pipe in virtual time, with no peer or hub around them.
import { Alarm } from '../../src/base/alarm.js';
import { Drops } from '../../src/base/drops.js';
import { Random } from '../../src/base/random.js';
import { MAX_PACKET_BYTES } from '../../src/link/limits.js';
import { Link } from '../../src/link/link.js';
import { writePacket } from '../../src/link/packet.js';
import { Uplink } from '../../src/link/uplink.js';
import { Scheduler } from '../../src/sim/scheduler.js';
import { ByteWriter } from '../../src/wire/bytes.js';
import { numberOf } from './messages.js';

export function linkPair({ seed = 1, firstNumber = 0, uplink = undefined, timerMs = 0, ...conditions } = {}) {
  const scheduler = new Scheduler();
  const random = new Random().seed(seed);
  const pipe = { rttMs: 100, jitterMs: 0, loss: 0, duplicate: 0, ...conditions };
  // A bottleneck on the way from a to b, which drops what would queue for longer than `bufferMs`.
  const bottleneck = { bytesPerMs: Infinity, bufferMs: 2000, freeAtMs: 0, queuedMs: [] as number[], dropped: 0 };
  const clock = {
    nowMs: () => scheduler.nowMs,
    soon: (run) => scheduler.after(0, run),
    after(delayMs, run) {
      const event = scheduler.after(delayMs > 0 ? Math.max(delayMs + 0.001, timerMs) : 0.001, run);
      return () => (event.run = undefined);
    },
  };

  function queue(bytes) {
    const waitMs = Math.max(0, bottleneck.freeAtMs - scheduler.nowMs);
    if (waitMs > bottleneck.bufferMs) {
      bottleneck.dropped++;
      return Infinity;
    }
    bottleneck.queuedMs.push(waitMs);
    bottleneck.freeAtMs = scheduler.nowMs + waitMs + bytes / bottleneck.bytesPerMs;
    return bottleneck.freeAtMs - scheduler.nowMs;
  }

  function createEnd(other) {
    const poll = () => {
      end.link.poll(scheduler.nowMs);
      alarm.by(end.link.dueMs);
    };
    const alarm = new Alarm(clock, poll);
    const end = {
      drops: new Drops(),
      uplink: uplink ?? new Uplink(Infinity),
      scratch: new ByteWriter(),
      unopened: new Set<string>(),
      delivered: [] as { name: string; data: Uint8Array; atMs: number }[],
      sent: [] as Uint8Array[],
      /** Sees each packet on its way out, and loses it by returning false. */
      tap: (packet: Uint8Array): boolean => packet !== undefined,
      link: undefined as Link,
      wake: () => alarm.by(scheduler.nowMs),
      isOpen: (name) => !end.unopened.has(name),
      deliver: (name, data) => end.delivered.push({ name, data: data.slice(), atMs: scheduler.nowMs }) > 0,
      numbers: (lane = 'data') => end.delivered.filter(({ name }) => name === lane).map(({ data }) => numberOf(data)),
      receive(packet) {
        const accepted = end.link.receive(packet, scheduler.nowMs);
        alarm.by(end.link.dueMs);
        return accepted;
      },
      transmit(lent) {
        if (lent.length > MAX_PACKET_BYTES) throw new Error(`sent a packet of ${lent.length} bytes`);
        const packet = lent.slice();
        end.sent.push(packet);
        if (!end.tap(packet)) return;
        const queuedMs = end === a ? queue(packet.length) : 0;
        if (queuedMs === Infinity) return;
        for (let copies = random.next() < pipe.duplicate ? 2 : 1; copies > 0; copies--) {
          const delayMs = queuedMs + pipe.rttMs / 2 + random.between(-pipe.jitterMs, pipe.jitterMs);
          if (random.next() >= pipe.loss) scheduler.after(delayMs, () => other().receive(packet));
        }
      },
    };
    end.link = new Link(end, 0, firstNumber);
    end.link.pathChanged();
    return end;
  }

  const a = createEnd(() => b);
  const b = createEnd(() => a);
  function run(ms) {
    let over = false;
    scheduler.after(ms, () => (over = true));
    while (!over) scheduler.runNext();
  }
  return { a, b, pipe, bottleneck, random, run, nowMs: clock.nowMs };
}

/** A packet as a sender who keeps no rules might write it. */
export function forged(number: number, frames: object[], rest = {}) {
  const writer = new ByteWriter();
  const whole = frames.map((frame) => ({ lane: 1, index: 0, count: 1, data: new Uint8Array(), ...frame }));
  writePacket(writer, { number, wantsAck: true, ack: undefined, frames: whole, ...rest }, true);
  return writer.view();
}
