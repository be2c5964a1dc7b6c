import type { Diagnostic, Origin } from '../errors/errors.ts';
import type { Dict, Value } from '../values/value.ts';

export interface PlayInfo {
  /** Unique within a run, and the same for each batch of a `serial` play. */
  readonly id: number;
  /** Templated; the host pattern if the play has no name. */
  readonly name: string;
  readonly pattern: string;
  readonly strategy: string;
  /** The hosts of this batch. */
  readonly hosts: readonly string[];
  readonly checkMode: boolean;
  readonly origin: Origin | undefined;
}

export interface TaskInfo {
  /** Unique within a run. */
  readonly id: number;
  /** Templated, with the role in front: what the banner shows. */
  readonly name: string;
  /** As written. */
  readonly action: string;
  /** The full name, such as `ansible.builtin.debug`. */
  readonly resolvedAction: string;
  readonly role: string | undefined;
  /** As written, not templated. Empty under `no_log`. */
  readonly args: Dict;
  /** What follows `with_` in the task's loop. */
  readonly loopWith?: string;
  readonly handler: boolean;
  readonly checkMode: boolean;
  readonly noLog: boolean;
  readonly origin: Origin | undefined;
}

export type Status = 'ok' | 'changed' | 'skipped' | 'failed' | 'unreachable';

interface HostEvent {
  readonly task: TaskInfo;
  readonly host: string;
}

export interface Outcome extends HostEvent {
  readonly status: Status;
  /** What `register` would keep, censored under `no_log`. */
  readonly result: Dict;
  /** The host that ran it under `delegate_to`, and that host's address. */
  readonly delegate?: { readonly name: string; readonly address: string };
  /** The result is shown at any verbosity, as those of `debug` and `assert` are. */
  readonly verbose: boolean;
  /** The result is too long or too dull to be shown at `-v`, as that of fact gathering is. */
  readonly quiet?: boolean;
  readonly diffMode?: boolean;
  /** Why it failed, where the cause has a place in a file. */
  readonly error?: Diagnostic;
}

export type HostStats = Record<'ok' | 'changed' | 'unreachable' | 'failed' | 'skipped' | 'rescued' | 'ignored', number>;

/** Everything that a run reports. Secrets are already taken out. Text from hosts is raw: whoever shows it escapes it. */
export type RunEvent =
  | { readonly type: 'playbook-start'; readonly file: string; readonly plays: number }
  | { readonly type: 'play-start'; readonly play: PlayInfo }
  | { readonly type: 'no-hosts-matched' }
  | { readonly type: 'no-hosts-remaining' }
  /** Once for a task under `linear`, and once for each host under `free`. */
  | { readonly type: 'task-start'; readonly task: TaskInfo }
  | ({ readonly type: 'host-start' } & HostEvent)
  | ({ readonly type: 'item'; readonly label: Value } & Outcome)
  /** A task's end on one host. After a loop, `result` has `results`. */
  | ({ readonly type: 'result'; readonly loop: boolean; readonly ignored: boolean; readonly rescued: boolean } & Outcome)
  | ({ readonly type: 'retry'; readonly left: number } & Outcome)
  /** Comes before the item or result that it belongs to. Each dict has the keys of the SDK's `Diff`. */
  | ({ readonly type: 'diff'; readonly diffs: readonly Dict[] } & HostEvent)
  | ({ readonly type: 'async'; readonly state: 'poll' | 'ok' | 'failed'; readonly jobId: string; readonly result: Dict } & HostEvent)
  /** Output of a running command, under `live`. */
  | ({ readonly type: 'output'; readonly stream: 'stdout' | 'stderr'; readonly text: string } & HostEvent)
  /** `name` is a file's path or a role's name. */
  | { readonly type: 'include'; readonly task: TaskInfo; readonly name: string; readonly hosts: readonly string[]; readonly label?: Value }
  | { readonly type: 'notify'; readonly handler: TaskInfo; readonly host: string }
  /** `options` are the entry's other keys, such as `default` and `encrypt`. */
  | { readonly type: 'vars-prompt'; readonly name: string; readonly prompt: string; readonly private: boolean; readonly options?: Dict }
  /** A line for the operator, shown from this verbosity up. */
  | { readonly type: 'message'; readonly text: string; readonly verbosity: number; readonly host?: string }
  | { readonly type: 'warning' | 'deprecation' | 'error'; readonly diagnostic: Diagnostic }
  /** The end of a playbook. `custom` is what `set_stats` kept, by host name or `_run`. */
  | {
      readonly type: 'stats';
      readonly hosts: ReadonlyMap<string, HostStats>;
      readonly custom: ReadonlyMap<string, Dict>;
      /** The `_run` entry as data for the next job of a workflow. It is not masked, so it is not for showing. */
      readonly artifacts?: Dict;
    };
