import type { RunEvent } from '../engine/events.ts';
import { TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { DefaultOutput } from './formats/default.ts';
import type { Output, OutputContext, OutputDefinition } from './output.ts';

const BUNDLED = new Map<string, OutputDefinition>([
  ['default', { kind: 'stdout', create: (context) => new DefaultOutput(context) }],
  ['yaml', { kind: 'stdout', create: (context) => new DefaultOutput(context, 'yaml') }],
  ['minimal', { kind: 'stdout', create: async (context) => (await import('./formats/brief.ts')).minimalOutput(context) }],
  ['oneline', { kind: 'stdout', create: async (context) => (await import('./formats/brief.ts')).onelineOutput(context) }],
  ['json', { kind: 'stdout', create: async (context) => (await import('./formats/json.ts')).jsonOutput(context) }],
  ['junit', { kind: 'extra', create: async (context) => (await import('./formats/junit.ts')).junitOutput(context) }],
  ['profile_tasks', { kind: 'extra', create: async (context) => (await import('./formats/timing.ts')).profileTasksOutput(context) }],
  ['timer', { kind: 'extra', create: async (context) => (await import('./formats/timing.ts')).timerOutput(context) }],
]);

export interface OutputChoice {
  readonly stdout: string;
  readonly extra: readonly string[];
  /** Finds an output that is not bundled. */
  readonly plugin?: (name: string) => Promise<OutputDefinition | undefined>;
}

function shortName(name: string): string {
  return name.replace(/^(ansible\.(builtin|legacy|posix)|community\.general)\./, '');
}

/** The chosen outputs as one. */
export async function openOutputs(context: OutputContext, { stdout, extra, plugin }: OutputChoice): Promise<Required<Output>> {
  const { display } = context;
  const find = async (name: string) => (await plugin?.(name)) ?? BUNDLED.get(shortName(name));
  const main = await find(stdout);
  if (main?.kind !== 'stdout') {
    const known = [...BUNDLED].filter(([, { kind }]) => kind === 'stdout').map(([name]) => name);
    const help = `The formats are: ${known.join(', ')}.`;
    throw new TsibleError(`The stdout callback '${stdout}' is not supported.${didYouMean(stdout, known)}`, { help });
  }

  const definitions = new Set([main]);
  for (const name of extra) {
    const definition = await find(name);
    if (!definition)
      display.warning({ message: `The callback '${name}' is not supported, and will not run.${didYouMean(name, BUNDLED.keys())}` });
    else if (definition.kind === 'extra') definitions.add(definition);
  }
  const outputs = await Promise.all(Array.from(definitions, async (definition) => definition.create(context)));

  return {
    handle(event: RunEvent) {
      display.notice(event);
      for (const output of outputs) output.handle(event);
    },
    async close() {
      for (const output of outputs) await output.close?.();
    },
  };
}
