import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Origin, ParseError, TsibleError } from '../errors/errors.ts';
import { locate, originOf } from '../values/origins.ts';
import { str, typeName } from '../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../values/value.ts';
import { expandHome } from '../config/paths.ts';
import { enter } from './inclusions.ts';
import {
  checkKeywords,
  entriesOf,
  expectDict,
  inherit,
  KEYWORDS,
  NOTHING_INHERITED,
  pickKeywords,
  PLAY_ONLY,
  unknownKeyword,
  varsOf,
} from './keywords.ts';
import { type Inherited, type Play, type Playbook, type PlayHead, type Step, type Task, tasksOf } from './model.ts';
import { builtinName, keyValueArgs } from './read-action.ts';
import { readRoleEntries } from './read-role.ts';
import { readSteps } from './read-steps.ts';
import { readTask } from './read-task.ts';
import { type PlayReader, readEach, type Reader } from './reading.ts';

/** A playbook's path or name in a collection, or plays that were made in memory. */
export type PlaybookSource = string | { readonly file: string; readonly plays: Value };

function checkHosts({ keywords, origin }: PlayHead): void {
  const hosts = keywords.get('hosts');
  const entries = entriesOf(hosts);
  if (entries.length === 0 || hosts?.value === '')
    throw new ParseError("The field 'hosts' is required, and cannot be empty.", { origin: hosts?.origin ?? origin });
  const bad = entries.find(({ value }) => typeName(value) !== 'str');
  if (bad) throw new ParseError(`Hosts list contains an invalid host value: '${str(bad.value)}'`, { origin: bad.origin });
}

function gatheringTask(reader: Reader, play: PlayHead): Task {
  const args = dict(
    Object.fromEntries(['gather_subset', 'gather_timeout', 'fact_path'].map((name) => [name, play.keywords.get(name)?.value])),
  );
  const data = dict({ name: 'Gathering Facts', run_once: false, tags: play.inherited.tags.length > 0 ? [] : ['always'] });
  return readTask(
    reader,
    locate(data, () => play.origin),
    { name: 'gather_facts', args, moreArgs: undefined },
    play.inherited,
  );
}

/** `imported` holds the `vars`, `tags` and `when` of the imports that led here. */
function readPlay(reader: Reader, written: Dict, directory: string, imported: Inherited): Play {
  checkKeywords(written, 'Play');
  const data = written.has('user')
    ? locate(new Map([['remote_user', written.get('user')!], ...written]), (key, part) => originOf(written, key, part))
    : written;
  const own = inherit({ ...imported, vars: [], inclusions: [] }, data, { withVars: false });
  const inherited = { ...own, collections: [...new Set([...imported.collections, ...own.collections])] };
  const vars = [...varsOf(data), ...imported.vars.toReversed()];
  const play: PlayHead = {
    id: reader.nextId(),
    origin: originOf(data),
    directory,
    keywords: pickKeywords(data, PLAY_ONLY),
    vars,
    inherited,
  };
  checkHosts(play);

  const place: PlayReader = { reader, play, directory, roster: { roles: [], handlers: [] } };
  const { roster } = place;
  const section = (key: string, within = inherited): Step[] => readSteps(place, data.get(key), within, originOf(data, key));
  const roles = readRoleEntries(place, data.get('roles'), inherited, originOf(data, 'roles'));
  roster.roles.unshift(...roles.map(({ role }) => role));
  // The condition of an imported playbook does not reach the play's own handlers.
  const handlers = [...tasksOf(section('handlers', { ...inherited, when: [], handler: true }))];
  roster.handlers.unshift(...roles.flatMap((role) => role.handlers), handlers);
  // This order decides whose variables win among imported roles.
  const [before, after, tasks] = [section('pre_tasks'), section('post_tasks'), section('tasks')];
  const sections = [before, [...roles.flatMap(({ steps }) => steps), ...tasks], after];
  return { ...play, roster, gatherFacts: gatheringTask(reader, play), sections };
}

function readImportedPlaybook(reader: Reader, data: Dict, key: Value, directory: string, outer: Inherited): Play[] {
  const origin = originOf(data, key);
  for (const other of data.keys())
    if (other !== key && !KEYWORDS.PlaybookInclude.has(str(other))) throw unknownKeyword(data, other, 'PlaybookInclude');
  const written = data.get(key) ?? null;
  if (typeName(written) !== 'str') throw new ParseError('import_playbook needs the name of a file.', { origin });
  // Before 2.14, variables could follow the name.
  const vars = /\s\w+=/.test(str(written).replace(/\{\{.*?\}\}/gs, ''))
    ? keyValueArgs(written, str(written), false, origin)
    : dict({ _raw_params: written });
  const file = vars.get('_raw_params') ?? '';
  const tags = vars.get('tags') ?? varsOf(data)[0]?.get('tags');
  for (const name of ['_raw_params', 'tags']) vars.delete(name);
  const { when, tags: ownTags, vars: ownVars } = inherit(inherit(outer, dict({ tags })), data);
  const imported = { ...outer, when, tags: ownTags, vars: [...ownVars, vars] };
  const name = str(reader.resolve(file, { directory }, imported)).trim();
  return readPlays(reader, reader.catalog.findCollectionPlaybook(name) ?? resolve(directory, expandHome(name)), imported, origin);
}

function readEntries(reader: Reader, entries: Value, file: string, directory: string, outer: Inherited): Play[] {
  if (!Array.isArray(entries) || entries.length === 0) {
    const isEmpty = entries === null || Array.isArray(entries);
    const message = isEmpty ? 'Empty playbook, nothing to do.' : `A playbook must be a list of plays, not ${typeName(entries)}.`;
    throw new ParseError(message, { origin: originOf(entries) ?? { file, line: 1 } });
  }
  reader.catalog.addDirectory(directory, 'playbook');
  const collection = reader.catalog.collectionOf(directory);
  const imported = { ...outer, collections: collection ? [collection] : [] };
  return readEach(reader, entries, (entry, index) => {
    const data = isDict(entry) ? entry : expectDict(entry, 'A play', originOf(entries, index));
    const importKey = [...data.keys()].find((key) => ['import_playbook', 'include'].includes(builtinName(str(key))));
    return importKey === undefined
      ? [readPlay(reader, data, directory, imported)]
      : readImportedPlaybook(reader, data, importKey, directory, imported);
  });
}

function readPlays(reader: Reader, path: string, outer: Inherited, origin?: Origin): Play[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || found.isDirectory())
    throw new TsibleError(`the playbook: ${path} ${found ? 'does not appear to be a file' : 'could not be found'}`, { origin });
  return readEntries(reader, reader.loader.load(path), path, dirname(path), enter(outer, { path, kind: 'file', dynamic: false, origin }));
}

/** Reads a playbook with all that it imports. `directory` stands for the folder of one made in memory. */
export function readPlaybook(reader: Reader, source: PlaybookSource, directory: string): Playbook {
  if (typeof source !== 'string')
    return { file: source.file, plays: readEntries(reader, source.plays, source.file, directory, NOTHING_INHERITED) };
  const inCollection = reader.catalog.findCollectionPlaybook(source);
  return { file: inCollection ?? source, plays: readPlays(reader, inCollection ?? resolve(reader.config.cwd, source), NOTHING_INHERITED) };
}
