import { defineModule, fail, isDict, unchanged } from 'tsible/sdk';
import { checkVariableNames } from './variable-names.ts';

export default defineModule({
  name: 'set_stats',
  summary: 'Keep figures for the end of the run, and as artifacts for AWX.',
  onController: true,
  options: {
    data: { exact: true, default: {}, description: 'The figures, by name.' },
    per_host: { type: 'boolean', default: false, description: 'Keep them for each host rather than for the run.' },
    aggregate: { type: 'boolean', default: true, description: 'Add to an earlier figure of the same name rather than replace it.' },
  },
  plan({ args: { data, per_host, aggregate }, task }) {
    if (!isDict(data)) fail("The 'data' option needs to be a dictionary/hash");
    checkVariableNames(data);
    task.run.setStats(data, { perHost: per_host, aggregate });
    return unchanged({ ansible_stats: { data, per_host, aggregate } });
  },
});
