// A tournament's bracket, kept by brackets-manager in memory and stored as its JSON.
import type { BracketsManager, Database } from 'brackets-manager';
import type { Bout } from '../../../social/api/tournaments.js';
import type { TournamentRow } from '../database/tables.js';

const STAGE = 0;
const READY = 2;
const TYPES = {
  'single-elimination': 'single_elimination',
  'double-elimination': 'double_elimination',
  'round-robin': 'round_robin',
} as const;

export type BoutState = Omit<Bout, 'dueAtMs'>;

async function managerOf(data?: Database): Promise<BracketsManager> {
  const [{ BracketsManager }, { InMemoryDatabase }] = await Promise.all([
    import('brackets-manager'),
    import('brackets-memory-db'),
  ]);
  const storage = new InMemoryDatabase();
  if (data) storage.setData(data);
  return new BracketsManager(storage);
}

/** `accounts` are in order of seed. */
export async function drawBracket(format: TournamentRow['format'], accounts: readonly string[]): Promise<string> {
  const manager = await managerOf();
  const size = Math.max(format === 'double-elimination' ? 4 : 2, 2 ** Math.ceil(Math.log2(accounts.length)));
  const shape =
    format === 'round-robin'
      ? { seeding: [...accounts], settings: { groupCount: 1 } }
      : {
          seeding: Array.from({ length: size }, (_, seed) => accounts[seed] ?? null),
          settings: { seedOrdering: ['inner_outer' as const], grandFinal: 'double' as const },
        };
  await manager.create.stage({ tournamentId: 0, name: format, type: TYPES[format], ...shape });
  return JSON.stringify(await manager.export());
}

/** In order of round within each bracket. */
export function boutsIn(bracket: string): BoutState[] {
  const { stage, group, round, match, participant } = JSON.parse(bracket) as Database;
  const brackets =
    stage[STAGE]!.type === 'round_robin' ? (['group'] as const) : (['winners', 'losers', 'final'] as const);
  const bouts = match.map(({ id, group_id, round_id, status, opponent1, opponent2 }): BoutState => {
    const sides = [opponent1, opponent2];
    const players = sides.map((side) => participant.find((each) => each.id === side?.id)?.name ?? null);
    const isPlayed = sides.some((side) => side?.result);
    const stateIfPlayed = sides.some((side) => side?.forfeit) ? 'forfeited' : 'played';
    return {
      number: Number(id),
      bracket: brackets[group.find((each) => each.id === group_id)!.number - 1]!,
      round: round.find((each) => each.id === round_id)!.number,
      state: sides.includes(null)
        ? 'bye'
        : isPlayed
          ? stateIfPlayed
          : (status as number) === READY
            ? 'ready'
            : 'waiting',
      players,
      winner: players[sides.findIndex((side) => side?.result === 'win')] ?? null,
    };
  });
  // The library readies the second final in any case. It is played only if the first has evened the losses.
  const [first, second] = bouts.filter((bout) => bout.bracket === 'final');
  return first?.winner && first.winner === first.players[0] ? bouts.filter((bout) => bout !== second) : bouts;
}

/** Without a winner it is a draw, which only a round robin allows. */
export async function recordBout(
  bracket: string,
  number: number,
  winner: string | undefined,
  isForfeit: boolean,
): Promise<string> {
  const manager = await managerOf(JSON.parse(bracket) as Database);
  const { players } = boutsIn(bracket).find((bout) => bout.number === number)!;
  const [opponent1, opponent2] = players.map((player) => {
    if (winner === undefined) return { result: 'draw' as const };
    return player === winner ? { result: 'win' as const } : isForfeit ? { forfeit: true } : { result: 'loss' as const };
  });
  await manager.update.match({ id: number, opponent1, opponent2 });
  return JSON.stringify(await manager.export());
}

/** For a bracket with no bout left. In a round robin a win counts three, and a draw one. */
export async function ranksIn(bracket: string): Promise<{ name: string; rank: number }[]> {
  const data = JSON.parse(bracket) as Database;
  const { get } = await managerOf(data);
  if (data.stage[STAGE]!.type !== 'round_robin') return get.finalStandings(STAGE);
  return get.finalStandings(STAGE, { rankingFormula: ({ wins, draws }) => 3 * wins + draws });
}
