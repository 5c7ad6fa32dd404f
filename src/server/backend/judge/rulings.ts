// The rules by which a ranked match is decided, from its players' reports and from what their replays show.
import { denseRanks, type Outcome } from '../../../social/outcome.js';
import type { Incident } from '../database/tables.js';

export interface Witness {
  /** An outcome as JSON, "null" from one who left, and null from one who said nothing. */
  readonly report: string | null;
  /** It did not answer the hub while play stood still. */
  readonly wasCutOff?: boolean;
}

/** What the game computes from a replay whose signatures hold, and which is of this match and these players. */
export interface Finding {
  readonly outcome: Outcome;
  /** All who stayed to the end have signed all of it. */
  readonly isSignedByAll: boolean;
  readonly hasGone: readonly boolean[];
}

export interface Findings {
  /** Of each seat's replay; undefined where there was none, or none that holds. */
  readonly bySeat: readonly (Finding | undefined)[];
  /** Whether that seat signed different inputs for different players. */
  readonly hasCheated: readonly boolean[];
}

export interface Ruling {
  readonly state: 'agreed' | 'judged' | 'void';
  readonly outcome: Outcome | undefined;
  readonly faults: readonly (Incident | undefined)[];
}

const hasLeft = ({ report }: Witness): boolean => report === 'null';
const hasClaim = (witness: Witness): boolean => witness.report !== null && !hasLeft(witness);
const wordOf = ({ places, teams }: Outcome): string => JSON.stringify({ places, teams });

/** Undefined unless all have reported, and all who stayed say the same. */
export function agreementIn(witnesses: readonly Witness[]): Ruling | undefined {
  const words = new Set(witnesses.filter(hasClaim).map(({ report }) => report!));
  if (witnesses.some(({ report }) => report === null) || words.size > 1) return undefined;
  const [word] = words;
  const faults = witnesses.map((witness) => (word !== undefined && hasLeft(witness) ? 'abandoned' : undefined));
  return word === undefined
    ? { state: 'void', outcome: undefined, faults }
    : { state: 'agreed', outcome: JSON.parse(word) as Outcome, faults };
}

/** For a game that the hub cannot run: a claim stands if nobody contests it. */
export function ruleOnWords(witnesses: readonly Witness[]): Ruling {
  const outcomes = witnesses.map((witness) =>
    hasClaim(witness) ? (JSON.parse(witness.report!) as Outcome) : undefined,
  );
  const outcome = uncontested(witnesses, outcomes);
  if (!outcome) return undecided(outcomes);
  return {
    state: 'agreed',
    outcome,
    faults: witnesses.map((witness) => (hasClaim(witness) && !witness.wasCutOff ? undefined : 'abandoned')),
  };
}

export function ruleOnReplays(witnesses: readonly Witness[], { bySeat, hasCheated }: Findings): Ruling {
  if (hasCheated.includes(true)) {
    // What was played is in doubt, so all that stands is that the cheaters come last.
    const outcome = { places: denseRanks(hasCheated.map((has) => [Number(has)])), teams: [...hasCheated.keys()] };
    return { state: 'judged', outcome, faults: hasCheated.map((has) => (has ? 'cheated' : undefined)) };
  }
  const signedByAll = bySeat.find((finding) => finding?.isSignedByAll);
  const outcomes = bySeat.map((finding) => finding?.outcome);
  const outcome = signedByAll?.outcome ?? uncontested(witnesses, outcomes);
  if (!outcome) return undecided(outcomes);
  const { hasGone } = signedByAll ?? bySeat[outcomes.indexOf(outcome)]!;
  const faults = witnesses.map((witness, seat): Incident | undefined => {
    if (hasGone[seat]) return 'abandoned';
    // Only what a player has signed shows that they knew better.
    return signedByAll && hasClaim(witness) && witness.report !== wordOf(outcome) ? 'lied' : undefined;
  });
  return { state: 'judged', outcome, faults };
}

/** After a split, each side saw the other drop out. The side that the hub could still reach is believed. */
function uncontested(witnesses: readonly Witness[], outcomes: readonly (Outcome | undefined)[]): Outcome | undefined {
  for (const believed of [outcomes, outcomes.filter((_, seat) => !witnesses[seat]!.wasCutOff)]) {
    const given = believed.flatMap((outcome) => outcome ?? []);
    if (new Set(given.map(wordOf)).size === 1) return given[0];
  }
  return undefined;
}

/** Nobody can say who is to blame, but whoever is often part of this comes to stand out. */
function undecided(outcomes: readonly (Outcome | undefined)[]): Ruling {
  return { state: 'void', outcome: undefined, faults: outcomes.map((outcome) => outcome && 'split') };
}
