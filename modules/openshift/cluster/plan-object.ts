import { isDeepStrictEqual } from 'node:util';
import { change, type Diff, fail, formatYaml, fromPlain, type Plan, unchanged } from 'tsible/sdk';
import { field, type KubeObject, mapAt, withFields, withFieldsAt } from './objects.ts';
import { type Found, type Oc, type Reply, succeeded } from './oc.ts';
import { outcome } from './options.ts';

export interface Edit {
  readonly state: 'present' | 'absent' | 'list';
  /** What the live object should become. Nothing, or an equal object, means that it is right already. */
  update(live: KubeObject): KubeObject | undefined;
  /** A manifest on the host that `oc` reads in place of what `update` gives. */
  readonly file?: string;
  /** Whether to delete the object and make it again, instead of replacing it in place. */
  recreate?(live: KubeObject, wanted: KubeObject): boolean;
  /** A replacement counts as a change even if the server found nothing new in it. */
  readonly alwaysChanges?: boolean;
  /** The task's `results`; the reply by default. */
  report?(found: Found, changed: boolean): unknown;
  /** Another name that the results once had. */
  readonly olderKey?: string;
}

export interface Wanted extends Edit {
  /** The object to make if there is none, or a call that makes it. */
  readonly create: KubeObject | (() => Promise<Reply>);
}

const ATTEMPTS = 5;
const SERVER_FIELDS = { resourceVersion: null, uid: null, creationTimestamp: null, generation: null, managedFields: null };

/** The object without the server's bookkeeping. */
function essence(object: KubeObject): KubeObject {
  return withFieldsAt(withFields(object, { status: null }), ['metadata'], SERVER_FIELDS);
}

/** A Secret's values are left out, and so is the annotation in which `oc apply` repeats them. */
function shown(object: KubeObject | undefined, other?: KubeObject): string {
  if (!object) return '';
  let visible = withFieldsAt(essence(object), ['metadata', 'annotations'], { 'kubectl.kubernetes.io/last-applied-configuration': null });
  for (const part of object.kind === 'Secret' ? ['data', 'stringData'] : []) {
    const marks = Object.entries(mapAt(object, part)).map(([key, value]): [string, string] => [
      key,
      !other || field(other, part, key) === value ? '(hidden)' : '(hidden, new)',
    ]);
    visible = withFields(visible, { [part]: Object.fromEntries(marks) });
  }
  return formatYaml(fromPlain(visible), { defaultFlowStyle: false });
}

export function objectDiff({ query }: Found, before: KubeObject | undefined, after: KubeObject | undefined): Diff {
  const header = [query.kind, query.name ?? query.selector].join('/');
  return { before: shown(before), after: shown(after, before), before_header: header, after_header: header };
}

async function recreate(oc: Oc, manifest: string | KubeObject): Promise<Reply> {
  const fresh = typeof manifest === 'string' ? manifest : withFieldsAt(manifest, ['metadata'], SERVER_FIELDS);
  // `replace --force` deletes first, so a manifest that the server refuses would leave nothing behind.
  const trial = await oc.attempt(['create', '--dry-run=server'], { manifest: fresh });
  const refusal = trial.stderr ?? '';
  if (/is invalid|\((BadRequest|Invalid)\)|error validating/.test(refusal) && !refusal.includes('already allocated')) return trial;
  return oc.run(['replace', '--force', '--grace-period=0'], { manifest: fresh });
}

/** Replaces the object, and starts again from the new one if somebody else has changed it since it was read. */
export async function replace(oc: Oc, found: Found, edit: Edit, attempts = ATTEMPTS): Promise<Found> {
  const next = found.object && edit.update(found.object);
  if (!found.object || !next) return found;
  const manifest = edit.file ?? next;
  if (edit.recreate?.(found.object, next)) {
    succeeded(await recreate(oc, manifest));
    return oc.get(found.query);
  }
  const [reply, after] = await Promise.all([oc.attempt(['replace'], { manifest }), oc.get(found.query)]);
  if (attempts > 1 && after.object && reply.stderr?.includes('(Conflict)')) return replace(oc, after, edit, attempts - 1);
  succeeded(reply);
  return after;
}

function resultOf(edit: Edit, found: Found, changed: boolean): object {
  return outcome(edit.state, edit.report ? edit.report(found, changed) : found.reply, edit.olderKey);
}

export function existing({ query, reply, object }: Found): KubeObject {
  return object ?? fail(`There is no ${query.kind} named '${query.name}'.`, { msg: { ...reply, returncode: 1 } });
}

/** Changes part of an object that must exist. */
export function planEdit(oc: Oc, found: Found, edit: Edit): Plan {
  const live = existing(found);
  const next = edit.state === 'list' ? undefined : edit.update(live);
  if (!next || (!edit.alwaysChanges && isDeepStrictEqual(next, live))) return unchanged(resultOf(edit, found, false));
  return change({
    diff: objectDiff(found, live, next),
    result: resultOf(edit, found, true),
    async apply() {
      const after = await replace(oc, found, edit);
      // What was sent may have differed only in spelling, as 1000M does from 1G.
      const changed = edit.alwaysChanges === true || !isDeepStrictEqual(essence(after.object ?? {}), essence(live));
      return { ...resultOf(edit, after, changed), changed };
    },
  });
}

/** Brings an object, already looked up, to the wanted state. */
export function planObject(oc: Oc, found: Found, wanted: Wanted): Plan {
  const { state, create } = wanted;
  if (state === 'list') return unchanged(resultOf(wanted, found, false));
  if (state === 'absent') return planDeletion(oc, found);
  if (found.object) return planEdit(oc, found, wanted);
  return change({
    diff: objectDiff(found, undefined, typeof create === 'function' ? { metadata: { name: found.query.name ?? '' } } : create),
    result: resultOf(wanted, found, true),
    async apply() {
      const making = typeof create === 'function' ? create() : oc.run(['create'], { manifest: create });
      const [, after] = await Promise.all([making, oc.get(found.query)]);
      return resultOf(wanted, after, true);
    },
  });
}

function planDeletion(oc: Oc, found: Found): Plan {
  const doomed = found.items.filter((item) => field(item, 'metadata', 'deletionTimestamp') === undefined);
  if (doomed.length === 0) return unchanged({ state: 'absent' });
  return change({
    diff: doomed.map((item) => objectDiff(found, item, undefined)),
    result: { state: 'absent' },
    apply: async () => outcome('absent', await oc.delete(found.query)),
  });
}
