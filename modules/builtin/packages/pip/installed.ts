import type { Host } from 'tsible/sdk';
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

// pip takes most of a second to find that it has nothing to do. Its interpreter can tell in a tenth of that.
const METADATA = String.raw`import glob, json, os, re, sys, sysconfig
from importlib import metadata
risky = re.compile(r"constraint|upgrade|target|prefix|root$|reinstall|ignore.installed|require|editable|python|config.file|user", re.I)
names = [key for key in os.environ if key.startswith("PIP_")]
for folder in ["/etc", "/etc/xdg/pip", sys.prefix, "~/.pip", os.environ.get("XDG_CONFIG_HOME", "~/.config") + "/pip"]:
    for path in glob.glob(os.path.expanduser(folder) + "/pip.conf"):
        names += re.findall(r"(?m)^[\w-]+", open(path).read())
managed = sys.prefix == sys.base_prefix and os.path.exists(sysconfig.get_path("stdlib") + "/EXTERNALLY-MANAGED")
if any(map(risky.search, names)) or (managed and os.environ.get("PIP_BREAK_SYSTEM_PACKAGES") != "1"): sys.exit()
found, wanted = {}, sys.argv[1:]
for name in wanted:
    if name not in found:
        one = metadata.distribution(name)
        requires = [text for text in one.requires or [] if not re.search(r";(?!.* or ).*\bextra *==", text)]
        found[name] = dict(version=one.version, location=str(one.locate_file("")), requires=requires)
        wanted += [re.match(r"[\w.-]+", text).group() for text in requires]
print(json.dumps(found))`;

const LOCATE = `probe=$1 venv=$2 named=$3 python=$4 pip=; shift 4
if [ -n "$venv" ]; then
  for name in pip pip3; do [ -x "$venv/bin/$name" ] && pip=$venv/bin/$name; done
  python=$venv/bin/python
elif [ -z "$named" ] && python=$(command -v "$python" || command -v python3) && "$python" -c 'import pip' 2>/dev/null; then
  pip=$python; printf -- '-m pip'
else
  pip=$(command -v "\${named:-pip3}") && IFS= read -r python <"$pip"
  python=\${python#??}
  case \${python##*/} in python*) ;; *) python= ;; esac
fi
printf '\\0%s\\0' "$pip"
[ $# = 0 ] || [ -z "$pip" ] || [ ! -x "$python" ] || "$python" -c "import sys; sys.path = [p for p in sys.path if p]
$probe" "$@" 2>/dev/null; :`;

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
  const [flags = '', program = '', json = ''] = stdout.split('\0');
  const found = Object.entries((json.startsWith('{') ? JSON.parse(json) : {}) as Record<string, Distribution>);
  return {
    pip: program ? [program, ...flags.split(' ').filter(Boolean)] : [],
    distributions: new Map(found.map(([name, distribution]) => [canonicalName(name), distribution])),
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
