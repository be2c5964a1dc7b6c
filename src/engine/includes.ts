import { diagnose, ParseError, summarize, TsibleError } from '../errors/errors.ts';
import { findTaskFile } from '../playbook/find-file.ts';
import { inherit } from '../playbook/keywords.ts';
import type { Inherited, Step, Task } from '../playbook/model.ts';
import { readIncludedRole } from '../playbook/read-role.ts';
import { includedFileOf, includedRoleOf, readTaskFile } from '../playbook/read-steps.ts';
import { selectSteps } from '../playbook/select.ts';
import { repr, str } from '../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../values/value.ts';
import type { Batch, Runner } from './batch.ts';
import type { TaskInfo } from './events.ts';
import { censor, type IncludeRequest } from './execution.ts';
import { isSelected } from './task-info.ts';

export interface HostInclude extends IncludeRequest {
  readonly runner: Runner;
  readonly label: Value | undefined;
}

export interface Included {
  readonly steps: readonly Step[];
  readonly runners: readonly Runner[];
}

/** Hosts that ask for the same thing with the same item go through it together. A host that asks twice goes twice. */
function groupRequests(requests: readonly HostInclude[]): HostInclude[][] {
  const lists = new Map<Value, number>();
  const listIds = new Map<string, number>();
  // Every pass of an extended loop holds the whole list, which is written out only once.
  const idOf = (list: Value): number => {
    if (!lists.has(list)) lists.set(list, listIds.get(repr(list)) ?? listIds.set(repr(list), listIds.size).size - 1);
    return lists.get(list)!;
  };
  const brief = (name: Value, value: Value): string =>
    name === 'ansible_loop' && isDict(value)
      ? Array.from(value, ([key, part]) => (key === 'allitems' ? idOf(part) : repr(part))).join()
      : repr(value);
  const groups = new Map<string, HostInclude[]>();
  const repeats = new Map<string, number>();
  for (const request of requests) {
    const key = [
      repr(request.args),
      repr(request.label ?? null),
      ...Array.from(request.loop?.vars ?? [], ([name, value]) => brief(name, value)),
    ].join('\0');
    const own = `${request.runner.name}\0${key}`;
    const repeat = repeats.set(own, (repeats.get(own) ?? 0) + 1).get(own)!;
    const group = groups.get(`${repeat}\0${key}`);
    if (group) group.push(request);
    else groups.set(`${repeat}\0${key}`, [request]);
  }
  return [...groups.values()];
}

function read(batch: Batch, task: Task, group: readonly HostInclude[]): { name: string; steps: Step[] } {
  const { args, loop } = group[0]!;
  const { place } = batch;
  const passed = loop && { vars: loop.vars, isAuthored: () => group.every((request) => request.loop?.isAuthored?.() ?? true) };
  const base: Inherited = {
    ...task.enclosing,
    collections: task.collections,
    vars: task.vars,
    parameters: passed ? [...task.parameters, passed] : task.parameters,
  };
  const apply = args.get('apply');
  const outer = isDict(apply) ? inherit(base, apply) : base;
  if (task.statement === 'include_role') {
    const vars = [task.ownVars, loop?.vars].filter((one): one is Dict => one !== undefined);
    return { name: str(includedRoleOf(args)), steps: readIncludedRole(place, args, outer, { vars, dynamic: true, origin: task.origin }) };
  }
  const file = includedFileOf(args);
  if (!file) throw new TsibleError('No include file was specified to the include', { origin: task.origin });
  const name = findTaskFile(str(file), task, place.directory, true);
  return { name, steps: readTaskFile(place, name, outer, true, task.origin) };
}

function failInclude(batch: Batch, info: TaskInfo, runners: readonly Runner[], error: TsibleError): void {
  const diagnostic = diagnose(error);
  const result = dict({ changed: false, failed: true, reason: summarize(diagnostic) });
  for (const runner of runners) {
    batch.fail(runner);
    batch.run.count(runner.name, 'failed');
    const outcome = {
      status: 'failed',
      result: info.noLog ? censor(result) : result,
      error: info.noLog ? undefined : diagnostic,
      verbose: false,
    } as const;
    batch.project.reporter.emit({
      type: 'result',
      task: info,
      host: runner.name,
      loop: false,
      ignored: false,
      rescued: runner.rescues > 0,
      ...outcome,
    });
  }
}

/** Reads all that the hosts asked for, before any of it runs. A file that is not there fails its hosts, and a faulty one the run. */
export function readIncludes(batch: Batch, task: Task, info: TaskInfo, requests: readonly HostInclude[]): Included[] {
  const { project, run, variables } = batch;
  return groupRequests(requests).flatMap((group) => {
    const runners = group.map(({ runner }) => runner);
    try {
      const { name, steps } = read(batch, task, group);
      const selected = task.handler ? steps : selectSteps(steps, (included) => isSelected(project, variables, included));
      for (const runner of runners) run.count(runner.name, 'ok');
      project.reporter.emit({ type: 'include', task: info, name, hosts: runners.map((runner) => runner.name), label: group[0]!.label });
      return [{ steps: selected, runners }];
    } catch (error) {
      if (!(error instanceof TsibleError) || error instanceof ParseError) throw error;
      failInclude(batch, info, runners, error);
      return [];
    }
  });
}
