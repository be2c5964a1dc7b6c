import type { HostStats, RunEvent, TaskInfo } from '../engine/events.ts';
import type { Plain, PlainObject } from '../values/plain.ts';
import { checkDefinition } from './check-definition.ts';
import type { Arguments, Constraints, Documented, Options } from './options.ts';

export type { HostStats, PlayInfo, Status } from '../engine/events.ts';

export interface PlainTask extends Omit<TaskInfo, 'args'> {
  /** As written, not templated. Empty under `no_log`. */
  readonly args: PlainObject;
}

interface PlainFields {
  task: PlainTask;
  handler: PlainTask;
  result: PlainObject;
  options: PlainObject;
  label: Plain;
  diffs: readonly PlainObject[];
  custom: Readonly<Record<string, PlainObject>>;
}

type WithPlainFields<Event> = {
  readonly [Key in keyof Event]: Key extends keyof PlainFields
    ? PlainFields[Key]
    : Event[Key] extends ReadonlyMap<string, HostStats>
      ? Readonly<Record<string, HostStats>>
      : Event[Key];
};

/** What a run reports, as plain data with the secrets taken out. Text from hosts is raw: whoever shows it escapes it. */
export type PlaybookEvent = WithPlainFields<RunEvent>;

export interface OutputStart<Args> {
  /** From `[callback_NAME]` in ansible.cfg, or from `ANSIBLE_CALLBACK_NAME_OPTION`. */
  readonly args: Args;
  readonly checkMode: boolean;
  readonly verbosity: number;
  /** Prints a line, with control characters made harmless. */
  readonly print: (text: string) => void;
}

/** Follows one run. What it throws is a warning. The run goes on without waiting for its promises, but does not end before them. */
export interface OutputListener {
  handle(event: PlaybookEvent): void | Promise<void>;
  /** Called once, however the run ends. */
  close?(): void | Promise<void>;
}

export interface OutputPluginDefinition<O extends Options, Required extends keyof O & string>
  extends Documented, Constraints<NoInfer<keyof O & string>> {
  readonly options?: O;
  readonly required?: readonly Required[];
  /** It replaces the usual output, and is chosen by `stdout_callback`. Otherwise `callbacks_enabled` adds it. */
  readonly stdout?: boolean;
  start(context: OutputStart<Arguments<O, Required>>): OutputListener | Promise<OutputListener>;
}

export interface OutputPlugin extends Omit<OutputPluginDefinition<Options, string>, 'start'> {
  readonly kind: 'output';
  start(context: OutputStart<never>): OutputListener | Promise<OutputListener>;
}

export function defineOutput<const O extends Options = Record<never, never>, const Required extends keyof O & string = never>(
  definition: OutputPluginDefinition<O, Required>,
): OutputPlugin {
  checkDefinition(definition, 'start');
  return { kind: 'output', ...definition } as OutputPlugin;
}
