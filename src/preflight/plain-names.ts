import { str } from '../values/text.ts';
import type { Task } from '../playbook/model.ts';
import { authored, isDict, TemplateText, type Value } from '../values/value.ts';

const REFERENCE = /\{\{\s*(\w+)(?:\.(\w+))?\s*\}\}/g;

export const loopVariableOf = (task: Task): string => str(task.loopControl.get('loop_var')?.value ?? 'item');

/** The items of a loop that spells them out, unless a condition picks among them. */
function plainItems(task: Task): Value[] | undefined {
  const { loop, when } = task;
  if (!loop || !Array.isArray(loop.value) || ![undefined, 'items', 'list'].includes(loop.lookup)) return undefined;
  return when.some(({ value }) => str(value).includes(loopVariableOf(task))) ? undefined : loop.value;
}

/** What the name of a file or role comes to, if no host has a say in it. */
export function plainNames(written: Value | undefined, task: Task, playbookDirectory: string): string[] | undefined {
  if (!(written instanceof TemplateText)) return typeof written === 'string' ? [written] : undefined;
  const names = (plainItems(task) ?? [null]).map((item) => {
    const known = new Map<string, Value | undefined>([
      ['role_path', task.role?.path],
      ['playbook_dir', playbookDirectory],
      [loopVariableOf(task), item],
    ]);
    return authored(
      written.source.replace(REFERENCE, (whole, name: string, key: string | undefined) => {
        const holder = known.get(name);
        const value = key === undefined ? holder : isDict(holder) ? holder.get(key) : undefined;
        return typeof value === 'string' ? value : whole;
      }),
    );
  });
  return names.every((name) => typeof name === 'string') ? [...new Set(names)] : undefined;
}

/** Matches whatever a text with templates in it may come to. */
export function patternOf(text: string): string {
  return text.replace(/[*?[]/g, '[$&]').replace(/\{[{%].*[}%]\}/s, '*');
}
