import { dirname, join } from 'node:path';
import { type Origin, ParseError } from '../errors/errors.ts';
import { toBoolean } from '../values/convert.ts';
import { locate, originOf } from '../values/origins.ts';
import { repr, str } from '../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../values/value.ts';
import { enter } from './inclusions.ts';
import { checkKeywords, entriesOf, expectList, inherit, keywordOf, KEYWORDS, varsOf } from './keywords.ts';
import { type Inherited, type Role, type RoleLocation, type Step, type Task, tasksOf } from './model.ts';
import { includedRoleOf, readSteps, resolveEarly } from './read-steps.ts';
import { readTask } from './read-task.ts';
import { type PlayReader, readEach } from './reading.ts';
import { findRole, findRoleFile, readArgumentSpec, readRoleMeta, readRoleVariables } from './role-files.ts';

/** How a role is asked for. */
interface RoleUse {
  readonly location: RoleLocation;
  readonly origin: Origin | undefined;
  readonly params: Dict;
  readonly vars: readonly Dict[];
  /** The options of `include_role` or `import_role`. */
  readonly options?: Dict;
  readonly dynamic: boolean;
  /** What else tells this use from another. */
  readonly distinction: Value;
}

export interface ReadRole {
  readonly role: Role;
  readonly steps: Step[];
  readonly handlers: Task[][];
}

/** Equal for equal data, whatever the order of keys. */
function canonical(value: Value): string {
  if (isDict(value))
    return `{${Array.from(value, ([key, item]) => `${repr(key)}:${canonical(item)}`)
      .toSorted()
      .join()}}`;
  return Array.isArray(value) ? `[${value.map(canonical).join()}]` : repr(value);
}

function validationTask(place: PlayReader, role: Role, meta: Dict, entryPoint: string, inherited: Inherited): Task[] {
  const found = readArgumentSpec(place.reader, role, meta, entryPoint);
  if (!found) return [];
  const description = found.spec.get('short_description');
  const name = `Validating arguments against arg spec '${entryPoint}'${description === undefined ? '' : ` - ${str(description)}`}`;
  const args = dict({
    argument_spec: found.spec.get('options') ?? dict(),
    provided_arguments: role.params,
    validate_args_context: dict({ type: 'role', name: role.name, argument_spec_name: entryPoint, path: role.path }),
  });
  const data = locate(dict({ name, tags: ['always'] }), () => found.origin);
  return [readTask(place.reader, data, { name: 'ansible.builtin.validate_argument_spec', args, moreArgs: undefined }, inherited)];
}

function readRole(place: PlayReader, use: RoleUse, outer: Inherited): ReadRole {
  const { reader } = place;
  const { config } = reader;
  const { location, origin, options } = use;
  const from = (part: string): string | undefined => (options?.get(`${part}_from`) ? str(options.get(`${part}_from`)!) : undefined);
  const flag = (name: string): boolean | undefined => toBoolean(options?.get(name) ?? null);
  const meta = readRoleMeta(reader, location);
  checkKeywords(meta, 'RoleMetadata');
  if (!location.collection) reader.catalog.addDirectory(location.path, 'role');

  const dependencies: Role[] = [];
  const fromFiles = ['tasks', 'vars', 'defaults', 'handlers'].map((part) => from(part) ?? null);
  const role: Role = {
    ...location,
    id: reader.nextId(),
    fullName: location.collection ? `${location.collection}.${location.name}` : location.name,
    identity: canonical([location.name, location.path, use.params, use.vars.filter((vars) => vars.size > 0), fromFiles, use.distinction]),
    allowDuplicates: options ? (flag('allow_duplicates') ?? true) : (toBoolean(meta.get('allow_duplicates') ?? false) ?? false),
    public:
      flag('public') ??
      (config.source('DEFAULT_PRIVATE_ROLE_VARS') === 'default' ? !use.dynamic : !config.get('DEFAULT_PRIVATE_ROLE_VARS')),
    parents: outer.role ? [...outer.role.parents, outer.role] : [],
    includers: outer.role ? [...outer.role.includers, ...(options ? [outer.role] : [])] : [],
    dependencies,
    defaults: readRoleVariables(reader, location, 'defaults', from('defaults'), origin),
    variables: readRoleVariables(reader, location, 'vars', from('vars'), origin),
    entryVars: use.vars,
    params: use.params,
  };
  const own = location.collection ?? reader.catalog.collectionOf(place.directory);
  const collections = [...(own ? [own] : []), ...entriesOf(keywordOf(meta, 'collections')).map(({ value }) => str(value))];
  // A collection's role does not see the project's own modules, unless it asks for ansible.legacy.
  if (location.collection && !collections.includes('ansible.legacy')) collections.push('ansible.builtin');
  const tasksFile = findRoleFile(location, 'tasks', from('tasks'), origin);
  const path = tasksFile ?? join(location.path, 'tasks', 'main.yml');
  const inherited = { ...enter(outer, { path, kind: 'role', dynamic: use.dynamic, origin }), role, collections };

  const needed = readRoleEntries(place, meta.get('dependencies'), inherited, originOf(meta, 'dependencies'));
  dependencies.push(...needed.flatMap((dependency) => [...dependency.role.dependencies, dependency.role]));
  const read = (file: string | undefined, within: Inherited): Step[] =>
    file ? readSteps(place, reader.loader.load(file), within, { file }) : [];
  const validation = flag('rolespec_validate') === false ? [] : validationTask(place, role, meta, from('tasks') ?? 'main', inherited);
  const steps = [...validation, ...read(tasksFile, inherited)];
  const handlers = [...tasksOf(read(findRoleFile(location, 'handlers', from('handlers'), origin), { ...inherited, handler: true }))];
  return {
    role,
    steps: [...needed.flatMap((dependency) => dependency.steps), { kind: 'role', role, steps }],
    handlers: [...needed.flatMap((dependency) => dependency.handlers), ...(handlers.length > 0 ? [handlers] : [])],
  };
}

/** Galaxy's spelling, `src: owner.name` or `url,version,name`, is allowed among dependencies. */
function nameInRequirement(source: string): string {
  const [url = '', , name] = source.split(',');
  return (
    name ??
    (/:\/\/|@/.test(url)
      ? url
          .split('/')
          .at(-1)!
          .replace(/\.(git|tar\.gz)$/, '')
      : url)
  );
}

/** The `roles` of a play, or the `dependencies` of a role. */
export function readRoleEntries(place: PlayReader, list: Value | undefined, outer: Inherited, listOrigin: Origin | undefined): ReadRole[] {
  const entries = expectList(list, 'Roles', listOrigin);
  return readEach(place.reader, entries, (entry, index) => {
    const origin = originOf(entries, index);
    const data = isDict(entry) ? entry : dict({ role: entry });
    const written = data.get('role') ?? data.get('name') ?? (outer.role && data.get('src'));
    if (written === undefined || written === null || Array.isArray(written) || isDict(written)) {
      throw new ParseError('role definitions must contain a role name', { origin });
    }
    const name = str(resolveEarly(place, written, outer, origin));
    const search = { collections: outer.collections, beside: outer.role && dirname(outer.role.path), origin };
    const location = findRole(place, outer.role ? nameInRequirement(name) : name, search);
    const isParam = ([key]: [Value, Value]): boolean => !KEYWORDS.Role.has(str(key));
    const part = (pairs: [Value, Value][]): Dict => locate(new Map(pairs), (key, side) => originOf(data, key, side));
    const [params, keywords] = [part([...data].filter(isParam)), part([...data].filter((pair) => !isParam(pair)))];
    const distinction = ['when', 'tags'].map((key) => entriesOf(keywordOf(data, key)).map(({ value }) => value));
    const use = { location, origin, params, vars: varsOf(data), dynamic: false, distinction };
    return [readRole(place, use, inherit(outer, keywords, { withVars: false }))];
  });
}

/** `include_role` or `import_role`, with its options evaluated. The role and its handlers join the play. */
export function readIncludedRole(
  place: PlayReader,
  options: Dict,
  outer: Inherited,
  use: Pick<RoleUse, 'vars' | 'dynamic' | 'origin'>,
): Step[] {
  const location = findRole(place, str(includedRoleOf(options)), { collections: outer.collections, origin: use.origin });
  const parameters = outer.role ? [...outer.parameters, { vars: outer.role.params }] : outer.parameters;
  const { role, steps, handlers } = readRole(
    place,
    { ...use, location, params: new Map(), options, distinction: 'included' },
    { ...outer, parameters },
  );
  place.roster.roles.push(role);
  place.roster.handlers.push(...handlers);
  return steps;
}
