// Checks values against an argument specification in Ansible's own notation, as a role's `meta/argument_specs.yml` has it.
import {
  type ArgumentType,
  brokenConstraints,
  coerce,
  type Constraints,
  type Dict,
  equals,
  formatJson,
  isDict,
  messageOf,
  str,
  toPlain,
  truthy,
  typeName,
  type Value,
} from 'tsible/sdk';

const PLAIN_TYPES = new Set(['str', 'int', 'float', 'bool', 'list', 'dict']);

const listAt = (spec: Dict, key: string): Value[] => {
  const value = spec.get(key);
  return Array.isArray(value) ? value : [];
};

function convert(value: Value, type: string): Value {
  if (PLAIN_TYPES.has(type)) return coerce(value, type as ArgumentType);
  if (type === 'path') return str(value);
  if (type === 'json' || type === 'jsonarg') {
    if (typeof value !== 'string' && !isDict(value) && !Array.isArray(value))
      throw new Error(`${typeName(value)} cannot be converted to a json string`);
    return typeof value === 'string' ? value : formatJson(value);
  }
  if (type === 'bytes' || type === 'bits') {
    if (!/^\s*\d*\.?\d*\s*[a-z]*\s*$/i.test(str(value)) || !/\d/.test(str(value)))
      throw new Error(`${typeName(value)} cannot be converted to a ${type === 'bytes' ? 'Byte' : 'Bit'} value`);
  } else if (type !== 'raw') throw new Error(`there is no type named '${type}'`);
  return value;
}

function constraintsOf(spec: Dict): Constraints {
  const groups = (key: string): string[][] => toPlain(listAt(spec, key)) as string[][];
  const requiredBy = Object.entries(toPlain(spec.get('required_by') ?? new Map()) as Record<string, string | string[]>);
  return {
    mutuallyExclusive: groups('mutually_exclusive'),
    requiredTogether: groups('required_together'),
    requiredOneOf: groups('required_one_of'),
    requiredIf: (groups('required_if') as unknown as [string, unknown, string[], boolean?][]).map(([option, value, requires, any]) => ({
      option,
      value,
      requires,
      any,
    })),
    requiredBy: Object.fromEntries(requiredBy.map(([name, needs]) => [name, [needs].flat()])),
  };
}

function choiceFault(name: string, value: Value, choices: readonly Value[]): string | undefined {
  const isAllowed = (one: Value): boolean => choices.some((choice) => equals(choice, one));
  const listed = choices.map(str).join(', ');
  if (!Array.isArray(value)) return isAllowed(value) ? undefined : `value of ${name} must be one of: ${listed}, got: ${str(value)}`;
  const others = value.filter((one) => !isAllowed(one));
  return others.length > 0
    ? `value of ${name} must be one or more of: ${listed}. Got no match for: ${others.map(str).join(', ')}`
    : undefined;
}

interface Findings {
  readonly faults: string[];
  readonly unsupported: Map<string, string>;
}

function checkOption(name: string, spec: Dict, given: Value, path: readonly string[], findings: Findings): Value {
  const where = path.length > 0 ? ` found in '${path.join(' -> ')}'.` : '';
  const type = str(spec.get('type') ?? 'str');
  const attempt = (value: Value, wanted: string, subject: string): Value | undefined => {
    try {
      return convert(value, wanted);
    } catch (error) {
      findings.faults.push(`${subject} and we were unable to convert to ${wanted}: ${messageOf(error)}`);
      return undefined;
    }
  };
  let value = attempt(given, type, `argument '${name}' is of type ${typeName(given)}${where}`);
  const elements = spec.get('elements');
  if (elements && Array.isArray(value)) {
    value = value.map(
      (item) => attempt(item, str(elements), `Elements value for option '${name}'${where} is of type ${typeName(item)}`) ?? item,
    );
  }
  const fault = spec.has('choices') ? choiceFault(name, value ?? given, listAt(spec, 'choices')) : undefined;
  if (fault) findings.faults.push(fault + (path.length > 0 ? ` found in ${path.join(' -> ')}` : ''));
  const options = spec.get('options');
  if (isDict(options))
    for (const one of Array.isArray(value) ? value : [value]) if (isDict(one)) checkAll(options, one, spec, [...path, name], findings);
  return value ?? given;
}

function checkAll(options: Dict, given: Dict, holder: Dict, path: readonly string[], findings: Findings): void {
  const where = path.length > 0 ? ` found in ${path.join(' -> ')}` : '';
  const specs = Array.from(options, ([name, spec]) => ({ name: str(name), spec: isDict(spec) ? spec : new Map<Value, Value>() }));
  const namesOf = ({ name, spec }: (typeof specs)[number]): Value[] => [name, ...listAt(spec, 'aliases')];
  const isGiven = (option: (typeof specs)[number]): boolean => namesOf(option).some((name) => given.has(name));
  const missing = specs.filter((option) => truthy(option.spec.get('required') ?? false) && !isGiven(option)).map(({ name }) => name);
  if (missing.length > 0) findings.faults.push(`missing required arguments: ${missing.toSorted().join(', ')}${where}`);

  const values: Record<string, unknown> = {};
  for (const option of specs) {
    const { name, spec } = option;
    if (spec.has('default') && spec.get('default') !== null && truthy(spec.get('required') ?? false)) {
      findings.faults.push(`internal error: required and default are mutually exclusive for ${name}`);
    }
    const value = namesOf(option)
      .map((one) => given.get(one))
      .findLast((one) => one !== undefined);
    const isChecked =
      value !== undefined && (value !== null || truthy(spec.get('required') ?? false) || (spec.get('default') ?? null) !== null);
    values[name] = toPlain(isChecked ? checkOption(name, spec, value, path, findings) : (spec.get('default') ?? null));
  }
  const named = new Set(specs.filter(isGiven).map(({ name }) => name));
  findings.faults.push(...brokenConstraints(constraintsOf(holder), values, named).map((fault) => fault + where));
  const known = new Set(specs.flatMap(namesOf));
  for (const name of given.keys()) {
    if (!known.has(name))
      findings.unsupported.set(
        [...path, str(name)].join('.'),
        specs
          .map((option) => option.name)
          .toSorted()
          .join(', '),
      );
  }
}

/** Every way in which the values break the specification. */
export function argumentFaults(options: Dict, given: Dict): string[] {
  const findings: Findings = { faults: [], unsupported: new Map() };
  checkAll(options, given, new Map(), [], findings);
  const names = [...findings.unsupported.keys()].toSorted();
  const unsupported =
    names.length > 0 ? [`${names.join(', ')}. Supported parameters include: ${findings.unsupported.get(names[0]!)}.`] : [];
  return [...findings.faults, ...unsupported];
}
