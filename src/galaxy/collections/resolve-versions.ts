import { TsibleError } from '../../errors/errors.ts';
import { satisfies } from '../versions.ts';
import type { Description } from './manifest.ts';

export interface Demand {
  readonly name: string;
  readonly range: string;
  /** The collection that depends on it; nothing if the user asked for it. */
  readonly by?: string;
}

export interface Candidate extends Description {
  /** Missing if it is installed already. */
  install?(destination: string): Promise<void> | void;
}

export interface Catalog {
  /** The versions that meet these demands, best first. Lazy, since each may cost a request. */
  candidates(name: string, demands: readonly Demand[]): AsyncIterable<Candidate>;
  demandsOf(candidate: Candidate): Promise<Demand[]>;
}

const MOST_TRIES = 20_000;

/** A failed search, with the collections whose chosen versions led to it. */
interface DeadEnd {
  readonly culprits: Set<string>;
  readonly conflict: readonly Demand[];
}

/** Picks one version of each collection so that every range is met, going back to an older one where the best leads nowhere. */
export async function resolveVersions(wanted: readonly Demand[], catalog: Catalog): Promise<Candidate[]> {
  let tries = 0;

  async function search(chosen: ReadonlyMap<string, Candidate>, demands: readonly Demand[]): Promise<Candidate[] | DeadEnd> {
    const on = (name: string) => demands.filter((demand) => demand.name === name);
    const deadEnd = (name: string): DeadEnd => ({
      culprits: new Set([name, ...on(name).flatMap(({ by }) => by ?? [])]),
      conflict: on(name),
    });
    const broken = demands.find(({ name, range }) => !satisfies(chosen.get(name)?.version ?? '*', range));
    if (broken) return deadEnd(broken.name);
    const name = demands.find((demand) => !chosen.has(demand.name))?.name;
    if (name === undefined) return [...chosen.values()];

    const { culprits } = deadEnd(name);
    let conflict: readonly Demand[] | undefined;
    for await (const candidate of catalog.candidates(name, on(name))) {
      if (++tries > MOST_TRIES) throw new TsibleError(`No set of versions was found in ${MOST_TRIES} tries. Narrow the ranges.`);
      const outcome = await search(new Map(chosen).set(name, candidate), [...demands, ...(await catalog.demandsOf(candidate))]);
      // Another version of this collection cannot mend a conflict that it has no part in.
      if (Array.isArray(outcome) || !outcome.culprits.has(name)) return outcome;
      for (const culprit of outcome.culprits) culprits.add(culprit);
      conflict ??= outcome.conflict;
    }
    return { culprits, conflict: conflict ?? on(name) };
  }

  const outcome = await search(new Map(), wanted);
  if (Array.isArray(outcome)) return outcome;
  const lines = outcome.conflict.map(({ name, range, by }) => `* ${name}:${range} (${by ? `dependency of ${by}` : 'direct request'})`);
  throw new TsibleError(`No available version meets these requirements:\n${lines.join('\n')}`, {
    help: 'A pre-release is chosen only with --pre, or when it is asked for by its exact version.',
  });
}
