// From a recording to a file. A seal covers the whole chain before it, so only a few are checked and written.
import type { Ed25519 } from '../../base/env.js';
import { PlaymeshError, show } from '../../base/errors.js';
import { fromHex } from '../../base/hex.js';
import { MAX_SEATS } from '../limits.js';
import { StagedPlay } from '../staged-play.js';
import type { Stint } from '../stint.js';
import { type Author, authorOf, CHAIN_START, extend, linkDigest, linkOf, type Seal, statementOf } from './chain.js';
import { Overviews } from './endorsement.js';
import { writeReplay } from './file.js';
import type { Block, Endorsement } from './parts.js';
import { type Draft, Recorder } from './recorder.js';
import { walk } from './walk.js';

/** Half a minute: at most that much of a file that is cut short loses its signatures, and a proof stays small. */
const LINKS_PER_SEAL = 15;

/** A stretch of one stint's chain in which each link continues the last. */
interface Run {
  readonly author: Author;
  readonly firstBlock: Block;
  readonly previous: string;
  head: string;
  readonly offers: { readonly seal: Seal; readonly block: Block; readonly head: string }[];
}

export async function saveRecording(match: unknown): Promise<Uint8Array> {
  if (!(match instanceof StagedPlay)) {
    throw new PlaymeshError('bad-option', `saveReplay needs a match, but it was given ${show(match)}.`);
  }
  const recorder = match.stage.witness;
  if (!(recorder instanceof Recorder)) {
    throw new PlaymeshError('not-recorded', 'This match is not recorded. Its creator must pass `record: true`.');
  }
  await recorder.settled;
  const draft = recorder.draft();
  if (draft === undefined) {
    throw new PlaymeshError('too-large', 'The state was too large to start a replay from. Keep less in it.');
  }
  const { ed25519 } = recorder;
  const { file } = draft;
  if (ed25519 === undefined) return writeReplay(file);
  const overviews = new Overviews();
  for (const run of runsOf(draft, overviews)) await addSeals(draft, run, ed25519);
  const chains = file.blocks.flatMap((block) => block.chains);
  const playerOf = ({ id }: Stint): string | undefined => chains.findLast(({ stint }) => stint === id)?.player;
  const endorsements: Endorsement[] = [];
  for (const each of file.endorsements) {
    if (endorsements.length < MAX_SEATS && (await overviews.holds(file.charter, each, playerOf, ed25519)))
      endorsements.push(each);
  }
  return writeReplay({ ...file, endorsements });
}

function runsOf(draft: Draft, overviews: Overviews): Run[] {
  const runs: Run[] = [];
  const latest = new Map<Stint, Run>();
  const players = new Map<Stint, string>();
  for (const step of walk(draft.file)) {
    const { block, spans } = step;
    overviews.add(step);
    for (const { stint, from, to } of spans) {
      const offered = draft.sealsAt(stint.id, from).filter((seal) => seal.to > from && seal.to <= to);
      // A stint has one key: the first that was shown for it.
      if (offered[0] && !players.has(stint)) players.set(stint, offered[0].player);
      const [seal] = offered.filter(({ player }) => player === players.get(stint)).sort((a, b) => b.to - a.to);
      let run = latest.get(stint);
      const previous = seal?.previous ?? run?.head ?? CHAIN_START;
      if (previous !== run?.head) {
        run = { author: authorOf(stint), firstBlock: block, previous, head: previous, offers: [] };
        runs.push(run);
        latest.set(stint, run);
      }
      run.head = extend(previous, linkDigest(linkOf(stint, from, seal?.to ?? to)));
      if (seal) run.offers.push({ seal, block, head: run.head });
    }
  }
  return runs;
}

/** A seal that does not hold is left out, so that a player who sends one cannot spoil the others' files. */
async function addSeals({ file: { charter } }: Draft, run: Run, ed25519: Ed25519): Promise<void> {
  const { author, firstBlock, previous, offers } = run;
  let sealedPeriod: number | undefined;
  for (const { seal, block, head } of offers.reverse()) {
    const period = Math.ceil(seal.to / (LINKS_PER_SEAL * charter.linkTicks));
    if (period === sealedPeriod) continue;
    const { stint, player, signature } = seal;
    if (!(await ed25519.verify(fromHex(player), statementOf(charter, author, head), fromHex(signature)))) continue;
    if (sealedPeriod === undefined) firstBlock.chains = [...firstBlock.chains, { stint, player, previous }];
    block.seals = [...block.seals, seal];
    sealedPeriod = period;
  }
}
