// What the hub tells Prometheus. No label takes a user's text.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { HubCore } from '../../../hub/hub.js';

export class Metrics {
  readonly #registry = new Registry();
  readonly #requests: Histogram<'route' | 'status'>;

  constructor(core: HubCore) {
    const registers = [this.#registry];
    const gauge = (name: string, help: string, read: () => number): void => {
      const metric: Gauge = new Gauge({ name, help, registers, collect: () => metric.set(read()) });
    };
    // The core counts for itself, so these only copy its totals.
    const counter = (
      name: string,
      help: string,
      labelNames: string[],
      read: () => [Record<string, string>, number][],
    ): void => {
      const collect = (): void => {
        metric.reset();
        for (const [labels, total] of read()) metric.inc(labels, total);
      };
      const metric = new Counter({ name, help, labelNames, registers, collect });
    };
    const cpuSeconds = ({ user, system } = process.cpuUsage()): number => (user + system) / 1e6;

    gauge('playmesh_peers', 'Connected peers', () => core.stats.peers);
    gauge('playmesh_codes', 'Codes, rooms and networks in use', () => core.stats.codes);
    gauge('playmesh_leading', '1 on the hub that leads its cluster', () => Number(core.isLeading));
    gauge('process_resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss());
    counter('process_cpu_seconds_total', 'Processor time', [], () => [[{}, cpuSeconds()]]);
    counter('playmesh_relayed_bytes_total', 'Bytes relayed to peers', [], () => [[{}, core.stats.relayedBytes]]);
    counter('playmesh_dropped_total', 'Messages and requests thrown away', ['reason'], () =>
      Object.entries(core.stats.dropped).map(([reason, total]) => [{ reason }, total]),
    );
    const buckets = [0.002, 0.01, 0.05, 0.25, 1, 5];
    this.#requests = new Histogram({
      name: 'playmesh_request_seconds',
      help: 'Requests to routes',
      labelNames: ['route', 'status'],
      buckets,
      registers,
    });
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  observe(route: string, status: number, ms: number): void {
    this.#requests.observe({ route, status }, ms / 1000);
  }

  render(): Promise<string> {
    return this.#registry.metrics();
  }
}
