import type { Constraints } from '../sdk/options.ts';

/** Ansible's words for each rule across options that these arguments break. `given` leaves out defaults. */
export function brokenConstraints(rules: Constraints, args: Readonly<Record<string, unknown>>, given: ReadonlySet<string>): string[] {
  const has = (name: string): boolean => args[name] !== undefined && args[name] !== null;
  const lacking = (names: readonly string[]): string[] => names.filter((name) => !has(name));
  const faults: string[] = [];
  const clashes = rules.mutuallyExclusive?.filter((names) => names.filter((name) => given.has(name)).length > 1) ?? [];
  if (clashes.length > 0) faults.push(`parameters are mutually exclusive: ${clashes.map((names) => names.join('|')).join(', ')}`);
  for (const names of rules.requiredTogether ?? []) {
    if (names.some(has) && !names.every(has)) faults.push(`parameters are required together: ${names.join(', ')}`);
  }
  for (const names of rules.requiredOneOf ?? []) {
    if (!names.some(has)) faults.push(`one of the following is required: ${names.join(', ')}`);
  }
  for (const { option, value, requires, any } of rules.requiredIf ?? []) {
    if (args[option] !== value || (any ? requires.some(has) : requires.every(has))) continue;
    const shown = typeof value === 'boolean' ? (value ? 'True' : 'False') : String(value);
    faults.push(`${option} is ${shown} but ${any ? 'any' : 'all'} of the following are missing: ${lacking(requires).join(', ')}`);
  }
  for (const [name, needs = []] of Object.entries(rules.requiredBy ?? {})) {
    if (has(name) && !needs.every(has)) faults.push(`missing parameter(s) required by '${name}': ${lacking(needs).join(', ')}`);
  }
  return faults;
}
