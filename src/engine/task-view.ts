import { type Origin, TsibleError } from '../errors/errors.ts';
import type { InventoryHost } from '../inventory/inventory.ts';
import type { Keyword, Task } from '../playbook/model.ts';
import { TemplateSyntaxError } from '../template/errors.ts';
import { Templar } from '../template/templar.ts';
import { truthy } from '../values/compare.ts';
import { parseLiteral } from '../values/literal.ts';
import { Failure } from '../values/markers.ts';
import { str, typeName } from '../values/text.ts';
import { Deferred, type Dict, TemplateText, type Undefined, UndefinedError, type Value } from '../values/value.ts';
import { Stacked } from '../variables/locals.ts';
import type { PlayVariables } from '../variables/play-variables.ts';
import type { VariableScope } from '../variables/scope.ts';
import { isAuthored } from './authorship.ts';
import { Controller } from './controller.ts';
import { KeywordValues } from './keyword-values.ts';
import type { Project } from './project.ts';

export const isAllTemplate = (value: Value | undefined): boolean =>
  value instanceof TemplateText && /^\s*\{[{%#].*[}%#]\}\s*$/s.test(value.source);

const OLD_CONDITIONS_HELP = 'To have it accepted as before Ansible 2.19, set allow_broken_conditionals = true in ansible.cfg.';

/** Variables that exist only while a task runs. */
export interface Locals {
  readonly vars: Dict;
  isAuthored(name: string): boolean;
}

/** One task as one host sees it: its variables, keywords and conditions. */
export class TaskView {
  readonly project: Project;
  readonly play: PlayVariables;
  readonly task: Task;
  readonly scope: VariableScope;
  readonly controller: Controller;
  readonly locals: Locals | undefined;
  templar: Templar;
  keywords: KeywordValues;
  #added: Dict | undefined;

  constructor(project: Project, play: PlayVariables, task: Task, host: InventoryHost | undefined, locals?: Locals) {
    this.project = project;
    this.play = play;
    this.task = task;
    this.locals = locals;
    this.scope = project.variables.scope({ directory: play.play.directory, play, task, host });
    this.scope.locals = locals?.vars;
    this.controller = new Controller(project, this.scope);
    this.templar = new Templar(project.templates, this.scope, this.controller);
    this.keywords = new KeywordValues(task.keywords, this.templar);
  }

  /** Adds variables on top, such as the result that `failed_when` is about to look at. */
  overlay(variables: Iterable<readonly [Value, Value]>): void {
    const added = (this.#added = new Map([...(this.#added ?? []), ...variables]));
    this.scope.locals = this.locals ? new Stacked(added, this.locals.vars) : added;
    this.templar = new Templar(this.project.templates, this.scope, this.controller);
    this.keywords = new KeywordValues(this.task.keywords, this.templar);
  }

  /** Whether `overlay` has given this name. */
  overlays(name: string): boolean {
    return this.#added?.has(name) ?? false;
  }

  isAuthored(evaluate: (templar: Templar) => Value): boolean {
    const { locals, scope } = this;
    return isAuthored(
      this.project,
      scope,
      (name) => locals?.vars.get(name) === scope.locals?.get(name) && locals!.isAuthored(name),
      evaluate,
    );
  }

  /** Refuses to run a template's output as an expression unless the author wrote all that went into it. */
  expectAuthored(template: Value, text: string, origin: Origin | undefined): void {
    if (/^\s*(true|false)\s*$/.test(text) || parseLiteral(text) !== undefined || this.isAuthored((templar) => templar.resolve(template)))
      return;
    const help = 'Text from hosts, files and lookups is never evaluated. Write the expression itself, without {{ }} around its variables.';
    throw new TsibleError('Encountered untrusted template or expression.', { origin, help });
  }

  /** Evaluates with a note in place of each undefined value, and warns of them. */
  leniently(evaluate: (options: { replaceUndefined: (value: Undefined) => string }) => Value, origin: Origin | undefined): Value {
    const faults: string[] = [];
    const replaceUndefined = (missing: Undefined): string => {
      if (missing instanceof Failure) missing.fail();
      return `<< error ${faults.push(missing.describe())} - ${faults.at(-1)!.replace(/\.? Did you mean .*/, '')} >>`;
    };
    const value = evaluate({ replaceUndefined });
    if (faults.length > 0 && !this.task.keywords.has('no_log')) {
      const list = faults.map((fault, index) => `error ${index + 1} - ${fault}`).join('\n');
      this.controller.warn(`Encountered ${faults.length} template error${faults.length > 1 ? 's' : ''}.\n${list}`, origin);
    }
    return value;
  }

  holds({ value, origin }: Keyword): boolean {
    if (typeof value === 'boolean') return value;
    try {
      const result = this.#condition(value, origin);
      if (typeof result === 'boolean' || !this.#isStrict()) return this.#asOlderTruth(result, value);
      const message = `Conditional result (${str(truthy(result))}) was derived from value of type '${typeName(result)}'. Conditionals must have a boolean result.`;
      throw new TsibleError(message, { origin, help: OLD_CONDITIONS_HELP });
    } catch (cause) {
      throw cause instanceof UndefinedError ? new TsibleError('Error while evaluating conditional.', { origin, cause }) : cause;
    }
  }

  /** The first of the conditions that does not hold. */
  firstFalse(conditions: readonly Keyword[]): Keyword | undefined {
    return conditions.find((condition) => !this.holds(condition));
  }

  /**
   * Whether a condition that only Ansible before 2.19 accepts is refused. Under `ignore_errors` it is: 2.20 runs such
   * a playbook to its end, without the task, and what 2.20 runs has to give the same result.
   */
  #isStrict(): boolean {
    const { config, templates } = this.project;
    if (config.source('ALLOW_BROKEN_CONDITIONALS') !== 'default') return !config.get('ALLOW_BROKEN_CONDITIONALS');
    return templates.dialect === 'current' && this.controller.ignoresErrors;
  }

  /** Before 2.19 `set_fact` made booleans of `yes`, `no`, `true` and `false`, so such a `no` must not count as true. */
  #asOlderTruth(result: Value, written: Value): boolean {
    if (typeof result !== 'string' || !/^(no|false)$/i.test(result) || this.project.config.get('ALLOW_BROKEN_CONDITIONALS'))
      return truthy(result);
    const setFacts = this.scope.host && this.project.variables.stateOf(this.scope.host.name).registered;
    return !str(written)
      .match(/\w+/g)
      ?.some((name) => this.scope.winner(name) === setFacts && setFacts?.vars.get(name) === result);
  }

  #expression(text: string, origin: Origin | undefined): Value {
    if (text.trim() !== '') return this.templar.evaluate(text, origin, { condition: true });
    if (this.#isStrict()) throw new TsibleError('Empty conditional expressions are not allowed.', { origin, help: OLD_CONDITIONS_HELP });
    return true;
  }

  #condition(written: Value, origin: Origin | undefined): Value {
    if (written === null) return this.#expression('', origin);
    if (typeof written === 'string') return this.#expression(written, origin);
    if (written instanceof TemplateText && !isAllTemplate(written)) {
      try {
        return this.#expression(written.source, origin);
      } catch (error) {
        // Before 2.19 a condition such as `x == {{ y }}` was rendered first.
        if (!(error instanceof TemplateSyntaxError) || this.#isStrict()) throw error;
      }
    }
    const value = this.templar.resolve(written);
    if (typeof value !== 'string' || !(written instanceof Deferred)) return value;
    if (value.trim() !== '') this.expectAuthored(written, value, origin);
    return this.#expression(value, origin);
  }
}
