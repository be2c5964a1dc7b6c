import type { Host } from 'tsible/sdk';
import { linesOf } from '../family/output.ts';
import { canonicalName, meets, parseRequirement } from './requirements.ts';

interface Distribution {
  readonly version: string;
  readonly location: string;
  readonly requires: readonly string[];
}

export interface Installation {
  /** The words that start pip. None if there is no pip. */
  readonly pip: readonly string[];
  /** The distributions asked about and all that they need, where nothing in pip's settings could make it act otherwise. */
  readonly distributions: ReadonlyMap<string, Distribution>;
}

/**
 * pip takes most of a second to find that it has nothing to do, and importing `importlib.metadata` or `re` a tenth of that.
 * This prints pip's settings and each distribution's metadata with `os` alone, or nothing if it meets anything unusual.
 */
const METADATA = String.raw`try:
    read = lambda path: open(path, encoding="utf-8").read() if os.path.isfile(path) else ""
    key = lambda name: "".join(filter(str.isalnum, name.lower()))
    if sys.prefix == sys.base_prefix and os.path.exists(os.path.dirname(os.__file__) + "/EXTERNALLY-MANAGED"):
        if os.environ["PIP_BREAK_SYSTEM_PACKAGES"] != "1": sys.exit()
    folders = ["/etc", "/etc/xdg/pip", sys.prefix, "~/.pip", os.environ.get("XDG_CONFIG_HOME", "~/.config") + "/pip"]
    settings = [read(os.path.expanduser(folder) + "/pip.conf") for folder in folders]
    out, places, wanted = ["\n".join(settings + [name for name in os.environ if name.startswith("PIP_")])], {}, list(map(key, sys.argv[1:]))
    for folder in reversed(list(filter(os.path.exists, sys.path))):
        if folder.endswith(".egg"): sys.exit()
        here = {}
        for entry in os.listdir(folder):
            if entry.endswith((".dist-info", ".egg-info")): here.setdefault(key(entry.rpartition(".")[0].split("-")[0]), []).append(folder + "/" + entry)
        places.update(here)
    for name in wanted:
        (place,) = places[name]
        head, egg = (read(place + "/METADATA") or read(place + "/PKG-INFO") or read(place)).split("\n\n")[0], read(place + "/requires.txt")
        out += [os.path.dirname(place), head, egg]
        declared = [line[14:] for line in head.split("\n") if line.startswith("Requires-Dist:")] or ("\n" + egg).split("\n[")[0].split()
        for text in declared:
            needed = key(text.strip().translate(dict.fromkeys(map(ord, "<>=!~[(@"), " ")).split()[0])
            if ";" not in text and needed not in wanted: wanted.append(needed)
    sys.stdout.write("\0".join(out))
except Exception:
    pass`;

/** Prints what METADATA does, then the flags and the program that start pip. */
const LOCATE = `probe=$1 venv=$2 named=$3 python=$4 pip= flags=; shift 4
ask() { first=$1; shift; [ -x "$python" ] && "$python" -c "import os, sys; sys.path = [p for p in sys.path if p]; $first
$probe" "$@" 2>/dev/null; }
if [ -n "$venv" ]; then
  for name in pip pip3; do [ -x "$venv/bin/$name" ] && pip=$venv/bin/$name; done
  python=$venv/bin/python
elif [ -z "$named" ] && python=$(command -v "$python" || command -v python3) &&
  ask 'any(os.path.isfile(p + "/pip/__main__.py") for p in sys.path) or __import__("pip")' "$@"; then
  pip=$python flags='-m pip'
else
  pip=$(command -v "\${named:-pip3}") && IFS= read -r python <"$pip"
  python=\${python#??}
  case \${python##*/} in python*) ;; *) python= ;; esac
fi
[ $# = 0 ] || [ -z "$pip" ] || [ -n "$flags" ] || ask '' "$@"
printf '\\0%s\\0%s' "$flags" "$pip"`;

/** A setting under which pip may act although the requirement is met. */
const RISKY_SETTING =
  /^[\w-]*(constraint|upgrade|target|prefix|root\b(?!-)|reinstall|ignore.installed|require|editable|python|config.file|user)/im;

/** An egg lists what it needs in sections, named `[extra]`, `[:marker]` or `[extra:marker]`. */
function eggRequirements(text: string): string[] {
  return text.split(/^(?=\[)/m).flatMap((section) => {
    const [heading = '', extra, marker] = /^\[([^:\]]*):?(.*)\]/.exec(section) ?? [];
    return extra ? [] : linesOf(section.slice(heading.length)).map((line) => (marker ? `${line}; ${marker}` : line));
  });
}

function parseDistribution([location = '', head = '', egg = '']: readonly string[]): [string, Distribution] {
  const field = (name: string) => Array.from(head.matchAll(new RegExp(`^${name}:(.*)`, 'gim')), ([, value = '']) => value.trim());
  const declared = field('Requires-Dist');
  const requires = declared.length > 0 ? declared.filter((text) => !/;(?!.* or ).*\bextra *==/.test(text)) : eggRequirements(egg);
  return [canonicalName(field('Name')[0] ?? ''), { version: field('Version')[0] ?? '', location, requires }];
}

export interface Whereabouts {
  readonly virtualenv: string | undefined;
  readonly executable: string | undefined;
  readonly python: string;
  readonly env: Readonly<Record<string, string>>;
}

export async function readInstallation(
  host: Host,
  { virtualenv = '', executable = '', python, env }: Whereabouts,
  names: readonly string[],
): Promise<Installation> {
  const { stdout } = await host.script(LOCATE, [METADATA, virtualenv, executable, python, ...names], { env });
  const [settings = '', ...fields] = stdout.split('\0');
  const [flags = '', program = ''] = fields.splice(-2);
  const count = RISKY_SETTING.test(settings) ? 0 : fields.length / 3;
  return {
    pip: program ? [program, ...flags.split(' ').filter(Boolean)] : [],
    distributions: new Map(Array.from({ length: count }, (_, index) => parseDistribution(fields.slice(index * 3, index * 3 + 3)))),
  };
}

/** What pip would print of requirements that are met, with all that they need. Nothing if only pip can tell. */
export function reportSatisfied(texts: readonly string[], { distributions }: Installation): string | undefined {
  const holds = (text: string) => {
    const requirement = parseRequirement(text);
    return requirement?.simple && meets(distributions.get(requirement.name)?.version, requirement);
  };
  if (![...texts, ...[...distributions.values()].flatMap(({ requires }) => requires)].every(holds)) return undefined;
  return texts
    .map((text) => {
      const { location, version } = distributions.get(parseRequirement(text)?.name ?? '') ?? {};
      return `Requirement already satisfied: ${text} in ${location} (${version})\n`;
    })
    .join('');
}
