import { type Origin, ParseError } from '../errors/errors.ts';
import { nearest } from '../errors/nearest.ts';
import { locate, originOf } from '../values/origins.ts';
import { str, typeName } from '../values/text.ts';
import { authored, type Dict, isDict, TemplateText, type Value, VaultText } from '../values/value.ts';
import { parseKeyValues, splitArguments } from './key-value.ts';
import { KEYWORDS, unknownKeyword } from './keywords.ts';
import type { Action, Inherited } from './model.ts';
import type { Reader } from './reading.ts';

const STATEMENTS = new Set(['meta', 'include', 'include_tasks', 'import_tasks', 'include_role', 'import_role']);

export function builtinName(name: string): string {
  return name.replace(/^ansible\.(builtin|legacy)\./, '');
}

export function statementOf(name: Value): string | undefined {
  return typeof name === 'string' && STATEMENTS.has(builtinName(name)) ? builtinName(name) : undefined;
}

/** A piece of a text is a template only if the whole was one. */
const pieceOf = (whole: Value, piece: string, origin: Origin | undefined): Value =>
  whole instanceof TemplateText ? authored(piece, origin) : piece;

export function keyValueArgs(whole: Value, text: string, freeForm: boolean, origin: Origin | undefined): Dict {
  try {
    const pairs = Array.from(
      parseKeyValues(text, { freeForm }),
      ([key, value]) => [pieceOf(whole, key, origin), pieceOf(whole, value, origin)] as const,
    );
    return locate(new Map(pairs), () => origin);
  } catch (error) {
    if (error instanceof ParseError) error.origin ??= origin;
    throw error;
  }
}

/** `set_fact` and its like allow a template as an option's name. */
function withTemplateKeys(args: Dict): Dict {
  if (![...args.keys()].some((key) => typeof key === 'string' && key.includes('{'))) return args;
  const entries = Array.from(
    args,
    ([key, value]) => [typeof key === 'string' ? authored(key, originOf(args, key, 'key')) : key, value] as const,
  );
  return locate(new Map(entries), (key, part) => originOf(args, key === undefined ? key : str(key), part));
}

function readArgs(written: Value, isCommand: boolean, origin: Origin | undefined): Dict {
  if (written === null) return new Map();
  if (isDict(written)) return withTemplateKeys(written);
  if (written instanceof VaultText) return new Map([['_raw_params', written]]);
  if (typeof written === 'string' || written instanceof TemplateText) return keyValueArgs(written, str(written), isCommand, origin);
  throw new ParseError(`A task's arguments must be a mapping or text, not ${typeName(written)}.`, { origin });
}

/** `action: name a=b`, or `action: {module: name, a: b}`. */
function readActionKeyword(written: Value, isCommand: (name: Value) => boolean, origin: Origin | undefined): Omit<Action, 'moreArgs'> {
  const line = isDict(written) ? written.get('module') : written;
  if (typeof line !== 'string' && !(line instanceof TemplateText)) throw new ParseError('The action does not name a module.', { origin });
  const text = str(line).trim();
  const first = splitArguments(text)[0] ?? '';
  const name = pieceOf(line, first, origin);
  const inline = keyValueArgs(line, text.slice(first.length).trimStart(), isCommand(name), origin);
  const listed = isDict(written) ? [...written].filter(([key]) => key !== 'module' && key !== 'args') : [];
  const nested = isDict(written) ? readArgs(written.get('args') ?? null, false, origin) : [];
  return { name, args: locate(new Map([...listed, ...inline, ...nested]), () => origin) };
}

/** Finds the one key of a task that names what to do. Any other key that is no keyword is an error. */
export function readAction(reader: Reader, data: Dict, { collections, handler }: Inherited): Action {
  const { catalog, config } = reader;
  const owner = handler ? 'Handler' : 'Task';
  const isLoop = (key: string): boolean => key.startsWith('with_') && catalog.hasLookup(key.slice(5));
  const others = [...data.keys()].map(str).filter((key) => !KEYWORDS[owner].has(key) && !isLoop(key));
  const isModule = (name: string): boolean => statementOf(name) !== undefined || catalog.hasModule(name, collections);
  const keys = [...['action', 'local_action'].filter((key) => data.has(key)), ...others.filter(isModule)];
  const [key, second] = keys;
  if (second !== undefined)
    throw new ParseError(`conflicting action statements: ${key}, ${second}`, { origin: originOf(data, second, 'key') });
  if (key === undefined) {
    const missing = others.find((other) => !nearest(other, KEYWORDS[owner])) ?? others[0];
    if (missing === undefined) throw new ParseError('no module/action detected in task.', { origin: originOf(data) });
    const message = `couldn't resolve module/action '${missing}'. ${catalog.explainMissingModule(missing, collections)}`;
    throw new ParseError(message, { origin: originOf(data, missing, 'key') });
  }
  // The old `include` took any other key as a variable.
  for (const other of statementOf(key) === 'include' ? [] : others.filter((candidate) => candidate !== key)) {
    const error = unknownKeyword(data, other, owner);
    if (config.get('INVALID_TASK_ATTRIBUTE_FAILED')) throw error;
    reader.warn({ message: `Ignoring invalid attribute: ${other}`, origin: error.origin });
  }

  const moreArgs = data.get('args') ?? undefined;
  if (moreArgs !== undefined && !isDict(moreArgs) && !(moreArgs instanceof TemplateText)) {
    throw new ParseError('The `args` keyword must be a mapping, or a template that gives one.', { origin: originOf(data, 'args') });
  }
  const [written, origin] = [data.get(key) ?? null, originOf(data, key)];
  const isCommand = (name: Value): boolean => typeof name === 'string' && !statementOf(name) && catalog.takesCommandLine(name, collections);
  if (key === 'action' || key === 'local_action') return { ...readActionKeyword(written, isCommand, origin), moreArgs };
  return { name: key, args: readArgs(written, !isDict(written) && isCommand(key), origin), moreArgs };
}
