import type { Project } from '../engine/project.ts';
import type { Origin } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { Task } from '../playbook/model.ts';
import type { FoundModule } from '../plugins/registry.ts';
import type { Findings } from './findings.ts';

type Kind = 'module' | 'filter' | 'test' | 'lookup';

/** Checks that plugins exist, and says which of them need Python. */
export class PluginCheck {
  readonly #project: Project;
  readonly #findings: Findings;
  readonly #noted = new Set<string>();

  constructor(project: Project, findings: Findings) {
    this.#project = project;
    this.#findings = findings;
  }

  /** The reader has found the module. One that tsible cannot run does no harm for as long as its task is skipped. */
  checkModule({ action: { name }, statement, origin, collections }: Task, isConditional: boolean): FoundModule | undefined {
    if (typeof name !== 'string' || statement) return undefined;
    try {
      const found = this.#project.registry.module(name, collections);
      this.#checkPython('module', name, origin, collections, !isConditional);
      return found;
    } catch (error) {
      this.#findings.addError('plugin', error, origin, isConditional ? 'warning' : 'error');
      return undefined;
    }
  }

  /** A plugin in a branch of a template is looked for only if that branch is taken. */
  checkFunction(kind: Exclude<Kind, 'module'>, name: string, origin: Origin | undefined, isInBranch: boolean): void {
    const { registry } = this.#project;
    this.#findings.attempt('plugin', origin, () => {
      if (registry.locate(kind, name)) return this.#checkPython(kind, name, origin);
      // Before 2.9 a test could be written as a filter.
      if (kind === 'filter' && registry.locate('test', name)) return;
      const hint = didYouMean(name, registry.names(kind));
      this.#findings.add(isInBranch && !hint ? 'warning' : 'error', 'plugin', {
        message: `There is no ${kind} named '${name}'.${hint}`,
        origin,
      });
    });
  }

  /** Each plugin is named once, where it is first used. */
  #checkPython(kind: Kind, name: string, origin: Origin | undefined, collections: readonly string[] = [], isSureToRun = false): void {
    const { registry } = this.#project;
    if (this.#noted.has(`${kind} ${name}`)) return;
    this.#noted.add(`${kind} ${name}`);
    if (!registry.needsPython(kind, name, collections)) return;
    const need = kind === 'module' ? 'ansible-core here and Python on the hosts' : 'ansible-core here';
    const isMissing = registry.core() === undefined;
    const message = `The ${kind} '${name}' is written in Python, so it needs ${need}.${isMissing ? ' ansible-core was not found.' : ''}`;
    this.#findings.add(!isMissing ? 'note' : isSureToRun ? 'error' : 'warning', 'python', { message, origin });
  }
}
