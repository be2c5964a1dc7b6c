import { existsSync } from 'node:fs';
import { type Origin, ParseError, TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { toBoolean } from '../values/convert.ts';
import { locate, originOf } from '../values/origins.ts';
import { str, typeName } from '../values/text.ts';
import { type Dict, isDict, TemplateText, UndefinedError, type Value } from '../values/value.ts';
import { findTaskFile } from './find-file.ts';
import { enter } from './inclusions.ts';
import { checkKeywords, expectDict, expectList, inherit, KEYWORDS, unknownKeyword, varsOf } from './keywords.ts';
import type { Action, Inherited, Step } from './model.ts';
import { readAction, statementOf } from './read-action.ts';
import { readIncludedRole } from './read-role.ts';
import { readLoop, readTask, statementArgs } from './read-task.ts';
import { type PlayReader, readEach } from './reading.ts';

const ROLE_OPTIONS = [
  'name',
  'role',
  '_raw_params',
  'tasks_from',
  'vars_from',
  'defaults_from',
  'handlers_from',
  'public',
  'allow_duplicates',
  'rolespec_validate',
  'private',
];
const OPTIONS: Record<string, readonly string[]> = {
  import_tasks: ['file', '_raw_params'],
  include_tasks: ['file', '_raw_params', 'apply'],
  import_role: ROLE_OPTIONS,
  include_role: [...ROLE_OPTIONS, 'apply'],
};

export const includedFileOf = (args: Dict): Value => args.get('_raw_params') ?? args.get('file') ?? null;
export const includedRoleOf = (args: Dict): Value => args.get('name') ?? args.get('role') ?? args.get('_raw_params') ?? null;

function checkOptions(statement: string, args: Dict, origin: Origin | undefined): void {
  const known = OPTIONS[statement]!;
  const unknown = [...args.keys()].map(str).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new ParseError(`Invalid options for ${statement}: ${unknown}.${didYouMean(unknown, known)}`, { origin });
  const isRole = statement.endsWith('role');
  if (!(isRole ? includedRoleOf(args) : includedFileOf(args))) {
    throw new ParseError(isRole ? `'name' is a required field for ${statement}.` : `No file specified for ${statement}`, { origin });
  }
  for (const [key, value] of args) {
    if (str(key).endsWith('_from') && typeName(value) !== 'str')
      throw new ParseError(`Expected a string for ${str(key)} but got ${typeName(value)} instead`, { origin });
  }
  if (args.has('apply')) checkKeywords(expectDict(args.get('apply') ?? null, 'apply', origin), 'Block');
}

/** Evaluates what a static import needs before any host is known. */
export function resolveEarly(place: PlayReader, value: Value, inherited: Inherited, origin: Origin | undefined): Value {
  try {
    return place.reader.resolve(value, place, inherited);
  } catch (cause) {
    if (!(cause instanceof UndefinedError)) throw cause;
    const help = 'An import sees play variables, role variables and -e, but no facts or inventory variables. An include sees them all.';
    throw new ParseError('Error when evaluating variable in import path.', { origin, cause, help });
  }
}

export function readTaskFile(place: PlayReader, path: string, outer: Inherited, dynamic: boolean, origin: Origin | undefined): Step[] {
  if (!existsSync(path)) throw new TsibleError(`Could not find or access '${path}' on the Ansible Controller.`, { origin });
  const data = place.reader.loader.load(path);
  if (!Array.isArray(data) && data !== null) {
    throw new (dynamic ? TsibleError : ParseError)('included task files must contain a list of tasks', {
      origin: originOf(data) ?? { file: path, line: 1 },
    });
  }
  if (!dynamic && !data?.length) place.reader.warn({ message: `file ${path} is empty and had no tasks to include` });
  return readSteps(place, data, enter(outer, { path, kind: 'file', dynamic, origin }), { file: path });
}

function readImport(place: PlayReader, statement: string, data: Dict, args: Dict, outer: Inherited): Step[] {
  const origin = originOf(data);
  if (readLoop(data)) {
    throw new ParseError(
      `You cannot use loops on '${statement}' statements. You should use '${statement.replace('import', 'include')}' instead.`,
      { origin },
    );
  }
  const inherited = inherit(outer, data);
  if (statement === 'import_role') {
    return readIncludedRole(place, resolveEarly(place, args, inherited, origin) as Dict, inherited, {
      vars: varsOf(data),
      dynamic: false,
      origin,
    });
  }
  const name = str(resolveEarly(place, includedFileOf(args), inherited, origin));
  return readTaskFile(place, findTaskFile(name, inherited, place.directory, false), inherited, false, origin);
}

/** Before 2.16, `include` imported where it could, took variables after the file's name, and passed its keywords on. */
function readOldInclude(place: PlayReader, data: Dict, action: Action, outer: Inherited): Step[] {
  const file = includedFileOf(action.args);
  const isKeyword = (key: Value): boolean => KEYWORDS.Handler.has(str(key)) || str(key).startsWith('with_');
  const entries = [...data, ...action.args].filter(([key]) => key !== action.name && key !== '_raw_params' && key !== 'file');
  const vars: Dict = new Map([...entries.filter(([key]) => !isKeyword(key)), ...varsOf(data).flatMap((own) => [...own])]);
  const copy = (pairs: [Value, Value][]): Dict => locate(new Map(pairs), (key, part) => originOf(data, key, part));
  const keywords = entries.filter(([key]) => isKeyword(key) && key !== 'vars');
  const args: Dict = new Map([['_raw_params', file]]);
  const exists = (): boolean => existsSync(findTaskFile(str(file), outer, place.directory, false));
  const isStatic = toBoolean(data.get('static') ?? null) ?? (!(file instanceof TemplateText) && !readLoop(data) && exists());
  if (isStatic)
    return readImport(place, 'import_tasks', copy([...keywords, ['vars', vars]]), args, {
      ...outer,
      parameters: [...outer.parameters, { vars }],
    });
  const isOwn = ([key]: [Value, Value]): boolean => key === 'when' || !KEYWORDS.Block.has(str(key)) || key === 'name';
  const enclosing = inherit(outer, copy(keywords.filter((entry) => !isOwn(entry))));
  return [readTask(place.reader, copy([...keywords.filter(isOwn), ['vars', vars]]), { ...action, args }, enclosing, 'include_tasks')];
}

function readStatement(place: PlayReader, written: string, data: Dict, action: Action, outer: Inherited): Step[] {
  if (written === 'meta') return [readTask(place.reader, data, action, outer, 'meta')];
  if (written === 'include') return readOldInclude(place, data, action, outer);
  const statement = toBoolean(data.get('static') ?? false) ? written.replace('include', 'import') : written;
  const [args, origin] = [statementArgs(action), originOf(data)];
  if (!(action.moreArgs instanceof TemplateText)) checkOptions(statement, args, origin);
  if (outer.handler && statement.endsWith('role')) throw new ParseError(`Using '${statement}' as a handler is not supported.`, { origin });
  if (statement !== 'include_tasks' && statement !== 'include_role') return readImport(place, statement, data, args, outer);
  for (const key of data.keys()) {
    if (key === action.name || KEYWORDS.TaskInclude.has(str(key)) || !KEYWORDS.Task.has(str(key))) continue;
    const error = unknownKeyword(data, key, 'TaskInclude');
    error.help = `To give '${str(key)}' to the included tasks, put it under \`apply\`, or use an import.`;
    if (place.reader.config.get('INVALID_TASK_ATTRIBUTE_FAILED')) throw error;
    place.reader.warn({ message: `Ignoring invalid attribute: ${str(key)}`, origin: error.origin });
  }
  return [readTask(place.reader, data, action, outer, statement)];
}

function readBlock(place: PlayReader, data: Dict, outer: Inherited): Step[] {
  checkKeywords(data, 'Block');
  const inherited = inherit(outer, data);
  const part = (key: string): Step[] => readSteps(place, data.get(key), inherited, originOf(data, key));
  const [steps, rescue, always] = [part('block'), part('rescue'), part('always')];
  if (!data.get('block') && (rescue.length > 0 || always.length > 0)) {
    throw new ParseError(`'${rescue.length > 0 ? 'rescue' : 'always'}' keyword cannot be used without 'block'`, { origin: originOf(data) });
  }
  return [{ kind: 'block', steps, rescue, always }];
}

/** Reads a list of tasks and blocks, and whatever it imports. */
export function readSteps(place: PlayReader, list: Value | undefined, outer: Inherited, origin: Origin | undefined): Step[] {
  const entries = expectList(list, 'Tasks', origin);
  return readEach(place.reader, entries, (entry, index) => {
    if (entry === null) return [];
    const data = isDict(entry) ? entry : expectDict(entry, 'A task', originOf(entries, index));
    if (data.has('block') || data.has('rescue') || data.has('always')) return readBlock(place, data, outer);
    const action = readAction(place.reader, data, data.has('collections') ? inherit(outer, data) : outer);
    const statement = statementOf(action.name);
    return statement ? readStatement(place, statement, data, action, outer) : [readTask(place.reader, data, action, outer)];
  });
}
