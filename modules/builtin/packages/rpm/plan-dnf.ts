import { fail, type Plan } from 'tsible/sdk';
import { refuseFlags } from '../family/output.ts';
import { type Outcome, planStep, type Step } from '../family/step.ts';
import { Dnf, type Generation, parseTransaction } from './dnf-command.ts';
import { type DnfContext, itemsOf } from './options.ts';
import { compareEvr, isOlderThan, labelOf, matchesSpec, readPackages, readSatisfied, type Rpm } from './packages.ts';

/** dnf commands, each a verb and its packages, and remarks for `results`. */
interface Work {
  readonly commands: string[][];
  readonly notes: string[];
}

const isFile = (spec: string) => spec.includes('://') || spec.endsWith('.rpm');
const isGroup = (spec: string) => spec.startsWith('@');
const isGlob = (spec: string) => /[*?[]/.test(spec);
/** rpm's indexes can answer for these. */
const isPlain = (spec: string) => !isFile(spec) && !isGroup(spec) && !isGlob(spec) && !/[<>=]/.test(spec);

function nothingToDo(notes: readonly string[]): Outcome {
  return { changed: false, msg: 'Nothing to do', rc: 0, results: notes };
}

function command(words: readonly string[], specs: readonly string[]): string[][] {
  return specs.length > 0 ? [[...words, ...specs]] : [];
}

function removal({ args }: DnfContext, specs: readonly string[], holds: (spec: string) => boolean): Work {
  if (specs.some(isFile)) fail('Cannot remove paths -- please specify package name.', { results: [] });
  const due = specs.filter((spec) => isGroup(spec) || holds(spec));
  const notes = specs.filter((spec) => !due.includes(spec)).map((spec) => `No match for argument: ${spec}`);
  return { commands: [...command(['remove'], due), ...(args.autoremove ? [['autoremove']] : [])], notes };
}

async function dueFiles(
  context: DnfContext,
  specs: readonly string[],
  installed: readonly Rpm[],
): Promise<{ paths: string[]; due: string[] }> {
  const { args, host } = context;
  if (specs.length === 0) return { paths: [], due: [] };
  const { downloadTemporary } = await import('../../network/http/fetch.ts');
  const locate = async (url: string) =>
    url.includes('://') ? downloadTemporary(host, { url, validate_certs: args.validate_certs }, '.rpm') : url;
  const paths = await Promise.all(specs.map(locate));
  const contents = await Promise.all(paths.map((path) => readPackages(context, [path])));
  const due = paths.filter((_path, at) =>
    contents[at]?.some(({ name, arch, evr }) => {
      const orders = installed
        .filter((one) => one.name === name && one.arch === arch)
        .map((one) => compareEvr(one.evr, evr.includes(':') ? evr : `0:${evr}`));
      return orders.length === 0 ? !args.update_only : !orders.includes(0) && (args.allow_downgrade || !orders.includes(1));
    }),
  );
  return { paths, due };
}

async function installation(
  context: DnfContext,
  specs: readonly string[],
  holds: (spec: string) => boolean,
  installed: readonly Rpm[],
): Promise<Work> {
  const { args } = context;
  const files = await dueFiles(context, specs.filter(isFile), installed);
  const named = specs.filter((spec) => !isFile(spec));
  const held = named.filter(holds);
  const superseded = (spec: string) => !args.allow_downgrade && installed.some((one) => isOlderThan(spec, one));
  const lacking = named.filter((spec) => (isGlob(spec) || !held.includes(spec)) && !superseded(spec));
  const passed = args.update_only ? lacking.filter((spec) => !held.includes(spec)) : [];
  const everything = args.state === 'latest' && specs.join() === '*';

  const given = (flags: Record<string, boolean>) => Object.keys(flags).filter((flag) => flags[flag]);
  const folder = args.download_only && args.download_dir ? [`--downloaddir=${args.download_dir}`] : [];
  const shared = [...given({ '--allowerasing': args.allowerasing, '--downloadonly': args.download_only }), ...folder];
  const upgrade = ['upgrade', ...shared, ...given({ '--security': args.security, '--bugfix': args.bugfix })];
  return {
    commands: everything
      ? [upgrade]
      : [
          ...command(['install', ...shared], [...files.due, ...(args.update_only ? [] : lacking)]),
          ...command(upgrade, args.state === 'latest' || args.update_only ? held : []),
        ],
    notes: [
      ...files.paths.map((path) => `Installed ${path}`),
      ...passed.map((spec) => `Packages providing ${spec} not installed due to update_only specified`),
    ],
  };
}

async function carryOut(context: DnfContext, dnf: Dnf, { commands, notes }: Work, before: readonly Rpm[]): Promise<Outcome> {
  const { args, task } = context;
  const outputs: string[] = [];
  for (const words of commands) outputs.push(await dnf.run(words, task.checkMode));
  const rows = outputs.flatMap(parseTransaction);
  const replaced = (old: Rpm) => rows.some(({ name, arch, heading }) => heading !== 'Installing' && name === old.name && arch === old.arch);
  // The database says what happened. Only where nothing is to happen to it does the table have to.
  const foreseen = task.checkMode || args.download_only || commands.length === 0;
  const after = foreseen
    ? [...before.filter((old) => !replaced(old)), ...rows.filter(({ heading }) => heading !== 'Removing')]
    : await readPackages(context);
  const [was, is] = [new Set(before.map(labelOf)), new Set(after.map(labelOf))];
  const moves = [
    ...[...is]
      .filter((label) => !was.has(label))
      .sort()
      .map((label) => `${args.download_only ? 'Downloaded' : 'Installed'}: ${label}`),
    ...[...was]
      .filter((label) => !is.has(label))
      .sort()
      .map((label) => `Removed: ${label}`),
  ];
  const skipped = Array.from(outputs.join('\n').matchAll(/^No match for argument: (.+)$/gm), ([, spec]) => `No package ${spec} available.`);
  const results = [...notes, ...(args.skip_broken ? skipped : []), ...moves];
  if (moves.length === 0 && !outputs.some((output) => /^(Enabling|Disabling|Resetting) module/m.test(output))) return nothingToDo(results);
  return { changed: true, rc: 0, results, msg: task.checkMode ? 'Check mode: No changes made, but would have if not in check mode' : '' };
}

async function look(context: DnfContext, generation: Generation | undefined): Promise<Step> {
  const { args, host } = context;
  const specs = itemsOf(args.name);
  refuseFlags([...specs, args.list ?? '']);
  if (specs.some((spec) => spec.includes(' ') && !/[@<>=]/.test(spec) && !isFile(spec))) {
    fail('It appears that a space separated string of packages was passed in as an argument. Give a list, or put commas between them.');
  }
  const removing = args.state === undefined ? args.autoremove : args.state === 'absent' || args.state === 'removed';
  if (args.autoremove && !removing) fail('Autoremove should be used alone or with state=absent', { results: [] });
  const open = async () => {
    const dnf = await Dnf.open(context, generation);
    if (args.update_cache) await dnf.run(['clean', 'expire-cache']).then(() => dnf.run(['makecache']));
    return dnf;
  };
  if (args.list) return async () => ({ changed: false, msg: '', results: await (await open()).list(args.list ?? '') });
  if (args.update_cache && specs.length === 0)
    return () => open().then(() => ({ changed: false, msg: 'Cache updated', rc: 0, results: [] }));

  const [{ uid }, satisfied] = await Promise.all([host.identity(), readSatisfied(context, specs.filter(isPlain))]);
  if (uid !== 0 && !args.download_only) fail('This command has to be run under the root user.', { results: [] });
  const workFor = async (installed: readonly Rpm[]) => {
    const holds = (spec: string) => satisfied.has(spec) || (!isPlain(spec) && installed.some((one) => matchesSpec(one, spec)));
    return removing ? removal(context, specs, holds) : installation(context, specs, holds, installed);
  };
  const atFirstSight = specs.every(isPlain) && !args.update_cache ? await workFor([]) : undefined;
  if (atFirstSight?.commands.length === 0) return nothingToDo(atFirstSight.notes);
  return async () => {
    const [dnf, installed] = await Promise.all([open(), readPackages(context)]);
    return carryOut(context, dnf, await workFor(installed), installed);
  };
}

export async function planDnf(context: DnfContext, generation?: Generation): Promise<Plan> {
  return planStep(context, await look(context, generation));
}
