import { isDict, parseJson, quote, str, type Value } from 'tsible/sdk';
import type { Collector, Settings } from './collector.ts';
import { baseName, lines } from './survey.ts';

/** A program writes into a pipe of its own, so that nothing it leaves running can write into a later reply. */
function localProbe({ factPath }: Settings) {
  return {
    prelude: String.raw`for f in ${quote(factPath)}/*.fact; do
  [ -e "$f" ] || [ -L "$f" ] || continue
  part "fact $f"
  if [ ! -e "$f" ]; then part "broken $f"
  elif [ -x "$f" ]; then {
    said=$("$f" 2>&1 >&3 3>&-; rc=$?; echo .; exit $rc) || { rc=$?; part "failed $f"; printf '%s, err: %s' $rc "$said"; }
  } 3>&1 | cat
  else cat "$f"; fi
done`,
  };
}

/** Sections of lower-cased keys, which inherit from DEFAULT and may refer to each other as `%(key)s`. */
function parseIni(text: string): Value | undefined {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let last: { key: string; indent: number } | undefined;
  for (const line of lines(text).filter((candidate) => !/^\s*[#;]/.test(candidate))) {
    const indent = line.search(/\S/);
    const title = /^\[(.+)\]/.exec(line.trim())?.[1];
    const [name = '', value] = line.split(/[=:](.*)/).map((half) => half.trim());
    if (section && last && indent > last.indent) section.set(last.key, `${section.get(last.key)}\n${line.trim()}`);
    else if (title !== undefined && !sections.has(title)) [section, last] = [sections.set(title, new Map()).get(title), undefined];
    else if (!section || !name || value === undefined || section.has(name.toLowerCase())) return undefined;
    else section.set((last = { key: name.toLowerCase(), indent }).key, value);
  }
  const defaults = sections.get('DEFAULT') ?? [];
  sections.delete('DEFAULT');
  return new Map(
    [...sections].map(([title, own]) => {
      const all = new Map([...own, ...defaults, ...own]);
      const expand = (value: string) =>
        value.replace(/%%|%\((\w+)\)s/g, (whole, key?: string) => (key ? (all.get(key.toLowerCase()) ?? whole) : '%'));
      return [title, new Map([...all].map(([key, value]) => [key, expand(value)]))];
    }),
  );
}

function json(text: string | undefined): Value | undefined {
  try {
    return parseJson(text ?? '');
  } catch {
    return undefined;
  }
}

export const local: Collector = {
  name: 'local',
  minimal: true,
  probes: [localProbe],
  collect({ seen, warn }) {
    const problem = (message: string) => (warn(message), message);
    const read = (path: string): Value => {
      if (seen.parts.has(`broken ${path}`)) return problem(`Could not stat fact (${path}): No such file or directory`);
      const failure = seen.output(`failed ${path}`);
      if (failure) return problem(`Failure executing fact script (${path}), rc: ${failure.slice(0, -1)}`);
      const text = seen.output(`fact ${path}`) ?? '';
      if (text === 'null') return null;
      return json(text) ?? parseIni(text) ?? problem(`error loading facts as JSON or ini - please check content: ${path}`);
    };
    const paths = [...seen.parts.keys()].filter((part) => part.startsWith('fact ')).map((part) => part.slice('fact '.length));
    return { local: new Map(paths.sort().map((path) => [baseName(path).replaceAll('.fact', ''), read(path)])) };
  },
};

function otherTool(name: string, script: string): Collector {
  return {
    name,
    prefix: `${name}_`,
    probes: [{ prelude: script }],
    collect({ seen }) {
      const found = json(seen.output(name));
      return isDict(found) ? Object.fromEntries([...found].map(([key, value]) => [str(key), value])) : {};
    },
  };
}

export const otherTools = [
  otherTool(
    'facter',
    `for f in facter /opt/puppetlabs/bin/facter; do
  has $f && { part facter; $f --puppet --json || $f --json; break; }
done`,
  ),
  otherTool('ohai', 'has ohai && { part ohai; ohai; }'),
];
