import { readFileSync } from 'node:fs';
import { inspectPath } from '../config/paths.ts';
import { Controller } from '../engine/controller.ts';
import { READING_LOOKUPS } from '../engine/look-ahead.ts';
import type { Project } from '../engine/project.ts';
import { MASK } from '../engine/secrets.ts';
import { diagnose, type Origin, summarize, TsibleError } from '../errors/errors.ts';
import { Templar } from '../template/templar.ts';
import { originOf } from '../values/origins.ts';
import { Deferred, isDict, type Value, VaultText } from '../values/value.ts';
import { MAGIC } from '../variables/magic.ts';
import type { VariableScope } from '../variables/scope.ts';
import { isVault } from '../vault/vault.ts';

export interface Definition {
  readonly level: string;
  readonly origin: Origin | undefined;
  /** As written. */
  readonly value: Value;
}

/** A variable as one host sees it at one moment. It is not masked yet. */
export interface Explanation {
  /** Absent where `note` says why. */
  readonly value?: Value;
  readonly note?: string;
  /** The winner first. */
  readonly definitions: readonly Definition[];
  /** Dicts of the other definitions are merged into the winner, under `hash_behaviour = merge`. */
  readonly merged: boolean;
}

const PASSWORD = /^ansible_\w*(pass|password|passphrase|private_key)$/;

const placeKey = (origin: Origin | undefined): string => `${origin?.file}:${origin?.line}`;

function withoutVaults(value: Value): Value {
  if (value instanceof VaultText) return MASK;
  if (Array.isArray(value)) return value.map(withoutVaults);
  return isDict(value) ? new Map(Array.from(value, ([key, item]) => [key, withoutVaults(item)])) : value;
}

/** Says where variables get their values. */
export class Explainer {
  readonly #project: Project;
  /** The tasks with `no_log`, whose variables stay hidden in later tasks too. */
  readonly #unlogged = new Set<string>();
  readonly #vaultFiles = new Map<string, boolean>();

  constructor(project: Project) {
    this.#project = project;
  }

  hideWhatIsSetAt(origin: Origin | undefined): void {
    if (origin) this.#unlogged.add(placeKey(origin));
  }

  explain(name: string, scope: VariableScope): Explanation {
    const definitions = this.#definitions(name, scope);
    const merged = scope.variables.mergesDicts && definitions.length > 1 && isDict(definitions[0]?.value);
    const written = scope.get(name);
    if (written === undefined) return { note: 'undefined', definitions, merged };
    if (definitions.length === 0) definitions.push({ level: 'connection setting', origin: undefined, value: written });
    const isHidden = definitions.slice(0, merged ? undefined : 1).some(({ value }) => value === MASK);
    return { ...(isHidden ? { value: MASK } : this.#evaluate(written, scope)), definitions, merged };
  }

  #definitions(name: string, scope: VariableScope): Definition[] {
    const [local, magic] = [scope.locals?.get(name), MAGIC.get(name)?.(scope)];
    // One file can count at several levels, as group_vars do that lie beside both the inventory and the playbook.
    const distinct = scope.definitions(name).filter(({ vars }, index, all) => all.findIndex((other) => other.vars === vars) === index);
    const layers = distinct.map(({ level, vars }) => {
      const origin = originOf(vars, name, 'key');
      return { level, origin, value: PASSWORD.test(name) || this.#isSecret(origin) ? MASK : withoutVaults(vars.get(name) ?? null) };
    });
    return [
      ...(local === undefined ? [] : [{ level: "the task's loop or result", origin: scope.task?.origin, value: local }]),
      ...(magic === undefined ? [] : [{ level: 'magic variable', origin: undefined, value: magic }]),
      ...layers,
    ];
  }

  #isSecret(origin: Origin | undefined): boolean {
    if (!origin) return false;
    const { file } = origin;
    if (!this.#vaultFiles.has(file)) this.#vaultFiles.set(file, Boolean(inspectPath(file)?.isFile()) && isVault(readFileSync(file)));
    return this.#vaultFiles.get(file)! || this.#unlogged.has(placeKey(origin));
  }

  /** Explaining must not change a run, so no lookup that may have effects is called a second time. */
  #evaluate(written: Value, scope: VariableScope): Pick<Explanation, 'value' | 'note'> {
    const { templates } = this.#project;
    const controller = new Controller(this.#project, scope);
    const lookups: string[] = [];
    const sources: Value[] = [];
    controller.beforeLookup = (lookup) => {
      lookups.push(lookup);
      if (!READING_LOOKUPS.has(lookup)) throw new TsibleError('refused');
    };
    const watched = {
      names: () => scope.names(),
      get: (name: string): Value | undefined => {
        const value = scope.get(name);
        if (value instanceof VaultText || this.#isSecret(originOf(scope.winner(name)?.vars, name, 'key'))) sources.push(name);
        return value;
      },
    };
    const { volatileCalls } = templates;
    let outcome: Pick<Explanation, 'value' | 'note'>;
    try {
      outcome = {
        value: new Templar(templates, watched, controller).resolve(written instanceof Deferred ? written : withoutVaults(written)),
      };
    } catch (error) {
      if (!(error instanceof TsibleError)) throw error;
      outcome = { note: `fails: ${summarize(diagnose(error))}` };
    }
    const refused = lookups.find((lookup) => !READING_LOOKUPS.has(lookup));
    if (refused) return { note: `not evaluated, as that would run the ${refused} lookup` };
    if (sources.length > 0 && 'value' in outcome) return { value: MASK, note: `made from the secret ${sources[0] as string}` };
    return templates.volatileCalls - volatileCalls > lookups.length
      ? { ...outcome, note: outcome.note ?? 'may differ at each use' }
      : outcome;
  }
}
