// A small internet of network namespaces: a bridge with the servers on it, and homes behind routers. It has no way out.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';

export const HUB_ADDRESS = '203.0.113.1';
export const TURN_ADDRESS = '203.0.113.2';

/** An ordinary router keeps one outer port for an inner one, and a symmetric one draws another for each destination. */
export type Nat = 'ordinary' | 'symmetric' | 'udp-blocked';

/** What a home has sent since its router was last set: to the TURN server, by UDP to other homes, and in vain. */
export interface SentBytes {
  readonly turn: number;
  readonly direct: number;
  readonly blocked: number;
}

/** Somewhere to run a program. */
export interface Place {
  /** The words that go before a command to run it there. */
  readonly prefix: readonly string[];
}

const within = (namespace: string): string[] => ['ip', 'netns', 'exec', namespace];

function run([command, ...words]: readonly string[], input?: string): string {
  return execFileSync(command!, words, { input, encoding: 'utf8', stdio: 'pipe' });
}

function ip(namespace: string, ...lines: string[]): void {
  run(['ip', '-n', namespace, '-batch', '-'], lines.join('\n'));
}

export class Internet implements Place {
  readonly prefix: readonly string[];
  readonly #name = `playmesh-${randomBytes(4).toString('hex')}`;
  readonly #namespaces: string[] = [];
  /** Each has ten of the bridge's addresses, so there is room for 24. */
  #plugs = 0;

  /** Throws without root or namespaces. */
  constructor() {
    this.prefix = within(this.#name);
    try {
      ip(
        this.#add(this.#name),
        // A bridge would otherwise change its hardware address as machines come, and the others would lose it.
        'link add net address 02:00:00:00:00:01 type bridge',
        ...[HUB_ADDRESS, TURN_ADDRESS].map((address) => `address add ${address}/24 dev net`),
        'link set net up',
      );
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  addHome(nat: Nat = 'ordinary'): Home {
    const number = ++this.#plugs;
    const router = this.#add(`${this.#name}-router${number}`);
    const host = this.#add(`${this.#name}-host${number}`);
    this.#plug(router, number);
    ip(router, `link add lan type veth peer name eth0 netns ${host}`, 'link set lan up');
    ip(router, `address add 192.168.${number}.1/24 dev lan`);
    ip(host, 'link set eth0 up');
    run([...within(router), 'sh', '-c', 'echo 1 > /proc/sys/net/ipv4/ip_forward']);
    return new Home(router, host, number, nat);
  }

  /** A machine on the bridge itself, with a public IPv4 address and the IPv6 address that is given. */
  addServer(ipv6: string): Place & { udpDatagrams(): { ipv4: number; ipv6: number } } {
    const number = ++this.#plugs;
    const server = this.#add(`${this.#name}-server${number}`);
    this.#plug(server, number);
    ip(server, `address add 203.0.113.${10 * number}/24 dev wan`, `address add ${ipv6}/64 dev wan nodad`);
    const prefix = within(server);
    const received = (file: string, pattern: RegExp): number =>
      Number(pattern.exec(run([...prefix, 'cat', `/proc/net/${file}`]))![1]);
    return {
      prefix,
      udpDatagrams: () => ({
        ipv4: received('snmp', /^Udp: (\d+)/m),
        ipv6: received('snmp6', /Udp6InDatagrams\s+(\d+)/),
      }),
    };
  }

  remove(): void {
    for (const namespace of this.#namespaces.splice(0)) run(['ip', 'netns', 'delete', namespace]);
  }

  #plug(namespace: string, number: number): void {
    const end = `port${number}`;
    ip(this.#name, `link add ${end} type veth peer name wan netns ${namespace}`, `link set ${end} master net up`);
    ip(namespace, 'link set wan up');
  }

  #add(namespace: string): string {
    run(['ip', 'netns', 'add', namespace]);
    this.#namespaces.push(namespace);
    ip(namespace, 'link set lo up');
    return namespace;
  }
}

/** One machine behind one router. */
export class Home implements Place {
  readonly prefix: readonly string[];
  innerAddress = '';
  outerAddress = '';
  readonly #router: string;
  readonly #host: string;
  readonly #number: number;
  #moves = 0;

  constructor(router: string, host: string, number: number, nat: Nat) {
    this.prefix = within(host);
    this.#router = router;
    this.#host = host;
    this.#number = number;
    this.move();
    this.setNat(nat);
  }

  /** Gives the machine and its router new addresses, as when a laptop joins another network. Up to nine times. */
  move(): void {
    this.innerAddress = `192.168.${this.#number}.${10 + this.#moves}`;
    this.outerAddress = `203.0.113.${10 * this.#number + this.#moves++}`;
    const renumber = (namespace: string, device: string, address: string, gateway: string): void =>
      ip(
        namespace,
        `address flush dev ${device}`,
        `address add ${address}/24 dev ${device}`,
        `route add default via ${gateway}`,
      );
    renumber(this.#router, 'wan', this.outerAddress, HUB_ADDRESS);
    renumber(this.#host, 'eth0', this.innerAddress, `192.168.${this.#number}.1`);
  }

  /** `openPorts` are forwarded to the machine, for UDP. */
  setNat(nat: Nat, openPorts: readonly number[] = []): void {
    const forwarded = openPorts.map((port) => `iifname "wan" udp dport ${port} dnat to ${this.innerAddress}`);
    // Without the input rule, a probe that comes early takes the outer port that the machine inside is about to need.
    const rules = `
      flush ruleset
      table ip home {
        counter turn {}
        counter direct {}
        counter blocked {}
        chain translate {
          type nat hook postrouting priority srcnat
          oifname "wan" masquerade ${nat === 'symmetric' ? 'random' : ''}
        }
        chain open {
          type nat hook prerouting priority dstnat
          ${forwarded.join('; ')}
        }
        chain input {
          type filter hook input priority filter
          iifname "wan" ct state new drop
        }
        chain forward {
          type filter hook forward priority filter
          ${nat === 'udp-blocked' ? 'meta l4proto udp counter name blocked drop' : ''}
          iifname "wan" ct state new ct status & dnat == 0 drop
          oifname "wan" ip daddr ${TURN_ADDRESS} counter name turn
          oifname "wan" ip daddr 203.0.113.10-203.0.113.254 meta l4proto udp counter name direct
        }
      }`;
    run([...within(this.#router), 'nft', '-f', '-'], rules);
  }

  sentBytes(): SentBytes {
    const listing = run([...within(this.#router), 'nft', 'list', 'counters']);
    const bytesOf = (name: string): number =>
      Number(new RegExp(`counter ${name} {[^}]*bytes (\\d+)`).exec(listing)![1]);
    return { turn: bytesOf('turn'), direct: bytesOf('direct'), blocked: bytesOf('blocked') };
  }
}
