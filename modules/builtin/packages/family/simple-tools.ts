import { fail, type Host, type Plan, type TaskContext } from 'tsible/sdk';
import { found, linesOf, PLAIN_LOCALE, refuseFlags, streamsOf } from './output.ts';
import { planStep } from './step.ts';

/** A package manager that is driven by names alone. */
export interface SimpleTool {
  /** Shell text that prints those of its arguments that are installed. */
  readonly installed: string;
  /** Shell text whose output names the packages with an upgrade, and the pattern that picks them out. */
  readonly outdated: readonly [script: string, name: RegExp];
  readonly refresh: readonly string[];
  readonly install: readonly string[];
  readonly upgrade: readonly string[];
  readonly upgradeAll: readonly string[];
  readonly remove: readonly string[];
}

function eachThatPasses(program: string, test: string): string {
  return `command -v ${program} >/dev/null || exit 127; for name; do ${test} >/dev/null 2>&1 && printf '%s\\n' "$name"; done; :`;
}

const ZYPPER = ['zypper', '--quiet', '--non-interactive'];
const ZYPPER_INSTALL = [...ZYPPER, 'install', '--type', 'package', '--auto-agree-with-licenses', '--no-recommends', '--'];
const PACMAN = ['pacman', '--noconfirm', '--noprogressbar'];

export const SIMPLE_TOOLS: Readonly<Record<string, SimpleTool>> = {
  apk: {
    installed: eachThatPasses('apk', 'apk info --installed "$name"'),
    outdated: ["apk version -l '<'", /^(\S+)-[^-\s]+-r\d+\s+</gm],
    refresh: ['apk', 'update'],
    install: ['apk', 'add'],
    upgrade: ['apk', 'add', '--upgrade'],
    upgradeAll: ['apk', 'upgrade'],
    remove: ['apk', 'del', '--purge'],
  },
  zypper: {
    installed: eachThatPasses('rpm', '{ rpm -q "$name" || rpm -q --whatprovides "$name"; }'),
    outdated: ['zypper --quiet --non-interactive --xmlout list-updates', /<update\b[^>]*?\bname="([^"]+)"/g],
    refresh: [...ZYPPER, 'refresh'],
    install: ZYPPER_INSTALL,
    upgrade: ZYPPER_INSTALL,
    upgradeAll: [...ZYPPER, 'update', '--auto-agree-with-licenses'],
    remove: [...ZYPPER, 'remove', '--type', 'package', '--'],
  },
  pacman: {
    installed: eachThatPasses('pacman', '{ pacman --query "$name" || pacman --query --groups "$name"; }'),
    outdated: ['pacman --query --upgrades || :', /^(\S+) \S+ -> \S+$/gm],
    refresh: ['pacman', '--sync', '--refresh'],
    install: [...PACMAN, '--sync', '--needed'],
    upgrade: [...PACMAN, '--sync', '--needed'],
    upgradeAll: [...PACMAN, '--sync', '--sysupgrade'],
    remove: [...PACMAN, '--remove'],
  },
};

export interface SimpleRequest {
  readonly names: readonly string[];
  readonly state: 'present' | 'latest' | 'absent';
  readonly refresh: boolean;
}

async function ask(host: Host, tool: SimpleTool, script: string, names: readonly string[]): Promise<string> {
  const program = tool.install[0] ?? '';
  const ran = found(program, await host.script(script, names, { env: PLAIN_LOCALE }));
  return ran.rc === 0 ? ran.stdout : fail(`${program} could not list packages: ${ran.stderr.trim()}`, streamsOf(ran));
}

async function pendingCommand(host: Host, tool: SimpleTool, { names, state }: SimpleRequest): Promise<string[] | undefined> {
  const [script, pattern] = tool.outdated;
  // zypper refreshes its lists to answer.
  if (state === 'latest') host.defer?.();
  const [present, upgrades] = await Promise.all([
    ask(host, tool, tool.installed, names),
    state === 'latest' ? ask(host, tool, script, []) : '',
  ]);
  const installed = new Set(linesOf(present));
  const outdated = new Set(Array.from(upgrades.matchAll(pattern), (match) => match[1]));
  if (state === 'latest' && names.includes('*')) return outdated.size > 0 ? [...tool.upgradeAll] : undefined;
  const due = names.filter((name) => (state === 'absent' ? installed.has(name) : !installed.has(name) || outdated.has(name)));
  return due.length > 0 ? [...{ present: tool.install, latest: tool.upgrade, absent: tool.remove }[state], ...due] : undefined;
}

export async function planSimple(host: Host, task: TaskContext, tool: SimpleTool, request: SimpleRequest): Promise<Plan> {
  refuseFlags(request.names);
  const carryOut = async (command: string[] | undefined) => {
    if (!command || task.checkMode) return { changed: command !== undefined };
    const ran = await host.exec(command, { env: PLAIN_LOCALE });
    // zypper's 102 and 103 say that all went well and that something wants restarting.
    const succeeded = ran.rc === 0 || (command[0] === 'zypper' && (ran.rc === 102 || ran.rc === 103));
    if (!succeeded) fail(`'${command.join(' ')}' failed: ${ran.stderr}`, streamsOf(ran));
    return { changed: true, stdout: ran.stdout, stderr: ran.stderr };
  };
  if (request.refresh && !task.checkMode) {
    return planStep({ host, task }, async () => {
      await host.run(tool.refresh);
      return carryOut(await pendingCommand(host, tool, request));
    });
  }
  const command = await pendingCommand(host, tool, request);
  return planStep({ host, task }, command ? () => carryOut(command) : { changed: false });
}
