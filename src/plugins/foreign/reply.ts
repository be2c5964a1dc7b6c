import type { TaskContext } from '../../sdk/module.ts';
import { JsonError, parseJson } from '../../values/json.ts';
import { str } from '../../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import type { ForeignCall, Output } from './call.ts';

type Listener = Pick<TaskContext, 'warn' | 'markSecret' | 'given'>;

const HIDDEN = 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER';
const INTERNAL_KEY = /^(_ansible_.*|add_host|add_group)$/s;
const INTERPRETER_FACT = /^(ansible_)?discovered_interpreter_/;
/** Ansible makes this folder before the module looks for it. */
const MADE_TEMPORARY = /^Module remote_tmp .* did not exist/;

/** The JSON object among whatever else a module printed, which runs from the first line that opens one to the last that closes one. */
function extract(stdout: string, task: Listener): Dict {
  const lines = stdout.split('\n');
  const first = lines.findIndex((line) => line.trimStart().startsWith('{'));
  const last = lines.findLastIndex((line) => line.trimEnd().endsWith('}'));
  if (first < 0 || last < first) throw new JsonError(`No ${first < 0 ? 'start' : 'end'} of json char found`);
  const data = parseJson(lines.slice(first, last + 1).join('\n')) as Dict;
  const junk = lines
    .slice(last + 1)
    .join('\n')
    .trim();
  if (junk) task.warn(`Module invocation had junk after the JSON data: ${junk}`);
  return data;
}

const field = (holder: Value | undefined, key: string): Value | undefined => (isDict(holder) ? holder.get(key) : undefined);
const listOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : value ? [value] : []);

/** From ansible-core 2.19 a warning or an error is an event, with a chain of its causes. */
function messageIn(value: Value): string {
  const messages: string[] = [];
  for (let event: Value | undefined = field(value, 'event') ?? value; isDict(event); event = field(event.get('chain'), 'event')) {
    const message = str(event.get('msg') ?? '');
    if (!messages.at(-1)?.endsWith(message)) messages.push(message);
  }
  return isDict(value) ? messages.reduce((all, next) => `${all.replace(/[.: ]+$/, '')}: ${next}`) : str(value);
}

function deprecation(entry: Value, task: Listener): Dict {
  const [version, date] = [field(entry, 'version') ?? undefined, field(entry, 'date') ?? undefined];
  const collection = field(entry, 'collection_name') ?? field(field(entry, 'deprecator'), 'resolved_name') ?? null;
  const when = date ? `a release after ${str(date)}` : version ? `version ${str(version)}` : 'a future release';
  task.warn(`Deprecated: ${messageIn(entry)} It will be removed${collection ? ` from ${str(collection)}` : ''} in ${when}.`);
  return dict({ msg: messageIn(entry), version, date, collection_name: collection });
}

/** Only the module knows which of its options are secret. It shows that by hiding them in its `invocation`. */
function markSecrets(given: Value | undefined, shown: Value | undefined, task: Listener): void {
  if (isDict(given)) for (const [key, item] of given) markSecrets(item, shown === HIDDEN ? shown : field(shown, str(key)), task);
  else if (Array.isArray(given)) given.forEach((item, index) => markSecrets(item, Array.isArray(shown) ? shown[index] : shown, task));
  else if (shown === HIDDEN && given && given !== true) task.markSecret(str(given));
}

/** Ansible drops its own keys at any depth, and below the top without a word. */
function stripNested(value: Value): void {
  if (isDict(value)) for (const key of value.keys()) if (str(key).startsWith('_ansible_')) value.delete(key);
  if (isDict(value) || Array.isArray(value)) for (const item of value.values()) stripNested(item);
}

function stripInternal(data: Dict, task: Listener): void {
  data.delete('_ansible_suppress_tmpdir_delete');
  data.delete('_ansible_parsed');
  for (const key of data.keys()) {
    if (!INTERNAL_KEY.test(str(key))) continue;
    task.warn(`Removed unexpected internal key in module return: ${str(key)}`);
    data.delete(key);
  }
  stripNested(data);
  const facts = data.get('ansible_facts');
  if (isDict(facts)) for (const key of facts.keys()) if (INTERPRETER_FACT.test(str(key))) facts.delete(key);
  if (!data.has('results') || Array.isArray(data.get('results'))) return;
  task.warn("Found internal 'results' key in module return, renamed to 'ansible_module_results'.");
  data.set('ansible_module_results', data.get('results')!).delete('results');
}

function unreadable({ name, host }: ForeignCall, { rc, stdout, stderr }: Output, program: string | undefined, cause: string): Dict {
  const isMissing = rc === 127 && program !== undefined && stderr.includes(program) && /not found|No such file/.test(stderr);
  const remedy = `install it there${program?.includes('python') ? ', or set ansible_python_interpreter' : ''}`;
  const msg = isMissing
    ? `The module interpreter '${program}' was not found. The module '${name}' needs it on ${host.name}: ${remedy}.`
    : `Module result deserialization failed: ${cause}`;
  return dict({ failed: true, msg, module_stdout: stdout, module_stderr: stderr, rc: BigInt(rc) });
}

/** A module's output as a task's result. It comes from a host, so it is plain data whatever it says. */
export function readReply(call: ForeignCall, output: Output, program: string | undefined): Dict {
  const warnings: string[] = [];
  const task: Listener = { given: call.task.given, markSecret: (text) => call.task.markSecret(text), warn: (text) => warnings.push(text) };
  let data: Dict;
  try {
    data = extract(output.stdout, task);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return unreadable(call, output, program, error.message);
  }
  markSecrets(task.given, field(data.get('invocation'), 'module_args'), task);
  stripInternal(data, task);
  for (const warning of listOf(data.get('warnings')).map(messageIn)) if (!MADE_TEMPORARY.test(warning)) task.warn(warning);
  const deprecations = listOf(data.get('deprecations')).map((entry) => deprecation(entry, task));
  const exception = data.get('exception');
  for (const key of ['warnings', 'deprecations']) data.delete(key);
  if (warnings.length > 0) data.set('warnings', warnings);
  if (deprecations.length > 0) data.set('deprecations', deprecations);
  if (isDict(exception)) {
    if (!data.has('msg')) data.set('msg', `Task failed: Module failed: ${messageIn(exception)}`);
    data.set('exception', field(exception.get('event'), 'formatted_traceback') ?? '(traceback unavailable)');
  }
  return data;
}
