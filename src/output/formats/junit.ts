import { mkdirSync, writeFileSync } from 'node:fs';
import { join, parse, relative } from 'node:path';
import type { Config } from '../../config/config.ts';
import { expandPath } from '../../config/paths.ts';
import type { TaskInfo } from '../../engine/events.ts';
import { toBoolean } from '../../values/convert.ts';
import { formatJson } from '../../values/json.ts';
import { str } from '../../values/text.ts';
import type { EventOf, Output, OutputContext } from '../output.ts';
import { shownResult } from '../results.ts';
import { harmless } from '../terminal.ts';

type Verdict = 'ok' | 'failed' | 'skipped';

interface TestCase {
  readonly verdict: Verdict;
  readonly seconds: number;
  readonly xml: string;
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const FACT_ACTIONS = /^ansible\.builtin\.(setup|gather_facts)$/;

function escape(text: string, special = /[&<>]/g): string {
  return harmless(text)
    .replace(/[\uFFFE\uFFFF\p{Cs}]/gu, '\uFFFD')
    .replace(special, (character) => ENTITIES[character]!);
}

function element(name: string, attributes: Record<string, string | number>, content: string): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(String(value), /[&<>"]/g)}"`);
  return `<${name}${pairs.join('')}>${content}</${name}>`;
}

function flag({ env }: Config, name: string, fallback = false): boolean {
  return toBoolean(env[`JUNIT_${name}`] ?? fallback) ?? false;
}

function verdictOf({ status, ignored, task }: EventOf<'result'>, config: Config): Verdict {
  if (status === 'skipped') return 'skipped';
  const broke = (status === 'failed' || status === 'unreachable') && (!ignored || flag(config, 'FAIL_ON_IGNORE'));
  const failed = broke || (status === 'changed' && flag(config, 'FAIL_ON_CHANGE'));
  if (task.name.includes('EXPECTED FAILURE')) return 'ok';
  return failed !== task.name.includes('TOGGLE RESULT') ? 'failed' : 'ok';
}

function className({ origin }: TaskInfo, config: Config): string {
  const { JUNIT_TASK_RELATIVE_PATH: base, JUNIT_REPLACE_OUT_OF_TREE_PATH: outside } = config.env;
  let path = origin ? `${origin.file}:${origin.line}` : '';
  if (base && path) path = relative(base, path);
  if (outside !== undefined && path.startsWith('../')) path = outside + parse(path).base;
  return flag(config, 'TASK_CLASS') ? path.replace(/\.ya?ml:\d+$/, '') : path;
}

function testCase(event: EventOf<'result'>, play: string, seconds: number, { config, display }: OutputContext): TestCase {
  const { task, result } = event;
  const verdict = verdictOf(event, config);
  const args = flag(config, 'HIDE_TASK_ARGUMENTS') ? '' : Array.from(task.args, ([key, value]) => `${str(key)}=${str(value)}`).join(', ');
  const name = `[${event.host}] ${play}: ${task.name}${args && ` ${args}`}`;
  const dump = escape(formatJson(shownResult(event, display.verbosity), { indent: 0, sortKeys: true, ensureAscii: false }));
  const message = str(result.get('msg') ?? `rc=${str(result.get('rc') ?? 0n)}`);
  const bodies = {
    ok: element('system-out', {}, dump),
    failed: element('failure', { message, type: 'failure' }, dump),
    skipped: element('skipped', {}, escape(str(result.get('skip_reason') ?? 'skipped'))),
  };
  const xml = element(
    'testcase',
    { classname: className(task, config), name, time: seconds.toFixed(3) },
    `\n\t\t\t${bodies[verdict]}\n\t\t`,
  );
  return { verdict, seconds, xml };
}

function report(name: string, cases: readonly TestCase[]): string {
  const count = (wanted: Verdict) => cases.filter(({ verdict }) => verdict === wanted).length;
  const time = cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  const totals = { disabled: 0, errors: 0, failures: count('failed'), tests: cases.length, time };
  const suite = element(
    'testsuite',
    { ...totals, name, skipped: count('skipped') },
    `${cases.map(({ xml }) => `\n\t\t${xml}`).join('')}\n\t`,
  );
  return `<?xml version="1.0" ?>\n${element('testsuites', totals, `\n\t${suite}\n`)}\n`;
}

/** A JUnit XML file for each playbook, with a test case for each task on each host. */
export function junitOutput(context: OutputContext): Output {
  const { config } = context;
  const folder = expandPath(config.env['JUNIT_OUTPUT_DIR'] ?? '~/.ansible.log', config.cwd, config.env);
  mkdirSync(folder, { recursive: true });
  const started = new Map<number, number>();
  let cases: TestCase[] = [];
  let [playbook, play] = ['', ''];
  const wanted = ({ name, resolvedAction }: TaskInfo) =>
    name.startsWith(config.env['JUNIT_TEST_CASE_PREFIX'] ?? '') &&
    (flag(config, 'INCLUDE_SETUP_TASKS_IN_REPORT', true) || !FACT_ACTIONS.test(resolvedAction));
  const write = () => {
    writeFileSync(join(folder, `${playbook}-${Date.now() / 1000}.xml`), report(playbook, cases));
    cases = [];
  };

  return {
    handle(event) {
      if (event.type === 'playbook-start') playbook = parse(event.file).name;
      else if (event.type === 'play-start') play = event.play.name;
      else if (event.type === 'task-start') started.set(event.task.id, performance.now());
      else if (event.type === 'stats') write();
      else if (event.type === 'result' && (wanted(event.task) || verdictOf(event, config) === 'failed')) {
        cases.push(testCase(event, play, (performance.now() - (started.get(event.task.id) ?? performance.now())) / 1000, context));
      }
    },
    close() {
      if (cases.length > 0) write();
    },
  };
}
