import type { Identity } from 'tsible/sdk';
import type { Probe, Survey } from './survey.ts';

/** Facts by their names without `ansible_`. */
export type Facts = Record<string, unknown>;

export interface Settings {
  readonly factPath: string;
  /** Seconds to wait for each network file system. */
  readonly timeout: number;
  /** The Python that the inventory names, if it names one. */
  readonly python: string | undefined;
}

export interface Evidence {
  readonly seen: Survey;
  readonly identity: Identity;
  readonly environment: ReadonlyMap<string, string>;
  /** What the collectors before this one found. */
  readonly known: Readonly<Facts>;
  readonly warn: (message: string) => void;
}

/** One of the subsets that `gather_subset` can name. */
export interface Collector {
  readonly name: string;
  /** Other names that select it. */
  readonly aliases?: readonly string[];
  /** Part of `min`. */
  readonly minimal?: boolean;
  readonly needs?: readonly Collector[];
  /** `ansible_` unless given. */
  readonly prefix?: string;
  readonly probes?: readonly (Probe | ((settings: Settings) => Probe))[];
  collect(evidence: Evidence): Facts;
}
