import { TsibleError } from '../errors/errors.ts';
import type { Host } from '../host/host.ts';
import type { Surroundings, TemplateContext } from '../template/contracts.ts';
import type { Plain, PlainObject } from '../values/plain.ts';
import type { Dict, Value } from '../values/value.ts';
import { checkDefinition } from './check-definition.ts';
import type { Arguments, Constraints, Documented, Options } from './options.ts';
import type { Plan } from './plan.ts';

/** Where a task with `async` leaves its outcome on the host. */
export interface Job {
  readonly id: string;
  /** The path of its status file, which `async_status` reads. */
  readonly file: string;
  /** Seconds. */
  readonly timeout: number;
}

export interface PromptRequest {
  readonly message: string;
  readonly hidden?: boolean;
  /** The keys that end the answer, in lower case. Enter (`\r`) gives what was typed; any other, such as Ctrl-C, gives itself. */
  readonly keys?: readonly string[];
  readonly signal?: AbortSignal;
}

/** Changes to the run itself. Variables and figures are kept only if the task succeeds. */
export interface RunControl {
  /** As `set_fact` does. With `cacheable` they are facts as well. */
  setVariables(variables: Dict, options?: { readonly cacheable?: boolean }): void;
  /** Reads a variables file, whose templates stay templates. */
  readVariables(path: string): { readonly variables: Value; readonly encrypted: boolean };
  /** As `include_vars` does. With `merge`, dicts are merged into those of the same names. */
  includeVariables(variables: Dict, options?: { readonly merge?: boolean }): Dict;
  /** Each of these two says whether the inventory changed. */
  addHost(address: string, groups: readonly string[], variables: Dict): { readonly name: string; readonly changed: boolean };
  joinGroup(group: string, parents: readonly string[]): boolean;
  setStats(data: Dict, options: { readonly perHost: boolean; readonly aggregate: boolean }): void;
  /** Has the result printed at any verbosity, or hidden as by `no_log`. */
  showResult(when: 'always' | 'never'): void;
}

/** The running task, and the controller around it. */
export interface TaskContext extends Surroundings {
  /** The inventory host that the task is for, which differs from `host.name` under `delegate_to`. */
  readonly inventoryHostname: string;
  /** The module's name as the task wrote it. */
  readonly action: string;
  /** As its banner shows it. */
  readonly name: string;
  /** The file that it is written in, and the folder of its role. */
  readonly file: string | undefined;
  readonly rolePath: string | undefined;
  readonly run: RunControl;
  readonly checkMode: boolean;
  readonly diffMode: boolean;
  readonly noLog: boolean;
  readonly verbosity: number;
  /** Aborted by `timeout` and by Ctrl-C. */
  readonly signal: AbortSignal;
  /** Set under `async`, for a module that `detaches`. */
  readonly job: Job | undefined;
  /** The arguments as the task gave them, templated but not yet coerced or defaulted. */
  readonly given: Dict;
  /** Variables, filters, lookups and template files, in exact values. */
  readonly templates: TemplateContext;
  /** A variable of the task's host. */
  variable(name: string): Plain | undefined;
  exactVariable(name: string): Value | undefined;
  /** A variable of the host that the task runs on, such as `ansible_python_interpreter`. */
  targetVariable(name: string): Value | undefined;
  /** What the `environment` keyword adds. */
  readonly environment: Readonly<Record<string, string>>;
  /** A fact of the host that the task runs on, by its name without `ansible_`, if it has been gathered. */
  fact(name: string): Plain | undefined;
  /** The same host without `become`, or the controller. */
  otherHost(which: 'login' | 'controller'): Host;
  /** Another module's plan for the same host. Return it, or wrap it. */
  plan(module: string, args: object): Promise<Plan>;
  /** Runs another module to its end, as a task would, and gives its result. Its failure is thrown. */
  call(module: string, args: object): Promise<PlainObject>;
  /** Asks the operator. Gives nothing where there is no terminal. */
  prompt(request: PromptRequest): Promise<string | undefined>;
  /** Shows a line to the operator. */
  display(message: string): void;
}

export interface ModuleContext<Args> {
  readonly args: Args;
  readonly host: Host;
  readonly task: TaskContext;
}

export interface ModuleDefinition<O extends Options, Required extends keyof O & string>
  extends Documented, Constraints<NoInfer<keyof O & string>> {
  readonly options?: O;
  readonly required?: readonly Required[];
  /** The result keys, each with a description. */
  readonly returns?: Readonly<Record<string, string>>;
  /** The option that takes the text of `module: some text`. */
  readonly freeForm?: NoInfer<keyof O & string>;
  /** Takes options beyond those listed, which it reads from `task.given`. */
  readonly openEnded?: boolean;
  /** `false` skips the task in check mode. */
  readonly checkMode?: boolean;
  /**
   * The module runs, waits or asks instead of bringing state into line, as `command`, `uri` and `wait_for` do.
   * Otherwise `plan` must only look: it may be called early or again, and changes to one machine take turns.
   */
  readonly acts?: boolean;
  /** It never uses `host`. */
  readonly onController?: boolean;
  /** It runs once for all of a batch's hosts, as `pause` does. */
  readonly oncePerBatch?: boolean;
  /** Under `async` it starts `task.job` on the host by itself, so that the job outlives the run. */
  readonly detaches?: boolean;
  plan(context: ModuleContext<Arguments<O, Required>>): Plan | Promise<Plan>;
}

/** A module with its argument types erased, as the engine holds it. */
export interface Module extends Omit<ModuleDefinition<Options, string>, 'plan'> {
  readonly kind: 'module';
  readonly options: Options;
  plan(context: ModuleContext<never>): Plan | Promise<Plan>;
}

function expectPlan(plan: Plan | undefined): Plan {
  if (plan?.kind === 'unchanged' || (plan?.kind === 'change' && typeof plan.apply === 'function')) return plan;
  throw new TsibleError("A module's plan() must return unchanged(result), change({ apply }) or skip(message).");
}

export function defineModule<const O extends Options = Record<never, never>, const Required extends keyof O & string = never>(
  definition: ModuleDefinition<O, Required>,
): Module {
  checkDefinition(definition, 'plan');
  const plan = (context: ModuleContext<never>): Plan | Promise<Plan> => {
    const planned = definition.plan(context);
    return planned instanceof Promise ? planned.then(expectPlan) : expectPlan(planned);
  };
  return { kind: 'module', options: {}, ...definition, plan } as Module;
}
