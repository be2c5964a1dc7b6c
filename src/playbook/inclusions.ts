import { ParseError } from '../errors/errors.ts';
import type { Inclusion, Inherited } from './model.ts';

/** A file may include itself until a condition stops it, but not without end. */
export const MAX_INCLUDE_DEPTH = 500;

function cycleError(cycle: readonly Inclusion[], what: string): ParseError {
  return new ParseError(`${what}: ${cycle.map(({ path }) => path).join(' -> ')}`, { origin: cycle.at(-1)?.origin });
}

/** Steps into a task file or role, and refuses a cycle that cannot end. */
export function enter(outer: Inherited, inclusion: Inclusion): Inherited {
  const inclusions = [...outer.inclusions, inclusion];
  const previous = outer.inclusions.findLastIndex(({ path }) => path === inclusion.path);
  const cycle = inclusions.slice(Math.max(previous, 0));
  if (previous >= 0 && cycle.slice(1).every(({ dynamic }) => !dynamic)) {
    throw cycleError(
      cycle,
      inclusion.kind === 'role' ? 'A recursion loop was detected with the roles specified' : 'These files import each other',
    );
  }
  if (inclusions.length > MAX_INCLUDE_DEPTH) throw cycleError(cycle, `Includes are nested more than ${MAX_INCLUDE_DEPTH} deep`);
  return { ...outer, inclusions };
}
