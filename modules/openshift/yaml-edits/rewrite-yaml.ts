import { equals, formatYaml, isDict, parseYaml, str, TsibleError, type Value } from 'tsible/sdk';
import { isMap, isNode, isScalar, isSeq, Pair, parseDocument } from 'yaml';

// With this schema every scalar is text, so each is written back as it was spelt. Looking for repeated keys would take quadratic time.
const AS_WRITTEN = { schema: 'failsafe', uniqueKeys: false } as const;

function formatted(value: Value): string {
  return formatYaml(value, { defaultFlowStyle: false, sortKeys: false });
}

/** Changes a node that stands for `before` so that it stands for `after`, touching as little as it can. */
function revised(node: unknown, before: Value | undefined, after: Value): unknown {
  if (before !== undefined && equals(before, after)) return node;
  if (isMap(node) && isDict(before) && isDict(after)) {
    const nameOf = (pair: Pair): unknown => isScalar(pair.key) && pair.key.value;
    const removed = new Set<unknown>([...before.keys()].filter((key) => !after.has(key)).map((key) => str(key)));
    node.items = node.items.filter((pair) => !removed.has(nameOf(pair)));
    const pairs = new Map(node.items.map((pair) => [nameOf(pair), pair]));
    for (const [key, value] of after) {
      if (before.has(key) && equals(before.get(key) ?? null, value)) continue;
      const pair = pairs.get(str(key));
      if (pair) pair.value = revised(pair.value, before.get(key), value);
      else node.items.push(new Pair(revised(null, undefined, key), revised(null, undefined, value)));
    }
    if (before.size === 0) node.flow = false;
    return node;
  }
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) {
    const gone = after.length < before.length ? before.findIndex((item, i) => i >= after.length || !equals(item, after[i] ?? null)) : -1;
    const source = (i: number) => (gone >= 0 && i >= gone ? i + before.length - after.length : i);
    node.items = after.map((item, i) => revised(node.items[source(i)], before[source(i)], item));
    if (before.length === 0) node.flow = false;
    return node;
  }
  const fresh = parseDocument(formatted(after), AS_WRITTEN).contents;
  if (fresh && isNode(node)) Object.assign(fresh, { comment: node.comment, commentBefore: node.commentBefore });
  return fresh;
}

function keepingComments(text: string, before: Value, after: Value): string | undefined {
  const document = parseDocument(text, AS_WRITTEN);
  if (document.errors.length > 0) return undefined;
  document.contents = revised(document.contents, before, after) as typeof document.contents;
  const indentSeq = /^( *)[^\s#-].*:[ \t]*\r?\n\1 +- /m.test(text);
  const rewritten = document.toString({ indentSeq, lineWidth: 0, flowCollectionPadding: false, verifyAliasOrder: false });
  try {
    return equals(parseYaml(rewritten), after) ? rewritten : undefined;
  } catch (error) {
    if (error instanceof TsibleError) return undefined;
    throw error;
  }
}

/** YAML for `after` that keeps the comments, order and quoting of `text`, unless an edit reaches through an anchor. */
export function rewriteYaml(text: string, before: Value, after: Value): string {
  const rewritten = keepingComments(text, before, after) ?? formatted(after);
  return text.includes('\r\n') ? rewritten.replace(/\r?\n/g, '\r\n') : rewritten;
}
