// `playmesh doctor`
import { Command } from 'commander';
import { describeDiagnosis, diagnose } from '../entry/doctor-node.js';

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('try the hub, UDP, STUN and TURN from this machine, and say what is wrong and what to do')
    .argument('[hub]', "the hub's address (default: a hub on this machine)")
    .option('--json', 'print the findings as JSON')
    .action(async (hub: string | undefined, { json }: { json?: true }) => {
      const diagnosis = await diagnose(hub);
      console.log(json ? JSON.stringify(diagnosis, undefined, 2) : describeDiagnosis(diagnosis));
      if (!diagnosis.healthy) process.exitCode = 1;
    });
}
