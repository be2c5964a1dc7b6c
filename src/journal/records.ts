// What a journal holds, in version 1 of its format.
import type { Encoded } from './values.ts';

/** What chooses a run's tasks and hosts. A run goes on only with the same. */
export type Invocation = Readonly<Record<string, string>>;

/** Says which task a record is of. */
export interface TaskMark {
  readonly title: string;
  /** From the playbook's folder. */
  readonly file: string;
  readonly line?: number;
  /** Changes when the task or what it inherits is edited. */
  readonly digest: string;
  readonly role?: 'gathering' | 'include';
}

export interface KeptExecution {
  readonly result: Encoded;
  readonly effects?: readonly { kind: string; values: Encoded; gathered?: boolean; perHost?: boolean; aggregate?: boolean }[];
  readonly inventory?: readonly (
    | { address: string; groups: readonly string[]; variables: Encoded }
    | { group: string; parents: readonly string[] }
  )[];
  readonly include?: { readonly args: Encoded; readonly vars?: Encoded; readonly authored?: boolean };
  readonly label?: Encoded;
  readonly notify?: readonly string[];
  readonly delegate?: { readonly name: string; readonly address: string };
  readonly delegateFacts?: boolean;
  readonly ignoreErrors?: boolean;
  readonly ignoreUnreachable?: boolean;
  readonly noLog?: boolean;
}

export interface TaskRecord {
  readonly type: 'task';
  readonly host: string;
  readonly task: TaskMark;
  /** The host had failed for good, or was unreachable, when this task ended. */
  readonly stopped?: boolean;
  readonly passes?: readonly KeptExecution[];
  readonly whole: KeptExecution;
}

export interface ItemRecord {
  readonly type: 'item';
  readonly host: string;
  readonly task: TaskMark;
  /** A digest of the item. */
  readonly item: string;
  readonly execution: KeptExecution;
}

export type JournalRecord =
  | { readonly type: 'run'; readonly invocation: Invocation }
  | { readonly type: 'secrets'; readonly texts: readonly string[] }
  | { readonly type: 'answer'; readonly name: string; readonly text: string }
  | TaskRecord
  | ItemRecord;
