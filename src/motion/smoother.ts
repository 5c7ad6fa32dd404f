// Where to draw things: between two ticks, and with the jump of a correction blended away.
//
// A correction shows as a change to a tick that was already seen. That change is kept as an offset, which fades. Motion
// itself is never filtered, so whatever was predicted rightly is drawn with no lag.
import { checkOption } from '../base/check.js';
import { math } from '../game/math/index.js';

export interface SmootherOptions<Field extends string> {
  /** The coordinates, such as ['x', 'y']. */
  fields: readonly Field[];
  /** Fields in radians, which go the short way round. */
  angles?: readonly Field[];
  /** A correction, or a move in one tick, that is longer than this is a teleport and is shown at once. */
  snapDistance: number;
  /** The time in which half of a correction fades. Default 50. */
  halfLifeMs?: number;
}

type Pose<Field extends string> = Readonly<Record<Field, number>>;

/** One field of one entity, as of the last frame that placed it. */
interface Axis<Field> {
  readonly field: Field;
  readonly isAngle: boolean;
  value: number;
  /** The change from the tick before. */
  velocity: number;
  offset: number;
}

interface Entity<Field extends string> {
  readonly axes: readonly Axis<Field>[];
  readonly drawn: Record<Field, number>;
  frame: number;
}

// Three ticks at 60 Hz: slow enough to read as motion, and nine tenths gone in a sixth of a second.
const DEFAULT_HALF_LIFE_MS = 50;
// After a longer gap between frames, the picture has jumped anyway.
const MAX_TICKS_PER_FRAME = 8;
const TURN = 2 * Math.PI;

/** Says where to draw things: between two ticks, and with the jump of a correction blended away. */
export class Smoother<Field extends string> {
  readonly #fields: readonly { field: Field; isAngle: boolean }[];
  readonly #snapDistance: number;
  readonly #halfLifeMs: number;
  readonly #entities = new Map<unknown, Entity<Field>>();
  #frame = 0;
  #ticks = 0;
  #newTicks = 0;
  #alpha = 1;
  #fade = 1;

  constructor(options: SmootherOptions<Field>) {
    checkOption.object('The options of Smoother', options, ['fields', 'angles', 'snapDistance', 'halfLifeMs']);
    const { fields, angles = [], snapDistance, halfLifeMs = DEFAULT_HALF_LIFE_MS } = options;
    checkOption.that(Array.isArray(fields), 'fields', "an array, such as ['x', 'y']", fields);
    checkOption.that(Array.isArray(angles), 'angles', "an array, such as ['heading']", angles);
    checkOption.number('snapDistance', snapDistance, 0, Infinity);
    checkOption.number('halfLifeMs', halfLifeMs, 1, 60_000);
    this.#fields = [...new Set([...fields, ...angles])].map((field) => ({ field, isAngle: angles.includes(field) }));
    this.#snapDistance = snapDistance;
    this.#halfLifeMs = halfLifeMs;
  }

  /** Call it once before each frame's `place` calls. It forgets whatever the last frame did not place. */
  beginFrame({ ticks, alpha }: { readonly ticks: number; readonly alpha: number }, elapsedMs: number): void {
    for (const [id, { frame }] of this.#entities) if (frame !== this.#frame) this.#entities.delete(id);
    this.#frame++;
    this.#newTicks = ticks - this.#ticks;
    if (this.#newTicks < 0 || this.#newTicks > MAX_TICKS_PER_FRAME) this.#entities.clear();
    this.#ticks = ticks;
    this.#alpha = alpha;
    this.#fade = elapsedMs > 0 ? math.pow(0.5, elapsedMs / this.#halfLifeMs) : 1;
  }

  /**
   * Where to draw the entity `id`, given its fields in `match.previous` and `match.state`. `previous` is undefined if it
   * has just appeared. The result is overwritten in the next frame.
   */
  place(id: unknown, previous: Pose<Field> | undefined, current: Pose<Field>): Pose<Field> {
    const known = this.#entities.get(id);
    if (known?.frame === this.#frame) return known.drawn;
    const entity = known ?? this.#add(id);
    entity.frame = this.#frame;

    let stepSquared = 0;
    let offsetSquared = 0;
    for (const axis of entity.axes) {
      const value = current[axis.field];
      const velocity = previous === undefined ? 0 : shortest(axis, value - previous[axis.field]);
      const offset = known && previous ? axis.offset * this.#fade + this.#correction(axis, value, velocity) : 0;
      axis.value = value;
      axis.velocity = velocity;
      axis.offset = Number.isFinite(offset) ? shortest(axis, offset) : 0;
      if (axis.isAngle) continue;
      stepSquared += velocity * velocity;
      offsetSquared += axis.offset * axis.offset;
    }

    const teleported = !(Math.sqrt(stepSquared) <= this.#snapDistance);
    const snaps = teleported || Math.sqrt(offsetSquared) > this.#snapDistance;
    for (const axis of entity.axes) {
      if (teleported) axis.velocity = 0;
      if (snaps) axis.offset = 0;
      entity.drawn[axis.field] = axis.value - (1 - this.#alpha) * axis.velocity + axis.offset;
    }
    return entity.drawn;
  }

  /** Where the last frame's timeline had the entity, less where this one has it at the same moment. */
  #correction(axis: Axis<Field>, value: number, velocity: number): number {
    if (this.#newTicks === 0) {
      return shortest(axis, axis.value - value) - (1 - this.#alpha) * (axis.velocity - velocity);
    }
    // A slow display misses ticks. In those, any speed between the last one seen and the present one counts as motion.
    const unseenTicks = this.#newTicks - 1;
    const likely = (unseenTicks * (axis.velocity + velocity)) / 2;
    const leeway = (unseenTicks * Math.abs(axis.velocity - velocity)) / 2;
    const surprise = shortest(axis, axis.value + likely - (value - velocity));
    return Math.sign(surprise) * Math.max(0, Math.abs(surprise) - leeway);
  }

  #add(id: unknown): Entity<Field> {
    const axes = this.#fields.map((field) => ({ ...field, value: 0, velocity: 0, offset: 0 }));
    const entity = { axes, drawn: {} as Record<Field, number>, frame: this.#frame };
    this.#entities.set(id, entity);
    return entity;
  }
}

function shortest({ isAngle }: Axis<unknown>, change: number): number {
  return isAngle ? change - TURN * Math.round(change / TURN) : change;
}
