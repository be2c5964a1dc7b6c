import { ParseError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { at } from '../inventory/sources/entries.ts';
import { originOf } from '../values/origins.ts';
import { str } from '../values/text.ts';
import { type Dict, isDict, TemplateText, type Value } from '../values/value.ts';
import { checkKeywords, checkVariableName, entriesOf, expectDict, inherit, keywordOf, KEYWORDS, pickKeywords, varsOf } from './keywords.ts';
import type { Action, Inherited, Keywords, Statement, Task } from './model.ts';
import { statementOf } from './read-action.ts';
import type { Reader } from './reading.ts';

export const META_ACTIONS = [
  'noop',
  'flush_handlers',
  'refresh_inventory',
  'clear_facts',
  'clear_host_errors',
  'end_batch',
  'end_play',
  'end_host',
  'end_role',
  'reset_connection',
] as const;

const NO_KEYWORDS: Keywords = new Map();

export function readLoop(data: Dict): Task['loop'] {
  const [key, second] = [...data.keys()]
    .map(str)
    .filter((name) => name.startsWith('with_') || (name === 'loop' && data.get(name) !== null));
  if (key === undefined) return undefined;
  if (second !== undefined)
    throw new ParseError(`A task has one loop, but this one has both ${key} and ${second}.`, { origin: originOf(data, second, 'key') });
  const keyword = keywordOf(data, key);
  if (!keyword) throw new ParseError(`${key} needs a value.`, { origin: originOf(data, key, 'key') });
  return { ...keyword, lookup: key === 'loop' ? undefined : key.slice('with_'.length) };
}

function readLoopControl(data: Dict): Keywords {
  const keyword = keywordOf(data, 'loop_control');
  if (!keyword) return NO_KEYWORDS;
  const control = expectDict(keyword.value, 'loop_control', keyword.origin);
  checkKeywords(control, 'LoopControl');
  return pickKeywords(control, KEYWORDS.LoopControl);
}

function checkMeta({ action, origin, role, handler }: Task): void {
  const written = action.args.get('_raw_params') ?? null;
  if (!META_ACTIONS.some((known) => known === written)) {
    throw new ParseError(`invalid meta action requested: ${str(written)}.${didYouMean(str(written), META_ACTIONS)}`, { origin });
  }
  if (written === 'end_role' && (handler || !role)) {
    throw new ParseError(`Cannot execute 'end_role' from ${handler ? 'a handler' : 'outside of a role'}`, { origin });
  }
}

/** A statement's options, with those of the `args` keyword. */
export function statementArgs({ args, moreArgs }: Action): Dict {
  return isDict(moreArgs) ? new Map([...moreArgs, ...args]) : args;
}

function checkModuleDefaults({ catalog }: Reader, { moduleDefaults }: Inherited): void {
  for (const defaults of moduleDefaults.map(({ value }) => value).filter(isDict)) {
    for (const key of defaults.keys()) if (!statementOf(key)) at(originOf(defaults, key, 'key'), () => catalog.checkDefaultsKey(str(key)));
  }
}

export function readTask(reader: Reader, data: Dict, action: Action, enclosing: Inherited, statement?: Statement): Task {
  const inherited = inherit(enclosing, data, { isTask: true });
  checkModuleDefaults(reader, inherited);
  const register = keywordOf(data, 'register');
  const isInclude = statement === 'include_tasks' || statement === 'include_role';
  const ownVars = isInclude ? varsOf(data) : [];
  const local = data.has('local_action') ? [['delegate_to', { value: 'localhost', origin: originOf(data) }] as const] : undefined;
  const name: Value = data.get('name') ?? '';
  const task: Task = {
    kind: 'task',
    id: reader.nextId(),
    origin: originOf(data),
    name: name === '' ? undefined : name instanceof TemplateText ? name : str(name),
    action,
    statement,
    register: register && checkVariableName(register.value, register.origin),
    loop: readLoop(data),
    loopControl: readLoopControl(data),
    listen: entriesOf(keywordOf(data, 'listen')).map(({ value }) => str(value)),
    enclosing,
    ownVars: ownVars.length > 1 ? new Map(ownVars.flatMap((vars) => [...vars])) : ownVars[0],
    ...inherited,
    keywords: local ? new Map([...inherited.keywords, ...local]) : inherited.keywords,
    parameters: ownVars.length > 0 ? [...inherited.parameters, ...ownVars.map((vars) => ({ vars }))] : inherited.parameters,
  };
  if (statement === 'meta') checkMeta(task);
  return task;
}
