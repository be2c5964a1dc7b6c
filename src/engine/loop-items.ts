import { TsibleError } from '../errors/errors.ts';
import { checkVariableName } from '../playbook/keywords.ts';
import type { Task } from '../playbook/model.ts';
import type { Templar } from '../template/templar.ts';
import { parseLiteral } from '../values/literal.ts';
import { packed, putEntry, withMark } from '../values/marks.ts';
import { str, typeName } from '../values/text.ts';
import { type Dict, dict, TemplateText, Undefined, type Value } from '../values/value.ts';
import { KeywordValues } from './keyword-values.ts';
import type { TaskView } from './task-view.ts';

type Loop = NonNullable<Task['loop']>;

export function evaluateLoop(templar: Templar, { loop, action }: Task): Value[] {
  const { value, lookup, origin } = loop!;
  if (lookup) {
    const terms = templar.read(
      value instanceof TemplateText && value.source !== value.source.trim() ? new TemplateText(value.source.trim(), value.origin) : value,
    );
    // Which subfolder `first_found` looks in goes by the task's module.
    const keywords = lookup.endsWith('first_found') ? dict({ _action: str(action.name) }) : undefined;
    if (terms instanceof Undefined && !keywords) terms.fail();
    return templar.resolve(templar.query(lookup, Array.isArray(terms) ? terms : packed([terms]), keywords)) as Value[];
  }
  const items = templar.resolve(value);
  // Before 2.19, text that spelled a list was one.
  const list = typeof items === 'string' && items.trimStart().startsWith('[') ? parseLiteral(items.trim()) : items;
  if (Array.isArray(list)) return list;
  const help = 'Provide a list of items/templates, or a template resolving to a list.';
  throw new TsibleError(`The \`loop\` value must resolve to a 'list', not '${typeName(items)}'.`, { origin, help });
}

export function itemsOf(view: TaskView, loop: Loop): Value[] {
  try {
    return evaluateLoop(view.templar, view.task);
  } catch (error) {
    if (error instanceof TsibleError) error.origin ??= loop.origin;
    throw error;
  }
}

export interface LoopControl {
  readonly variable: string;
  readonly pause: number;
  /** The variables of one pass. They are also added to its result. */
  variablesAt(index: number): Dict;
}

export function loopControlOf(view: TaskView, items: Value[]): LoopControl {
  const { loopControl, origin } = view.task;
  const control = new KeywordValues(loopControl, view.templar);
  const variable = checkVariableName(control.text('loop_var') ?? 'item', origin);
  const indexVariable = control.text('index_var');
  const [extended, withAll] = [control.flag('extended'), control.flag('extended_allitems') ?? true];
  const { length } = items;
  const itemAt = (index: number): Value => withMark(items, index, items[index] ?? null);
  const position = (index: number): Dict => {
    const made = dict({
      index: BigInt(index + 1),
      index0: BigInt(index),
      first: index === 0,
      last: index === length - 1,
      length: BigInt(length),
      revindex: BigInt(length - index),
      revindex0: BigInt(length - index - 1),
      allitems: withAll ? items : undefined,
    });
    if (index + 1 < length) putEntry(made, 'nextitem', itemAt(index + 1));
    return index > 0 ? putEntry(made, 'previtem', itemAt(index - 1)) : made;
  };
  return {
    variable,
    pause: control.number('pause', 'float') ?? 0,
    variablesAt(index) {
      const variables: Dict = putEntry(new Map(), variable, itemAt(index)).set('ansible_loop_var', variable);
      if (indexVariable) variables.set(indexVariable, BigInt(index)).set('ansible_index_var', indexVariable);
      return extended ? variables.set('ansible_loop', position(index)) : variables;
    },
  };
}
