import type { Play, Step, Task } from '../playbook/model.ts';
import { str } from '../values/text.ts';
import { PlayVariables } from '../variables/play-variables.ts';
import { settingsOf } from './play-settings.ts';
import { openProject, type Project } from './project.ts';
import type { RunOptions } from './run-options.ts';
import { checkHostsExist } from './run.ts';
import { isSelected, tagsOf, titleOf } from './task-info.ts';
import { promptedVariables } from './vars-prompt.ts';

export interface PlayListing {
  readonly name: string;
  readonly pattern: string[];
  readonly tags: string[];
  readonly hosts: string[];
  readonly tasks: { readonly name: string; readonly tags: string[] }[];
}

export interface PlaybookListing {
  readonly file: string;
  readonly plays: PlayListing[];
}

/** Ansible lists no task of a `rescue` or `always` section. */
const listedTasks = (steps: readonly Step[]): Task[] => steps.flatMap((step) => (step.kind === 'task' ? [step] : listedTasks(step.steps)));

async function listPlay(project: Project, play: Play): Promise<PlayListing> {
  const variables = new PlayVariables(play, play.roster, await promptedVariables(project, play, false));
  const { name, patterns } = settingsOf(project, play, variables);
  const tasks = listedTasks(play.sections.flat()).filter((task) => isSelected(project, variables, task));
  return {
    name,
    pattern: patterns,
    tags: tagsOf(project, variables, { ...play.gatherFacts, tags: play.inherited.tags }),
    // Matching warns of patterns without hosts, so it waits until they are asked for.
    get hosts() {
      return project.inventory.match(patterns).map((host) => host.name);
    },
    tasks: tasks.map((task) => ({
      name: task.name === undefined ? str(task.action.name) : titleOf(task),
      tags: tagsOf(project, variables, task),
    })),
  };
}

/** Reads playbooks without running them. */
export async function listPlaybooks(options: RunOptions): Promise<PlaybookListing[]> {
  const project = await openProject(options);
  try {
    checkHostsExist(project);
    const playbooks = options.playbooks.map((source) => project.readPlaybook(source));
    return await Promise.all(
      playbooks.map(async ({ file, plays }) => ({ file, plays: await Promise.all(plays.map((play) => listPlay(project, play))) })),
    );
  } finally {
    await project.close();
  }
}
