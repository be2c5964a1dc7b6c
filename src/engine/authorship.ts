import type { Scope } from '../template/contracts.ts';
import { Templar } from '../template/templar.ts';
import type { Value } from '../values/value.ts';
import type { VariableScope } from '../variables/scope.ts';
import { Controller } from './controller.ts';
import type { Project } from './project.ts';

/** Lookups that only rearrange what they are given. */
export const REARRANGING_LOOKUPS = new Set([
  'items',
  'list',
  'dict',
  'nested',
  'together',
  'indexed_items',
  'subelements',
  'sequence',
  'vars',
  'varnames',
]);

/**
 * Whether an evaluation draws only on what the playbook's author wrote: no fact, result, file or command output.
 * Only such text may be run as an expression, as by `when: "{{ condition }}"`.
 */
export function isAuthored(
  project: Project,
  scope: VariableScope,
  isLocalAuthored: (name: string) => boolean,
  evaluate: (templar: Templar) => Value,
): boolean {
  let authored = true;
  const refuse = (): never => {
    authored = false;
    throw new Error('not authored');
  };
  const guarded: Scope = {
    get(name) {
      const isSafe = scope.locals?.has(name)
        ? isLocalAuthored(name)
        : name !== 'hostvars' && name !== 'vars' && scope.winner(name)?.isAuthored?.(name) !== false;
      return isSafe ? scope.get(name) : refuse();
    },
    names: () => scope.names(),
  };
  const controller = new Controller(project, scope);
  controller.beforeLookup = (name) => REARRANGING_LOOKUPS.has(name) || refuse();
  try {
    evaluate(new Templar(project.templates, guarded, controller));
  } catch {
    return false;
  }
  return authored;
}
