import { openProject, type Project } from '../engine/project.ts';
import { engineOptions } from './engine-options.ts';
import type { ProjectOptions } from './options.ts';

/** Opens a project as if a playbook were in its folder, for as long as `use` takes. */
export async function withProject<T>(options: ProjectOptions, use: (project: Project) => T): Promise<T> {
  const project = await openProject({ ...(await engineOptions(options)), playbooks: [{ file: '<library>', plays: [] }] });
  try {
    return use(project);
  } finally {
    await project.close();
  }
}
