import type { Config } from '../config/config.ts';
import type { Diagnostic } from '../errors/errors.ts';
import type { Loader } from '../loader/loader.ts';
import type { Value } from '../values/value.ts';
import type { Inherited, PlayHead, RoleLocation, Roster } from './model.ts';

/** What reading a playbook has to know of plugins and collections. */
export interface Catalog {
  /** Makes the plugins beside a playbook, or in a role, available. */
  addDirectory(path: string, kind: 'playbook' | 'role'): void;
  hasModule(name: string, collections: readonly string[]): boolean;
  /** Whether the module takes a command line, in which `a=b` is no option. */
  takesCommandLine(name: string, collections: readonly string[]): boolean;
  /** Why there is no such module: a sentence or two, with the nearest name. */
  explainMissingModule(name: string, collections: readonly string[]): string;
  /** Refuses a key of `module_defaults` that names no module or group. */
  checkDefaultsKey(key: string): void;
  hasLookup(name: string): boolean;
  findCollectionRole(name: string, collections: readonly string[]): RoleLocation | undefined;
  findCollectionPlaybook(name: string): string | undefined;
  /** The collection that a file lies in. */
  collectionOf(path: string): string | undefined;
}

/** The services with which playbooks are read. */
export interface Reader {
  readonly config: Config;
  readonly loader: Loader;
  readonly catalog: Catalog;
  nextId(): number;
  warn(diagnostic: Diagnostic): void;
  /** Evaluates with the variables that are known without a host. */
  resolve(value: Value, place: Partial<PlayPlace> & { readonly directory: string }, inherited: Inherited): Value;
  /** Takes the error of one play, role or task so that reading can go on. Without it the first error is thrown. */
  readonly recover?: (error: unknown) => void;
}

export interface PlayPlace {
  readonly play: PlayHead;
  readonly directory: string;
  readonly roster: Roster;
}

/** A reader at work on one play. */
export interface PlayReader extends PlayPlace {
  readonly reader: Reader;
}

/** Reads each entry of a list, leaving out those whose error the reader recovers from. */
export function readEach<T>(reader: Reader, entries: readonly Value[], read: (entry: Value, index: number) => readonly T[]): T[] {
  return entries.flatMap((entry, index) => {
    try {
      return read(entry, index);
    } catch (error) {
      if (!reader.recover) throw error;
      reader.recover(error);
      return [];
    }
  });
}
