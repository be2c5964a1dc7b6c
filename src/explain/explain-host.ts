import type { Project } from '../engine/project.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { InventoryHost } from '../inventory/inventory.ts';
import { Explainer } from './explanation.ts';
import { formatExplanation } from './format-explanations.ts';

/** What the inventory, its variables folders, cached facts and `-e` make of some variables, before any play adds to them. */
export function explainHost(project: Project, host: InventoryHost, names: readonly string[]): string[] {
  const scope = project.variables.scope({ directory: project.directory, host });
  const explainer = new Explainer(project);
  const explained = names.map((name) => [name, explainer.explain(name, scope)] as const);
  return explained.flatMap(([name, explanation]) => {
    const note = explanation.definitions.length > 0 ? explanation.note : `undefined.${didYouMean(name, scope.names())}`;
    return formatExplanation(name, { ...explanation, note }, { cwd: project.config.cwd, secrets: project.reporter.secrets });
  });
}
