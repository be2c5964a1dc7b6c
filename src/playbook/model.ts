import type { Origin } from '../errors/errors.ts';
import type { Dict, Value } from '../values/value.ts';

/** A keyword's value as written. */
export interface Keyword {
  readonly value: Value;
  readonly origin: Origin | undefined;
  /** What the enclosing block, role or play says, which applies if the value turns out to be `omit`. */
  readonly outer?: Keyword;
}

export type Keywords = ReadonlyMap<string, Keyword>;

/** Variables that an include passes down. Those of a loop may hold text from hosts. */
export interface Parameters {
  readonly vars: Dict;
  readonly isAuthored?: () => boolean;
}

/** A task file or role that is being read, and the statement that asked for it. */
export interface Inclusion {
  readonly path: string;
  readonly kind: 'file' | 'role';
  readonly dynamic: boolean;
  readonly origin: Origin | undefined;
}

/** All that a task takes from the play, roles, imports and blocks around it. Lists run from the outside in. */
export interface Inherited {
  readonly keywords: Keywords;
  readonly when: readonly Keyword[];
  readonly tags: readonly Keyword[];
  readonly environment: readonly Keyword[];
  readonly moduleDefaults: readonly Keyword[];
  readonly vars: readonly Dict[];
  readonly parameters: readonly Parameters[];
  readonly collections: readonly string[];
  readonly inclusions: readonly Inclusion[];
  readonly role: Role | undefined;
  readonly handler: boolean;
}

export interface Action {
  /** As written; a template under `action: "{{ name }}"`. */
  readonly name: Value;
  /** A key may be a template. Free-form text is under `_raw_params`. */
  readonly args: Dict;
  /** The `args` keyword: a dict, or a template that gives one. */
  readonly moreArgs: Value | undefined;
}

/** The statements that the engine carries out itself. */
export type Statement = 'meta' | 'include_tasks' | 'include_role';

export interface Task extends Inherited {
  readonly kind: 'task';
  readonly id: number;
  readonly origin: Origin | undefined;
  readonly name: Value | undefined;
  readonly action: Action;
  readonly statement: Statement | undefined;
  readonly register: string | undefined;
  /** `lookup` is what follows `with_`. */
  readonly loop: (Keyword & { readonly lookup: string | undefined }) | undefined;
  readonly loopControl: Keywords;
  readonly listen: readonly string[];
  /** For an include: what the tasks that it brings in start from, and its own `vars`. */
  readonly enclosing: Inherited;
  readonly ownVars: Dict | undefined;
}

export interface Block {
  readonly kind: 'block';
  readonly steps: readonly Step[];
  readonly rescue: readonly Step[];
  readonly always: readonly Step[];
}

/** A role's own tasks. Its dependencies are the steps before it. */
export interface RoleRun {
  readonly kind: 'role';
  readonly role: Role;
  readonly steps: readonly Step[];
}

export type Step = Task | Block | RoleRun;

export interface RoleLocation {
  readonly name: string;
  readonly path: string;
  readonly collection?: string;
}

/** One use of a role. */
export interface Role extends RoleLocation {
  readonly id: number;
  readonly fullName: string;
  /** Equal for the uses that count as one run of the role. */
  readonly identity: string;
  readonly allowDuplicates: boolean;
  /** Whether the rest of the play sees its variables. */
  readonly public: boolean;
  /** The roles that depend on it or include it, from the outside in. */
  readonly parents: readonly Role[];
  /** Those of them that did so with `include_role` or `import_role`. */
  readonly includers: readonly Role[];
  /** Direct and indirect, in the order in which they run. */
  readonly dependencies: readonly Role[];
  readonly defaults: readonly Dict[];
  readonly variables: readonly Dict[];
  /** The `vars` keyword of the entry or statement that names it. */
  readonly entryVars: readonly Dict[];
  readonly params: Dict;
}

/** The roles and handlers of a play, to which includes add as it runs. */
export interface Roster {
  readonly roles: Role[];
  /** One list for each file or section. Where names clash, the last list wins. */
  readonly handlers: (readonly Task[])[];
}

/** What is known of a play before its roles and tasks are read. */
export interface PlayHead {
  readonly id: number;
  readonly origin: Origin | undefined;
  /** The folder of the playbook that holds it. */
  readonly directory: string;
  /** The keywords that only a play has. */
  readonly keywords: Keywords;
  readonly vars: readonly Dict[];
  readonly inherited: Inherited;
}

export interface Play extends PlayHead {
  readonly roster: Roster;
  readonly gatherFacts: Task;
  /** `pre_tasks`; roles and `tasks`; `post_tasks`. Handlers are flushed after each. */
  readonly sections: readonly (readonly Step[])[];
}

export interface Playbook {
  readonly file: string;
  readonly plays: readonly Play[];
}

/** Every task below these steps, in the order written. */
export function* tasksOf(steps: readonly Step[]): Generator<Task> {
  for (const step of steps) {
    if (step.kind === 'task') yield step;
    else yield* tasksOf(step.kind === 'block' ? [...step.steps, ...step.rescue, ...step.always] : step.steps);
  }
}
