// A learned model as a JSON document.
import { PlaymeshError, show } from '../../base/errors.js';
import { type Network, sizesOf } from './network.js';
import { type Case, CASES, MAX_INPUTS, shapeOf } from './situation.js';

const FORMAT = 'playmesh-motion';
// It fixes the networks' shapes, their features and the meaning of their outputs.
const VERSION = 1;
// More would double the file and change no prediction that anyone could see.
const DIGITS = 4;
// With bounded features, no sum of such weights can overflow.
const MAX_WEIGHT = 1e15;

export interface Learned {
  readonly inputs: readonly string[];
  /** Movement in which nothing was hit trains no collision network. */
  readonly networks: Readonly<Partial<Record<Case, Network>>>;
}

export function writeModel({ inputs, networks }: Learned): string {
  const document = { format: FORMAT, version: VERSION, inputs, networks };
  return JSON.stringify(document, (_, value: unknown) =>
    value instanceof Float64Array ? Array.from(value, (weight) => Number(weight.toPrecision(DIGITS))) : value,
  );
}

export function readModel(file: unknown): Learned {
  const { format, version, inputs, networks } = fieldsOf(typeof file === 'string' ? parse(file) : file);
  if (format !== FORMAT) throw damaged('it is some other kind of data');
  if (typeof version === 'number' && version > VERSION) {
    const message = `This motion model has version ${version}, and this playmesh reads ${VERSION}. Update playmesh.`;
    throw new PlaymeshError('newer-format', message);
  }
  if (version !== VERSION) throw damaged(`its version is ${show(version)}`);
  if (!areInputs(inputs)) throw damaged(`its inputs are not up to ${MAX_INPUTS} different names`);

  const read: Partial<Record<Case, Network>> = {};
  for (const which of CASES) {
    const parts = fieldsOf(networks)[which];
    if (parts !== undefined || which !== 'collision') read[which] = readNetwork(which, fieldsOf(parts), inputs);
  }
  return { inputs: [...inputs], networks: read };
}

export function areInputs(inputs: unknown): inputs is string[] {
  if (!Array.isArray(inputs) || inputs.length > MAX_INPUTS) return false;
  return inputs.every((name) => typeof name === 'string' && name !== '') && new Set(inputs).size === inputs.length;
}

function readNetwork(which: Case, parts: Record<string, unknown>, inputs: readonly string[]): Network {
  const entries = Object.entries(sizesOf(shapeOf(which, inputs))).map(([name, size]) => {
    const weights = parts[name];
    const isWeight = (weight: unknown): boolean => typeof weight === 'number' && Math.abs(weight) <= MAX_WEIGHT;
    if (Array.isArray(weights) && weights.length === size && weights.every(isWeight)) {
      return [name, Float64Array.from(weights)];
    }
    throw damaged(`networks.${which}.${name} is not a list of ${size} numbers`);
  });
  return Object.fromEntries(entries) as Network;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    throw damaged('it is not JSON');
  }
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return Object(value) as Record<string, unknown>;
}

function damaged(reason: string): PlaymeshError {
  const remedy = 'Pass the content of a file that `playmesh train` wrote, as text or parsed.';
  return new PlaymeshError('bad-file', `This is not a motion model: ${reason}. ${remedy}`);
}
