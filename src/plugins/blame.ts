import { dirname } from 'node:path';
import { messageOf, type Origin, TsibleError } from '../errors/errors.ts';
import { type Plan, TaskFailure } from '../sdk/plan.ts';
import type { Definition } from './find/located.ts';

const FRAME = /^ +at (?:.*? \(|async )?(\/.*):(\d+):\d+\)?$/gm;

/** The innermost line of a stack that is in the plugin, or in a file beside it. Compiling keeps lines, but not columns. */
function originIn(error: unknown, file: string): Origin {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const frames = Array.from(stack.matchAll(FRAME), ([, path, line]) => ({ file: path!, line: Number(line) }));
  const isOwn = ({ file: path }: Origin): boolean => path === file || (dirname(path) === dirname(file) && !path.endsWith('.cjs'));
  return frames.find(isOwn) ?? { file };
}

/** Turns whatever a plugin threw into a failure that names the plugin's file and line. */
export function blame(error: unknown, file: string): unknown {
  if (error instanceof TsibleError) {
    const origin = originIn(error, file);
    if (error instanceof TaskFailure && origin.line !== undefined) error.origin ??= origin;
    return error;
  }
  // The engine's own signals pass through plugins, and have no message.
  if (error instanceof Error && (error.name === 'AbortError' || (error.message === '' && error.constructor !== Error))) return error;
  const failure = new TaskFailure(error instanceof Error && error.name !== 'Error' ? `${error.name}: ${error.message}` : messageOf(error));
  failure.origin = originIn(error, file);
  return failure;
}

const isChange = (value: unknown): value is Plan & { kind: 'change' } => (value as Plan | undefined)?.kind === 'change';

function guard(method: (...args: never[]) => unknown, self: unknown, file: string, after = (result: unknown): unknown => result) {
  const rethrow = (error: unknown): never => {
    throw blame(error, file);
  };
  return (...args: never[]): unknown => {
    try {
      const result = method.apply(self, args);
      return result instanceof Promise ? result.then(after).catch(rethrow) : after(result);
    } catch (error) {
      return rethrow(error);
    }
  };
}

/** The same plugin, with `blame` around each of its functions. */
export function blaming(plugin: Definition, file: string): Definition {
  const checkPlan = (plan: unknown): unknown => {
    if (isChange(plan)) return { ...plan, apply: guard(() => plan.apply(), plan, file) };
    if ((plan as Plan | undefined)?.kind === 'unchanged') return plan;
    throw new Error(`The plan of '${plugin.name}' must return unchanged(), change() or skip().`);
  };
  const methods = Object.entries(plugin)
    .filter(([, value]) => typeof value === 'function')
    .map(([key, value]) => [key, guard(value as () => unknown, plugin, file, key === 'plan' ? checkPlan : undefined)] as const);
  return { ...plugin, ...Object.fromEntries(methods) };
}
