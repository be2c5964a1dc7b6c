import { copyMarks, defineModule, type Dict, TsibleError, unchanged } from 'tsible/sdk';
import { checkVariableNames } from './variable-names.ts';

export default defineModule({
  name: 'set_fact',
  summary: 'Set variables of the host for the rest of the run.',
  description: 'Every option but `cacheable` is a variable to set.',
  onController: true,
  openEnded: true,
  options: { cacheable: { type: 'boolean', default: false, description: 'Keep them as facts too, and so in the fact cache.' } },
  plan({ args, task }) {
    const variables: Dict = copyMarks(task.given, new Map(task.given));
    variables.delete('cacheable');
    if (variables.size === 0) throw new TsibleError('No key/value pairs provided, at least one is required for this action to succeed');
    checkVariableNames(variables);
    for (const [name, value] of task.templates.dialect === 'classic' ? variables : []) {
      if (typeof value === 'string' && /^(true|false|yes|no)$/i.test(value)) variables.set(name, /^(true|yes)$/i.test(value));
    }
    task.run.setVariables(variables, { cacheable: args.cacheable });
    return unchanged({ ansible_facts: variables });
  },
});
