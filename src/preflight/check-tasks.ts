import { Controller } from '../engine/controller.ts';
import type { Project } from '../engine/project.ts';
import { entriesOf } from '../playbook/keywords.ts';
import type { Play } from '../playbook/model.ts';
import { statementArgs } from '../playbook/read-task.ts';
import { optionNames } from '../plugins/module-args.ts';
import type { Mention, Syntax } from '../template/contracts.ts';
import { originOf } from '../values/origins.ts';
import { str } from '../values/text.ts';
import type { Dict } from '../values/value.ts';
import { FileCheck } from './check-files.ts';
import { checkOptions } from './check-options.ts';
import { PluginCheck } from './check-plugins.ts';
import { TemplateCheck } from './check-templates.ts';
import type { Definitions } from './definitions.ts';
import type { Findings } from './findings.ts';
import { conditionsOf, type Placed } from './outline.ts';
import { loopVariableOf } from './plain-names.ts';

const CONDITIONS = new Set(['changed_when', 'failed_when', 'until', 'break_when']);

/** The delimiters that a `template` task sets, if it sets any. */
function syntaxOf(args: Dict): Syntax | undefined {
  const entries = [...args].filter(([key]) => /_(start|end)_string$/.test(str(key))).map(([key, value]) => [str(key), str(value)]);
  return entries.length > 0 ? (Object.fromEntries(entries) as Syntax) : undefined;
}

export class TaskCheck {
  readonly #project: Project;
  readonly #findings: Findings;
  readonly #plugins: PluginCheck;
  readonly #templates: TemplateCheck;
  readonly #files: FileCheck;

  constructor(project: Project, findings: Findings, definitions: Definitions, tasks: readonly Placed[]) {
    this.#project = project;
    this.#findings = findings;
    this.#plugins = new PluginCheck(project, findings);
    this.#templates = new TemplateCheck(project, findings, definitions, this.#plugins);
    this.#files = new FileCheck(findings, tasks);
  }

  checkPlay({ keywords }: Play): void {
    this.#templates.check(
      [...keywords.values()].flatMap(({ value }) => this.#templates.inValue(value)),
      () => false,
    );
  }

  async checkTask(placed: Placed): Promise<void> {
    const { task, play, includes } = placed;
    const templates = this.#templates;
    const { name, moreArgs } = task.action;
    const args = statementArgs(task.action);
    const controller = new Controller(this.#project, { directory: play.directory, task });
    const found = this.#plugins.checkModule(task, conditionsOf(placed).length > 0);
    if (found) await checkOptions(this.#findings, task, args, found);
    if (task.loop?.lookup) this.#plugins.checkFunction('lookup', task.loop.lookup, task.loop.origin, false);
    const options = found?.module.options ?? {};
    const inOptions = [...args].flatMap(([key, value]): Mention[] => {
      if (!options[optionNames(options).get(str(key)) ?? '']?.expression) return templates.inValue([key, value]);
      return entriesOf({ value, origin: originOf(task.action.args, key) ?? task.origin }).flatMap((one) => templates.inCondition(one));
    });
    const inKeywords = [...task.keywords, ...task.loopControl].flatMap(([keyword, written]) =>
      CONDITIONS.has(keyword) ? entriesOf(written).flatMap((one) => templates.inCondition(one)) : templates.inValue(written.value),
    );
    const inConditions = conditionsOf(placed).flatMap((condition) => templates.inCondition(condition));
    const inRest = templates.inValue([
      task.name ?? null,
      name,
      moreArgs ?? null,
      task.loop?.value ?? null,
      ...task.environment.map(({ value }) => value),
    ]);
    const files = this.#files.check(placed, found?.fullName ?? '', args, controller);
    const inFiles = files.flatMap((file) => templates.inFile(file, controller, syntaxOf(args)));
    const locals = new Set([...includes, task].filter(({ loop }) => loop).map(loopVariableOf));
    templates.check([...inConditions, ...inOptions, ...inKeywords, ...inRest, ...inFiles], (variable) => locals.has(variable));
  }
}
