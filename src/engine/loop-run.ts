import { setTimeout as sleep } from 'node:timers/promises';
import { diagnose, summarize, TsibleError } from '../errors/errors.ts';
import { entriesOf } from '../playbook/keywords.ts';
import { truthy } from '../values/compare.ts';
import { asStored, copyMarks } from '../values/marks.ts';
import { type Dict, dict, isDict, type Value } from '../values/value.ts';
import { Stacked } from '../variables/locals.ts';
import type { Status, TaskInfo } from './events.ts';
import { executeItem, variablesFrom } from './execute-item.ts';
import { type Execution, isSet, newExecution, shown, statusOf } from './execution.ts';
import { canLookAhead, EarlyLook, WIDEST_LOOK_AHEAD } from './look-ahead.ts';
import { evaluateLoop, type LoopControl, loopControlOf } from './loop-items.ts';
import type { LoopObserver } from './observer.ts';
import type { RunState } from './run-state.ts';
import { type Foreseen, type Pass, reportDiffs, type TaskOutcome } from './task-outcome.ts';
import { TaskView } from './task-view.ts';

/** How many entries of lists and dicts that later items have replaced a loop keeps for its summary. */
const MOST_REPLACED = 1_000_000;

const entriesIn = (value: Value): number => (isDict(value) ? value.size : Array.isArray(value) ? value.length : 0);

function summarizeLoop(passes: readonly Pass[]): Execution {
  const ending = (status: Status): Pass[] => passes.filter(({ result }) => statusOf(result) === status);
  const [failed, unreachable] = [ending('failed'), ending('unreachable')];
  const skipped = ending('skipped').length === passes.length;
  const result = dict({
    results: passes.map((pass) => pass.result),
    skipped,
    changed: passes.some((pass) => isSet(pass.result, 'changed')),
    failed: failed.length > 0 || undefined,
    unreachable: unreachable.length > 0 || undefined,
    msg: skipped ? 'All items skipped' : failed.length > 0 ? 'One or more items failed' : 'All items completed',
  });
  return {
    ...newExecution(result),
    noLog: passes.some((pass) => pass.noLog),
    ignoreErrors: failed.every((pass) => pass.ignoreErrors),
    ignoreUnreachable: unreachable.every((pass) => pass.ignoreUnreachable),
  };
}

/** One host's way through the items of a task. */
export class LoopRun {
  readonly #run: RunState;
  readonly #view: TaskView;
  readonly #items: Value[];
  readonly #control: LoopControl;
  readonly #observer: LoopObserver;
  readonly #passes: Pass[] = [];
  /** What earlier passes have set, which later ones see. */
  readonly #carried: Dict = new Map();
  #authored: boolean | undefined;
  /** The last pass that set variables, and the size of all those that were set again. */
  #setter: { readonly pass: Pass; readonly set: Dict } | undefined;
  #replaced = 0;

  constructor(run: RunState, view: TaskView, items: Value[], observer: LoopObserver) {
    this.#observer = observer;
    this.#run = run;
    this.#view = view;
    this.#items = items;
    this.#control = loopControlOf(view, items);
    const { variable } = this.#control;
    if (view.scope.winner(variable)) {
      const help = 'Set `loop_var` under `loop_control` to another name.';
      view.controller.beforeEffect?.();
      run.project.reporter.warn({ message: `The loop variable '${variable}' is already in use.`, help, origin: view.task.origin });
    }
  }

  async runAll(info: TaskInfo): Promise<TaskOutcome> {
    const [run, passes] = [this.#run, this.#passes];
    const { recall, finish } = this.#observer;
    const widest = !recall && canLookAhead(this.#view) ? WIDEST_LOOK_AHEAD : 1;
    const { register } = this.#view.task;
    const awaited = new Set(register ? [register] : []);
    for (let width = widest, goOn = true; goOn && passes.length < this.#items.length;) {
      await run.breathe();
      const recalled = recall?.(this.#items[passes.length] ?? null);
      if (recalled) {
        goOn = this.#finish(this.#viewAt(passes.length), recalled);
        continue;
      }
      if (this.#control.pause > 0 && passes.length > 0) await sleep(this.#control.pause * 1000, undefined, { signal: run.signal });
      const views = Array.from({ length: Math.min(width, this.#items.length - passes.length) }, (_, ahead) =>
        this.#viewAt(passes.length + ahead),
      );
      const executions = await Promise.all(
        views.map((view, ahead) => (ahead === 0 ? executeItem(run, view, info) : new EarlyLook(awaited).at(run, view, info))),
      );
      width = Math.min(width * 4, widest);
      for (const [ahead, execution] of executions.entries()) {
        if (execution) finish?.(this.#items[passes.length] ?? null, execution);
        if (execution) goOn = this.#finish(views[ahead]!, execution, info);
        // What was seen of the later items may no longer hold.
        if (execution && !execution.applied && execution.effects.length === 0) continue;
        width = 1;
        break;
      }
    }
    return { whole: summarizeLoop(passes), passes };
  }

  async foresee(look: EarlyLook, outline: TaskInfo): Promise<Foreseen | undefined> {
    const views = this.#items.map((_, index) => this.#viewAt(index));
    const executions = await Promise.all(views.map(async (view) => (look.spoiled ? undefined : look.at(this.#run, view, outline))));
    if (!executions.every((execution) => execution !== undefined)) return undefined;
    return (info) => {
      for (const [index, execution] of executions.entries()) this.#finish(views[index]!, execution, info);
      return { whole: summarizeLoop(this.#passes), passes: this.#passes };
    };
  }

  readonly #isAuthored = (): boolean => (this.#authored ??= this.#view.isAuthored((templar) => evaluateLoop(templar, this.#view.task)));

  #viewAt(index: number): TaskView {
    const { project, play, task, scope } = this.#view;
    const own = asStored(this.#control.variablesAt(index));
    const vars = this.#carried.size > 0 ? new Stacked(own, this.#carried) : own;
    return new TaskView(project, play, task, scope.host, { vars, isAuthored: (name) => own.has(name) && this.#isAuthored() });
  }

  #labelOf(view: TaskView, execution: Execution, item: Value): Value {
    const label = view.task.loopControl.get('label')?.value;
    try {
      return label !== undefined && truthy(label) ? view.templar.resolve(label) : item;
    } catch (error) {
      if (!(error instanceof TsibleError)) throw error;
      execution.result.set('failed', true).set('msg', `Failed to template loop_control.label: ${summarize(diagnose(error))}`);
      return item;
    }
  }

  /** A loop that adds to a list would hold every stage of it, which takes memory with the square of its items. */
  #forgetReplaced(pass: Pass, set: Dict): void {
    const earlier = this.#setter;
    this.#setter = { pass, set };
    if (!earlier?.pass.effects.every(({ kind }) => kind === 'set_fact') || ![...earlier.set.keys()].every((name) => set.has(name))) return;
    for (const value of earlier.set.values()) this.#replaced += entriesIn(value);
    if (this.#replaced <= MOST_REPLACED) return;
    earlier.pass.effects.length = 0;
    earlier.pass.result = new Map([...earlier.pass.result].filter(([key]) => key !== 'ansible_facts'));
  }

  /** Keeps a pass, reports it under `info` if it has just run, and says whether the loop goes on. */
  #finish(view: TaskView, execution: Execution, info?: TaskInfo): boolean {
    const { task, scope } = view;
    const own = this.#control.variablesAt(this.#passes.length);
    const produced = [...variablesFrom(execution.effects, view), ...(task.register ? [[task.register, execution.result] as const] : [])];
    for (const [name, value] of produced) this.#carried.set(name, value);
    for (const [name, value] of own) execution.result.set(name, value);
    copyMarks(own, execution.result);
    if (produced.length > 0 && task.loopControl.size > 0) view.overlay(produced);
    if (execution.include) execution.include = { ...execution.include, loop: { vars: asStored(own), isAuthored: this.#isAuthored } };
    const label = this.#labelOf(view, execution, own.get(this.#control.variable) ?? null);
    const pass = Object.assign(execution, { label: execution.noLog ? '(censored due to no_log)' : label });
    this.#passes.push(pass);
    if (produced.length > 0 && !task.register && !pass.delegate) this.#forgetReplaced(pass, new Map(produced));
    if (info) reportDiffs(this.#run, info, scope.hostname!, pass);
    if (info) this.#run.project.reporter.emit({ type: 'item', task: info, host: scope.hostname!, label: pass.label, ...shown(pass) });
    const breakWhen = entriesOf(task.loopControl.get('break_when'));
    return breakWhen.length === 0 || view.firstFalse(breakWhen) !== undefined;
  }
}
