// Reading a replay's log without its game: the header has the input schema, and the log itself says who sits where.
import { InputSchema } from '../../game/input.js';
import { t } from '../../game/t.js';
import type { Scalars } from '../../game/types.js';
import { FIRST_BUCKETS, Log, type LogRecord } from '../log.js';
import { newStint, type Stint } from '../stint.js';
import { absorbExcerpt } from '../tail.js';
import type { Charter } from './chain.js';
import { seatCountOf, senseless } from './file.js';
import { altered } from './frames.js';
import type { Block, Header, ReplayFile } from './parts.js';

const FIXED_TYPES = ['bool', 'u8', 'u16', 'u32', 'i8', 'i16', 'i32', 'f32', 'f64'] as const;

/** The ticks that one stint played in one block. */
export interface Span {
  readonly stint: Stint;
  readonly from: number;
  readonly to: number;
}

/** The log holds this block's ticks only until the next is asked for. */
export interface Step {
  readonly block: Block;
  readonly log: Log;
  readonly spans: readonly Span[];
}

export function* walk(file: ReplayFile): Generator<Step> {
  const record = firstRecordOf(file);
  const log = new Log(schemaOf(file.charter), { ...file.premise, seatCount: seatCountOf(file.charter) }, record);
  let ticks = record.tick;
  for (const block of file.blocks) {
    if (!absorbExcerpt(log, block, ticks)) throw senseless(ticks);
    const spans = log.stints
      .map((stint) => ({ stint, from: Math.max(ticks, stint.startTick), to: Math.min(block.to, stint.endTick) }))
      .filter(({ from, to }) => from < to);
    if (spans.some(({ stint, to }) => stint.complete < to)) throw senseless(ticks);
    yield { block, log, spans };
    log.forget((ticks = block.to));
  }
}

export function firstRecordOf({ start }: Header): LogRecord {
  if (start.type === 'keyframe') return start.keyframe.log;
  const stints = start.founders.map((founder, id) => newStint({ id, ...founder }, founder.seats));
  return { tick: 0, stints, buckets: FIRST_BUCKETS };
}

export function schemaOf({ fields }: Charter): InputSchema {
  const types = fields.map(({ name, label }) => [name, typeOf(label)] as const);
  const schema = types.every(([, type]) => type) ? new InputSchema(Object.fromEntries(types) as Scalars) : undefined;
  const isFaithful = fields.every(
    ({ name, label }, field) => schema?.names[field] === name && schema.types[field]!.label === label,
  );
  if (schema === undefined || !isFaithful) throw altered('its input schema makes no sense');
  return schema;
}

function typeOf(label: string): Scalars[string] | undefined {
  const [kind, ...parameters] = label.split(/[(,)]/);
  const [first = NaN, second = NaN, third = NaN] = parameters.map(Number);
  try {
    if (kind === 'int') return t.int(first, second);
    if (kind === 'real') return t.real(first, second, third);
    if (kind === 'angle') return t.angle(first);
  } catch {
    return undefined;
  }
  const fixed = FIXED_TYPES.find((name) => name === label);
  return fixed && t[fixed];
}
