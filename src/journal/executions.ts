import type { Pass, TaskOutcome } from '../engine/task-outcome.ts';
import { type Effect, type Execution, newExecution } from '../engine/execution.ts';
import { runControl } from '../engine/run-control.ts';
import type { Turn } from '../engine/observer.ts';
import type { Dict } from '../values/value.ts';
import type { KeptExecution, TaskRecord } from './records.ts';
import { Decoder, type Encoded, Encoder } from './values.ts';

type KeptOutcome = Pick<TaskRecord, 'passes' | 'whole'>;

const unlessEmpty = <T>(list: readonly T[] | undefined): readonly T[] | undefined => (list?.length ? list : undefined);

export function keepExecution(execution: Execution & Partial<Pass>, { encode } = new Encoder()): KeptExecution {
  const { include, label } = execution;
  return {
    result: encode(execution.result),
    effects: unlessEmpty(
      execution.effects.map((effect) => {
        if (effect.kind === 'facts') return { kind: effect.kind, values: encode(effect.facts), gathered: effect.gathered };
        if (effect.kind === 'stats')
          return { kind: effect.kind, values: encode(effect.data), perHost: effect.perHost, aggregate: effect.aggregate };
        return { kind: effect.kind, values: encode(effect.variables) };
      }),
    ),
    inventory: execution.inventoryEdits?.map((edit) =>
      edit.kind === 'host'
        ? { address: edit.address, groups: edit.groups, variables: encode(edit.variables) }
        : { group: edit.group, parents: edit.parents },
    ),
    include: include && {
      args: encode(include.args),
      vars: include.loop && encode(include.loop.vars),
      authored: include.loop?.isAuthored?.(),
    },
    label: label === undefined ? undefined : encode(label),
    notify: unlessEmpty(execution.notify),
    delegate: execution.delegate,
    delegateFacts: execution.delegateFacts,
    ignoreErrors: execution.ignoreErrors || undefined,
    ignoreUnreachable: execution.ignoreUnreachable || undefined,
    noLog: execution.noLog || undefined,
  };
}

export function keepOutcome({ whole, passes }: TaskOutcome): KeptOutcome {
  const encoder = new Encoder();
  return { passes: passes?.map((pass) => keepExecution(pass, encoder)), whole: keepExecution(whole, encoder) };
}

function decoderFor({ view }: Turn): Decoder {
  return new Decoder((ciphertext) => view.project.loader.parse(JSON.stringify({ __ansible_vault: ciphertext }), '<journal>'));
}

/** Also makes the execution's changes to the inventory again, since the engine does not apply those from an outcome. */
export function restoreExecution(turn: Turn, kept: KeptExecution, { decode } = decoderFor(turn)): Pass {
  const dictOf = (json: Encoded): Dict => decode(json) as Dict;
  const execution = newExecution(dictOf(kept.result));
  for (const { kind, values, gathered = false, perHost = false, aggregate = false } of kept.effects ?? []) {
    const data = dictOf(values);
    const effect: Effect =
      kind === 'facts'
        ? { kind, facts: data, gathered }
        : kind === 'stats'
          ? { kind, data, perHost, aggregate }
          : { kind: kind === 'set_fact' ? kind : 'include_vars', variables: data };
    execution.effects.push(effect);
  }
  for (const edit of kept.inventory ?? []) {
    const control = runControl(turn.batch.run, turn.view, execution);
    if ('address' in edit) control.addHost(edit.address, edit.groups, dictOf(edit.variables));
    else control.joinGroup(edit.group, edit.parents);
  }
  const { include, notify = [], delegate, delegateFacts, ignoreErrors = false, ignoreUnreachable = false, noLog = false } = kept;
  execution.include = include && {
    args: dictOf(include.args),
    loop: include.vars === undefined ? undefined : { vars: dictOf(include.vars), isAuthored: () => include.authored ?? false },
  };
  return Object.assign(execution, {
    label: decode(kept.label ?? null),
    notify,
    delegate,
    delegateFacts,
    ignoreErrors,
    ignoreUnreachable,
    noLog,
  });
}

export function restoreOutcome(turn: Turn, { passes, whole }: KeptOutcome): TaskOutcome {
  const decoder = decoderFor(turn);
  return { passes: passes?.map((pass) => restoreExecution(turn, pass, decoder)), whole: restoreExecution(turn, whole, decoder) };
}
