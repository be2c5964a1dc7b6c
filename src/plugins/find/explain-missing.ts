import { didYouMean } from '../../errors/nearest.ts';
import { missingCoreHelp } from '../python/ansible-core.ts';
import { BUILTIN, LEGACY, splitFullName } from './located.ts';
import type { Locator } from './locator.ts';

/** Why a task's module was not found, and what to do about it. */
export function explainMissingModule(locator: Locator, name: string, collections: readonly string[]): string {
  const usual = 'This often indicates a misspelling, missing collection, or incorrect module path.';
  const trail: string[] = [];
  locator.locate('task', name, collections, trail);
  const target = trail.at(-1)?.split(' ')[1] ?? name;
  const { collection = LEGACY } = splitFullName(target) ?? {};
  const isCore = collection === LEGACY || collection === BUILTIN;
  const own = locator.list('module', { installed: false }).map((module) => module.name);
  const hint = trail.length === 0 ? didYouMean(name, [...own, ...locator.bundled.names('module')]) : '';
  if (hint) return usual + hint;
  if (!isCore && locator.collections.directoryOf(collection) === undefined) {
    const moved = target === name ? '' : ` It is now '${target}'.`;
    return `${usual}${moved} Install its collection with: tsible-galaxy collection install ${collection}`;
  }
  const installed = locator.list('module', { installed: true });
  const namesake = installed.find((module) => module.name === name && module.fullName !== name);
  if (namesake) return `${usual} Did you mean '${namesake.fullName}'?`;
  if (isCore && locator.routing(BUILTIN) === undefined) return `${usual} It is not bundled, and may be one of Ansible's. ${missingCoreHelp}`;
  return usual + didYouMean(target, installed.map((module) => module.fullName));
}
