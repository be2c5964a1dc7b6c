import type { ShellRequest } from '../host/connections.ts';
import { createHost } from '../host/files/create-host.ts';
import type { Host } from '../host/host.ts';
import { MODULE_ONLY } from '../plugins/find/located.ts';
import type { Job, PromptRequest, RunControl, TaskContext } from '../sdk/module.ts';
import { fail, type Plan } from '../sdk/plan.ts';
import type { TemplateContext } from '../template/contracts.ts';
import { dictFromPlain, type Plain, type PlainObject, toPlain } from '../values/plain.ts';
import { str } from '../values/text.ts';
import type { Dict, Value } from '../values/value.ts';
import { Controller } from './controller.ts';
import type { TaskInfo } from './events.ts';
import { type Execution, isSet } from './execution.ts';
import { finishPlan, findModule, NotYet, planModule } from './module-call.ts';
import { delegateTo, environmentOf, shellRequest, type Target } from './reach-host.ts';
import { runControl } from './run-control.ts';
import type { RunState } from './run-state.ts';
import { withModuleDefaults } from './task-args.ts';
import type { TaskView } from './task-view.ts';

/** One attempt at a task on one host. */
export interface Attempt {
  readonly run: RunState;
  readonly view: TaskView;
  readonly info: TaskInfo;
  readonly target: Target;
  readonly execution: Execution;
  readonly checkMode: boolean;
  readonly signal: AbortSignal;
  /** It is not yet the item's turn: throw `NotYet` rather than change anything. */
  readonly lookOnly: boolean;
  readonly defer?: () => never;
  readonly job?: Job;
  /** Gives the attempt a shell of its own, so that the host's other tasks need not wait for it. */
  readonly aside?: string;
}

/** What a module is told of its task. */
export class ModuleTask extends Controller implements TaskContext {
  readonly attempt: Attempt;
  readonly given: Dict;
  #host: Host | undefined;

  constructor(attempt: Attempt, given: Dict, host?: Host) {
    super(attempt.run.project, attempt.view.scope);
    this.attempt = attempt;
    this.given = given;
    this.#host = host;
  }

  get host(): Host {
    return (this.#host ??= this.#reach(this.attempt.target));
  }

  get inventoryHostname(): string {
    return this.attempt.view.scope.hostname!;
  }

  get action(): string {
    return this.attempt.info.action;
  }

  get name(): string {
    return this.attempt.info.name;
  }

  get file(): string | undefined {
    return this.attempt.info.origin?.file;
  }

  get rolePath(): string | undefined {
    return this.attempt.view.task.role?.path;
  }

  get run(): RunControl {
    return runControl(this.attempt.run, this.attempt.view, this.attempt.execution);
  }

  get checkMode(): boolean {
    return this.attempt.checkMode;
  }

  get diffMode(): boolean {
    return this.attempt.execution.diffMode;
  }

  get noLog(): boolean {
    return this.attempt.execution.noLog;
  }

  get verbosity(): number {
    return this.attempt.run.project.verbosity;
  }

  get signal(): AbortSignal {
    return this.attempt.signal;
  }

  get job(): Job | undefined {
    return this.attempt.job;
  }

  get templates(): TemplateContext {
    return this.attempt.view.templar;
  }

  variable(name: string): Plain | undefined {
    const value = this.exactVariable(name);
    return value === undefined ? undefined : toPlain(value);
  }

  exactVariable(name: string): Value | undefined {
    const { scope, templar } = this.attempt.view;
    const value = scope.get(name);
    return value === undefined ? undefined : templar.resolve(value);
  }

  targetVariable(name: string): Value | undefined {
    return this.attempt.target.variable(name);
  }

  get environment(): Record<string, string> {
    return environmentOf(this.attempt.view);
  }

  fact(name: string): Plain | undefined {
    const { facts } = this.attempt.run.project.variables.stateOf(this.attempt.target.host.name);
    const value = facts.get(`ansible_${name}`) ?? facts.get(name);
    return value === undefined ? undefined : toPlain(value);
  }

  otherHost(which: 'login' | 'controller'): Host {
    if (which === 'login') return this.#reach(this.attempt.target, { withoutBecome: true });
    const local = delegateTo(this.attempt.view, 'localhost');
    return this.#reach({ ...local, variable: (name) => (name === 'ansible_connection' ? 'local' : undefined) }, { withoutBecome: true });
  }

  plan(module: string, args: object): Promise<Plan> {
    const { view } = this.attempt;
    const found = findModule(view, module);
    const given = module.startsWith(MODULE_ONLY) ? dictFromPlain(args) : withModuleDefaults(view, found, dictFromPlain(args));
    return planModule(found, new ModuleTask(this.attempt, given, this.host), module.replace(MODULE_ONLY, ''));
  }

  async call(module: string, args: object): Promise<PlainObject> {
    const plan = await this.plan(module, args);
    if (plan.kind === 'change' && this.attempt.lookOnly && !this.checkMode) throw new NotYet();
    const result = await finishPlan(plan, this);
    if (isSet(result, 'failed')) fail(str(result.get('msg') ?? `${module} failed`), result);
    return toPlain(result) as PlainObject;
  }

  async prompt(request: PromptRequest): Promise<string | undefined> {
    return this.attempt.run.project.options.prompt?.({ signal: this.signal, ...request });
  }

  override warn(message: string): void {
    (this.attempt.execution.warnings ??= []).push(message);
  }

  display(message: string): void {
    this.attempt.run.project.reporter.message(message, 0);
  }

  #reach(target: Target, extra: Partial<ShellRequest> = {}): Host {
    const { run, view, info, execution, signal, aside, defer } = this.attempt;
    const host = this.inventoryHostname;
    const isLive = run.project.options.live && !execution.noLog;
    const onOutput: ShellRequest['onOutput'] = (stream, text) =>
      run.project.reporter.emit({ type: 'output', task: info, host, stream, text });
    return createHost(
      run.connections.shell(
        shellRequest(view, target, { owner: aside ?? host, signal, defer, onOutput: isLive ? onOutput : undefined, ...extra }),
      ),
    );
  }
}
