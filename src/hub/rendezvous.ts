// All that brings peers together, and so must exist once however many hubs there are: codes, rooms, contacts and queues.
import type { Drops } from '../base/drops.js';
import type { HubEnv } from '../base/env.js';
import type { Message, ToHub } from '../wire/hub-protocol.js';
import type { HubServices } from '../wire/hub-service.js';
import { Codes, type StartedMatch } from './codes.js';
import { Contacts } from './contacts.js';
import { Directory } from './directory.js';
import type { Applicant } from './group.js';
import { NoticeBoards } from './notice-boards.js';
import { Services } from './services.js';
import type { Session } from './session.js';

export type Errand = Exclude<ToHub, Message<ToHub, 'hello' | 'worked' | 'relay' | 'prod' | 'ice'>>;

/** A `Rendezvous`, here or on another hub. */
export interface MeetingPlace {
  /** How many codes and networks it holds in this process. */
  readonly size: number;
  /** Only the leader of a cluster knows. */
  waitingUnder(code: string): readonly Applicant[];
  receive(session: Session, message: Errand): void;
  disconnected(session: Session): void;
  close(): void;
}

export interface RendezvousParts {
  readonly env: HubEnv;
  readonly drops: Drops;
  readonly serverKey: string | undefined;
  readonly services: HubServices;
  readonly started: ((match: StartedMatch) => void) | undefined;
}

export class Rendezvous implements MeetingPlace {
  readonly #codes: Codes;
  readonly #directory: Directory;
  readonly #contacts: Contacts;
  readonly #boards: NoticeBoards;
  readonly #services: Services;

  constructor({ env, drops, serverKey, services, started }: RendezvousParts) {
    this.#codes = new Codes(env, started);
    this.#directory = new Directory(env, serverKey);
    this.#contacts = new Contacts(env);
    this.#boards = new NoticeBoards(env);
    this.#services = new Services(env, drops, services);
  }

  get size(): number {
    return this.#codes.size + this.#directory.size + this.#contacts.size;
  }

  waitingUnder(code: string): readonly Applicant[] {
    return this.#codes.waitingUnder(code);
  }

  receive(session: Session, message: Errand): void {
    switch (message.type) {
      case 'pong':
        this.#directory.heard(session);
        return this.#codes.answered(session, message.token);
      case 'join':
        return this.#codes.join(session, message);
      case 'release':
        return this.#codes.release(session, message.request, message.ended);
      case 'list':
        return this.#directory.list(session, message);
      case 'serve':
        return this.#directory.serve(session, message);
      case 'decline':
        return this.#directory.decline(session, message);
      case 'unlist':
        return this.#directory.unlist(session, message.request, message.lingers);
      case 'seek':
        return this.#directory.seek(session, message);
      case 'meet':
        return this.#contacts.meet(session, message);
      case 'part':
        return this.#contacts.part(session, message.name);
      case 'pin':
        return this.#boards.pin(session, message);
      case 'unpin':
        return this.#boards.unpin(session, message.board);
      case 'browse':
        return this.#boards.browse(session, message);
      case 'service':
        return this.#services.receive(session, message);
    }
  }

  disconnected(session: Session): void {
    this.#services.disconnected(session);
    this.#codes.disconnected(session);
    this.#directory.disconnected(session);
    this.#contacts.disconnected(session);
    this.#boards.disconnected(session);
  }

  close(): void {
    this.#directory.close();
    this.#services.close();
  }
}
