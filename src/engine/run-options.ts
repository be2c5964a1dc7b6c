import type { Config } from '../config/config.ts';
import type { ConnectionOptions } from '../host/connections.ts';
import type { PlaybookSource } from '../playbook/read-playbook.ts';
import type { Definition } from '../plugins/registry.ts';
import type { PromptRequest } from '../sdk/module.ts';
import type { VaultSecret } from '../vault/vault.ts';
import type { RunEvent } from './events.ts';
import type { Observer } from './observer.ts';

export interface RunOptions {
  readonly playbooks: readonly PlaybookSource[];
  /** By default, read from the working directory and the environment. */
  readonly config?: Config;
  /** Plugins made in memory, which win over all others. */
  readonly plugins?: readonly Definition[];
  /** As given to `-i`. */
  readonly inventory?: readonly string[];
  readonly limit?: string;
  /** Texts as given to `-e`, or objects. The strings of an object are never templates. */
  readonly extraVars?: readonly (string | object)[];
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly startAtTask?: string;
  readonly step?: boolean;
  readonly forceHandlers?: boolean;
  readonly flushCache?: boolean;
  readonly verbosity?: number;
  /** Stands for the playbook's folder where the plays were made in memory. */
  readonly playbookDirectory?: string;
  readonly vaultSecrets?: readonly VaultSecret[];
  readonly connection?: ConnectionOptions;
  /** Asks the operator. It gives nothing where nobody can answer. */
  readonly prompt?: (request: PromptRequest) => Promise<string | undefined>;
  readonly onEvent?: (event: RunEvent) => void;
  readonly observer?: Observer;
  /** Stops the commands on the hosts and ends the run. */
  readonly signal?: AbortSignal;
  /** Report the output of commands as they run. */
  readonly live?: boolean;
}
