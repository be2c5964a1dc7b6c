import { type Origin, ParseError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { toBoolean } from '../values/convert.ts';
import { originOf } from '../values/origins.ts';
import { str, typeName } from '../values/text.ts';
import { authored, type Dict, isDict, TemplateText, type Value } from '../values/value.ts';
import type { Inherited, Keyword, Keywords } from './model.ts';

/** Keywords of which the innermost wins. */
const INHERITED = [
  'any_errors_fatal',
  'become',
  'become_exe',
  'become_flags',
  'become_method',
  'become_user',
  'check_mode',
  'connection',
  'debugger',
  'diff',
  'ignore_errors',
  'ignore_unreachable',
  'no_log',
  'port',
  'remote_user',
  'run_once',
  'throttle',
  'timeout',
];
/** Spellings from before Ansible 2.9, and what they mean now. */
const RENAMED: Record<string, string> = {
  sudo: 'become',
  sudo_user: 'become_user',
  sudo_flags: 'become_flags',
  sudo_exe: 'become_exe',
  su: 'become',
  su_user: 'become_user',
};
const EVERYWHERE = [...INHERITED, ...Object.keys(RENAMED), 'name', 'vars', 'tags', 'collections', 'environment', 'module_defaults'];
const DELEGATION = ['delegate_to', 'delegate_facts'];
const TASK_ONLY = ['async', 'changed_when', 'delay', 'failed_when', 'poll', 'retries', 'until'];
const TASK = [
  ...EVERYWHERE,
  ...DELEGATION,
  ...TASK_ONLY,
  'when',
  'notify',
  'action',
  'local_action',
  'args',
  'loop',
  'loop_control',
  'register',
  'static',
  'always_run',
];

export const PLAY_ONLY = [
  'name',
  'hosts',
  'gather_facts',
  'gather_subset',
  'gather_timeout',
  'fact_path',
  'force_handlers',
  'max_fail_percentage',
  'order',
  'serial',
  'strategy',
  'validate_argspec',
  'vars_files',
  'vars_prompt',
];

export const KEYWORDS = {
  Play: new Set([...EVERYWHERE, ...PLAY_ONLY, 'user', 'roles', 'pre_tasks', 'tasks', 'post_tasks', 'handlers']),
  PlaybookInclude: new Set([...EVERYWHERE, 'when']),
  Role: new Set([...EVERYWHERE, ...DELEGATION, 'when', 'role']),
  RoleMetadata: new Set([...EVERYWHERE, 'allow_duplicates', 'dependencies', 'galaxy_info', 'argument_specs']),
  Block: new Set([...EVERYWHERE, ...DELEGATION, 'when', 'notify', 'block', 'rescue', 'always']),
  Task: new Set(TASK),
  Handler: new Set([...TASK, 'listen']),
  TaskInclude: new Set([
    'action',
    'args',
    'collections',
    'debugger',
    'ignore_errors',
    'loop',
    'loop_control',
    'name',
    'no_log',
    'register',
    'run_once',
    'static',
    'tags',
    'timeout',
    'vars',
    'when',
    'listen',
  ]),
  LoopControl: new Set(['loop_var', 'index_var', 'label', 'pause', 'extended', 'extended_allitems', 'break_when']),
} as const;

const PASSED_DOWN = new Set([...INHERITED, ...DELEGATION, 'notify']);

export const NOTHING_INHERITED: Inherited = {
  keywords: new Map(),
  when: [],
  tags: [],
  environment: [],
  moduleDefaults: [],
  vars: [],
  parameters: [],
  collections: [],
  inclusions: [],
  role: undefined,
  handler: false,
};

export function unknownKeyword(data: Dict, key: Value, owner: keyof typeof KEYWORDS): ParseError {
  const message = `'${str(key)}' is not a valid attribute for a ${owner}.${didYouMean(str(key), KEYWORDS[owner])}`;
  return new ParseError(message, { origin: originOf(data, key, 'key') });
}

export function checkKeywords(data: Dict, owner: keyof typeof KEYWORDS): void {
  for (const key of data.keys()) if (!KEYWORDS[owner].has(str(key))) throw unknownKeyword(data, key, owner);
}

export function keywordOf(data: Dict, name: string): Keyword | undefined {
  const value = data.get(name);
  return value === undefined || value === null ? undefined : { value, origin: originOf(data, name) };
}

export function pickKeywords(data: Dict, names: Iterable<string>): Map<string, Keyword> {
  const picked = new Map<string, Keyword>();
  for (const name of names) {
    const keyword = keywordOf(data, name);
    if (keyword) picked.set(name, keyword);
  }
  return picked;
}

/** The entries of a keyword that takes one value or a list. */
export function entriesOf(keyword: Keyword | undefined): Keyword[] {
  if (!keyword) return [];
  const { value, origin } = keyword;
  return Array.isArray(value) ? value.map((item, index) => ({ value: item, origin: originOf(value, index) ?? origin })) : [keyword];
}

export function expectDict(value: Value, what: string, origin: Origin | undefined): Dict {
  if (!isDict(value)) throw new ParseError(`${what} must be a mapping, not ${typeName(value)}.`, { origin: originOf(value) ?? origin });
  return value;
}

export function expectList(value: Value | undefined, what: string, origin: Origin | undefined): Value[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw new ParseError(`${what} must be a list, not ${typeName(value)}.`, { origin: originOf(value) ?? origin });
  return value;
}

const RESERVED_NAMES = new Set(['true', 'false', 'none', 'True', 'False', 'None', 'not']);

export function isVariableName(name: Value): name is string {
  return typeof name === 'string' && /^[A-Za-z_]\w*$/.test(name) && !RESERVED_NAMES.has(name);
}

export function checkVariableName(name: Value, origin?: Origin): string {
  if (isVariableName(name)) return name;
  const help = 'A variable name starts with a letter or an underscore, and has only letters, digits and underscores.';
  throw new ParseError(`Invalid variable name '${str(name)}'.`, { origin, help });
}

/** The `vars` keyword, which older playbooks also write as a list of mappings. */
export function varsOf(data: Dict): Dict[] {
  return entriesOf(keywordOf(data, 'vars')).map(({ value, origin }) => {
    const vars = expectDict(value, 'vars', origin);
    for (const name of vars.keys()) if (!isVariableName(name)) checkVariableName(name, originOf(vars, name, 'key'));
    return vars;
  });
}

function tagsOf(data: Dict): Keyword[] {
  const keyword = keywordOf(data, 'tags');
  if (!keyword || Array.isArray(keyword.value)) return entriesOf(keyword);
  const { value, origin } = keyword;
  if (isDict(value)) throw new ParseError('tags must be specified as a list.', { origin });
  if (value instanceof TemplateText && /^\{\{.*\}\}$/s.test(value.source)) return [keyword];
  return str(value)
    .split(',')
    .map((tag) => ({ value: authored(tag.trim(), origin), origin }));
}

function passedDown(outer: Keywords, data: Dict, isTask: boolean): Keywords {
  let keywords: Map<string, Keyword> | undefined;
  const set = (name: string, value: Value, key: string): void => {
    (keywords ??= new Map(outer)).set(name, { value, origin: originOf(data, key), outer: outer.get(name) });
  };
  for (const [key, value] of data) {
    if (typeof key !== 'string') continue;
    const name = Object.hasOwn(RENAMED, key) ? RENAMED[key]! : key;
    if (PASSED_DOWN.has(name) || (isTask && TASK_ONLY.includes(name))) set(name, value, key);
    if (key === 'su' && toBoolean(value)) set('become_method', 'su', key);
    if (key === 'always_run' && toBoolean(value)) set('check_mode', false, key);
  }
  return keywords ?? outer;
}

const joined = <T>(outer: readonly T[], own: readonly T[]): readonly T[] => (own.length > 0 ? [...outer, ...own] : outer);

/** Lays the keywords of a play, role entry, block or task over those around it. */
export function inherit(outer: Inherited, data: Dict, { isTask = false, withVars = true } = {}): Inherited {
  const collections = entriesOf(keywordOf(data, 'collections')).map(({ value }) => str(value));
  return {
    keywords: passedDown(outer.keywords, data, isTask),
    when: joined(outer.when, entriesOf(keywordOf(data, 'when'))),
    tags: joined(outer.tags, tagsOf(data)),
    environment: joined(outer.environment, entriesOf(keywordOf(data, 'environment'))),
    moduleDefaults: joined(outer.moduleDefaults, entriesOf(keywordOf(data, 'module_defaults'))),
    vars: withVars ? joined(outer.vars, varsOf(data)) : outer.vars,
    parameters: outer.parameters,
    collections: collections.length > 0 ? collections : outer.collections,
    inclusions: outer.inclusions,
    role: outer.role,
    handler: outer.handler,
  };
}
