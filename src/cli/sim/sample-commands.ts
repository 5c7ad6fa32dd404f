// The commands that simulated players send. Unlike inputs they have no schema, so the user gives samples.
import { InvalidArgumentError } from 'commander';
import { checkOption } from '../../base/check.js';
import { PlaymeshError } from '../../base/errors.js';
import type { Random } from '../../base/random.js';
import { commandData } from '../../sync/command-data.js';
import { parseJsonLike } from '../flags.js';

const EXAMPLE = `'[{"name":"build","data":{"x":3}},{"name":"pass"}]'`;
const COMMANDS_PER_SECOND = 1;

export interface SampleCommand {
  readonly name: string;
  readonly data?: unknown;
}

export function parseSamples(text: string): SampleCommand[] {
  const samples = parseJsonLike(EXAMPLE, text);
  if (!Array.isArray(samples) || samples.length === 0)
    throw new InvalidArgumentError(`Give a list, such as ${EXAMPLE}.`);
  try {
    for (const sample of samples as SampleCommand[]) {
      checkOption.object('A command', sample, ['name', 'data']);
      commandData(sample.name, sample.data);
    }
  } catch (error) {
    throw error instanceof PlaymeshError ? new InvalidArgumentError(error.message) : error;
  }
  return samples as SampleCommand[];
}

/** What one player sends within a short stretch of `ms`, which is mostly nothing. */
export function drawCommand(samples: readonly SampleCommand[], ms: number, random: Random): SampleCommand | undefined {
  if (samples.length === 0 || random.between(0, 1000) >= ms * COMMANDS_PER_SECOND) return undefined;
  return samples[random.below(samples.length)];
}
