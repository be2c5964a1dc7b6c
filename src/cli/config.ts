import { readFileSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import { expandPath, inspectPath } from '../config/paths.ts';
import { type Setting, spellings } from '../config/setting.ts';
import { type SettingName, SETTINGS } from '../config/settings.ts';
import { ExitCode, OptionsError, TsibleError } from '../errors/errors.ts';
import { nearest } from '../errors/nearest.ts';
import { formatJson } from '../values/json.ts';
import { fromPlain } from '../values/plain.ts';
import { str } from '../values/text.ts';
import { formatYaml } from '../yaml/format-yaml.ts';
import { chooseAction, type Flags, type FlagTable, parseCommandLine, UsageError } from './command-line.ts';
import { COMMON_FLAGS } from './flags.ts';
import { inSession, type Session } from './session.ts';

const NAME = 'tsible-config';

const FLAGS = {
  configFile: ['-c --config FILE', 'text', 'read this file in place of the one that would be found'],
  onlyChanged: ['--only-changed --changed-only', 'switch', 'dump: leave out the settings that have their default'],
  format: ['-f --format NAME', 'text', 'list: yaml or json; dump: display, yaml or json; init: ini or env'],
  disabled: ['--disabled', 'switch', 'init: comment out every setting'],
  type: ['-t --type TYPE', 'text', 'only "base" is supported: the settings of plugins are not listed'],
  ...COMMON_FLAGS,
} as const satisfies FlagTable;

type ConfigFlags = Flags<typeof FLAGS>;

const TABLE = (Object.keys(SETTINGS) as SettingName[]).sort().map((name) => {
  const setting: Setting = SETTINGS[name];
  return { name, ...setting, ...spellings(name, setting) };
});

function formatOf({ format }: ConfigFlags, ...choices: string[]): string {
  if (format !== undefined && !choices.includes(format)) throw new UsageError(`--format must be one of ${choices.join(', ')}.`);
  return format ?? choices[0]!;
}

function serialize(data: unknown, format: string): string {
  return format === 'json' ? formatJson(fromPlain(data), { indent: 4, sortKeys: true }) : formatYaml(fromPlain(data));
}

function list(flags: ConfigFlags): string {
  const entries = TABLE.map(({ name, description, fallback, type, choices, env, ini }) => [
    name,
    {
      description,
      default: fallback ?? null,
      type,
      choices,
      env: env.map((name) => ({ name })),
      ini: ini.map(([section, key]) => ({ section, key })),
    },
  ]);
  return serialize(Object.fromEntries(entries), formatOf(flags, 'yaml', 'json'));
}

function dump(flags: ConfigFlags, { config }: Session): string {
  const format = formatOf(flags, 'display', 'yaml', 'json');
  const origins = new Map<string, string>([['CONFIG_FILE', ''], ...TABLE.map(({ name }) => [name, config.source(name)] as const)]);
  const names = [...origins.keys()].sort().filter((name) => !flags.onlyChanged || origins.get(name) !== 'default');
  const entries = names.map((name) => ({ name, origin: origins.get(name), value: config.value(name) ?? null }));
  return format === 'display'
    ? entries.map(({ name, origin, value }) => `${name}(${origin}) = ${str(value)}`).join('\n')
    : serialize(entries, format);
}

function view(_: ConfigFlags, { config }: Session): string {
  if (!config.file) throw new TsibleError('Invalid or no config file was supplied');
  return readFileSync(config.file, 'utf8');
}

function init(flags: ConfigFlags): string {
  const asVariables = formatOf(flags, 'ini', 'env') === 'env';
  const sections = new Map<string, string[]>();
  for (const { description, fallback, type, env, ini } of TABLE) {
    const [section = '', key] = asVariables ? ['', env.at(-1)] : ini.at(-1)!;
    if (key === undefined) continue;
    const value = Array.isArray(fallback) ? fallback.join(type === 'pathspec' ? ':' : ',') : str(fromPlain(fallback ?? ''));
    const text = value.replaceAll('$ANSIBLE_HOME', '~/.ansible');
    const mark = flags.disabled || value === '' ? (asVariables ? '#' : ';') : '';
    sections.set(section, [
      ...(sections.get(section) ?? []),
      `# (${type}) ${description}\n${mark}${key}=${asVariables ? `"${text}"` : text}\n`,
    ]);
  }
  return Array.from(sections, ([section, entries]) => (section ? `[${section}]\n` : '') + entries.join('\n')).join('\n');
}

/** Keys that are not in the table may be a plugin's, so only those that look like a slip of the pen count. */
function misspellings({ sections }: Config): TsibleError[] {
  const known = TABLE.flatMap(({ ini }) => ini);
  return [...sections].flatMap(([section, entries]) => {
    const keys = known.filter(([name]) => name === section).map(([, key]) => key);
    return [...entries].flatMap(([key, { origin }]) => {
      const meant = keys.includes(key) ? undefined : nearest(key, keys);
      return meant ? [new TsibleError(`Found unknown key '${key}' in section '${section}'. Did you mean '${meant}'?`, { origin })] : [];
    });
  });
}

function validate(_: ConfigFlags, { config, display }: Session): string {
  const faults = misspellings(config);
  for (const { message, origin } of faults) display.error({ message, origin });
  if (faults.length + config.warnings.length > 0) throw new TsibleError('The configuration is not valid.');
  return 'No faults were found in the configuration.';
}

const ACTIONS = { list, dump, view, init, validate };

export async function main(argv: string[]): Promise<number> {
  const operands = Object.keys(ACTIONS).join('|');
  const line = parseCommandLine({ name: NAME, summary: 'Shows the settings and where they come from.', operands, flags: FLAGS }, argv);
  const { flags } = line;
  const configFile = flags.configFile && expandPath(flags.configFile, process.cwd(), process.env);
  if (configFile && !inspectPath(configFile))
    throw new OptionsError(`The provided configuration file is missing or not accessible: ${configFile}`);
  return inSession(NAME, { ...flags, configFile }, (session) => {
    const action = chooseAction(ACTIONS, line.operands[0]);
    if ((flags.type ?? 'base') !== 'base') throw new OptionsError(`--type ${flags.type} is not supported.`);
    session.display.data(action(flags, session));
    return ExitCode.ok;
  });
}
