import type { Config } from '../config/config.ts';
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

const RUNNER_CALLBACK = 'awx_display';
/** The formats that further text does not spoil. */
const PROSE = ['default', 'yaml', 'minimal'];

export interface OutputChoice {
  readonly stdout: string;
  readonly extra: readonly string[];
  /** Show the `output` events of running commands. */
  readonly live?: boolean;
  /** Where to write the HTML report. */
  readonly report?: string;
  /** Finds an output that is not bundled. */
  readonly plugin?: (name: string) => Promise<OutputDefinition | undefined>;
}

function shortName(name: string): string {
  return name.replace(/^(ansible\.(builtin|legacy|posix)|community\.general)\./, '');
}

/** ansible-runner puts its own callback in the place of the user's, and passes that one's name on. */
function runnersFormat({ env }: Config): string {
  const original = env['ORIGINAL_STDOUT_CALLBACK'];
  return original && original !== RUNNER_CALLBACK ? original : env['AD_HOC_COMMAND_ID'] ? 'minimal' : 'default';
}

/** The chosen outputs as one. */
export async function openOutputs(context: OutputContext, choice: OutputChoice): Promise<Required<Output>> {
  const { config, display } = context;
  const { extra, plugin, live, report } = choice;
  const underRunner = choice.stdout === RUNNER_CALLBACK;
  const stdout = underRunner ? runnersFormat(config) : choice.stdout;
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
  const isForPeople = PROSE.includes(shortName(stdout));
  if (report !== undefined) outputs.push((await import('./report/report.ts')).reportOutput(context, report));
  if (underRunner) outputs[0] = (await import('./awx/job-events.ts')).jobEventsOutput(context, outputs[0]!);
  else if (isForPeople && display.terminal.columns) outputs.unshift((await import('./screen/screen.ts')).screenOutput(context));
  // A command's last words come before its result.
  if (live) outputs.unshift((await import('./live.ts')).liveOutput(display, isForPeople ? 'stdout' : 'stderr'));

  return {
    handle(event: RunEvent) {
      display.notice(event);
      for (const output of outputs) output.handle(event);
    },
    async close(fault) {
      for (const output of outputs) await output.close?.(fault);
    },
  };
}
